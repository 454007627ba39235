package stage

import (
	"container/list"
	"context"
	"time"

	"go.opentelemetry.io/otel/trace"
	"google.golang.org/protobuf/proto"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/libs/task"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// Message is a record on its way through a stage.
type Message[T any] struct {
	Record broker.Record
	Body   T
	TaskID string
	// Run is the run that fails if this message does. Without one, a failure touches no task.
	Run store.Run

	ticket *ticket
	// ctx carries the span, and ends when the partition is gone.
	ctx      context.Context // It travels through queues with the message.
	span     trace.Span
	received time.Time
	held     *list.Element
	// started is set once a worker has taken the message.
	started bool
	history history
	// suspect is set once the message must run alone.
	suspect bool
}

// Trace is the W3C trace context of this message's span.
func (m *Message[T]) Trace() string { return broker.Trace(m.ctx) }

// Envelope is a message between stages.
type Envelope[M any] interface {
	*M
	proto.Message
	GetVersion() uint32
	GetRun() *docmeshv1.Run
}

// Decode is a Handler's Decode for a message between stages. valid checks what is particular to its type.
func Decode[M any, T Envelope[M]](valid func(T) bool) func(*Message[T]) error {
	return func(message *Message[T]) error {
		body := T(new(M))
		readable := proto.Unmarshal(message.Record.Value, body) == nil
		if id := body.GetRun().GetTaskId(); readable && task.ValidID(id) {
			message.TaskID = id
		}
		if err := task.CheckVersion(body.GetVersion()); readable && err != nil {
			return err
		}
		if !readable || message.TaskID == "" || body.GetRun().GetNumber() < 1 || !valid(body) {
			return fault.New(fault.InvalidTask, "the message is not a valid %s", proto.MessageName(body))
		}
		message.Body, message.Run = body, store.RunOf(body.GetRun())
		return nil
	}
}

// Bodies lists the messages' bodies.
func Bodies[T any](messages []*Message[T]) []T {
	bodies := make([]T, len(messages))
	for i, message := range messages {
		bodies[i] = message.Body
	}
	return bodies
}

func refusal(err error) *fault.Error {
	if named := fault.From(err); named != nil {
		return named
	}
	return fault.New(fault.InvalidTask, "%v", err)
}
