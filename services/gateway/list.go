package gateway

import (
	"context"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// Statuses lists every status of a task.
var Statuses = []string{
	string(result.New), string(result.Processing), string(result.Success),
	string(result.Failed), string(result.Rejected), string(result.Cancelled),
}

// conditions is a TaskFilter or a ListTasksRequest.
type conditions interface {
	GetTaskIds() []string
	GetStatus() []string
	GetBizType() string
	GetBatchId() string
	GetErrorCode() string
	GetName() string
	GetSince() *timestamppb.Timestamp
	GetUntil() *timestamppb.Timestamp
	GetParserVersion() string
	GetOcrVersion() string
	GetRulesVersion() string
}

func taskFilter(c conditions) (store.TaskFilter, error) {
	filter := store.TaskFilter{
		IDs: c.GetTaskIds(), Statuses: each(c.GetStatus(), strings.ToUpper), BizType: c.GetBizType(), BatchID: c.GetBatchId(),
		ErrorCode: c.GetErrorCode(), Name: c.GetName(), Since: timeOf(c.GetSince()), Until: timeOf(c.GetUntil()),
		Versions: result.Versions{Parser: c.GetParserVersion(), OCR: c.GetOcrVersion(), Rules: c.GetRulesVersion()},
	}
	for _, status := range filter.Statuses {
		if !slices.Contains(Statuses, status) {
			return filter, invalid("status is %q: want one of %s", status, strings.Join(Statuses, ", "))
		}
	}
	return filter, checkCount(len(filter.IDs), "task ids")
}

func (s *server) ListTasks(ctx context.Context, request *docmeshv1.ListTasksRequest) (*docmeshv1.ListTasksResponse, error) {
	filter, err := taskFilter(request)
	if err != nil {
		return nil, err
	}
	after, err := readCursor[store.Place](request.GetPageToken())
	if err != nil {
		return nil, err
	}
	tasks, more, err := page(pageSize(request.GetPageSize()), func(limit int) ([]store.Task, error) { return s.Store.Tasks(ctx, filter, after, limit) })
	response := &docmeshv1.ListTasksResponse{Tasks: each(tasks, taskToWire)}
	if more {
		response.NextPageToken = writeCursor(tasks[len(tasks)-1].Place())
	}
	return response, err
}

func (s *server) GetBatch(ctx context.Context, request *docmeshv1.GetBatchRequest) (*docmeshv1.GetBatchResponse, error) {
	const window = time.Minute
	tallies, err := s.Store.Batch(ctx, request.GetBatchId(), window)
	if err == nil && len(tallies) == 0 {
		err = store.ErrNotFound
	}
	if err != nil {
		return nil, missing(err, "batch", request.GetBatchId())
	}
	var (
		batch  = &docmeshv1.GetBatchResponse{BatchId: request.GetBatchId()}
		recent int32
		busy   time.Duration
	)
	for _, tally := range tallies {
		batch.Counts = append(batch.Counts, &docmeshv1.StatusCount{Status: tally.Status, ErrorCode: tally.ErrorCode, Count: tally.Count})
		batch.Total += tally.Count
		batch.Unfinished += tally.Unfinished
		recent, busy = recent+tally.Recent, max(busy, tally.Busy)
	}
	if recent > 0 && busy > 0 {
		batch.Rate = float64(recent) / min(busy, window).Seconds()
		if batch.GetUnfinished() > 0 {
			left := time.Duration(float64(batch.GetUnfinished()) / batch.GetRate() * float64(time.Second))
			batch.TimeLeft = durationpb.New(max(left.Round(time.Second), time.Second))
		}
	}
	return batch, nil
}
