package stage_test

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/stage"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

func succeed(context.Context, *message) error { return nil }

// blocking holds up the messages that match until release is closed.
func blocking(release <-chan struct{}, match func(id string) bool) handler {
	return each(func(ctx context.Context, m *message) error {
		if !match(m.Body) {
			return nil
		}
		select {
		case <-release:
		case <-ctx.Done():
		}
		return ctx.Err()
	})
}

func TestASlowMessageHoldsBackTheCommitButNotItsPartition(t *testing.T) {
	r, release := setup(t), make(chan struct{})
	r.config.MaxMessages = 10
	r.send("one key", ids(300)...)
	r.start(blocking(release, func(id string) bool { return id == "id5" }))

	r.awaitDone(299)
	r.awaitLag(295)
	close(release)
	r.awaitLag(0)
	assert.Len(t, r.log.where("outcome", "done"), 300)
}

func TestWorkLongerThanThePollIntervalCausesNoRebalance(t *testing.T) {
	r := setup(t)
	r.deps.Consumer.SessionTimeout, r.deps.Consumer.MaxPollInterval = 6*time.Second, 6*time.Second
	r.config.Workers, r.config.MaxMessages = 1, 2
	r.send("one key", ids(10)...)
	r.start(each(func(ctx context.Context, m *message) error {
		if m.Body == "id0" {
			health.Sleep(ctx, 9*time.Second)
		}
		return ctx.Err()
	}))

	r.awaitLag(0)
	assert.Empty(t, r.log.where("message", "partitions revoked"))
	assert.Len(t, r.log.where("message", "message"), 10)
}

func TestBackPressureBoundsWhatIsHeldAndLosesNothing(t *testing.T) {
	const padding = 50_000
	for name, bound := range map[string]func(*stage.Config){
		"by count": func(config *stage.Config) { config.MaxMessages = 6 },
		"by bytes": func(config *stage.Config) { config.MaxBytes = 6 * padding },
	} {
		t.Run(name, func(t *testing.T) {
			r := setup(t)
			r.config.Workers = 50
			bound(&r.config)
			for _, id := range ids(40) {
				r.send("", id+strings.Repeat(" ", padding))
			}
			var (
				mu            sync.Mutex
				running, peak int
			)
			filling, full := context.WithTimeout(t.Context(), pipetest.Patience/2)
			defer full()
			r.start(each(func(ctx context.Context, _ *message) error {
				mu.Lock()
				running++
				if peak = max(peak, running); peak == 6 {
					full()
				}
				mu.Unlock()
				<-filling.Done()
				health.Sleep(ctx, 400*time.Millisecond) // Long enough for the stage to pause.
				mu.Lock()
				defer mu.Unlock()
				running--
				return nil
			}))

			r.awaitLag(0)
			for _, id := range ids(40) {
				assert.Len(t, r.log.where("task_id", id), 1, id)
			}
			mu.Lock()
			defer mu.Unlock()
			assert.Equal(t, 6, peak)
		})
	}
}

func TestABacklogInOneTopicDoesNotHoldUpTheOther(t *testing.T) {
	r := setup(t)
	urgent := r.kafka.Config().Topics.OCR
	r.subscription.Topics, r.config.MaxMessages = append(r.subscription.Topics, urgent), 16
	r.send("", ids(3000)...)
	r.start(each(func(ctx context.Context, _ *message) error {
		health.Sleep(ctx, 40*time.Millisecond)
		return nil
	}))
	r.awaitDone(50)
	require.NoError(t, r.kafka.Publish(t.Context(), broker.Record{Topic: urgent, Value: []byte("urgent")}))
	before := len(r.log.where("outcome", "done"))
	pipetest.Await(t, "the urgent message is done", func() bool { return len(r.log.where("task_id", "urgent")) == 1 })
	assert.Less(t, len(r.log.where("outcome", "done"))-before, 1000)
}

