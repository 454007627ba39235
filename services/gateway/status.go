package gateway

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

const maxWait = 5 * time.Minute

func waitOf(asked *durationpb.Duration) time.Duration {
	return min(max(asked.AsDuration(), 0), maxWait)
}

// poll calls look until it is done, wait has passed or the gateway stops. The pause grows with the time
// spent, so that a quick task is seen quickly and a slow one costs little.
func (s *server) poll(ctx context.Context, wait time.Duration, look func(context.Context) (done bool, err error)) (done bool, err error) {
	const shortest, longest = 5 * time.Millisecond, 500 * time.Millisecond
	for start := time.Now(); ; {
		once, cancel := s.bounded(ctx, nil)
		done, err := look(once)
		cancel()
		spent := time.Since(start)
		if done || err != nil || spent >= wait {
			return done, err
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-s.stopping:
			return false, nil
		case <-time.After(min(max(spent/8, shortest), longest, wait-spent)):
		}
	}
}

// follow polls for a stream, which has no end but its own.
func (s *server) follow(ctx context.Context, look func(context.Context) (done bool, err error)) error {
	done, err := s.poll(ctx, math.MaxInt64, look)
	if !done && err == nil {
		return refusal(codes.Unavailable, "unavailable", "the gateway is stopping; try again")
	}
	return err
}

// awaitTask returns a task once it has ended or the wait is over.
func (s *server) awaitTask(ctx context.Context, id string, wait *durationpb.Duration) (found store.Task, err error) {
	_, err = s.poll(ctx, waitOf(wait), func(ctx context.Context) (_ bool, err error) {
		found, err = s.Store.Task(ctx, id)
		return found.Ended, err
	})
	return found, missing(err, "task", id)
}

func (s *server) GetTask(ctx context.Context, request *docmeshv1.GetTaskRequest) (*docmeshv1.GetTaskResponse, error) {
	found, err := s.awaitTask(ctx, request.GetTaskId(), request.GetWait())
	if err != nil {
		return nil, err
	}
	described, err := s.describe(ctx, found, &pageCount{})
	return &docmeshv1.GetTaskResponse{Task: described}, err
}

func (s *server) WatchTask(request *docmeshv1.WatchTaskRequest, stream docmeshv1.TaskService_WatchTaskServer) error {
	var (
		last  *docmeshv1.TaskStatus
		pages pageCount
	)
	return s.follow(stream.Context(), func(ctx context.Context) (bool, error) {
		// A watch can outlast its token.
		if _, err := s.keyring.identify(ctx, callerOf(ctx).Hash); err != nil {
			return false, err
		}
		found, err := s.Store.Task(ctx, request.GetTaskId())
		if err != nil {
			return false, missing(err, "task", request.GetTaskId())
		}
		now, err := s.describe(ctx, found, &pages)
		if err != nil || proto.Equal(now, last) {
			return false, err
		}
		last = now
		return found.Ended, stream.Send(&docmeshv1.WatchTaskResponse{Task: now})
	})
}

func (s *server) WaitTasks(ctx context.Context, request *docmeshv1.WaitTasksRequest) (*docmeshv1.WaitTasksResponse, error) {
	if err := checkCount(len(request.GetTaskIds()), "task ids"); err != nil {
		return nil, err
	}
	response := &docmeshv1.WaitTasksResponse{}
	_, err := s.poll(ctx, waitOf(request.GetWait()), func(ctx context.Context) (bool, error) {
		ended, err := s.Store.Ended(ctx, request.GetTaskIds())
		for _, one := range ended {
			if one.Deleted {
				response.DeletedTaskIds = append(response.DeletedTaskIds, one.ID)
			} else {
				response.Ended = append(response.Ended, taskToWire(one))
			}
		}
		return len(ended) > 0, err
	})
	return response, err
}

