package serve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/rs/zerolog"

	"github.com/docmesh/docmesh/services/settings"
)

// serveAdmin answers /healthz, /readyz and /metrics until ctx ends. An outage makes a
// process unready but leaves it healthy, since restarting it would not help.
func serveAdmin(ctx context.Context, config settings.Admin, log zerolog.Logger, metrics prometheus.Gatherer, services []*service) error {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		for _, service := range services {
			if cause := service.ready(); cause != nil {
				http.Error(w, service.name+": "+cause.Error(), http.StatusServiceUnavailable)
				return
			}
		}
		_, _ = fmt.Fprintln(w, "ok")
	})

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", config.Listen)
	if err != nil {
		return fmt.Errorf("setting admin.listen (DOCMESH_ADMIN_LISTEN): %w", err)
	}
	log.Info().Stringer("address", listener.Addr()).Msg("answering /healthz, /readyz and /metrics")
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
