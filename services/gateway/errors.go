package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/store"
)

// refusal is an error for the client. Its reason is the word that programs go by.
func refusal(code codes.Code, reason fault.Code, format string, args ...any) error {
	bare := status.New(code, fmt.Sprintf(format, args...))
	detailed, err := bare.WithDetails(&errdetails.ErrorInfo{Reason: string(reason), Domain: "docmesh"})
	if err != nil {
		return bare.Err()
	}
	return detailed.Err()
}

// Reason returns the word for the cause of an error that the gateway gave, or "".
func Reason(err error) fault.Code {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return fault.Code(info.GetReason())
		}
	}
	return ""
}

func invalid(format string, args ...any) error {
	return refusal(codes.InvalidArgument, "invalid_request", format, args...)
}

// missing names the thing that was not found, and leaves other errors as they are.
func missing(err error, kind string, id any) error {
	if errors.Is(err, store.ErrNotFound) {
		return refusal(codes.NotFound, fault.NotFound, "there is no %s %q", kind, fmt.Sprint(id))
	}
	return err
}

var faultCodes = map[fault.Code]codes.Code{
	fault.InvalidTask: codes.InvalidArgument, fault.ChecksumMismatch: codes.InvalidArgument,
	fault.Conflict: codes.AlreadyExists, fault.TooLarge: codes.ResourceExhausted, fault.NotFound: codes.NotFound,
}

// characterNotInRepertoire is PostgreSQL's refusal of NUL and of broken UTF-8.
const characterNotInRepertoire = "22021"

// explain turns the error of a call that began at start into what its client may see.
func (s *server) explain(ctx context.Context, err error, start time.Time) error {
	if _, isStatus := status.FromError(err); isStatus {
		return err
	}
	if failure := fault.From(err); failure != nil && faultCodes[failure.Code] != codes.OK {
		return refusal(faultCodes[failure.Code], failure.Code, "%s", failure.Message)
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == characterNotInRepertoire {
		return invalid("text in a request must be UTF-8 without NUL")
	}
	if ctx.Err() != nil {
		return status.FromContextError(ctx.Err()).Err()
	}
	// A prompt probe can name the dependency, and lets the next calls be refused at once.
	const patience = time.Second
	probing, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cause := "the gateway's log has the cause"
	if s.outage() != "" || s.Health.OutageSince(probing, start) {
		cause = cmp.Or(s.outage(), cause)
	}
	return refusal(codes.Unavailable, "unavailable", "could not %s: %s; try again", subject(err), cause)
}
