package serve

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/docmesh/docmesh/libs/backlog"
	"github.com/docmesh/docmesh/libs/blob"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/source"
	"github.com/docmesh/docmesh/libs/stage"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/services/settings"
)

// service is one service's connections and state. Services in one process share no connection,
// so that they behave as they do apart.
type service struct {
	name     string
	settings settings.Settings
	log      zerolog.Logger
	// registry is the process's. metrics adds to it with the service's name as the label "stage".
	registry, metrics prometheus.Registerer
	alone             *sync.RWMutex

	deps   stage.Deps
	bucket *blob.Bucket

	monitor atomic.Pointer[health.Monitor]
	started atomic.Bool
}

// ready returns why the service cannot work, or nil.
func (s *service) ready() error {
	if monitor := s.monitor.Load(); monitor != nil {
		if cause := monitor.Cause(); cause != nil || s.started.Load() {
			return cause
		}
	}
	return errors.New("starting")
}

func (s *service) exportReadiness() {
	s.metrics.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "docmesh_ready", Help: "Whether the service can work, as /readyz says."},
		func() float64 {
			if s.ready() != nil {
				return 0
			}
			return 1
		}))
}

func (s *service) run(ctx context.Context) error {
	if err := s.connectAndRun(ctx); err != nil && (ctx.Err() == nil || !errors.Is(err, context.Canceled)) {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	s.log.Info().Msg("stopped")
	return nil
}

func (s *service) connectAndRun(ctx context.Context) error {
	config := s.settings
	database, err := store.Open(config.Postgres)
	if err != nil {
		return err
	}
	defer database.Close()
	kafka, err := broker.Open(config.Kafka)
	if err != nil {
		return err
	}
	defer kafka.Close()
	redis, err := cache.Open(config.Redis, s.log)
	if err != nil {
		return err
	}
	defer redis.Close()

	dependencies := []health.Dependency{{Name: "PostgreSQL", Probe: database.Probe}, {Name: "Kafka", Probe: kafka.Probe}}
	work, readsFiles := s.work()
	if readsFiles {
		if s.bucket, err = blob.Open(ctx, config.S3); err != nil {
			return err
		}
		dependencies = append(dependencies, health.Dependency{Name: "S3", Probe: s.bucket.Probe})
	}
	if s.name == "classifier" || s.name == "ocr" {
		dependencies = append(dependencies, health.Dependency{Name: "the temporary folder", Probe: source.Probe})
	}
	monitor := health.NewMonitor(config.Probe, s.log, dependencies...)
	s.monitor.Store(monitor)
	s.exportReadiness()
	monitor.ExportMetrics(s.metrics)
	database.ExportMetrics(s.metrics)
	redis.ExportMetrics(s.metrics)
	s.deps = stage.Deps{
		Consumer: config.Consumer, Policy: config.Retry, Broker: kafka, Store: database, Cache: redis,
		Health: monitor, Alone: s.alone, Log: s.log, Metrics: s.metrics,
		Ready: func() {
			s.started.Store(true)
			s.log.Info().Msg("started")
		},
	}

	// The monitor outlives ctx, since work that is finishing may still ask it about a failure.
	probing, stopProbing := context.WithCancel(context.WithoutCancel(ctx))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return monitor.Run(probing) })
	group.Go(func() error { return kafka.Watch(ctx) })
	// Two services export every stage's lag, so that it stays visible whichever one stage has no replica.
	if s.name == "retry-scheduler" || s.name == "dlq-archiver" {
		group.Go(func() error { return backlog.Export(ctx, s.registry, kafka, database, s.log) })
	}
	group.Go(func() error {
		defer stopProbing()
		return work(ctx)
	})
	return group.Wait()
}
