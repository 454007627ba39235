package broker

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/docmesh/docmesh/libs/telemetry"
)

// TraceParent returns the W3C trace context of ctx, or "".
func TraceParent(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[TraceParentHeader]
}

// ContinueTrace returns a context whose spans are children of traceParent, if that is valid.
func ContinueTrace(ctx context.Context, traceParent string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{TraceParentHeader: traceParent})
}

type runStartKey struct{}

// RunStart is when the run that a consumed record belongs to entered Kafka. It is zero if the record has no time.
func (r Record) RunStart() time.Time {
	if milliseconds, err := strconv.ParseInt(r.Headers.Get(RunStartHeader), 10, 64); err == nil {
		return time.UnixMilli(milliseconds)
	}
	return r.Time
}

// SetRunStart writes what RunStart reads.
func (h *Headers) SetRunStart(start time.Time) {
	if !start.IsZero() {
		h.Set(RunStartHeader, strconv.FormatInt(start.UnixMilli(), 10))
	}
}

// Receive begins the span of a consumed record. The records made in its context carry on its trace and its run's start.
func (r Record) Receive(ctx context.Context, subscription Subscription) (context.Context, trace.Span) {
	ctx = ContinueTrace(context.WithValue(ctx, runStartKey{}, r.RunStart()), r.Headers.Get(TraceParentHeader))
	if !trace.SpanContextFromContext(ctx).IsValid() {
		ctx = telemetry.WithTraceSeed(ctx, fmt.Append(nil, r.Topic, "/", r.Partition, r.Offset, r.Time.UnixMilli()))
	}
	ctx, span := telemetry.Tracer().Start(ctx, subscription.Stage, trace.WithSpanKind(trace.SpanKindConsumer))
	if telemetry.Detailed(ctx) {
		span.SetAttributes(r.messaging("process")...)
		span.SetAttributes(
			attribute.String("messaging.consumer.group.name", subscription.Group),
			attribute.String("messaging.destination.partition.id", strconv.Itoa(int(r.Partition))),
			attribute.Int64("messaging.kafka.offset", r.Offset))
	}
	return ctx, span
}

func (r Record) messaging(operation string) []attribute.KeyValue {
	return []attribute.KeyValue{
		attribute.String("messaging.system", "kafka"), attribute.String("messaging.operation.name", operation),
		attribute.String("messaging.destination.name", r.Topic),
	}
}

// Forward publishes records that waited in a table. Each gets a span in the trace that its own headers name.
func (c *Client) Forward(ctx context.Context, records ...Record) error {
	for i := 0; i < len(records) && telemetry.Exporting(); i++ {
		record := &records[i]
		if sending := ContinueTrace(ctx, record.Headers.Get(TraceParentHeader)); trace.SpanContextFromContext(sending).IsValid() {
			sending, span := telemetry.Tracer().Start(sending, "send "+record.Topic, trace.WithSpanKind(trace.SpanKindProducer),
				trace.WithAttributes(append(record.messaging("send"), telemetry.TaskID(record.Headers.Get(TaskIDHeader)))...))
			defer span.End()
			record.Headers.Set(TraceParentHeader, TraceParent(sending))
		}
	}
	return c.Publish(ctx, records...)
}
