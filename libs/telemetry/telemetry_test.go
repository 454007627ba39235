package telemetry_test

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace"

	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/telemetry"
)

func start(t *testing.T, variables string) error {
	for _, inherited := range os.Environ() {
		if name, _, _ := strings.Cut(inherited, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
		}
	}
	for variable := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv("OTEL_"+name, value)
	}
	stop, err := telemetry.StartTracing(t.Context(), "test", zerolog.Nop())
	if err == nil {
		t.Cleanup(stop)
	}
	return err
}

func TestSpansAreExportedOnlyToANamedEndpoint(t *testing.T) {
	url := "http://" + pipetest.NewLink(t, "").Address()
	endpoint := "EXPORTER_OTLP_ENDPOINT=" + url
	for variables, exported := range map[string]bool{
		"":                                     false,
		"TRACES_EXPORTER=otlp":                 false,
		"EXPORTER_OTLP_PROTOCOL=grpc":          false,
		endpoint:                               true,
		"EXPORTER_OTLP_TRACES_ENDPOINT=" + url: true,
		endpoint + " TRACES_EXPORTER=none":     false,
		endpoint + " SDK_DISABLED=TRUE":        false,
	} {
		t.Run(variables, func(t *testing.T) {
			require.NoError(t, start(t, variables))
			assert.Equal(t, exported, telemetry.Exporting())
			_, span := telemetry.Tracer().Start(t.Context(), "never ended, so never sent")
			assert.True(t, span.SpanContext().IsValid(), "log lines need ids in any case")
		})
	}
	for variables, complaint := range map[string]string{
		"EXPORTER_OTLP_ENDPOINT=hidden":          "OTEL_EXPORTER_OTLP_ENDPOINT",
		endpoint + " EXPORTER_OTLP_PROTOCOL=udp": "want http/protobuf",
		"TRACES_EXPORTER=zipkin":                 "want otlp or none",
	} {
		t.Run(variables, func(t *testing.T) {
			err := start(t, variables)
			require.ErrorContains(t, err, complaint)
			assert.NotContains(t, err.Error(), "hidden")
		})
	}
}

func TestASeedDecidesTheTraceButNotTheSpan(t *testing.T) {
	require.NoError(t, start(t, ""))
	begin := func(seed string) trace.SpanContext {
		_, span := telemetry.Tracer().Start(telemetry.WithTraceSeed(t.Context(), []byte(seed)), "")
		return span.SpanContext()
	}
	first, again := begin("a"), begin("a")
	assert.Equal(t, first.TraceID(), again.TraceID())
	assert.NotEqual(t, first.SpanID(), again.SpanID())
	assert.NotEqual(t, first.TraceID(), begin("b").TraceID())
}

func TestAStepLeavesOutTheStepsWithinIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		took := map[telemetry.StepName]time.Duration{}
		ctx := telemetry.ObserveSteps(t.Context(), func(step telemetry.StepName, spent time.Duration) { took[step] += spent })
		ctx, parsed := telemetry.Step(ctx, telemetry.Parse)
		_, waited := telemetry.Step(ctx, telemetry.ReaderWait)
		time.Sleep(5 * time.Second)
		waited()
		time.Sleep(time.Second)
		parsed()
		assert.Equal(t, map[telemetry.StepName]time.Duration{telemetry.ReaderWait: 5 * time.Second, telemetry.Parse: time.Second}, took)
	})
}

func TestACollectorThatIsDownCostsOneWarning(t *testing.T) {
	link := pipetest.NewLink(t, "")
	link.Cut()
	require.NoError(t, start(t, ""))
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://"+link.Address())
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "authorization=hidden")
	var log strings.Builder
	stop, err := telemetry.StartTracing(t.Context(), "test", zerolog.New(zerolog.SyncWriter(&log)))
	require.NoError(t, err)
	for range 2000 {
		_, span := telemetry.Tracer().Start(t.Context(), "lost")
		span.End()
	}
	stop()
	assert.Equal(t, 1, strings.Count(log.String(), "traces are being lost"), log.String())
	assert.NotContains(t, log.String(), "hidden")
}
