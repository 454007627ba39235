package gateway

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"runtime/debug"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	reflectionv1alpha "google.golang.org/grpc/reflection/grpc_reflection_v1alpha"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// permission is what a method asks of its caller.
type permission int

const (
	// operators have the scope admin, and their calls are recorded. A method that is not listed needs one.
	operators permission = iota
	admins
	submitters
	readers
	anyToken
	anyone
)

var permissions = map[string]permission{
	healthv1.Health_Check_FullMethodName:                                   anyone,
	healthv1.Health_Watch_FullMethodName:                                   anyone,
	reflectionv1.ServerReflection_ServerReflectionInfo_FullMethodName:      anyToken,
	reflectionv1alpha.ServerReflection_ServerReflectionInfo_FullMethodName: anyToken,

	docmeshv1.TaskService_Upload_FullMethodName:       submitters,
	docmeshv1.TaskService_SubmitTask_FullMethodName:   submitters,
	docmeshv1.TaskService_SubmitTasks_FullMethodName:  submitters,
	docmeshv1.TaskService_SubmitPrefix_FullMethodName: submitters,
	docmeshv1.TaskService_FindAccepted_FullMethodName: submitters,

	docmeshv1.TaskService_GetTask_FullMethodName:   readers,
	docmeshv1.TaskService_WatchTask_FullMethodName: readers,
	docmeshv1.TaskService_WaitTasks_FullMethodName: readers,
	docmeshv1.TaskService_ListTasks_FullMethodName: readers,
	docmeshv1.TaskService_GetBatch_FullMethodName:  readers,
	docmeshv1.TaskService_GetResult_FullMethodName: readers,
	docmeshv1.TaskService_GetFile_FullMethodName:   readers,
	docmeshv1.SearchService_Search_FullMethodName:  readers,

	docmeshv1.DeadLetterService_ListDeadLetters_FullMethodName:  readers,
	docmeshv1.DeadLetterService_CountDeadLetters_FullMethodName: readers,
	docmeshv1.DeadLetterService_GetDeadLetter_FullMethodName:    readers,

	docmeshv1.ConsoleService_GetSession_FullMethodName:   anyToken,
	docmeshv1.ConsoleService_GetPipeline_FullMethodName:  readers,
	docmeshv1.ConsoleService_GetPageImage_FullMethodName: readers,

	docmeshv1.AccessService_ListTokens_FullMethodName:  admins,
	docmeshv1.AccessService_ListActions_FullMethodName: admins,
}

var neededScope = map[permission]string{operators: ScopeAdmin, admins: ScopeAdmin, submitters: ScopeSubmit, readers: ScopeRead}

type callerKey struct{}

// callerOf returns the holder of the token that a guarded call came with.
func callerOf(ctx context.Context) *caller {
	who, _ := ctx.Value(callerKey{}).(*caller)
	return who
}

// guard is the way in for every call: it checks the token, its scope and its rate,
// runs work, logs a line, and returns an error that is safe to show.
func (s *server) guard(ctx context.Context, method string, header func(name string) string, work func(context.Context) error) (err error) {
	if permissions[method] == anyone {
		return work(ctx)
	}
	start, name := time.Now(), path.Base(method)
	ctx, end := s.observe(ctx, name, broker.TraceIn(header))
	defer func() { end(status.Code(err)) }()
	log := s.Log.With().Str("method", name).Stringer("trace_id", trace.SpanContextFromContext(ctx).TraceID()).Logger()
	ctx = log.WithContext(ctx)
	defer func() {
		cause := err
		if panicked := recover(); panicked != nil {
			cause = fmt.Errorf("panic: %v\n%s", panicked, debug.Stack())
			err = refusal(codes.Internal, "internal", "the gateway has a fault; its log has the cause")
		}
		err = s.explain(ctx, err, start)
		zerolog.Ctx(ctx).WithLevel(logLevel(method, status.Code(err))).
			Stringer("outcome", status.Code(err)).Err(cause).Dur("duration", time.Since(start)).Msg("call")
	}()

	who, err := s.admit(ctx, method, header("authorization"))
	if err != nil {
		return err
	}
	return work(context.WithValue(ctx, callerKey{}, who))
}

// logAlso adds a field to the line of the call that ctx belongs to.
func logAlso(ctx context.Context, key, value string) {
	zerolog.Ctx(ctx).UpdateContext(func(line zerolog.Context) zerolog.Context { return line.Str(key, value) })
}

