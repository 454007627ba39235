package health

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"
)

type metrics struct {
	up     *prometheus.GaugeVec
	outage prometheus.Counter
}

func newMetrics() metrics {
	return metrics{
		up: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "docmesh_dependency_up", Help: "Whether the latest probe of a dependency passed.",
		}, []string{"dependency"}),
		outage: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "docmesh_outage_seconds_total", Help: "Time for which work was paused by an outage.",
		}),
	}
}

// ExportMetrics adds the monitor's metrics to registry.
func (m *Monitor) ExportMetrics(registry prometheus.Registerer) {
	registry.MustRegister(m.metrics.up, m.metrics.outage)
}

func (m metrics) probed(dependency string, err error) {
	up := 0.0
	if err == nil {
		up = 1
	}
	m.up.WithLabelValues(strings.TrimPrefix(dependency, "the ")).Set(up)
}
