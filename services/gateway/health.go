package gateway

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"google.golang.org/grpc/codes"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
)

// outage names the dependencies that are down, or is "". It leaves out the causes, which name hosts and users.
func (s *server) outage() string {
	cause := s.Health.Cause()
	if cause == nil {
		return ""
	}
	joined, ok := cause.(interface{ Unwrap() []error })
	if !ok {
		return "the gateway is starting"
	}
	var names []string
	for _, one := range joined.Unwrap() {
		names = append(names, subject(one))
	}
	return "the gateway cannot use " + strings.Join(names, " or ")
}

// subject is what an error says before its cause: the operation that failed, or the dependency.
func subject(err error) string {
	first, _, _ := strings.Cut(err.Error(), ": ")
	return first
}

func (s *server) serveReadiness(w http.ResponseWriter, _ *http.Request) {
	if outage := s.outage(); outage != "" {
		http.Error(w, outage, http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// healthService answers gRPC's standard health check as /readyz does.
type healthService struct {
	healthv1.UnimplementedHealthServer
	server *server
}

func (h healthService) Check(_ context.Context, request *healthv1.HealthCheckRequest) (*healthv1.HealthCheckResponse, error) {
	if name := request.GetService(); name != "" && !hasService(name) {
		return nil, refusal(codes.NotFound, "not_found", "there is no service %q", name)
	}
	if h.server.outage() != "" {
		return &healthv1.HealthCheckResponse{Status: healthv1.HealthCheckResponse_NOT_SERVING}, nil
	}
	return &healthv1.HealthCheckResponse{Status: healthv1.HealthCheckResponse_SERVING}, nil
}

func (h healthService) Watch(request *healthv1.HealthCheckRequest, stream healthv1.Health_WatchServer) error {
	var last healthv1.HealthCheckResponse_ServingStatus
	return h.server.follow(stream.Context(), func(ctx context.Context) (bool, error) {
		now, err := h.Check(ctx, request)
		if err != nil {
			now = &healthv1.HealthCheckResponse{Status: healthv1.HealthCheckResponse_SERVICE_UNKNOWN}
		}
		if now.GetStatus() == last {
			return false, nil
		}
		last = now.GetStatus()
		return false, stream.Send(now)
	})
}

func hasService(name string) bool {
	for method := range permissions {
		if strings.HasPrefix(method, "/"+name+"/") {
			return true
		}
	}
	return false
}
