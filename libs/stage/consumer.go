package stage

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/rs/zerolog"

	"github.com/docmesh/docmesh/libs/broker"
)

const (
	pollTimeout = 100 * time.Millisecond
	// patience is how long a full stage waits for room before it pauses. Pausing throws away
	// what librdkafka has prefetched, which a stage that is merely busy would fetch again at once.
	patience = 200 * time.Millisecond
)

// errStranded means that for two sessions the group has given no assignment, not even an empty one, or no answer to a commit.
// After a broker's restart, librdkafka can stop halfway through either, with no error and no timer running.
var errStranded = errors.New("the consumer gets no answer from its group")

// errSpare means that the consumer has had no partition and no word from its group for long. With nothing to lose or
// commit, one that has stopped in that way looks just like one that waits its turn, and it may be the last replica left.
var errSpare = fmt.Errorf("it has no partition, so it cannot tell whether %w", errStranded)

// consumer is a stage's membership of its group for one topic: the poll loop, back-pressure and commits.
type consumer struct {
	kafka    *kafka.Consumer
	config   Config
	settings ConsumerConfig
	log      zerolog.Logger
	metrics  *metrics
	// working is the parent of each partition's context.
	working context.Context // The rebalance callback gets none.
	load    *load

	// joining is when the consumer began to wait for an assignment, or zero if it has one, and joined is when
	// it last got one. They belong to the poll loop.
	joining, joined time.Time

	committer *committer
	// owned is written by the poll loop alone, under ownership.
	ownership sync.Mutex
	owned     map[broker.Partition]*partition
}

func newConsumer(working context.Context, deps Deps, group, topic string, config Config, metrics *metrics) (*consumer, error) {
	settings := deps.Consumer
	properties, err := deps.Broker.Config().Client(kafka.ConfigMap{
		"group.id":                      group,
		"partition.assignment.strategy": "cooperative-sticky",
		"enable.auto.commit":            false,
		"enable.auto.offset.store":      false,
		"auto.offset.reset":             "earliest",
		// The end of a partition lets the commit pass a transaction's marker, which is never delivered.
		"enable.partition.eof":       true,
		"session.timeout.ms":         int(settings.SessionTimeout.Milliseconds()),
		"heartbeat.interval.ms":      int(min(settings.SessionTimeout/3, time.Second).Milliseconds()),
		"max.poll.interval.ms":       int(settings.MaxPollInterval.Milliseconds()),
		"fetch.wait.max.ms":          int(settings.FetchWait.Milliseconds()),
		"max.partition.fetch.bytes":  min(1<<20, config.MaxMessages<<10),
		"fetch.max.bytes":            8 << 20,
		"queued.max.messages.kbytes": 8 << 10,
		"queued.min.messages":        10_000,
		"fetch.queue.backoff.ms":     10,
	})
	if err != nil {
		return nil, err
	}
	client, err := kafka.NewConsumer(properties)
	if err != nil {
		return nil, fmt.Errorf("create the Kafka consumer: %w", err)
	}
	c := &consumer{
		kafka: client, config: config, settings: settings, log: deps.Log.With().Str("group", group).Logger(),
		metrics: metrics, working: working, joining: time.Now(), owned: map[broker.Partition]*partition{},
		load: &load{eased: make(chan struct{}, 1), pausedFor: metrics.paused.WithLabelValues(topic)},
	}
	c.committer = &committer{send: client.CommitOffsets, log: c.log, departures: make(chan departure)}
	if err := client.Subscribe(topic, c.rebalance); err != nil {
		return nil, errors.Join(fmt.Errorf("subscribe: %w", err), client.Close())
	}
	return c, nil
}

// run polls until ctx ends or the client fails for good, then gives up every partition and closes.
func (c *consumer) run(ctx context.Context, receive func(broker.Record, *ticket)) error {
	committing, stopCommitting := context.WithCancel(c.working)
	var commits sync.WaitGroup
	commits.Go(func() { c.committer.run(committing, c.settings.CommitInterval, c.snapshot) })

	err := c.poll(ctx, receive)
	abandoned, spare := errors.Is(err, errStranded), c.spare()
	c.release(c.partitions(), c.settings.ShutdownTimeout*3/4, !abandoned)
	stopCommitting()
	closeClient := func() error {
		commits.Wait()
		if spare {
			// Close leaves the group only if there are partitions to give up. The next rebalance would wait out the session.
			_ = c.kafka.Unsubscribe()
		}
		return c.kafka.Close()
	}
	if abandoned {
		go closeClient() //nolint:errcheck // A client in that state may never close.
		return err
	}
	return errors.Join(err, closeClient())
}

