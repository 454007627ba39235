package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

const (
	// flushTimeout keeps a collector that is down from holding up a service's stop.
	flushTimeout = 3 * time.Second
	// queuedSpans holds a few seconds of a burst. The SDK's own 2,048 are less than one batch of messages can end.
	queuedSpans = 16384
)

var exporting atomic.Bool

// Exporting reports whether spans leave the process. If not, only a message's or a call's own span
// is made, for the ids that headers and log lines carry.
func Exporting() bool { return exporting.Load() }

// Detailed reports whether spans within the one in ctx would be exported.
func Detailed(ctx context.Context) bool {
	return Exporting() && trace.SpanFromContext(ctx).IsRecording()
}

// Tracer makes docmesh's own spans.
func Tracer() trace.Tracer { return otel.Tracer("docmesh") }

// TaskID is the attribute by which a document's spans are found.
func TaskID(id string) attribute.KeyValue { return attribute.String("docmesh.task_id", id) }

// StartTracing sets up tracing by the standard OTEL_* variables. Unlike the SDK's default,
// it dials nothing unless they name an endpoint.
func StartTracing(ctx context.Context, service string, log zerolog.Logger) (stop func(), err error) {
	options := []sdktrace.TracerProviderOption{sdktrace.WithIDGenerator(ids{})}
	exporter, err := newExporter(ctx)
	if err != nil {
		return nil, err
	}
	if exporter != nil {
		host, _ := os.Hostname() // Without one, replicas merely look alike.
		described, err := resource.New(ctx, resource.WithTelemetrySDK(),
			resource.WithAttributes(attribute.String("service.name", service), attribute.String("host.name", host)), resource.WithFromEnv())
		if err != nil {
			return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES is not valid: %w", err)
		}
		var batching []sdktrace.BatchSpanProcessorOption
		if os.Getenv("OTEL_BSP_MAX_QUEUE_SIZE") == "" {
			batching = append(batching, sdktrace.WithMaxQueueSize(queuedSpans))
		}
		options = append(options, sdktrace.WithResource(described), sdktrace.WithBatcher(exporter, batching...))
		complaints := log.Sample(&zerolog.BurstSampler{Burst: 1, Period: time.Minute})
		otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { complaints.Warn().Err(err).Msg("traces are being lost") }))
	}
	provider := sdktrace.NewTracerProvider(options...)
	otel.SetTracerProvider(provider)
	exporting.Store(exporter != nil)
	return func() {
		if exporter == nil {
			return
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			otel.Handle(err)
		}
	}, nil
}

// newExporter returns nil if nothing is to be exported. The exporters read the other variables themselves.
func newExporter(ctx context.Context) (sdktrace.SpanExporter, error) {
	kind, endpoint := variable("OTEL_TRACES_EXPORTER"), otlpVariable("ENDPOINT")
	switch {
	case kind == "none" || strings.EqualFold(variable("OTEL_SDK_DISABLED"), "true"):
		return nil, nil
	case kind != "" && kind != "otlp":
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER is %q: want otlp or none", kind)
	case endpoint == "":
		return nil, nil
	}
	// The exporters would fall back to localhost.
	if address, err := url.Parse(endpoint); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("OTEL_EXPORTER_OTLP_ENDPOINT or OTEL_EXPORTER_OTLP_TRACES_ENDPOINT is not valid: want http://host:port or https://host:port")
	}
	switch protocol := otlpVariable("PROTOCOL"); protocol {
	case "", "http/protobuf", "http/json":
		return otlptracehttp.New(ctx)
	case "grpc":
		return otlptracegrpc.New(ctx)
	default:
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q: want http/protobuf, http/json or grpc", protocol)
	}
}

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func otlpVariable(name string) string {
	return cmp.Or(variable("OTEL_EXPORTER_OTLP_TRACES_"+name), variable("OTEL_EXPORTER_OTLP_"+name))
}