func logLevel(method string, code codes.Code) zerolog.Level {
	switch {
	case code == codes.Internal:
		return zerolog.ErrorLevel
	case code == codes.Unavailable:
		return zerolog.WarnLevel
	case code == codes.OK && permissions[method] == readers:
		return zerolog.DebugLevel
	default:
		return zerolog.InfoLevel
	}
}

func (s *server) admit(ctx context.Context, method, authorization string) (*caller, error) {
	ctx, cancel := context.WithTimeout(ctx, s.config.Timeout)
	defer cancel()
	scheme, secret, _ := strings.Cut(authorization, " ")
	if secret = strings.TrimSpace(secret); !strings.EqualFold(scheme, "Bearer") || secret == "" {
		return nil, refusal(codes.Unauthenticated, "no_token", `a token is required: send "Authorization: Bearer TOKEN"`)
	}
	who, err := s.keyring.identify(ctx, hashOf(secret))
	if err != nil {
		return nil, err
	}
	logAlso(ctx, "token", who.Name)
	if scope := neededScope[permissions[method]]; scope != "" && !who.has(scope) {
		return nil, refusal(codes.PermissionDenied, "no_scope", "token %s lacks the scope %s", who.Name, scope)
	}
	if !who.limiter.Allow() {
		return nil, refusal(codes.ResourceExhausted, "rate_limited", "token %s may make %g calls a second: slow down, or raise gateway.rate", who.Name, s.config.Rate)
	}
	return who, nil
}

func incoming(ctx context.Context) func(string) string {
	return func(name string) string { return cmp.Or(metadata.ValueFromIncomingContext(ctx, name)...) }
}

func (s *server) interceptUnary(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (response any, err error) {
	err = s.guard(ctx, info.FullMethod, incoming(ctx), func(ctx context.Context) (err error) {
		ctx, cancel := s.bounded(ctx, request)
		defer cancel()
		if named, ok := request.(interface{ GetTaskId() string }); ok && named.GetTaskId() != "" {
			logAlso(ctx, "task_id", named.GetTaskId())
		}
		rehearsal, _ := request.(interface{ GetDryRun() bool })
		if permissions[info.FullMethod] == operators && (rehearsal == nil || !rehearsal.GetDryRun()) {
			finish, recording := s.record(ctx, info.FullMethod, request)
			if recording != nil {
				return recording
			}
			defer func() { finish(err) }()
		}
		response, err = handler(ctx, request)
		return err
	})
	return response, err
}

// bounded gives a call the configured time, on top of what its request asks to wait.
func (s *server) bounded(ctx context.Context, request any) (context.Context, context.CancelFunc) {
	timeout := s.config.Timeout
	if waiting, ok := request.(interface{ GetWait() *durationpb.Duration }); ok {
		timeout += waitOf(waiting.GetWait())
	}
	return context.WithTimeout(ctx, timeout)
}

// record notes an operator's call before it is carried out, so that none is ever done unrecorded.
func (s *server) record(ctx context.Context, method string, request any) (finish func(error), err error) {
	const maxRequestBytes = 100 << 10
	message, _ := request.(proto.Message)
	text, err := protojson.Marshal(message)
	if err != nil {
		return nil, invalid("the request cannot be recorded: %v", err)
	}
	id, err := s.Store.BeginAction(ctx, store.Action{
		Token: callerOf(ctx).Name, Method: path.Base(method), Request: strings.ToValidUTF8(string(text[:min(len(text), maxRequestBytes)]), ""),
	})
	return func(outcome error) {
		ctx, cancel := s.bounded(context.WithoutCancel(ctx), nil)
		defer cancel()
		if err := s.Store.EndAction(ctx, id, status.Code(outcome).String()); err != nil {
			zerolog.Ctx(ctx).Warn().Err(err).Msg("an action stays on record without its outcome")
		}
	}, err
}

func (s *server) interceptStream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	return s.guard(stream.Context(), info.FullMethod, incoming(stream.Context()), func(ctx context.Context) error {
		return handler(service, guardedStream{stream, ctx})
	})
}

type guardedStream struct {
	grpc.ServerStream
	ctx context.Context
}

func (g guardedStream) Context() context.Context { return g.ctx }