// spare is true of a member that the group has given no partition.
func (c *consumer) spare() bool { return len(c.owned) == 0 && c.joining.IsZero() }

func (c *consumer) stranded() bool {
	limit := 2*c.settings.SessionTimeout + c.settings.RevokeGrace
	commit := c.committer.began.Load()
	return !c.joining.IsZero() && time.Since(c.joining) > limit || commit != nil && time.Since(*commit) > limit
}

func (c *consumer) poll(ctx context.Context, receive func(broker.Record, *ticket)) error {
	// A broker that is down causes errors several times a second.
	complaints := c.log.Sample(&zerolog.BurstSampler{Burst: 1, Period: 30 * time.Second})
	for ctx.Err() == nil {
		if c.stranded() {
			return errStranded
		}
		if c.spare() && time.Since(c.joined) > c.settings.MaxPollInterval {
			return errSpare
		}
		if err := c.applyBackPressure(ctx); err != nil {
			return err
		}
		switch event := c.kafka.Poll(int(pollTimeout.Milliseconds())).(type) {
		case *kafka.Message:
			if event.TopicPartition.Error != nil {
				complaints.Warn().Err(event.TopicPartition.Error).Msg("Kafka could not deliver a message")
			} else if record := broker.FromKafka(event); c.owned[at(event.TopicPartition)] != nil {
				receive(record, c.track(record))
			}
		case kafka.PartitionEOF:
			if owned := c.owned[at(kafka.TopicPartition(event))]; owned != nil {
				owned.withOffsets(func(o *offsets) { o.skipTo(int64(event.Offset)) })
			}
		case kafka.Error:
			if event.IsFatal() {
				return fmt.Errorf("the Kafka consumer cannot go on: %w", event)
			}
			complaints.Warn().Err(event).Msg("the Kafka consumer is having trouble")
		}
	}
	return nil
}

func (c *consumer) track(record broker.Record) *ticket {
	key := broker.Partition{Topic: record.Topic, Number: record.Partition}
	if record.Offset < c.position(key) {
		// The log was truncated or recreated, so what is tracked no longer describes it.
		c.release([]broker.Partition{key}, 0, false)
		c.own(key)
	}
	t := &ticket{partition: c.owned[key], load: c.load, bytes: int64(record.Size() + messageOverhead)}
	t.partition.withOffsets(func(o *offsets) { t.started = o.start(record.Offset) })
	t.load.add(1, t.bytes)
	return t
}

// position is the next offset to be read, or 0 if unknown.
func (c *consumer) position(key broker.Partition) (next int64) {
	c.owned[key].withOffsets(func(o *offsets) { next = o.next })
	return next
}

// applyBackPressure pauses the topic when it is full, and resumes it when it is half empty.
func (c *consumer) applyBackPressure(ctx context.Context) error {
	c.load.countPause()
	pause := c.load.reaches(c.config, 0.5)
	if !c.load.paused {
		pause = c.load.reaches(c.config, 1) && !c.awaitRoom(ctx)
	}
	if pause == c.load.paused {
		return nil
	}
	c.load.paused, c.load.counted = pause, time.Now()
	return c.applyPause()
}

// awaitRoom waits for a quarter of the room if it can, so that messages come in batches.
func (c *consumer) awaitRoom(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for c.load.reaches(c.config, 0.75) {
		select {
		case <-ctx.Done():
			return !c.load.reaches(c.config, 1)
		case <-c.load.eased:
		}
	}
	return true
}

// applyPause pauses or resumes the partitions, as the load says.
func (c *consumer) applyPause() error {
	var all, begun []kafka.TopicPartition
	for key := range c.owned {
		partition := kafka.TopicPartition{Topic: &key.Topic, Partition: key.Number, Offset: kafka.Offset(c.position(key))}
		all = append(all, partition)
		if partition.Offset > 0 {
			begun = append(begun, partition)
		}
	}
	if len(all) == 0 {
		return nil
	}
	if c.load.paused {
		return c.kafka.Pause(all)
	}
	if err := c.kafka.Resume(all); err != nil || len(begun) == 0 {
		return err
	}
	// Seeking to where it stands wakes a partition at once, instead of within a second.
	if _, err := c.kafka.SeekPartitions(begun); err != nil {
		c.log.Debug().Err(err).Msg("resumed without a seek")
	}
	return nil
}

func at(partition kafka.TopicPartition) broker.Partition {
	return broker.Partition{Topic: *partition.Topic, Number: partition.Partition}
}
