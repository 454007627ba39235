// Package serve wires services to their dependencies and runs them in one process.
package serve

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"golang.org/x/sync/errgroup"

	"github.com/docmesh/docmesh/libs/telemetry"
	"github.com/docmesh/docmesh/services/settings"
)

// Names lists the services in the order of a document's journey.
var Names = []string{"gateway", "fetcher", "classifier", "ocr", "writer", "retry-scheduler", "dlq-archiver"}

// Run runs the named services until ctx ends or one of them fails, which stops the others.
func Run(ctx context.Context, config settings.Settings, names ...string) error {
	for _, name := range names {
		if !slices.Contains(Names, name) {
			return fmt.Errorf("there is no service %q: want one of %s", name, strings.Join(Names, ", "))
		}
	}
	log, err := telemetry.NewLogger(config.Log, os.Stderr)
	if err != nil {
		return err
	}
	process := "docmesh"
	if len(names) == 1 {
		process += "-" + names[0]
	}
	stopTracing, err := telemetry.StartTracing(ctx, process, log)
	if err != nil {
		return err
	}
	metrics := prometheus.NewRegistry()
	metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	group, running := errgroup.WithContext(ctx)
	services := make([]*service, len(names))
	var alone sync.RWMutex
	for i, name := range names {
		services[i] = &service{
			name: name, settings: config, log: log.With().Str("service", name).Logger(), alone: &alone,
			registry: metrics, metrics: prometheus.WrapRegistererWith(prometheus.Labels{"stage": name}, metrics),
		}
	}
	group.Go(func() error { return serveAdmin(running, config.Admin, log, metrics, services) })
	for _, service := range services {
		group.Go(func() error { return service.run(running) })
	}

	stopped := make(chan error, 1)
	go func() {
		err := group.Wait()
		stopTracing()
		stopped <- err
	}()
	<-running.Done()
	select {
	case err := <-stopped:
		return err
	case <-time.After(config.Consumer.ShutdownTimeout):
		// A commit cannot be cancelled while Kafka is down. What it would have covered is done again.
		return fmt.Errorf("could not stop in order within %s: %w", config.Consumer.ShutdownTimeout, context.Cause(running))
	}
}
