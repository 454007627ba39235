// Package backlog exports what waits in Kafka and in PostgreSQL, for every stage, whether or not the stage runs.
// It asks only when it is scraped. Every exporter gives the same figures, so queries take their maximum.
package backlog

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/zerolog"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/store"
)

const (
	// timeout is half of Prometheus's own, so that a server which is down does not cost a scrape its other metrics.
	timeout = 5 * time.Second
	// maxAge is how long one survey serves, however many scrape.
	maxAge = 2 * time.Second
)

var readable = describe("docmesh_backlog_readable", "Whether the latest survey of the backlog got its answers.", "source")

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

// survey is one reading of the backlog. What could not be read is left out.
type survey struct {
	mu      sync.Mutex
	metrics []prometheus.Metric
}

func (s *survey) add(gauge *prometheus.Desc, value float64, labels ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.metrics = append(s.metrics, prometheus.MustNewConstMetric(gauge, prometheus.GaugeValue, value, labels...))
}

type collector struct {
	ctx   context.Context // Collect gets none.
	kafka *broker.Client
	store *store.Store
	log   zerolog.Logger

	// mu is held while the clients are in use.
	mu     sync.Mutex
	latest []prometheus.Metric
	at     time.Time
}

// Export adds the backlog's gauges to registry, unless it has them, until ctx ends. The clients are unused once it returns.
func Export(ctx context.Context, registry prometheus.Registerer, kafka *broker.Client, database *store.Store, log zerolog.Logger) error {
	c := &collector{ctx: ctx, kafka: kafka, store: database, log: log.Sample(&zerolog.BurstSampler{Burst: 2, Period: 5 * time.Minute})}
	err := registry.Register(c)
	if _, exported := errors.AsType[prometheus.AlreadyRegisteredError](err); exported {
		return nil
	}
	if err != nil {
		return err
	}
	<-ctx.Done()
	c.mu.Lock()
	defer c.mu.Unlock()
	registry.Unregister(c)
	return nil
}

func (c *collector) Describe(out chan<- *prometheus.Desc) {
	for _, gauge := range slices.Concat(topicGauges, tableGauges) {
		out <- gauge
	}
	out <- readable
}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.at) >= maxAge && c.ctx.Err() == nil {
		c.latest = c.survey()
		c.at = time.Now()
	}
	for _, metric := range c.latest {
		out <- metric
	}
}

func (c *collector) survey() []prometheus.Metric {
	ctx, cancel := context.WithTimeout(c.ctx, timeout)
	defer cancel()
	var (
		found  survey
		asking sync.WaitGroup
	)
	for source, read := range map[string]func(context.Context, *survey) error{"Kafka": c.readTopics, "PostgreSQL": c.readTables} {
		asking.Go(func() {
			answered := 1.0
			if err := read(ctx, &found); err != nil && c.ctx.Err() == nil {
				answered = 0
				c.log.Warn().Err(err).Msg("some metrics of the backlog are missing")
			}
			found.add(readable, answered, source)
		})
	}
	asking.Wait()
	return found.metrics
}
