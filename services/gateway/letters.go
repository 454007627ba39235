package gateway

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

const anyState = "all"

// LetterStates lists what a request may give as a dead letter's state.
var LetterStates = []string{
	string(store.LetterOpen), string(store.LetterReplaying), string(store.LetterResolved), string(store.LetterFailedAgain),
	string(store.LetterResent), string(store.LetterDiscarded), string(store.LetterSuperseded), anyState,
}

func letterFilter(f *docmeshv1.LetterFilter, state string) (store.LetterFilter, error) {
	filter := store.LetterFilter{
		IDs: f.GetIds(), TaskID: f.GetTaskId(), Code: f.GetCode(), Stage: f.GetStage(), BizType: f.GetBizType(),
		BatchID: f.GetBatchId(), Since: timeOf(f.GetSince()), Until: timeOf(f.GetUntil()),
	}
	if state = cmp.Or(state, string(store.LetterOpen)); !slices.Contains(LetterStates, state) {
		return filter, invalid("state is %q: want one of %s", state, strings.Join(LetterStates, ", "))
	}
	if state != anyState {
		filter.State = store.LetterState(state)
	}
	return filter, checkCount(len(filter.IDs), "ids")
}

func letterToWire(l store.Letter) *docmeshv1.Letter {
	return &docmeshv1.Letter{
		Id: l.ID, State: string(l.State), TaskId: l.TaskID, Run: l.Run, BizType: l.BizType, Stage: l.Stage, Error: l.Wire(), Attempts: l.Attempts,
		Record:    &docmeshv1.Record{Topic: l.Topic, Partition: l.Partition, Offset: l.Offset},
		CreatedAt: timestamppb.New(l.CreatedAt), UpdatedAt: timestamppb.New(l.UpdatedAt),
	}
}

func (s *server) ListDeadLetters(ctx context.Context, request *docmeshv1.ListDeadLettersRequest) (*docmeshv1.ListDeadLettersResponse, error) {
	filter, err := letterFilter(request.GetFilter(), request.GetState())
	if err != nil {
		return nil, err
	}
	after, err := readCursor[int64](request.GetPageToken())
	if err != nil {
		return nil, err
	}
	letters, more, err := page(pageSize(request.GetPageSize()), func(limit int) ([]store.Letter, error) {
		return s.Store.Letters(ctx, filter, after, math.MaxInt64, limit)
	})
	response := &docmeshv1.ListDeadLettersResponse{Letters: each(letters, letterToWire)}
	if more {
		response.NextPageToken = writeCursor(letters[len(letters)-1].ID)
	}
	return response, err
}

func (s *server) CountDeadLetters(ctx context.Context, request *docmeshv1.CountDeadLettersRequest) (*docmeshv1.CountDeadLettersResponse, error) {
	filter, err := letterFilter(request.GetFilter(), request.GetState())
	if err != nil {
		return nil, err
	}
	causes, err := s.Store.Causes(ctx, filter)
	return &docmeshv1.CountDeadLettersResponse{Causes: each(causes, func(c store.Cause) *docmeshv1.CauseCount {
		// PostgreSQL keeps time in microseconds.
		until := timestamppb.New(c.Newest.Add(time.Microsecond))
		return &docmeshv1.CauseCount{Stage: c.Stage, Code: c.Code, Count: c.Count, Example: c.Example, Until: until}
	})}, err
}

func (s *server) GetDeadLetter(ctx context.Context, request *docmeshv1.GetDeadLetterRequest) (*docmeshv1.GetDeadLetterResponse, error) {
	letter, record, err := s.Store.Letter(ctx, request.GetId())
	whole := letterToWire(letter)
	whole.Record = record
	return &docmeshv1.GetDeadLetterResponse{Letter: whole}, missing(err, "dead letter", request.GetId())
}

type letterCursor struct {
	// Last is the newest letter when the request began. One that dies again meanwhile is not taken up a second time.
	After, Last int64
	schedule
}

// letterRequest is what the requests to replay and discard share.
type letterRequest interface {
	proto.Message
	GetFilter() *docmeshv1.LetterFilter
	GetDryRun() bool
	GetPageToken() string
}

// settle does an operator's work on one page of dead letters.
func (s *server) settle(ctx context.Context, request letterRequest, rate float64,
	do func(context.Context, []store.Letter, store.Order) ([]store.Change, error),
) (changes []*docmeshv1.TaskChange, next string, err error) {
	if hasUnknownField(request, request.GetFilter()) {
		return nil, "", errUnknownField
	}
	if proto.Size(request.GetFilter()) == 0 {
		return nil, "", errNoCondition
	}
	state := string(store.LetterOpen)
	if len(request.GetFilter().GetIds()) > 0 {
		state = anyState // So that a letter which was named is answered for.
	}
	filter, err := letterFilter(request.GetFilter(), state)
	if err != nil {
		return nil, "", err
	}
	cursor, err := readCursor[letterCursor](request.GetPageToken())
	if err == nil && cursor.Last == 0 {
		cursor.Last, err = s.Store.LastLetter(ctx)
	}
	if err != nil {
		return nil, "", err
	}
	order, err := cursor.order(ctx, request.GetDryRun(), rate)
	if err != nil {
		return nil, "", err
	}
	letters, more, err := page(actionPage, func(limit int) ([]store.Letter, error) {
		return s.Store.Letters(ctx, filter, cursor.After, cursor.Last, limit)
	})
	if err == nil {
		changes, err = changesToWire(do(ctx, letters, order))
	}
	if more {
		next = writeCursor(letterCursor{letters[len(letters)-1].ID, cursor.Last, after(order, changes)})
	}
	return changes, next, err
}

func (s *server) ReplayDeadLetters(ctx context.Context, request *docmeshv1.ReplayDeadLettersRequest) (*docmeshv1.ReplayDeadLettersResponse, error) {
	if request.GetMaxReplays() < 0 {
		return nil, invalid("maxReplays must not be negative")
	}
	limits := store.ReplayLimits{
		Count: int(cmp.Or(request.GetMaxReplays(), s.config.MaxReplays)), Bytes: broker.MaxBytes, Topics: s.Broker.Config().Topics.All(),
	}
	changes, next, err := s.settle(ctx, request, request.GetRate(), func(ctx context.Context, letters []store.Letter, order store.Order) ([]store.Change, error) {
		return s.Store.Replay(ctx, letters, order, limits)
	})
	return &docmeshv1.ReplayDeadLettersResponse{Letters: changes, NextPageToken: next}, err
}

func (s *server) DiscardDeadLetters(ctx context.Context, request *docmeshv1.DiscardDeadLettersRequest) (*docmeshv1.DiscardDeadLettersResponse, error) {
	changes, next, err := s.settle(ctx, request, 0, s.Store.Discard)
	return &docmeshv1.DiscardDeadLettersResponse{Letters: changes, NextPageToken: next}, err
}
