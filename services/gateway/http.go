package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/fault"
	contracts "github.com/docmesh/docmesh/proto"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
	"github.com/docmesh/docmesh/services/gateway/console"
)

const uploadPath = "/v1/documents"

// jsonCodec refuses unknown fields: a mistyped condition must not widen what is deleted.
var jsonCodec = &runtime.JSONPb{MarshalOptions: protojson.MarshalOptions{EmitDefaultValues: true}}

// front shares the port between gRPC and HTTP, and bounds every request's body in size and in silence.
func (s *server) front(calls *grpc.Server, routes http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isGRPC := r.ProtoMajor == 2 && strings.HasPrefix(r.Header.Get("Content-Type"), "application/grpc")
		limit := int64(2 * maxMessageBytes)
		if r.URL.Path == uploadPath || r.URL.Path == docmeshv1.TaskService_Upload_FullMethodName {
			limit += 2 * min(s.MaxBytes, 1<<60) // The handler enforces the true limit; this leaves room for framing.
		}
		// net/http looks at the original body to learn whether a client still waits for leave to send it.
		r = r.WithContext(r.Context())
		r.Body = &watchedBody{ReadCloser: http.MaxBytesReader(w, r.Body, limit), control: http.NewResponseController(w), patience: s.config.Timeout}
		if isGRPC {
			calls.ServeHTTP(w, r)
		} else {
			routes.ServeHTTP(w, r)
		}
	})
}

// watchedBody fails a read when the client has been silent for too long, however long it may take in all.
type watchedBody struct {
	io.ReadCloser
	control  *http.ResponseController
	patience time.Duration
	renewed  time.Time
}

func (b *watchedBody) Read(data []byte) (int, error) {
	// Both HTTP versions of net/http have deadlines, so setting one fails only on a closed connection.
	if now := time.Now(); now.Sub(b.renewed) > b.patience/8 {
		b.renewed = now
		_ = b.control.SetReadDeadline(now.Add(b.patience))
	}
	count, err := b.ReadCloser.Read(data)
	if errors.Is(err, io.EOF) {
		_ = b.control.SetReadDeadline(time.Time{})
	}
	return count, err
}

func (s *server) routes(ctx context.Context, self *grpc.ClientConn) (http.Handler, error) {
	refuseUnknownParameters()
	api := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, jsonCodec),
		runtime.WithUnescapingMode(runtime.UnescapingModeAllExceptReserved),
		runtime.WithDisablePathLengthFallback(),
		runtime.WithIncomingHeaderMatcher(func(name string) (string, bool) {
			return name, strings.EqualFold(name, broker.TraceParentHeader) || strings.EqualFold(name, broker.TraceStateHeader)
		}),
		runtime.WithOutgoingHeaderMatcher(func(string) (string, bool) { return "", false }),
		runtime.WithErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
			writeError(w, err)
		}),
		runtime.WithRoutingErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, code int) {
			writeJSON(w, code, status.Convert(refusal(codes.Unimplemented, "no_such_call",
				"there is no call %s %s: /v1/openapi.json lists them", r.Method, r.URL.EscapedPath())).Proto())
		}))
	routes := http.NewServeMux()
	console.Mount(routes)
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	routes.HandleFunc("GET /readyz", s.serveReadiness)
	routes.HandleFunc("GET /v1/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, contracts.OpenAPI)
	})
	routes.Handle("POST "+uploadPath, s.guarded(docmeshv1.TaskService_Upload_FullMethodName, s.serveUpload))
	routes.Handle("GET /v1/tasks/{id}/result", s.guarded(docmeshv1.TaskService_GetResult_FullMethodName, s.serveResult))
	routes.Handle("GET /v1/tasks/{id}/file", s.guarded(docmeshv1.TaskService_GetFile_FullMethodName, s.serveFile))
	routes.HandleFunc("/v1/", func(w http.ResponseWriter, r *http.Request) {
		if keepInert(w); r.Method == http.MethodPost && r.URL.RawQuery != "" {
			// They would be ignored, and one of them may be dryRun.
			writeError(w, invalid("this call takes its options as JSON in the body, not as query parameters"))
			return
		}
		// Such text cannot be put in a gRPC message, and that failure would pass for the gateway's own.
		if query, _ := url.QueryUnescape(r.URL.RawQuery); !utf8.ValidString(query) || !utf8.ValidString(r.URL.Path) {
			writeError(w, invalid("text in an address must be UTF-8, percent-encoded"))
			return
		}
		api.ServeHTTP(w, r)
	})
	return routes, errors.Join(
		docmeshv1.RegisterTaskServiceHandler(ctx, api, self),
		docmeshv1.RegisterDeadLetterServiceHandler(ctx, api, self),
		docmeshv1.RegisterSearchServiceHandler(ctx, api, self),
		docmeshv1.RegisterConsoleServiceHandler(ctx, api, self),
		docmeshv1.RegisterAccessServiceHandler(ctx, api, self))
}

// keepInert stops a browser from running, or a proxy from keeping, anything that came from a document.
func keepInert(w http.ResponseWriter) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; sandbox")
	w.Header().Set("Cache-Control", "no-store")
}

// guarded gives a handler of its own the checks of the gRPC method that it stands for.
// The handler returns an error only before it has written anything.
func (s *server) guarded(method string, handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		keepInert(w)
		if err := s.guard(r.Context(), method, r.Header.Get, func(ctx context.Context) error { return handle(w, r.WithContext(ctx)) }); err != nil {
			writeError(w, err)
		}
	}
}

func writeError(w http.ResponseWriter, err error) {
	code := runtime.HTTPStatusFromCode(status.Code(err))
	switch {
	case Reason(err) == fault.TooLarge:
		code = http.StatusRequestEntityTooLarge
	case code == http.StatusTooManyRequests || code == http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	case code == http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if Reason(err) == "" && code == http.StatusBadRequest {
		err = invalid("%s", status.Convert(err).Message()) // It is grpc-gateway's, about a request that it could not read.
	}
	writeJSON(w, code, status.Convert(err).Proto())
}

func writeJSON(w http.ResponseWriter, code int, message proto.Message) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = jsonCodec.NewEncoder(w).Encode(message) // A client that has left cannot be told.
}

// refuseUnknownParameters is done once, since grpc-gateway keeps its query parser in a package variable.
var refuseUnknownParameters = sync.OnceFunc(func() { runtime.NewServeMux(runtime.SetQueryParameterParser(strictQuery{})) })

// strictQuery refuses a parameter that it does not know, where the default ignores it: a mistyped bizType would cost the fields.
type strictQuery struct{}

func (strictQuery) Parse(request proto.Message, values url.Values, taken *utilities.DoubleArray) error {
	for name := range values {
		message := request.ProtoReflect().Descriptor()
		for step := range strings.SplitSeq(name, ".") {
			if message == nil {
				return fmt.Errorf("there is no parameter %q", name)
			}
			field := cmp.Or(message.Fields().ByJSONName(step), message.Fields().ByTextName(step))
			if field == nil {
				return fmt.Errorf("there is no parameter %q: /v1/openapi.json lists them", name)
			}
			message = field.Message()
		}
	}
	return new(runtime.DefaultQueryParser).Parse(request, values, taken)
}

// fill sets the fields of request that values name.
func fill(request proto.Message, values url.Values) error {
	if err := (strictQuery{}).Parse(request, values, &utilities.DoubleArray{}); err != nil {
		return invalid("%v", err)
	}
	return nil
}

func fillFromQuery(request proto.Message, r *http.Request) error {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return invalid("the query cannot be read: %v", err)
	}
	return fill(request, values)
}
