// Package scheduler is the retry-scheduler. It reads doc-retry into a table, sends each message back
// to its topic when due, recovers tasks whose messages are gone, and applies the retention settings.
package scheduler

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/stage"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// Config sizes and paces the scheduler.
type Config struct {
	stage.Config `yaml:",inline"`

	SendInterval    time.Duration `yaml:"send_interval"    min:"10ms" doc:"Time between looks for messages that are due."`
	RecoverAfter    time.Duration `yaml:"recover_after"    min:"1s"   doc:"How long a task is under way before the scheduler checks that a message can still finish it."`
	RecoverInterval time.Duration `yaml:"recover_interval" min:"10ms" doc:"Time between the steps of that check."`
	ExpireInterval  time.Duration `yaml:"expire_interval"  min:"10ms" doc:"Time between passes that apply the retention settings."`
}

// DefaultConfig sends a retry within half a second of its time.
func DefaultConfig() Config {
	return Config{
		Config:       stage.Config{Workers: 2, Batch: 100, MaxMessages: 1000, MaxBytes: 16 << 20, Deadline: 5 * time.Minute},
		SendInterval: 500 * time.Millisecond, RecoverAfter: 2 * time.Minute, RecoverInterval: 30 * time.Second, ExpireInterval: time.Hour,
	}
}

const (
	// sendBatch is small because each message can have half a megabyte.
	sendBatch = 100
	rowBatch  = 1000
)

type scheduler struct{ stage.Deps }

// Run schedules until ctx ends. Any number of schedulers can run at once.
func Run(ctx context.Context, deps stage.Deps, config Config, retention store.Retention) error {
	s := scheduler{deps}
	route := deps.Broker.Config().Route()
	lost := &recovery{Deps: deps, after: config.RecoverAfter, stages: route.InOrder()}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return deps.Health.Repeat(ctx, config.SendInterval, nil, s.sendDue) })
	group.Go(func() error { return deps.Health.Repeat(ctx, config.RecoverInterval, nil, lost.step) })
	group.Go(func() error {
		return deps.Health.Repeat(ctx, config.ExpireInterval, nil, func(ctx context.Context) (bool, error) {
			return deps.Store.Expire(ctx, retention, rowBatch)
		})
	})
	group.Go(func() error {
		return stage.Run(ctx, deps, route.RetryScheduler, config.Config,
			stage.Handler[*docmeshv1.Retry]{Decode: stage.Decode(s.valid), Handle: s.schedule, Terminal: true})
	})
	return group.Wait()
}

// valid refuses a retry that could never be sent, which would block those behind it.
func (s scheduler) valid(retry *docmeshv1.Retry) bool {
	record := broker.FromWire(retry.GetRecord())
	return slices.Contains(s.Broker.Config().Topics.All(), record.Topic) && record.Size() <= broker.MaxBytes
}

func (s scheduler) schedule(ctx context.Context, messages []*stage.Message[*docmeshv1.Retry]) ([]stage.Result, error) {
	return make([]stage.Result, len(messages)), s.Store.Schedule(ctx, stage.Bodies(messages))
}

func (s scheduler) sendDue(ctx context.Context) (more bool, err error) {
	sent, err := s.Store.SendDue(ctx, sendBatch, func(due []store.Due) error {
		records := make([]broker.Record, len(due))
		for i, one := range due {
			records[i] = s.recordOf(one)
		}
		return s.Broker.Forward(ctx, records...)
	})
	return sent == sendBatch, err
}

func (s scheduler) recordOf(due store.Due) broker.Record {
	record := broker.FromWire(due.Record)
	record.Topic = cmp.Or(record.Topic, s.Broker.Config().Topics.Task)
	if due.Run == (store.Run{}) {
		return record
	}
	headers := &record.Headers
	headers.Set(broker.TaskIDHeader, due.Run.TaskID)
	headers.SetTrace(cmp.Or(broker.TraceIn(headers.Get), due.Trace))
	headers.Set(broker.RunHeader, strconv.Itoa(int(due.Run.Number)))
	headers.Set(broker.AttemptsHeader, strconv.Itoa(int(due.Attempts)))
	headers.Set(broker.RoundHeader, strconv.Itoa(int(due.Round)))
	return record
}
