// Package gateway serves the API over gRPC and HTTP. It writes doc-task.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"

	"github.com/rs/zerolog"

	"github.com/docmesh/docmesh/libs/blob"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/fields"
	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/store"
)

// Deps is what the gateway works with. The caller runs Health and reloads Rules.
type Deps struct {
	Store  *store.Store
	Bucket *blob.Bucket
	Broker *broker.Client
	Cache  *cache.Cache
	Health *health.Monitor
	Rules  *fields.Library
	Log    zerolog.Logger
	// Token has every scope and is not stored, so that the first stored token can be made.
	Token string
	// MaxBytes is the size of the largest file.
	MaxBytes int64
	// Ready is called once the gateway listens.
	Ready func()
}

// Run serves until ctx ends.
func Run(ctx context.Context, config Config, deps Deps) error {
	listener, err := net.Listen("tcp", config.Listen)
	if err != nil {
		return fmt.Errorf("setting gateway.listen (DOCMESH_GATEWAY_LISTEN): %w", err)
	}
	server := &http.Server{Handler: http.NewServeMux(), ReadHeaderTimeout: config.Timeout}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	deps.Ready()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
