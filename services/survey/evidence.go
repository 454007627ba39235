package survey

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/docmesh/docmesh/libs/activity"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/diagnosis"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/libs/task"
	"github.com/docmesh/docmesh/services/settings"
)

// sampled is how many waiting records of a partition show whether one key fills it.
const sampled = 20

// survey is one gathering of evidence.
type survey struct {
	*servers
	timeout, window time.Duration
	// up has the dependencies whose probes passed. The others are not asked again.
	up map[string]bool

	mu           sync.Mutex
	dependencies []diagnosis.Dependency
	gaps         []string
}

// Gather watches the pipeline for a window. gaps say what else could not be seen, such as for lack of a permission.
func Gather(ctx context.Context, config settings.Settings, window time.Duration) (evidence diagnosis.Evidence, gaps []string) {
	s := &survey{timeout: config.Probe.Timeout, window: window, up: map[string]bool{}}
	s.servers, s.dependencies = connect(ctx, config)
	defer s.close()
	for _, dependency := range s.dependencies {
		s.up[dependency.Name] = dependency.Err == nil
	}
	evidence = diagnosis.Evidence{Names: config.Kafka.Topics, CommitInterval: config.Consumer.CommitInterval, Tombstones: config.Retention.Tombstones}

	var watching sync.WaitGroup
	route := config.Kafka.Route().InOrder()
	evidence.Stages = make([]diagnosis.Stage, len(route))
	for i, subscription := range route {
		watching.Go(func() { evidence.Stages[i] = s.watch(ctx, subscription) })
	}
	topics := config.Kafka.Topics.All()
	evidence.Brokers, _ = ask(ctx, s, diagnosis.Kafka, s.kafka.Brokers)
	evidence.Topics, _ = ask(ctx, s, diagnosis.Kafka, func(ctx context.Context) ([]broker.Topic, error) { return s.kafka.Topics(ctx, topics...) })
	evidence.TopicSettings, _ = ask(ctx, s, diagnosis.Kafka, func(ctx context.Context) (map[string]broker.TopicSettings, error) {
		return s.kafka.TopicSettings(ctx, topics...)
	})
	watching.Wait()

	// A lock can be the very reason why the probe failed.
	if s.database != nil {
		if locks, err := within(ctx, s.timeout, s.database.Locks); err == nil {
			evidence.Locks = locks
		} else if s.up[diagnosis.PostgreSQL] {
			s.gaps = append(s.gaps, err.Error())
		}
	}
	evidence.Backlog = orNil(ask(ctx, s, diagnosis.PostgreSQL, s.database.Backlog))
	evidence.Trouble = orNil(ask(ctx, s, diagnosis.PostgreSQL, func(ctx context.Context) (store.Trouble, error) {
		return s.database.Trouble(ctx, diagnosis.Recent)
	}))
	evidence.Dependencies = s.dependencies
	slices.Sort(s.gaps)
	return evidence, slices.Compact(s.gaps)
}

// ask puts a question to a server that is up, and notes a failure as a gap.
func ask[T any](ctx context.Context, s *survey, server string, question func(context.Context) (T, error)) (answer T, ok bool) {
	if !s.up[server] {
		return answer, false
	}
	given, err := within(ctx, s.timeout, question)
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.gaps = append(s.gaps, err.Error())
		return answer, false
	}
	return given, true
}

func orNil[T any](answer T, ok bool) *T {
	if !ok {
		return nil
	}
	return &answer
}

func (s *survey) watch(ctx context.Context, subscription broker.Subscription) diagnosis.Stage {
	stage := diagnosis.Stage{Subscription: subscription}
	look := func() (*broker.Membership, []activity.Replica) {
		replicas, _ := ask(ctx, s, diagnosis.Redis, func(ctx context.Context) ([]activity.Replica, error) {
			return activity.Replicas(ctx, s.redis, subscription.Stage, time.Now())
		})
		return orNil(ask(ctx, s, diagnosis.Kafka, func(ctx context.Context) (broker.Membership, error) {
			return s.kafka.Membership(ctx, subscription)
		})), replicas
	}
	stage.MembersBefore, stage.ReplicasBefore = look()
	if s.up[diagnosis.Kafka] {
		var err error
		if stage.Flows, err = Flows(ctx, s.kafka, subscription, s.window, s.timeout); err != nil {
			// Without its offsets nothing can be said of a stage, and that must not pass for health.
			s.mu.Lock()
			kafka := &s.dependencies[slices.IndexFunc(s.dependencies, func(d diagnosis.Dependency) bool { return d.Name == diagnosis.Kafka })]
			kafka.Err = cmp.Or(kafka.Err, err)
			s.mu.Unlock()
		}
	}
	stage.Members, stage.Replicas = look()
	stage.Activity = orNil(ask(ctx, s, diagnosis.Redis, func(ctx context.Context) (activity.Summary, error) {
		return activity.Read(ctx, s.redis, subscription.Stage, time.Now())
	}))
	stage.Waiting, _ = ask(ctx, s, diagnosis.Kafka, func(ctx context.Context) (map[broker.Partition][]diagnosis.Waiting, error) {
		return s.waiting(ctx, stage)
	})
	return stage
}

func (s *survey) waiting(ctx context.Context, stage diagnosis.Stage) (map[broker.Partition][]diagnosis.Waiting, error) {
	from := map[broker.Partition]int64{}
	for _, flow := range stage.Flows {
		if flow.After.Lag() > 0 {
			from[flow.Partition] = flow.After.Next
		}
	}
	peeked, err := s.kafka.Peek(ctx, stage.Group, from, sampled)
	waiting := map[broker.Partition][]diagnosis.Waiting{}
	for partition, records := range peeked {
		for _, record := range records {
			one := diagnosis.Waiting{TaskID: record.Headers.Get(broker.TaskIDHeader), Key: string(record.Key)}
			if record.Time.Unix() > 0 { // A producer need not give a time.
				one.Age = time.Since(record.Time)
			}
			if record.Topic == s.kafka.Config().Topics.Task {
				sent, _ := task.Decode(record.Key, record.Value) // Even a refused task may have an id.
				one.TaskID = sent.GetTaskId()
			}
			if !task.ValidID(one.TaskID) {
				one.TaskID = ""
			}
			waiting[partition] = append(waiting[partition], one)
		}
	}
	return waiting, err
}
