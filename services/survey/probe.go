package survey

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/docmesh/docmesh/libs/blob"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/diagnosis"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/services/settings"
)

// servers has a client for each server whose settings could be used.
type servers struct {
	kafka    *broker.Client
	database *store.Store
	redis    *cache.Cache
}

func (s *servers) close() {
	if s.kafka != nil {
		s.kafka.Close()
	}
	if s.database != nil {
		s.database.Close()
	}
	if s.redis != nil {
		s.redis.Close()
	}
}

// connect probes every dependency as the services do. A setting that is missing or wrong counts as a failed probe.
func connect(ctx context.Context, config settings.Settings) (*servers, []diagnosis.Dependency) {
	var (
		s            servers
		err          error
		dependencies []diagnosis.Dependency
		probes       []func(context.Context) error
	)
	add := func(name string, probe func(context.Context) error) {
		dependencies, probes = append(dependencies, diagnosis.Dependency{Name: name, Err: err}), append(probes, probe)
	}
	s.kafka, err = broker.Open(config.Kafka)
	add(diagnosis.Kafka, s.kafka.Probe)
	s.database, err = store.Open(config.Postgres)
	add(diagnosis.PostgreSQL, s.database.Probe)
	bucket, err := blob.Open(ctx, config.S3)
	add(diagnosis.S3, bucket.Probe)
	s.redis, err = cache.Open(config.Redis, zerolog.Nop())
	add(diagnosis.Redis, s.redis.Probe)
	if err = nil; config.URL != "" {
		add(diagnosis.Gateway, func(ctx context.Context) error { return probeGateway(ctx, config.URL) })
	}

	var probing sync.WaitGroup
	for i, probe := range probes {
		probing.Go(func() {
			// The first call pays for connecting, and either may be unlucky, so the quicker one counts.
			for try, dependency := 0, &dependencies[i]; try < 2 && dependency.Err == nil; try++ {
				start := time.Now()
				_, dependency.Err = within(ctx, config.Probe.Timeout, func(ctx context.Context) (any, error) { return nil, probe(ctx) })
				if took := time.Since(start); try == 0 || took < dependency.Took {
					dependency.Took = took
				}
			}
		})
	}
	probing.Wait()
	return &s, dependencies
}

func probeGateway(ctx context.Context, address string) error {
	readiness, err := url.JoinPath(address, "readyz")
	if err != nil {
		return fmt.Errorf("setting url (DOCMESH_URL) is not valid: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, readiness, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return nil
	}
	cause, _ := io.ReadAll(io.LimitReader(response.Body, 200)) // The status says enough.
	return fmt.Errorf("/readyz answers %s: %s", response.Status, strings.TrimSpace(string(cause)))
}
