package writer

import (
	"encoding/json"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/libs/telemetry"
)

type metrics struct {
	latency         prometheus.Histogram
	pages, outcomes *prometheus.CounterVec
}

func newMetrics(registry prometheus.Registerer) *metrics {
	factory := promauto.With(registry)
	m := &metrics{
		latency: factory.NewHistogram(telemetry.Durations("docmesh_end_to_end_seconds",
			"Time from the Kafka timestamp of a run's task to its stored result, retries included.")),
		pages: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "docmesh_pages_total", Help: "Pages stored, by where their text came from.",
		}, []string{"source"}),
		outcomes: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "docmesh_outcomes_total", Help: "Endings published, by status.",
		}, []string{"status"}),
	}
	m.pages.WithLabelValues(string(document.FromText))
	m.pages.WithLabelValues(string(document.FromOCR))
	for _, status := range []result.Status{result.Success, result.Rejected, result.Failed, result.Cancelled} {
		m.outcomes.WithLabelValues(string(status))
	}
	return m
}

func (m *metrics) stored(ending store.Ending, start time.Time) {
	if !start.IsZero() {
		m.latency.Observe(max(time.Since(start), 0).Seconds())
	}
	recognised := 0
	for _, page := range ending.Document.Pages {
		if page.Source == document.FromOCR {
			recognised++
		}
	}
	m.pages.WithLabelValues(string(document.FromOCR)).Add(float64(recognised))
	m.pages.WithLabelValues(string(document.FromText)).Add(float64(len(ending.Document.Pages) - recognised))
}

func (m *metrics) published(outgoing []store.Outgoing) {
	for _, one := range outgoing {
		var outcome struct{ Status string }
		if json.Unmarshal(one.Value, &outcome) == nil {
			m.outcomes.WithLabelValues(outcome.Status).Inc()
		}
	}
}
