package cli

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/result"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
	"github.com/docmesh/docmesh/services/gateway"
)

// await reports the results in the order sent, each as soon as those before it have ended.
func (c *client) await(ctx context.Context, all []sent, report *report) error {
	var pending []string
	for _, one := range all {
		if one.failure == nil {
			pending = append(pending, one.taskID)
		}
	}
	bar := c.newProgress("Processing", "files", int64(len(all)))
	defer bar.close()
	bar.advance(len(all)-len(pending), len(all)-len(pending))

	ended := map[string]result.Result{}
	for {
		ready := slices.IndexFunc(all, func(one sent) bool { return one.failure == nil && ended[one.taskID].Status == "" })
		if ready < 0 {
			ready = len(all)
		}
		const fetchers = 4
		err := inOrder(ctx, all[:ready], fetchers, func(ctx context.Context, one sent) (found result.Result, err error) {
			if one.failure != nil {
				return one.result(), nil
			}
			if found = ended[one.taskID]; found.Status.HasText() && report.needsText() {
				found, err = c.fetch(ctx, &docmeshv1.GetResultRequest{TaskId: one.taskID}, report.format)
			}
			if gateway.Reason(err) == fault.NotFound {
				found, err = deleted(one.taskID), nil
			}
			found.Path = one.path
			return found, err
		}, func(found result.Result) error { return bar.aside(func() error { return report.add(found) }) })
		if all = all[ready:]; err != nil || len(all) == 0 {
			return err
		}

		if err := c.collectEnded(ctx, pending, ended, bar); err != nil {
			return err
		}
		pending = slices.DeleteFunc(pending, func(id string) bool { return ended[id].Status != "" })
		// A long list is asked about less often.
		const pausePerTask = 100 * time.Microsecond
		health.Sleep(ctx, min(time.Duration(len(pending))*pausePerTask, time.Second))
	}
}

// collectEnded adds to ended those of the pending tasks that have ended, and waits a moment if none has.
func (c *client) collectEnded(ctx context.Context, pending []string, ended map[string]result.Result, bar *progress) error {
	wait := durationpb.New(time.Second)
	for ids := range slices.Chunk(pending, gateway.MaxItems) {
		found, err := insist(ctx, c, func() (*docmeshv1.WaitTasksResponse, error) {
			return c.tasks.WaitTasks(ctx, &docmeshv1.WaitTasksRequest{TaskIds: ids, Wait: wait})
		})
		if err != nil {
			return err
		}
		unsuccessful := len(found.GetDeletedTaskIds())
		for _, id := range found.GetDeletedTaskIds() {
			ended[id] = deleted(id)
		}
		for _, one := range found.GetEnded() {
			status := result.Status(one.GetStatus())
			ended[one.GetTaskId()] = result.Result{TaskID: one.GetTaskId(), Status: status, Summary: result.Summary{Error: fault.FromWire(one.GetError())}}
			unsuccessful += failures(status)
		}
		count := len(found.GetEnded()) + len(found.GetDeletedTaskIds())
		if bar.advance(count, unsuccessful); count == 0 {
			break // Tasks end roughly in the order sent, so the later ones can wait for the next round.
		}
		wait = nil
	}
	return nil
}

func deleted(id string) result.Result {
	return result.Result{TaskID: id, Status: result.Cancelled, Summary: result.Summary{Error: fault.New(fault.NotFound, "the task was deleted")}}
}

// fetch gets a result with its text in the form that a format prints.
func (c *client) fetch(ctx context.Context, request *docmeshv1.GetResultRequest, chosen format) (result.Result, error) {
	if chosen != asTable {
		request.Format = string(chosen)
	}
	response, err := insist(ctx, c, func() (*docmeshv1.GetResultResponse, error) { return c.tasks.GetResult(ctx, request) })
	if err != nil {
		return result.Result{}, err
	}
	return result.FromWire(response.GetResult()), nil
}
