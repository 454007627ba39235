package stage

import (
	"cmp"
	"context"
	"time"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"

	"github.com/docmesh/docmesh/libs/activity"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/telemetry"
)

// outcome is how a message left the stage.
type outcome struct {
	name    string
	reason  string
	failure *fault.Error
}

const (
	done         = "done"
	skipped      = "skipped"
	retried      = "retry"
	deadLettered = "dead_letter"
	// interrupted messages stay uncommitted, for the partition's next owner.
	interrupted = "interrupted"
)

// counted lists the outcomes that are work done, as the console shows it.
var counted = map[string]activity.Outcome{
	done: activity.Finished, skipped: activity.Finished, retried: activity.Retried, deadLettered: activity.Failed,
}

const maxLoggedKey = 128

// observeSteps has the steps of all work in ctx counted towards this stage.
func (s *stage[T]) observeSteps(ctx context.Context) context.Context {
	return telemetry.ObserveSteps(ctx, func(step telemetry.StepName, took time.Duration) {
		s.metrics.steps.WithLabelValues(string(step)).Observe(took.Seconds())
		s.activity.RecordStep(string(step), took)
	})
}

// open begins a message's span.
func (s *stage[T]) open(record broker.Record, ticket *ticket) *Message[T] {
	message := &Message[T]{
		Record: record, ticket: ticket, received: time.Now(),
		history: history{attempts: record.Headers.Count(broker.AttemptsHeader), round: record.Headers.Count(broker.RoundHeader)},
	}
	message.ctx, message.span = record.Receive(ticket.partition.ctx, s.subscription)
	message.held = s.metrics.held.add(message.received)
	if !record.Time.IsZero() {
		s.metrics.kafkaWait.Observe(max(message.received.Sub(record.Time), 0).Seconds())
	}
	return message
}

// noteStart counts a worker as busy with a batch until end is called.
func (s *stage[T]) noteStart(batch []*Message[T], start time.Time) (end func()) {
	for _, message := range batch {
		if !message.started {
			message.started = true
			s.metrics.workerWait.Observe(start.Sub(message.received).Seconds())
		}
	}
	s.metrics.busy.Inc()
	return s.metrics.busy.Dec
}

// close is the one way in which a message leaves the stage.
func (s *stage[T]) close(message *Message[T], left outcome) {
	// Last, so that a message has its line and its counts before the commit can pass it.
	defer message.ticket.close(left.name != interrupted)

	level := zerolog.InfoLevel
	var failure fault.Error
	if left.failure != nil {
		level, failure = zerolog.WarnLevel, *left.failure
		// The message can quote a server or the task, so it goes to the log alone.
		message.span.SetStatus(codes.Error, cmp.Or(string(failure.Code), string(failure.Class)))
	}
	took := time.Since(message.received)
	line := s.Log.WithLevel(level).Func(s.describe(message)).Str("outcome", left.name).Dur("duration", took)
	if left.reason != "" {
		line.Str("reason", left.reason)
	}
	if left.failure != nil {
		line.Str("class", string(failure.Class)).Str("code", string(failure.Code)).Str("error", failure.Message)
	}
	line.Msg("message")

	if kind, ok := counted[left.name]; ok {
		s.activity.Record(kind, took)
	}
	s.metrics.held.remove(message.held)
	s.metrics.duration.Observe(took.Seconds())
	s.metrics.messages.WithLabelValues(left.name, string(failure.Class), string(failure.Code)).Inc()
	if telemetry.Detailed(message.ctx) {
		message.span.SetAttributes(telemetry.TaskID(message.TaskID), attribute.String("docmesh.outcome", left.name),
			attribute.Int("docmesh.run", int(message.Run.Number)), attribute.Int("docmesh.attempts", int(message.history.attempts)))
	}
	message.span.End()
}

// noteAttempt records a failure that will be tried again in process.
func (s *stage[T]) noteAttempt(level zerolog.Level, message *Message[T], err error) {
	s.Log.WithLevel(level).Func(s.describe(message)).Err(err).Msg("attempt failed")
	message.span.AddEvent("attempt failed")
}

// describe adds what every log line about a message has.
func (s *stage[T]) describe(message *Message[T]) func(*zerolog.Event) {
	return func(line *zerolog.Event) {
		record := message.Record
		line.Str("topic", record.Topic).Str("group", s.subscription.Group).Int32("partition", record.Partition).Int64("offset", record.Offset).
			Bytes("key", record.Key[:min(len(record.Key), maxLoggedKey)]).Str("task_id", message.TaskID).
			Int32("attempt", message.history.attempts).Stringer("trace_id", message.span.SpanContext().TraceID())
	}
}
