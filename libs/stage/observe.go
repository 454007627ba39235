package stage

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/docmesh/docmesh/libs/activity"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/fault"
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

type metrics struct {
	messages *prometheus.CounterVec
	duration prometheus.Histogram
	held     prometheus.Gauge
}

func newMetrics(registry prometheus.Registerer, stage string) *metrics {
	factory := promauto.With(prometheus.WrapRegistererWith(prometheus.Labels{"stage": stage}, registry))
	return &metrics{
		messages: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "docmesh_messages_total", Help: "Messages that left a stage, by outcome and cause.",
		}, []string{"outcome", "class", "code"}),
		duration: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "docmesh_message_duration_seconds", Help: "Time from polling a message to its outcome.",
			Buckets: prometheus.ExponentialBuckets(0.002, 2.5, 15),
		}),
		held: factory.NewGauge(prometheus.GaugeOpts{Name: "docmesh_messages_in_flight", Help: "Messages polled and not yet finished."}),
	}
}

// open begins a message's span.
func (s *stage[T]) open(record broker.Record, ticket *ticket) *Message[T] {
	message := &Message[T]{
		Record: record, ticket: ticket, received: time.Now(),
		history: history{attempts: record.Headers.Count(broker.AttemptsHeader), round: record.Headers.Count(broker.RoundHeader)},
	}
	ctx := broker.ContinueTrace(ticket.partition.ctx, record.Headers.Get(broker.TraceParentHeader))
	message.ctx, message.span = otel.Tracer("docmesh").Start(ctx, s.subscription.Stage, trace.WithSpanKind(trace.SpanKindConsumer))
	s.metrics.held.Inc()
	return message
}

// close is the one way in which a message leaves the stage.
func (s *stage[T]) close(message *Message[T], left outcome) {
	message.ticket.close(left.name != interrupted)

	level := zerolog.InfoLevel
	var failure fault.Error
	if left.failure != nil {
		level, failure = zerolog.WarnLevel, *left.failure
		message.span.SetStatus(codes.Error, failure.Error())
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
	s.metrics.held.Dec()
	s.metrics.duration.Observe(took.Seconds())
	s.metrics.messages.WithLabelValues(left.name, string(failure.Class), string(failure.Code)).Inc()
	message.span.SetAttributes(attribute.String("docmesh.task_id", message.TaskID), attribute.String("docmesh.outcome", left.name))
	message.span.End()
}

// noteAttempt records a failure that will be tried again in process.
func (s *stage[T]) noteAttempt(level zerolog.Level, message *Message[T], err error) {
	s.Log.WithLevel(level).Func(s.describe(message)).Err(err).Msg("attempt failed")
	message.span.RecordError(err)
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
