// Package gateway serves the API over gRPC and HTTP. It writes doc-task.
//
// A new call needs its method on server, a line in proto/http.yaml, and a line in permissions.
package gateway

import (
	"context"
	"errors"
	"fmt"
	stdlog "log"
	"math"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/test/bufconn"

	"github.com/docmesh/docmesh/libs/blob"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/fields"
	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/reader"
	"github.com/docmesh/docmesh/libs/source"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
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
	// Metrics may be nil.
	Metrics prometheus.Registerer
	// Files and Reader draw page images.
	Files  *source.Files
	Reader *reader.Pool
	// Token has every scope and is not stored, so that the first stored token can be made.
	Token string
	// MaxBytes is the size of the largest file.
	MaxBytes int64
	// Ready is called once the gateway listens.
	Ready func()
}

// maxMessageBytes bounds a request, and each piece of an upload.
const maxMessageBytes = 4<<20 + 64<<10

// server implements every gRPC service.
type server struct {
	docmeshv1.UnimplementedTaskServiceServer
	docmeshv1.UnimplementedDeadLetterServiceServer
	docmeshv1.UnimplementedAccessServiceServer
	docmeshv1.UnimplementedSearchServiceServer
	docmeshv1.UnimplementedConsoleServiceServer

	Deps
	config  Config
	keyring *keyring
	metrics metrics
	// transfers holds a token for each file that is on its way through.
	transfers chan struct{}
	// stopping closes when calls that wait should answer.
	stopping <-chan struct{}

	lastSurvey lastSurvey
}

// Run serves until ctx ends, and then lets the calls in progress finish.
func Run(ctx context.Context, config Config, deps Deps) error {
	if err := config.validate(); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	s := &server{
		Deps: deps, config: config, keyring: newKeyring(deps.Store, deps.Token, config.Rate), metrics: newMetrics(deps.Metrics),
		transfers: make(chan struct{}, config.Transfers), stopping: ctx.Done(),
	}
	calls := s.grpcServer()
	defer calls.Stop()

	// HTTP calls become gRPC calls over a pipe, so that both pass the same checks.
	pipe := bufconn.Listen(1 << 20)
	self, err := grpc.NewClient("passthrough:self", grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy(),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return pipe.DialContext(ctx) }),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return err
	}
	defer self.Close()
	routes, err := s.routes(ctx, self)
	if err != nil {
		return err
	}
	web, err := s.webServer(s.front(calls, routes))
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", config.Listen)
	if err != nil {
		return fmt.Errorf("setting gateway.listen (DOCMESH_GATEWAY_LISTEN): %w", err)
	}
	s.announce(listener.Addr())

	group.Go(func() error { return unless(calls.Serve(pipe), grpc.ErrServerStopped) })
	group.Go(func() error {
		if config.TLSCert != "" {
			return unless(web.ServeTLS(listener, "", ""), http.ErrServerClosed)
		}
		return unless(web.Serve(listener), http.ErrServerClosed)
	})
	group.Go(func() error { return deps.Health.Repeat(ctx, config.SweepInterval, nil, s.sweep) })
	group.Go(func() error {
		<-ctx.Done()
		defer calls.Stop()
		const grace = 10 * time.Second
		finishing, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
		defer cancel()
		if web.Shutdown(finishing) != nil {
			return web.Close()
		}
		return nil
	})
	deps.Ready()
	return group.Wait()
}

func unless(err, expected error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}

func (s *server) grpcServer() *grpc.Server {
	calls := grpc.NewServer(grpc.MaxRecvMsgSize(maxMessageBytes), grpc.WaitForHandlers(true),
		grpc.UnaryInterceptor(s.interceptUnary), grpc.StreamInterceptor(s.interceptStream))
	docmeshv1.RegisterTaskServiceServer(calls, s)
	docmeshv1.RegisterDeadLetterServiceServer(calls, s)
	docmeshv1.RegisterAccessServiceServer(calls, s)
	docmeshv1.RegisterSearchServiceServer(calls, s)
	docmeshv1.RegisterConsoleServiceServer(calls, s)
	healthv1.RegisterHealthServer(calls, healthService{server: s})
	reflection.Register(calls)
	return calls
}

func (s *server) webServer(handler http.Handler) (web *http.Server, err error) {
	web = &http.Server{
		Handler: handler, Protocols: new(http.Protocols),
		ReadHeaderTimeout: s.config.Timeout, IdleTimeout: 5 * time.Minute, MaxHeaderBytes: 128 << 10,
		HTTP2:    &http.HTTP2Config{WriteByteTimeout: s.config.Timeout, MaxReceiveBufferPerConnection: 4<<20 - 1},
		ErrorLog: stdlog.New(connectionLog{s.Log}, "", 0),
	}
	web.Protocols.SetHTTP1(true)
	web.Protocols.SetHTTP2(true)
	web.Protocols.SetUnencryptedHTTP2(true)
	if s.config.TLSCert != "" {
		web.TLSConfig, err = renewingTLS(s.config.TLSCert, s.config.TLSKey, s.Log)
	}
	return web, err
}

// connectionLog takes net/http's complaints, such as a failed handshake.
type connectionLog struct{ log zerolog.Logger }

func (l connectionLog) Write(line []byte) (int, error) {
	l.log.Warn().Msg(strings.TrimSpace(string(line)))
	return len(line), nil
}

func (s *server) announce(address net.Addr) {
	s.Log.Info().Stringer("address", address).Bool("tls", s.config.TLSCert != "").Msg("answering gRPC and HTTP")
	if tcp, ok := address.(*net.TCPAddr); ok && !tcp.IP.IsLoopback() && s.config.TLSCert == "" {
		s.Log.Warn().Msg("tokens and documents cross the network in the clear unless a proxy adds TLS: set gateway.tls_cert and gateway.tls_key")
	}
	if s.Token == "" {
		s.Log.Warn().Msg("DOCMESH_TOKEN is not set, so only tokens that were created earlier are accepted")
	}
}
