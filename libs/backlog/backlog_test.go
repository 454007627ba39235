package backlog_test

import (
	"context"
	"net/url"
	"sync"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/backlog"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/store"
)

// scrape returns the gauges of one survey, by their name and any source.
func scrape(t *testing.T, kafka *broker.Client, database *store.Store) map[string]float64 {
	registry := prometheus.NewRegistry()
	ctx, stop := context.WithCancel(t.Context())
	var exporter sync.WaitGroup
	defer exporter.Wait()
	defer stop()
	exporter.Go(func() { assert.NoError(t, backlog.Export(ctx, registry, kafka, database, zerolog.Nop())) })
	gauges := map[string]float64{}
	pipetest.Await(t, "there are gauges", func() bool {
		families, err := registry.Gather()
		require.NoError(t, err)
		for _, family := range families {
			for _, metric := range family.GetMetric() {
				name := family.GetName()
				if name == "docmesh_backlog_readable" {
					name = metric.GetLabel()[0].GetValue()
				}
				gauges[name] += metric.GetGauge().GetValue()
			}
		}
		return len(gauges) > 0
	})
	return gauges
}

func deadAddress(t *testing.T) string {
	link := pipetest.NewLink(t, "")
	link.Cut()
	return link.Address()
}

func TestWithoutKafkaLagIsMissingRatherThanZero(t *testing.T) {
	t.Parallel()
	config := broker.DefaultConfig()
	config.Brokers = deadAddress(t)
	kafka, err := broker.Open(config)
	require.NoError(t, err)
	defer kafka.Close()

	gauges := scrape(t, kafka, pipetest.Postgres(t).Store)
	assert.Subset(t, gauges, map[string]float64{"Kafka": 0, "PostgreSQL": 1, "docmesh_outbox_depth": 0})
	assert.NotContains(t, gauges, "docmesh_partition_lag")
}

func TestWithoutPostgreSQLLagIsStillThere(t *testing.T) {
	t.Parallel()
	config := store.DefaultConfig()
	config.URL = (&url.URL{Scheme: "postgres", Host: deadAddress(t)}).String()
	database, err := store.Open(config)
	require.NoError(t, err)
	defer database.Close()
	kafka := pipetest.Kafka(t)
	require.NoError(t, kafka.Publish(t.Context(), broker.Record{Topic: kafka.Config().Topics.OCRBulk}))

	var gauges map[string]float64
	// On a busy machine a survey can run out of time.
	pipetest.Await(t, "Kafka has answered", func() bool {
		gauges = scrape(t, kafka, database)
		return gauges["Kafka"] == 1
	})
	assert.Subset(t, gauges, map[string]float64{"PostgreSQL": 0, "docmesh_partition_lag": 1})
	assert.Positive(t, gauges["docmesh_partition_oldest_age_seconds"])
	assert.NotContains(t, gauges, "docmesh_outbox_depth")
}