func taskToWire(t store.Task) *docmeshv1.TaskStatus {
	summary := result.Result{Summary: t.Summary}.Wire()
	return &docmeshv1.TaskStatus{
		TaskId: t.ID, Status: string(t.Status), Ended: t.Ended, Run: t.Run, Error: summary.GetError(),
		StorageKey: t.StorageKey, FileName: t.FileName, BizType: t.BizType, BatchId: t.BatchID,
		// A record's key can be any bytes.
		OrderKey: strings.ToValidUTF8(string(t.OrderKey), "\uFFFD"),
		Sha256:   t.SHA256, DocType: summary.GetDocType(), PageCount: summary.GetMetadata().GetPageCount(),
		RetryCount: t.RetryCount, ReplayCount: t.ReplayCount, Versions: summary.GetVersions(), Fields: summary.GetFields(),
		CreatedAt: timestamppb.New(t.CreatedAt), UpdatedAt: timestamppb.New(t.UpdatedAt), FinishedAt: stampOf(t.FinishedAt),
	}
}

// describe adds to a task its timeline and, unless it has ended, where it is.
func (s *server) describe(ctx context.Context, t store.Task, pages *pageCount) (*docmeshv1.TaskStatus, error) {
	described := taskToWire(t)
	events, err := s.Store.Timeline(ctx, t.ID)
	described.Timeline = each(events, func(e store.Event) *docmeshv1.TimelineEvent {
		return &docmeshv1.TimelineEvent{At: timestamppb.New(e.At), Run: e.Run, Actor: e.Actor, Kind: e.Kind, Detail: e.Detail}
	})
	if err == nil && !t.Ended {
		described.Progress, err = s.locate(ctx, store.Run{TaskID: t.ID, Number: t.Run}, pages)
	}
	return described, err
}

func (s *server) locate(ctx context.Context, run store.Run, pages *pageCount) (*docmeshv1.Progress, error) {
	where, err := s.Store.Whereabouts(ctx, run)
	if err == nil {
		err = pages.update(ctx, s.Store, store.Plan{Run: run, ID: where.PlanID}, where)
	}
	if err != nil {
		return nil, err
	}
	p := &docmeshv1.Progress{OcrPages: pages.total, OcrPagesDone: pages.done, RetryAt: stampOf(where.RetryAt), BehindTaskId: where.Behind}
	switch {
	case where.Behind != "":
		p.WaitingFor, p.Description = "order", fmt.Sprintf("done, and waiting for task %s, which is ahead of it in its order key", where.Behind)
	case where.RetryAt != nil:
		p.WaitingFor, p.Description = "retry", "waiting to be sent again at "+where.RetryAt.UTC().Format(time.RFC3339)
	case where.Units > 0 && where.Arrived == where.Units:
		p.WaitingFor, p.Description = "writer", "read, and waiting for the writer"
	case pages.total > 0:
		p.WaitingFor, p.Description = "ocr", fmt.Sprintf("waiting for OCR, which has read %d of %d pages", pages.done, pages.total)
	case where.Fetched:
		p.WaitingFor, p.Description = "classifier", "downloaded, and waiting to be parsed and handed to the writer"
	default:
		p.WaitingFor, p.Description = "fetcher", "waiting for the fetcher to download it"
	}
	return p, nil
}

// pageCount is how far OCR has come. Counting means unpacking the parts, so it is done only when one has arrived.
type pageCount struct {
	plan        store.Plan
	arrived     int
	total, done int32
}

func (c *pageCount) update(ctx context.Context, parts *store.Store, plan store.Plan, where store.Whereabouts) error {
	if c.plan == plan && c.arrived == where.Arrived {
		return nil
	}
	if *c = (pageCount{plan: plan, arrived: where.Arrived}); where.Units <= 1 {
		return nil
	}
	units, err := parts.Units(ctx, plan)
	if err != nil {
		return err
	}
	for _, unit := range units {
		doc, err := document.Unpack(unit.Data)
		switch {
		case err != nil:
			return fmt.Errorf("count the pages: %w", err)
		case unit.ParserVersion != "":
			c.total = int32(len(doc.Scans()))
		default:
			c.done += int32(len(doc.Pages))
		}
	}
	return nil
}
