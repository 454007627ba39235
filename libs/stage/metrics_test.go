package stage_test

import (
	"context"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/pipetest"
)

func TestMetricsShowAStageThatIsFullAndThenPausedByAnOutage(t *testing.T) {
	r := setup(t)
	registry := prometheus.NewRegistry()
	sum := func(name string) (sum float64) {
		families, err := registry.Gather()
		require.NoError(t, err)
		for _, family := range families {
			for _, metric := range family.GetMetric() {
				if family.GetName() == name {
					sum += metric.GetGauge().GetValue() + metric.GetCounter().GetValue() + float64(metric.GetHistogram().GetSampleCount())
				}
			}
		}
		return sum
	}
	r.deps.Metrics, r.config.MaxMessages = registry, 6
	release := make(chan struct{})
	stop := r.start(each(func(context.Context, *message) error {
		<-release
		if r.down.Load() {
			return assert.AnError
		}
		return nil
	}))
	r.send("", ids(10)...)

	pipetest.Await(t, "the topic is paused", func() bool { return sum("docmesh_paused_seconds_total") > 0 && sum("docmesh_workers_busy") == 4 })
	assert.Equal(t, 6.0, sum("docmesh_messages_in_flight"))
	assert.Equal(t, 3.0, sum("docmesh_assigned_partitions"))
	assert.Equal(t, 1.0, sum("docmesh_rebalances_total"))
	assert.Positive(t, sum("docmesh_oldest_in_flight_age_seconds"))
	assert.Equal(t, 1.0, sum("docmesh_dependency_up"))
	assert.Zero(t, sum("docmesh_outage_seconds_total"))

	r.down.Store(true)
	close(release)
	pipetest.Await(t, "the outage shows", func() bool { return sum("docmesh_outage_seconds_total") > 0 })
	assert.Zero(t, sum("docmesh_dependency_up"))
	r.down.Store(false)
	r.awaitDone(10)
	stop()

	assert.Equal(t, 10.0, sum("docmesh_messages_total"))
	assert.Equal(t, 20.0, sum("docmesh_queue_wait_seconds"), "each message waits once in Kafka and once for a worker")
	assert.Equal(t, 2.0, sum("docmesh_rebalances_total"))
	for _, name := range []string{"messages_in_flight", "oldest_in_flight_age_seconds", "workers_busy", "assigned_partitions"} {
		assert.Zero(t, sum("docmesh_"+name), name)
	}
}
