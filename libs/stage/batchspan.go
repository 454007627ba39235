package stage

import (
	"context"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/docmesh/docmesh/libs/telemetry"
)

// traceBatch gives work on several messages a span of its own, linked both ways with each of theirs.
// It lies in the trace of the first sampled message, so it is kept whenever one of them is.
func (s *stage[T]) traceBatch(ctx context.Context, batch []*Message[T]) (_ context.Context, end func()) {
	sampled := slices.DeleteFunc(slices.Clone(batch), func(m *Message[T]) bool { return !telemetry.Detailed(m.ctx) })
	if len(sampled) == 0 {
		return trace.ContextWithSpan(ctx, batch[0].span), func() {}
	}
	ctx, span := telemetry.Tracer().Start(trace.ContextWithSpan(ctx, sampled[0].span), s.subscription.Stage+" batch",
		trace.WithAttributes(attribute.Int("messaging.batch.message_count", len(batch))))
	for _, message := range sampled[1:] {
		span.AddLink(trace.Link{SpanContext: message.span.SpanContext()})
		message.span.AddLink(trace.Link{SpanContext: span.SpanContext()})
	}
	return ctx, func() { span.End() }
}
