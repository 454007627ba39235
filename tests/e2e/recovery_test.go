package e2e

import (
	"testing"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/pipetest"
)

func partitionsAt(offset kafka.Offset, topics ...string) (partitions []kafka.TopicPartition) {
	for _, topic := range topics {
		for number := range int32(3) {
			partitions = append(partitions, kafka.TopicPartition{Topic: &topic, Partition: number, Offset: offset})
		}
	}
	return partitions
}

func TestATaskIsSentAgainWhenItsMessageExpiresButNotWhileItWaits(t *testing.T) {
	p := setup(t)
	p.settings.RetryScheduler.RecoverAfter, p.settings.RetryScheduler.RecoverInterval = time.Millisecond, 100*time.Millisecond
	ordered := task{"orderKey": "customer"}
	p.submit("first", note("first"), ordered)
	p.submit("second", note("second"), ordered)
	p.start("fetcher", "writer", "retry-scheduler", "dlq-archiver")
	p.start("retry-scheduler")
	classifier := p.kafka.Config().Route().Classifier
	pipetest.Await(t, "both wait for the classifier", func() bool { return p.lag(classifier) == 2 })
	time.Sleep(3 * time.Second) // Many sweeps' worth.
	require.Zero(t, p.count("docmesh_event WHERE kind = 'recovered'"))

	_, err := pipetest.Admin(t).DeleteRecords(t.Context(), partitionsAt(kafka.OffsetEnd, classifier.Topics...))
	require.NoError(t, err)
	// A sweep may have begun between the two registrations. The next then waits until the first task's new message is read.
	p.start("classifier")

	events := p.outcomes(2)
	assert.Equal(t, []outcome{{TaskID: "first", Run: 1, Status: "SUCCESS"}, {TaskID: "second", Run: 1, Status: "SUCCESS"}}, events)
	p.requireUnharmed(2)
	assert.Equal(t, 2, p.count("docmesh_event WHERE kind = 'recovered'"))
}

func TestRewindingEveryGroupChangesNothing(t *testing.T) {
	p := setup(t)
	p.submitNotes("a", "b")
	p.submit("empty", nil, nil)
	p.publish(p.record("", nil))
	stop := p.start(textStages...)
	p.outcomes(3)
	p.awaitDrained()
	p.awaitCount("docmesh_outbox", 0)
	stop()
	everything := func() string {
		return pipetest.Value[string](t, p.db, `SELECT concat(
			ARRAY(SELECT t FROM docmesh_task t ORDER BY 1), ARRAY(SELECT p FROM docmesh_page p ORDER BY 1),
			ARRAY(SELECT d FROM docmesh_dead_letter d ORDER BY 1), ARRAY(SELECT e FROM docmesh_event e ORDER BY 1))`)
	}
	before := everything()

	admin, route := pipetest.Admin(t), p.kafka.Config().Route()
	for _, subscription := range route.InOrder() {
		_, err := admin.AlterConsumerGroupOffsets(t.Context(),
			[]kafka.ConsumerGroupTopicPartitions{{Group: subscription.Group, Partitions: partitionsAt(0, subscription.Topics...)}})
		require.NoError(t, err)
	}
	require.EqualValues(t, 4, p.lag(route.Fetcher))
	p.start(textStages...)
	p.awaitDrained()
	assert.Equal(t, before, everything())
	assert.Len(t, p.done.Records(), 3)
}
