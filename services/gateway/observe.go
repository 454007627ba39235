package gateway

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel/attribute"
	otelcodes "go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/codes"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/telemetry"
)

// metrics cover gRPC and HTTP alike. Only methods that exist reach them.
type metrics struct {
	requests *prometheus.CounterVec
	duration *prometheus.HistogramVec
	running  prometheus.Gauge
}

func newMetrics(registry prometheus.Registerer) metrics {
	factory := promauto.With(registry)
	return metrics{
		requests: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "docmesh_gateway_requests_total", Help: "Calls answered, by method and gRPC code.",
		}, []string{"method", "code"}),
		duration: factory.NewHistogramVec(telemetry.Durations("docmesh_gateway_request_duration_seconds",
			"Time of a call, with any wait that it asked for."), []string{"method"}),
		running: factory.NewGauge(prometheus.GaugeOpts{Name: "docmesh_gateway_requests_in_flight", Help: "Calls that are being answered."}),
	}
}

// observe counts a call, and gives it a span, until end is called.
func (s *server) observe(ctx context.Context, method, callerTrace string) (_ context.Context, end func(codes.Code)) {
	start := time.Now()
	s.metrics.running.Inc()
	ctx, span := telemetry.Tracer().Start(broker.ContinueTrace(ctx, callerTrace), method, trace.WithSpanKind(trace.SpanKindServer))
	return ctx, func(code codes.Code) {
		s.metrics.running.Dec()
		s.metrics.requests.WithLabelValues(method, code.String()).Inc()
		s.metrics.duration.WithLabelValues(method).Observe(time.Since(start).Seconds())
		span.SetAttributes(attribute.String("docmesh.outcome", code.String()))
		if code == codes.Internal || code == codes.Unavailable || code == codes.DeadlineExceeded {
			span.SetStatus(otelcodes.Error, code.String())
		}
		span.End()
	}
}

// traceTask begins a trace for one of a call's many tasks, and links the two.
func traceTask(ctx context.Context, id string) context.Context {
	call := trace.SpanFromContext(ctx)
	ctx, span := telemetry.Tracer().Start(ctx, "submit", trace.WithNewRoot(), trace.WithSpanKind(trace.SpanKindProducer),
		trace.WithLinks(trace.Link{SpanContext: call.SpanContext()}), trace.WithAttributes(telemetry.TaskID(id)))
	defer span.End()
	call.AddLink(trace.Link{SpanContext: span.SpanContext()})
	return ctx
}
