package broker

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/docmesh/docmesh/libs/telemetry"
)

// maxTraceState is as much as W3C asks to be carried. With it, docmesh's own headers still stay under 1 KiB.
const maxTraceState = 512

// Trace returns the W3C trace context of ctx as one text, or "": its traceparent, and after a space any tracestate.
func Trace(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return TraceIn(carrier.Get)
}

// TraceIn returns the trace context that the headers of a record or a request have, as Trace does.
func TraceIn(header func(name string) string) string {
	parent, state := header(TraceParentHeader), header(TraceStateHeader)
	if parent == "" || state == "" || len(state) > maxTraceState {
		return parent
	}
	return parent + " " + state
}

// SetTrace writes what TraceIn reads.
func (h *Headers) SetTrace(trace string) {
	parent, state, _ := strings.Cut(trace, " ")
	h.Set(TraceParentHeader, parent)
	h.Set(TraceStateHeader, state)
}

// ContinueTrace returns a context whose spans are children of trace, if that is valid.
func ContinueTrace(ctx context.Context, trace string) context.Context {
	parent, state, _ := strings.Cut(trace, " ")
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{TraceParentHeader: parent, TraceStateHeader: state})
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
	ctx = ContinueTrace(context.WithValue(ctx, runStartKey{}, r.RunStart()), TraceIn(r.Headers.Get))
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
		if sending := ContinueTrace(ctx, TraceIn(record.Headers.Get)); trace.SpanContextFromContext(sending).IsValid() {
			sending, span := telemetry.Tracer().Start(sending, "send "+record.Topic, trace.WithSpanKind(trace.SpanKindProducer),
				trace.WithAttributes(append(record.messaging("send"), telemetry.TaskID(record.Headers.Get(TaskIDHeader)))...))
			defer span.End()
			record.Headers.SetTrace(Trace(sending))
		}
	}
	return c.Publish(ctx, records...)
}