func TestAJoiningReplicaGetsItsShareOfEachTopic(t *testing.T) {
	r := setup(t)
	r.subscription = r.kafka.Config().Route().OCR
	admin := pipetest.Admin(t)
	sharedBy := func(replicas int) func() bool {
		return func() bool {
			groups, err := admin.DescribeConsumerGroups(t.Context(), []string{r.subscription.Group})
			require.NoError(t, err)
			owners, partitions := map[string]int{}, 0
			for _, member := range groups.ConsumerGroupDescriptions[0].Members {
				topics := map[string]bool{}
				for _, partition := range member.Assignment.TopicPartitions {
					topics[*partition.Topic] = true
					partitions++
				}
				for topic := range topics {
					owners[topic]++
				}
			}
			return partitions == 6 && owners[r.subscription.Topics[0]] == replicas && owners[r.subscription.Topics[1]] == replicas
		}
	}
	r.start(each(succeed))
	pipetest.Await(t, "one replica has both topics", sharedBy(1))
	r.start(each(succeed))
	pipetest.Await(t, "both replicas have some of each topic", sharedBy(2))
}

func TestShutdownFinishesAndCommitsRunningWorkOnly(t *testing.T) {
	r := setup(t)
	r.config.Workers = 1
	r.send("one key", ids(5)...)
	started := make(chan struct{}, 5)
	stop := r.start(each(func(ctx context.Context, _ *message) error {
		started <- struct{}{}
		health.Sleep(ctx, 3*time.Second)
		return ctx.Err()
	}))
	<-started
	stop()
	assert.EqualValues(t, 4, r.lag())

	r.start(each(succeed))
	r.awaitLag(0)
	assert.Len(t, r.log.where("outcome", "done"), 5)
}

func TestInterruptedWorkCostsNoAttempt(t *testing.T) {
	r := setup(t)
	r.deps.Consumer.ShutdownTimeout = 100 * time.Millisecond
	r.send("", "long")
	for range 3 {
		started := make(chan struct{})
		stop := r.start(each(func(ctx context.Context, _ *message) error {
			close(started)
			<-ctx.Done()
			return ctx.Err()
		}))
		<-started
		stop()
		require.EqualValues(t, 1, r.lag())
	}
	r.start(each(succeed))
	assert.EqualValues(t, 1, r.awaitDone(1)[0]["attempt"])
	assert.Empty(t, r.log.where("level", "warn"), "an orderly stop must not make a suspect")
}

func TestAJoiningReplicaTakesSomePartitionsAndTheRestCarryOn(t *testing.T) {
	r, release := setup(t), make(chan struct{})
	r.config.Workers, r.deps.Consumer.RevokeGrace = 60, 0
	r.send("", ids(60)...)
	var started atomic.Int32
	r.start(blocking(release, func(string) bool { return started.Add(1) > 0 }))
	pipetest.Await(t, "all are under way", func() bool { return started.Load() == 60 })

	r.start(each(succeed))
	r.awaitDone(1)
	close(release)
	r.awaitLag(0)
	assert.Len(t, r.log.where("outcome", "done"), 60)
	moved := map[any]bool{}
	for _, line := range r.log.where("outcome", "interrupted") {
		moved[line["partition"]] = true
	}
	assert.Len(t, moved, 1, "of three partitions, only one should have moved")
}

func TestAConsumerThatCannotJoinIsReplaced(t *testing.T) {
	r := setup(t)
	late := pipetest.Name()
	r.subscription.Topics = []string{late}
	r.deps.Consumer.SessionTimeout, r.deps.Consumer.RevokeGrace = 6*time.Second, 0
	r.start(each(succeed))
	pipetest.Await(t, "it starts over", func() bool { return len(r.log.where("message", "starting over with a new consumer")) > 0 })

	_, err := pipetest.Admin(t).CreateTopics(t.Context(), []kafka.TopicSpecification{{Topic: late, NumPartitions: 1}})
	require.NoError(t, err)
	require.NoError(t, r.kafka.Publish(t.Context(), broker.Record{Topic: late, Value: []byte("a")}))
	r.awaitDone(1)
}

func TestASpareConsumerIsRenewedAndTakesOver(t *testing.T) {
	r := setup(t)
	single := pipetest.Name()
	_, err := pipetest.Admin(t).CreateTopics(t.Context(), []kafka.TopicSpecification{{Topic: single, NumPartitions: 1}})
	require.NoError(t, err)
	r.subscription.Topics = []string{single}
	stopOwner := r.start(each(succeed))
	pipetest.Await(t, "one replica has the partition", func() bool { return len(r.log.where("message", "partitions assigned")) > 0 })

	r.deps.Consumer.SessionTimeout, r.deps.Consumer.MaxPollInterval = 6*time.Second, 6*time.Second
	r.start(each(succeed))
	pipetest.Await(t, "the other starts over", func() bool {
		return len(r.log.where("message", "this replica has no partition, and joins its group anew")) > 0
	})
	assert.Empty(t, r.log.where("message", "partitions revoked"), "the owner is not disturbed")
	stopOwner()
	require.NoError(t, r.kafka.Publish(t.Context(), broker.Record{Topic: single, Value: []byte("a")}))
	r.awaitDone(1)
}

