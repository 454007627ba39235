package store

import (
	"context"
	"errors"
	"strings"

	"github.com/exaring/otelpgx"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/metric/noop"

	"github.com/docmesh/docmesh/libs/telemetry"
)

// newTracer gives a span to each statement that is sent within a trace, with its text but not its arguments.
func newTracer() pgx.QueryTracer {
	if !telemetry.Exporting() {
		return nil
	}
	return otelpgx.NewTracer(otelpgx.WithMeterProvider(noop.NewMeterProvider()), otelpgx.WithDisableAcquireTracer(),
		otelpgx.WithSpanErrorFilter(quotesNoValue))
}

// quotesNoValue is false for the errors that can: the driver's own, data exceptions, and those of syntax, as in a search query.
func quotesNoValue(err error) bool {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return !strings.HasPrefix(failure.Code, "22") && failure.Code != "42601"
	}
	_, unreachable := errors.AsType[*pgconn.ConnectError](err)
	return unreachable || pgconn.Timeout(err) || errors.Is(err, context.Canceled)
}

// What can happen to a dead letter. One that is received again, or whose task was deleted, is not archived.
const (
	letterReceived  = "received"
	letterArchived  = "archived"
	letterReplayed  = "replayed"
	letterDiscarded = "discarded"
)

func newLetterCounter() *prometheus.CounterVec {
	letters := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "docmesh_dead_letters_total", Help: "Dead letters that this replica dealt with.",
	}, []string{"event"})
	for _, event := range []string{letterReceived, letterArchived, letterReplayed, letterDiscarded} {
		letters.WithLabelValues(event)
	}
	return letters
}

// ExportMetrics adds the store's metrics to registry.
func (s *Store) ExportMetrics(registry prometheus.Registerer) { registry.MustRegister(s.letters) }

func (s *Store) countSettled(event string, order Order, changes []Change, err error) {
	for _, change := range changes {
		if err == nil && !order.DryRun && change.Skipped == "" {
			s.letters.WithLabelValues(event).Inc()
		}
	}
}
