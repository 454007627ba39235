package stage

import (
	"context"
	"slices"
	"time"

	"github.com/rs/zerolog"
	"google.golang.org/protobuf/proto"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/libs/task"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// fail acts on the failure of an attempt that began at start.
func (s *stage[T]) fail(message *Message[T], err error, start time.Time) {
	outage := couldBeOutage(err) && s.Health.OutageSince(message.ctx, start)
	if message.ctx.Err() != nil {
		s.close(message, outcome{name: interrupted})
		return
	}
	if outage {
		s.work.push(singles, message) // The workers wait for the outage to end.
		return
	}

	next := s.Policy.decide(err, &message.history, scope{retryTopic: message.Run != store.Run{}, terminal: s.handler.Terminal})
	switch {
	case next.viaTopic:
		s.retryLater(message, next)
	case next.failure != nil:
		s.deadLetter(message, next.failure)
	default:
		level := zerolog.DebugLevel
		if s.handler.Terminal {
			level = zerolog.WarnLevel // The message may never get a line of its own.
		}
		s.noteAttempt(level, message, err)
		// While it waits, the message counts only by its bytes, so that a run of failures holds up no other work.
		message.ticket.load.add(-1, 0)
		s.goroutines.Go(func() {
			health.Sleep(message.ctx, next.delay)
			message.ticket.load.add(1, 0)
			s.work.push(singles, message)
		})
	}
}

func (s *stage[T]) retryLater(message *Message[T], next decision) {
	// The next attempt follows this one in the trace, and its run began no later than this one's.
	again := message.Record
	again.Headers = slices.Clone(again.Headers)
	again.Headers.SetTrace(message.Trace())
	again.Headers.SetRunStart(message.Record.RunStart())
	retry := &docmeshv1.Retry{
		Version: task.Version, Run: message.Run.Wire(), Record: again.Wire(), Stage: s.subscription.Stage,
		Failure: next.failure.Wire(), Attempts: message.history.attempts, Round: message.history.round, DelayMs: next.delay.Milliseconds(),
	}
	s.handOver(message, outcome{name: retried, failure: next.failure}, func(ctx context.Context) error {
		if s.publish(ctx, s.Broker.Config().Topics.Retry, message, retry) {
			return nil
		}
		return s.Store.Schedule(ctx, []*docmeshv1.Retry{retry})
	})
}

func (s *stage[T]) deadLetter(message *Message[T], failure *fault.Error) {
	message.history.attempts = max(1, message.history.attempts)
	letter := &docmeshv1.DeadLetter{
		Version: task.Version, Record: message.Record.Wire(), Stage: s.subscription.Stage,
		Failure: failure.Wire(), Attempts: message.history.attempts, TaskId: message.TaskID,
	}
	if message.Run != (store.Run{}) {
		letter.Run = message.Run.Wire()
	}
	topic := s.Broker.Config().Topics.DLQ
	s.handOver(message, outcome{name: deadLettered, failure: failure}, func(ctx context.Context) error {
		if message.Record.Topic != topic && s.publish(ctx, topic, message, letter) {
			return nil
		}
		return s.Store.Archive(ctx, []*docmeshv1.DeadLetter{letter})
	})
}

// publish reports whether Kafka took a retry or a dead letter. One that wraps a record near the
// size limit does not fit, and its caller then writes it to the table itself.
func (s *stage[T]) publish(ctx context.Context, topic string, message *Message[T], envelope proto.Message) bool {
	record, err := broker.NewRecord(ctx, topic, message.TaskID, message.TaskID, envelope)
	return err == nil && record.Size() <= broker.MaxBytes && s.Broker.Publish(ctx, record) == nil
}

// handOver keeps trying to pass a failed message on, since its offset may be committed only afterwards.
func (s *stage[T]) handOver(message *Message[T], then outcome, send func(context.Context) error) {
	left := outcome{name: interrupted}
	s.Health.Insist(message.ctx, func(ctx context.Context) error {
		err := send(ctx)
		if err == nil {
			left = then
		}
		return err
	})
	s.close(message, left)
}
