package e2e

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/part"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
	"github.com/docmesh/docmesh/services/serve"
)

func TestSeveralFetchersTakeOverWhereAnotherGroupStopped(t *testing.T) {
	p := setup(t)
	for i := range 4 {
		p.submit(fmt.Sprint("task", i), note("task"), task{"orderKey": "acme"})
	}
	old := pipetest.Name()
	p.settings.Kafka.Start.Group = old
	require.ErrorContains(t, serve.Run(t.Context(), p.settings, "fetcher"), "kafka.start.group", "a misspelt group must not mean the beginning")

	positions, err := p.kafka.Positions(t.Context(), p.kafka.Config().Route().Fetcher)
	require.NoError(t, err)
	for partition, position := range positions {
		if position.End == 4 {
			_, err = pipetest.Admin(t).AlterConsumerGroupOffsets(t.Context(), []kafka.ConsumerGroupTopicPartitions{
				{Group: old, Partitions: []kafka.TopicPartition{{Topic: &partition.Topic, Partition: partition.Number, Offset: 2}}},
			})
			require.NoError(t, err)
		}
	}
	p.start("fetcher", "classifier", "writer")
	p.start("fetcher")
	p.start("fetcher")
	assert.Equal(t, map[string]string{"task2": "SUCCESS", "task3": "SUCCESS"}, p.endings(2))
}

// later is a field that this build does not know, and that holds its own name.
func later(name string) []byte {
	return protowire.AppendString(protowire.AppendTag(nil, 900, protowire.BytesType), name)
}

func newer[M proto.Message](message M, name string) M {
	message.ProtoReflect().SetUnknown(later(name))
	return message
}

func TestFieldsOfANewerBuildPassThroughEveryHop(t *testing.T) {
	p := setup(t)
	topics := p.kafka.Config().Topics
	send := func(topic, id string, message proto.Message) []byte {
		record, err := broker.NewRecord(t.Context(), topic, id, id, message)
		require.NoError(t, err)
		p.publish(record)
		return record.Value
	}
	tasks, fetched := pipetest.Follow(t, topics.Task), pipetest.Follow(t, topics.Fetched)

	// A task goes through the retry topic, the dead letters and a replay.
	var broken atomic.Bool
	broken.Store(true)
	p.failReads(func(path string) bool { return broken.Load() && strings.HasSuffix(path, "/scan") })
	p.objects.Put(t, p.prefix+"scan", sample(t, "scan-en.png"))
	sent := send(topics.Task, "scan", newer(&docmeshv1.Task{TaskId: "scan", StorageKey: p.prefix + "scan"}, "task"))
	p.start("fetcher", "writer", "retry-scheduler", "dlq-archiver")
	p.awaitCount("docmesh_dead_letter", 1)
	_, dead, err := p.db.Store.Letter(t.Context(), pipetest.Value[int64](t, p.db, `SELECT id FROM docmesh_dead_letter`))
	require.NoError(t, err)
	assert.Equal(t, sent, dead.GetValue())
	broken.Store(false)
	p.replay(store.LetterFilter{})
	for _, record := range tasks.Await(t, 4) {
		assert.Equal(t, sent, record.Value, "the task, its two retries and its replay")
	}

	// A newer fetcher's message reaches OCR, and then the writer.
	var handed docmeshv1.Fetched
	require.NoError(t, proto.Unmarshal(fetched.Await(t, 1)[0].Value, &handed))
	_, err = pipetest.Admin(t).DeleteRecords(t.Context(), partitionsAt(kafka.OffsetEnd, topics.Fetched))
	require.NoError(t, err)
	newer(handed.GetRun(), "run")
	newer(handed.GetFile(), "file")
	send(topics.Fetched, "scan", newer(&handed, "fetched"))
	jobs, parts := pipetest.Follow(t, topics.OCR), pipetest.Follow(t, topics.Parsed)
	p.start("classifier")
	var job docmeshv1.OcrJob
	require.NoError(t, proto.Unmarshal(jobs.Await(t, 1)[0].Value, &job))
	assert.EqualValues(t, later("file"), job.GetFile().ProtoReflect().GetUnknown())
	assert.Contains(t, string(parts.Await(t, 1)[0].Value), string(later("run")))

	// A newer OCR's page is stored whole by this writer.
	packed, err := document.Pack(&document.Document{Pages: []document.Page{{Source: document.FromOCR, Text: "Read by a newer engine.", Unknown: later("page")}}})
	require.NoError(t, err)
	records, err := part.Records(t.Context(), topics.Parsed, newer(&docmeshv1.Part{Run: job.GetRun(), Plan: job.GetPlan(), Unit: 1}, "part"), packed)
	require.NoError(t, err)
	p.publish(records...)
	assert.Equal(t, outcome{TaskID: "scan", Run: 2, Status: "SUCCESS"}, p.outcomes(2)[1])
	_, stored, err := p.db.Store.Result(t.Context(), "scan", store.PageRange{})
	require.NoError(t, err)
	assert.Equal(t, later("page"), stored.Pages[0].Unknown)

	// A newer stage's retry and dead letter are not refused.
	job.Run.Number = 1
	send(topics.Retry, "scan", newer(&docmeshv1.Retry{Run: job.GetRun(), Record: &docmeshv1.Record{Topic: topics.OCR}}, "retry"))
	send(topics.DLQ, "scan", newer(&docmeshv1.DeadLetter{Record: newer(&docmeshv1.Record{}, "record"), Failure: &docmeshv1.Failure{Code: "later"}}, "letter"))
	p.awaitCount("docmesh_dead_letter WHERE code = 'later'", 1)
	pipetest.Await(t, "the retry is read", func() bool { return p.lag(p.kafka.Config().Route().RetryScheduler) == 0 })
	assert.Zero(t, p.count("docmesh_dead_letter WHERE code = 'invalid_task'"))
	assert.Equal(t, 1, pipetest.Value[int](t, p.db, `SELECT count(*) FROM docmesh_dead_letter WHERE position($1 IN record) > 0`, later("record")))
}

func TestAServicePausesWhileTheSchemaShutsItOut(t *testing.T) {
	p := setup(t)
	p.settings.Probe.Interval = 50 * time.Millisecond
	readiness := p.watched()
	p.start("fetcher")
	p.awaitText(readiness, "ok\n")
	p.db.Exec(t, `INSERT INTO docmesh_component VALUES ('oldest_build', '1000')`)
	p.awaitText(readiness, "upgrade docmesh")
	p.submitNotes("a")

	// The newer build's doctor can use the schema, and hears of the pause from the replica.
	p.settings.Postgres = pipetest.Postgres(t).Config
	p.diagnosed([]string{"dependencies fetcher … is paused … upgrade docmesh"})
	assert.Zero(t, p.count("doc_task"))

	p.db.Exec(t, `DELETE FROM docmesh_component WHERE name = 'oldest_build'`)
	p.awaitCount("docmesh_event WHERE kind = 'fetched'", 1)
}
