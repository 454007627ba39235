package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/result"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

func (a *app) status() *cobra.Command {
	command := &cobra.Command{
		Use:   "status [TASK_ID...]",
		Short: "Show where a task or a batch is, or list tasks",
		Long: `With ids, show where each task is and its timeline.
With --batch alone, count the batch by status and cause, and tell the time left.
Otherwise list the tasks that match, newest first.`,
		Example: `  docmesh status TASK_ID
  docmesh status --name B1024
  docmesh status --batch 2024-05 --watch
  docmesh status --batch 2024-05 --status FAILED`,
	}
	filter, limit := taskFlags(command), limitFlag(command)
	watch := command.Flags().Bool("watch", false, "follow a task or a batch until it has ended")
	list := command.Flags().Bool("list", false, "list a batch's tasks instead of counting them")
	command.RunE = a.withClient(func(ctx context.Context, c *client, ids []string) error {
		switch {
		case len(ids) > 0 && proto.Size(filter) > 0:
			return misuse("give task ids or conditions, not both")
		case len(ids) > 0:
			show := c.showTask
			if *watch {
				show = c.watchTask
			}
			for _, id := range ids {
				if err := show(ctx, id); err != nil {
					return err
				}
			}
			return nil
		case !*list && filter.GetBatchId() != "" && proto.Equal(filter, &docmeshv1.TaskFilter{BatchId: filter.GetBatchId()}):
			return c.showBatch(ctx, filter.GetBatchId(), *watch)
		case *watch:
			return misuse("--watch needs task ids, or --batch alone")
		}
		rows := newGrid("Task", "Status", "Created", "Business type", "Cause", "File")
		err := c.listTasks(ctx, filter, *limit, func(t *docmeshv1.TaskStatus) error {
			return a.printItem(t, rows, t.GetTaskId(), result.Status(t.GetStatus()), when(t.GetCreatedAt()), t.GetBizType(), t.GetError().GetCode(), fileOf(t))
		})
		return errors.Join(err, rows.print(a.out))
	})
	return command
}

func fileOf(t *docmeshv1.TaskStatus) string { return cmp.Or(t.GetFileName(), t.GetStorageKey()) }

func (c *client) showTask(ctx context.Context, id string) error {
	response, err := c.tasks.GetTask(ctx, &docmeshv1.GetTaskRequest{TaskId: id})
	if err != nil {
		return err
	}
	return c.printTask(response.GetTask())
}

func (c *client) printTask(t *docmeshv1.TaskStatus) error {
	if c.json {
		return c.printMessage(t)
	}
	facts := newGrid()
	facts.add("Task", t.GetTaskId())
	facts.add("Status", result.Status(t.GetStatus()))
	facts.fact("Now", describeProgress(t))
	facts.fact("Cause", describeFailure(t.GetError()))
	facts.fact("File", t.GetFileName())
	facts.fact("Storage key", t.GetStorageKey())
	facts.fact("Business type", t.GetBizType())
	facts.fact("Batch", t.GetBatchId())
	facts.fact("Order key", t.GetOrderKey())
	if t.GetDocType() != "" {
		facts.fact("Content", t.GetDocType()+", "+plural(t.GetPageCount(), "page"))
		versions := t.GetVersions()
		facts.fact("Versions", fmt.Sprintf("parser %s, OCR %s, rules %s", versions.GetParser(), cmp.Or(versions.GetOcr(), "none"), cmp.Or(versions.GetRules(), "none")))
	}
	fields := result.FieldsFromWire(t.GetFields())
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		facts.fact("Field "+name, describeField(fields[name]))
	}
	facts.fact("Created", when(t.GetCreatedAt()))
	facts.fact("Finished", when(t.GetFinishedAt()))

	timeline := newGrid("Time", "Run", "Stage", "Event", "Detail")
	for _, event := range t.GetTimeline() {
		timeline.add(event.GetAt().AsTime().Local().Format(time.DateTime+".000"), event.GetRun(), event.GetActor(), event.GetKind(), event.GetDetail())
	}
	return errors.Join(facts.print(c.out), timeline.print(c.out))
}

func describeProgress(t *docmeshv1.TaskStatus) string {
	now := t.GetProgress().GetDescription()
	if now != "" && result.Status(t.GetStatus()).Final() {
		return "being reprocessed: " + now
	}
	return now
}

func (c *client) watchTask(ctx context.Context, id string) error {
	shown := ""
	last, err := insist(ctx, c, func() (last *docmeshv1.TaskStatus, err error) {
		stream, err := c.tasks.WatchTask(ctx, &docmeshv1.WatchTaskRequest{TaskId: id})
		for err == nil {
			var update *docmeshv1.WatchTaskResponse
			if update, err = stream.Recv(); err != nil {
				break
			}
			c.reached.Store(true)
			switch last = update.GetTask(); {
			case last.GetEnded():
				return last, nil
			case c.json:
				err = c.printMessage(last)
			case describeProgress(last) != shown:
				shown = describeProgress(last)
				c.note("%s  %s", time.Now().Format(time.TimeOnly), shown)
			}
		}
		return nil, err
	})
	if err != nil {
		return err
	}
	return c.printTask(last)
}

func (c *client) showBatch(ctx context.Context, id string, watch bool) error {
	ask := func() (*docmeshv1.GetBatchResponse, error) {
		return c.tasks.GetBatch(ctx, &docmeshv1.GetBatchRequest{BatchId: id})
	}
	batch, err := ask()
	for watch && err == nil && batch.GetUnfinished() > 0 {
		if c.json {
			err = c.printMessage(batch)
		} else {
			c.note("%s  %s", time.Now().Format(time.TimeOnly), describeBatch(batch))
		}
		if health.Sleep(ctx, 2*time.Second); err == nil {
			batch, err = insist(ctx, c, ask)
		}
	}
	if err != nil {
		return err
	}
	if c.json {
		return c.printMessage(batch)
	}
	counts := newGrid("Status", "Cause", "Tasks")
	for _, count := range batch.GetCounts() {
		counts.add(result.Status(count.GetStatus()), count.GetErrorCode(), count.GetCount())
	}
	return errors.Join(counts.print(c.out), c.say("%s", describeBatch(batch)))
}

func describeBatch(batch *docmeshv1.GetBatchResponse) string {
	ended := fmt.Sprintf("%d of %s ended", batch.GetTotal()-batch.GetUnfinished(), plural(batch.GetTotal(), "task"))
	switch {
	case batch.GetUnfinished() == 0:
		return ended + "."
	case batch.GetTimeLeft() == nil:
		return ended + "; none in the last minute, so the time left is not known."
	default:
		return fmt.Sprintf("%s; %.1f a second, about %s left.", ended, batch.GetRate(), batch.GetTimeLeft().AsDuration())
	}
}