func TestACommitThatNeverReturnsDoesNotHoldTheConsumer(t *testing.T) {
	r := setup(t)
	r.deps.Consumer.SessionTimeout, r.deps.Consumer.RevokeGrace = 6*time.Second, 0
	r.send("key", "a")
	ctx, cancel := context.WithTimeout(t.Context(), pipetest.Patience)
	defer cancel()
	require.ErrorIs(t, stage.ConsumeWithHangingCommits(ctx, r.deps, r.subscription, r.config), stage.ErrStranded)
	require.NoError(t, ctx.Err())

	cancel()
	r.start(each(succeed))
	r.awaitDone(1)
}

func TestAdmitSeesEachPartitionInOffsetOrder(t *testing.T) {
	r := setup(t)
	r.send("one key", ids(500)...)
	var (
		seen  []string
		calls int
	)
	h := each(succeed)
	h.Admit = func(_ context.Context, batch []*message) ([]stage.Result, error) {
		if calls++; calls%7 == 2 {
			return nil, context.DeadlineExceeded
		}
		seen = append(seen, stage.Bodies(batch)...)
		return make([]stage.Result, len(batch)), nil
	}
	r.config.MaxMessages = 200
	stop := r.start(h)
	r.awaitLag(0)
	stop()
	assert.Equal(t, ids(500), seen)
}

func TestOutputsCarryTheTraceAndEachMessageGetsOneLine(t *testing.T) {
	r := setup(t)
	const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
	topics := r.kafka.Config().Topics
	require.NoError(t, r.kafka.Publish(t.Context(), broker.Record{
		Topic: topics.Task, Key: []byte("customer"), Value: []byte("a"), Headers: broker.NewHeaders("", "00-"+trace+"-00f067aa0ba902b7-01"),
	}))
	r.start(handler{Handle: stage.Each(func(ctx context.Context, m *message) stage.Result {
		record, err := broker.NewRecord(ctx, topics.Fetched, m.TaskID, m.TaskID, &docmeshv1.Fetched{Version: 1})
		return stage.Result{Outputs: []broker.Record{record}, Err: err}
	})})

	output := pipetest.Follow(t, topics.Fetched).Await(t, 1)[0]
	assert.Equal(t, "a", output.Headers.Get(broker.TaskIDHeader))
	assert.Contains(t, output.Headers.Get(broker.TraceParentHeader), trace)
	assert.NotContains(t, output.Headers.Get(broker.TraceParentHeader), "00f067aa0ba902b7")

	logged := r.awaitDone(1)[0]
	assert.Subset(t, logged, line{
		"topic": topics.Task, "group": r.kafka.Config().Groups.Fetcher, "offset": 0.0, "key": "customer",
		"task_id": "a", "attempt": 1.0, "trace_id": trace,
	})
	assert.Contains(t, logged, "partition")
	assert.Contains(t, logged, "duration")
}

func TestTheCommitPassesATransactionsMarker(t *testing.T) {
	r := setup(t)
	producer, err := kafka.NewProducer(&kafka.ConfigMap{"bootstrap.servers": r.kafka.Config().Brokers, "transactional.id": pipetest.Name(), "log_level": 0})
	require.NoError(t, err)
	defer producer.Close()
	ctx, cancel := context.WithTimeout(t.Context(), pipetest.Patience)
	defer cancel()
	require.NoError(t, producer.InitTransactions(ctx))
	require.NoError(t, producer.BeginTransaction())
	require.NoError(t, producer.Produce(&kafka.Message{
		TopicPartition: kafka.TopicPartition{Topic: new(r.kafka.Config().Topics.Task)}, Value: []byte("a"),
	}, make(chan kafka.Event, 1)))
	require.NoError(t, producer.CommitTransaction(ctx))
	r.awaitLag(2)

	r.start(each(succeed))
	r.awaitLag(0)
}
