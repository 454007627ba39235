package gateway

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rs/zerolog"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// actionPage is the most tasks or dead letters that one call changes, and so locks.
const actionPage = 200

// schedule spreads the messages of one request over time, across its pages.
type schedule struct {
	// Next is when the next message is due.
	Next time.Time
}

// order describes a page's work to the store. rate is messages a second, or 0 for all at once.
func (c schedule) order(ctx context.Context, dryRun bool, rate float64) (store.Order, error) {
	const slowest = 0.001
	order := store.Order{By: callerOf(ctx).Name, DryRun: dryRun, Delay: max(0, time.Until(c.Next))}
	switch {
	case rate >= slowest:
		order.Gap = time.Duration(float64(time.Second) / rate)
	case rate != 0:
		return order, invalid("rate is %g: want at least %g a second, or none", rate, slowest)
	}
	return order, nil
}

// after is the schedule of the page that follows these changes.
func after(order store.Order, changes []*docmeshv1.TaskChange) schedule {
	next := time.Now().Add(order.Delay)
	for _, change := range changes {
		if change.GetSkipped() == "" {
			next = next.Add(order.Gap)
		}
	}
	return schedule{next}
}

type taskCursor struct {
	store.Place
	schedule
}

// taskRequest is what the requests to cancel, reprocess and delete share.
type taskRequest interface {
	proto.Message
	GetTaskId() string
	GetFilter() *docmeshv1.TaskFilter
	GetDryRun() bool
	GetPageToken() string
}

// taskAction does an operator's work on one page of tasks.
type taskAction struct {
	rate float64
	// narrows is set if do has a condition of its own, so that the filter needs none.
	narrows bool
	do      func([]store.Task, store.Order) ([]*docmeshv1.TaskChange, error)
}

func (s *server) operate(ctx context.Context, request taskRequest, action taskAction) (changes []*docmeshv1.TaskChange, next string, err error) {
	id := request.GetTaskId()
	filter, err := taskFilter(request.GetFilter())
	switch {
	case err != nil:
		return nil, "", err
	case hasUnknownField(request, request.GetFilter()):
		return nil, "", errUnknownField
	case id != "" && request.GetFilter() != nil:
		return nil, "", invalid("name one task or give a filter, not both")
	case id != "":
		filter.IDs = []string{id}
	case proto.Size(request.GetFilter()) == 0 && !action.narrows:
		return nil, "", errNoCondition
	}
	cursor, err := readCursor[taskCursor](request.GetPageToken())
	if err != nil {
		return nil, "", err
	}
	order, err := cursor.order(ctx, request.GetDryRun(), action.rate)
	if err != nil {
		return nil, "", err
	}
	tasks, more, err := page(actionPage, func(limit int) ([]store.Task, error) { return s.Store.Tasks(ctx, filter, cursor.Place, limit) })
	if err == nil && id != "" && len(tasks) == 0 {
		err = missing(store.ErrNotFound, "task", id)
	}
	if err != nil {
		return nil, "", err
	}
	if more {
		cursor.Place = tasks[len(tasks)-1].Place()
	}
	if changes, err = action.do(tasks, order); err != nil {
		return nil, "", err
	}
	if id != "" && len(changes) == 1 && changes[0].GetSkipped() != "" {
		return nil, "", refusal(codes.FailedPrecondition, "skipped", "task %s was left as it is: %s", id, changes[0].GetSkipped())
	}
	if more {
		next = writeCursor(taskCursor{cursor.Place, after(order, changes)})
	}
	return changes, next, nil
}

var (
	errNoCondition  = invalid(`the filter has no condition: give one, or set "all" to mean everything`)
	errUnknownField = invalid("the request has a field that this gateway does not know, so nothing was done: upgrade the gateway")
)

// hasUnknownField catches a newer client's condition, which protobuf would pass over: the action would then take in more than was meant.
func hasUnknownField(messages ...proto.Message) bool {
	return slices.ContainsFunc(messages, func(m proto.Message) bool { return len(m.ProtoReflect().GetUnknown()) > 0 })
}

func idsOf(tasks []store.Task) []string {
	return each(tasks, func(t store.Task) string { return t.ID })
}

func changesToWire(changes []store.Change, err error) ([]*docmeshv1.TaskChange, error) {
	return each(changes, func(c store.Change) *docmeshv1.TaskChange {
		return &docmeshv1.TaskChange{TaskId: c.TaskID, DeadLetterId: c.LetterID, Skipped: c.Skipped, Run: c.Run}
	}), err
}

func (s *server) CancelTasks(ctx context.Context, request *docmeshv1.CancelTasksRequest) (*docmeshv1.CancelTasksResponse, error) {
	changes, next, err := s.operate(ctx, request, taskAction{do: func(tasks []store.Task, order store.Order) ([]*docmeshv1.TaskChange, error) {
		return changesToWire(s.Store.Cancel(ctx, idsOf(tasks), order))
	}})
	return &docmeshv1.CancelTasksResponse{Tasks: changes, NextPageToken: next}, err
}

func (s *server) DeleteTasks(ctx context.Context, request *docmeshv1.DeleteTasksRequest) (*docmeshv1.DeleteTasksResponse, error) {
	changes, next, err := s.operate(ctx, request, taskAction{do: func(tasks []store.Task, order store.Order) ([]*docmeshv1.TaskChange, error) {
		changes, err := changesToWire(s.Store.Delete(ctx, idsOf(tasks), order))
		if err == nil && !order.DryRun && len(tasks) > 0 {
			s.removeCopies(ctx, tasks)
		}
		return changes, err
	}})
	return &docmeshv1.DeleteTasksResponse{Tasks: changes, NextPageToken: next}, err
}

// removeCopies removes what deleted tasks had outside the database. The deletion stands if this fails:
// the sweep comes back for an uploaded copy, and cache entries expire.
func (s *server) removeCopies(ctx context.Context, deleted []store.Task) {
	ctx, cancel := s.bounded(context.WithoutCancel(ctx), nil)
	defer cancel()
	hashes := each(deleted, func(t store.Task) string { return cmp.Or(t.SHA256, t.StatedSHA256) })
	if err := s.Cache.Forget(ctx, slices.DeleteFunc(hashes, func(hash string) bool { return hash == "" })...); err != nil {
		zerolog.Ctx(ctx).Warn().Err(err).Msg("the cache entries of deleted tasks stay until they expire")
	}
	if _, err := s.removeUploads(ctx, idsOf(deleted)); err != nil {
		zerolog.Ctx(ctx).Warn().Err(err).Msg("the uploaded copies of deleted tasks stay until the next sweep")
	}
}
