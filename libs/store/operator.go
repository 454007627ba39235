package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/docmesh/docmesh/libs/result"
)

// Operator is the actor of what people ask for, in a timeline.
const Operator = "operator"

// Order is the manner of an operator's request.
type Order struct {
	// By names the operator's token.
	By string
	// DryRun decides what would be done, and writes nothing.
	DryRun bool
	// The first message that is sent is due after Delay, and each further one after another Gap.
	Delay, Gap time.Duration
}

func (o Order) event(kind, detail string) Event {
	return Event{Actor: Operator, Kind: kind, Detail: detail + "by " + o.By}
}

// due is the delay of the message with that place, from 0. No two are due together, so they keep their order.
func (o Order) due(place int) time.Duration {
	return o.Delay + time.Duration(place)*max(o.Gap, time.Microsecond)
}

// Change is what a request did to one task or dead letter.
type Change struct {
	TaskID   string
	LetterID int64
	// Skipped says why nothing was done.
	Skipped string
	// Run is the run that was started.
	Run int32
}

// operate locks tasks, and has act deal with those for which obstacle is "". Tasks that do not exist get no Change.
func (s *Store) operate(ctx context.Context, operation string, ids []string, order Order,
	obstacle func(*lockedTask) string, act func(pgx.Tx, map[string]*lockedTask, []*lockedTask) error,
) (changes []Change, err error) {
	err = s.transact(ctx, operation, func(tx pgx.Tx) error {
		tasks, err := lockTasks(ctx, tx, ids)
		if err != nil {
			return err
		}
		var chosen []*lockedTask
		for _, id := range ids {
			if task := tasks[id]; task != nil && !task.Deleted {
				changes = append(changes, Change{TaskID: id, Skipped: obstacle(task)})
				if obstacle(task) == "" {
					chosen = append(chosen, task)
				}
			}
		}
		if order.DryRun || len(chosen) == 0 {
			return nil
		}
		runs := column(changes, func(c Change) int32 { return tasks[c.TaskID].Run })
		err = act(tx, tasks, chosen)
		for i, change := range changes {
			if run := tasks[change.TaskID].Run; run != runs[i] {
				changes[i].Run = run
			}
		}
		return err
	})
	return changes, err
}

func idOf(task *lockedTask) string { return task.TaskID }

// Cancel ends the runs of tasks, whose ids must differ.
func (s *Store) Cancel(ctx context.Context, ids []string, order Order) ([]Change, error) {
	return s.operate(ctx, "cancel tasks", ids, order,
		func(task *lockedTask) string {
			if task.Running {
				return ""
			}
			return cmp.Or(restartObstacle(task), "it has ended already")
		},
		func(tx pgx.Tx, tasks map[string]*lockedTask, chosen []*lockedTask) error {
			return cancel(ctx, tx, tasks, chosen, order)
		})
}

func cancel(ctx context.Context, tx pgx.Tx, tasks map[string]*lockedTask, chosen []*lockedTask, order Order) error {
	var (
		endings []encodedEnding
		batch   pgx.Batch
	)
	// Lists come newest first, and places in line are drawn oldest first.
	for _, task := range slices.Backward(chosen) {
		if task.Status == result.New && task.OrderKey != nil {
			// The fetcher has not given it a place yet, and it must not end before those that have one.
			task.InLine = true
			batch.Queue(`UPDATE docmesh_task SET order_seq = nextval('docmesh_order_seq') WHERE task_id = $1`, task.TaskID)
		}
		ending, err := encodeEnding(Ending{
			Run: Run{task.TaskID, task.Run}, Status: result.Cancelled, Actor: Operator, Events: []Event{order.event("cancel", "")},
		})
		if err != nil {
			return err
		}
		endings = append(endings, ending)
	}
	if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
		return err
	}
	_, err := end(ctx, tx, tasks, endings)
	return err
}

// Delete leaves only the tombstones of tasks, whose ids must differ. Those that are running end as cancelled.
func (s *Store) Delete(ctx context.Context, ids []string, order Order) ([]Change, error) {
	return s.operate(ctx, "delete tasks", ids, order,
		func(*lockedTask) string { return "" },
		func(tx pgx.Tx, tasks map[string]*lockedTask, chosen []*lockedTask) error {
			running := slices.DeleteFunc(slices.Clone(chosen), func(task *lockedTask) bool { return !task.Running })
			if err := cancel(ctx, tx, tasks, running, order); err != nil {
				return err
			}
			return entomb(ctx, tx, column(chosen, idOf))
		})
}

// Reprocess starts a new run of each task, as bulk work. The ids must differ.
func (s *Store) Reprocess(ctx context.Context, ids []string, order Order) ([]Change, error) {
	return s.operate(ctx, "reprocess tasks", ids, order, restartObstacle,
		func(tx pgx.Tx, _ map[string]*lockedTask, chosen []*lockedTask) error {
			var batch pgx.Batch
			batch.Queue(`UPDATE docmesh_task SET bulk = true WHERE task_id = ANY($1)`, column(chosen, idOf))
			restarts := make([]restart, len(chosen))
			for i, task := range chosen {
				task.startRun()
				restarts[i] = restart{Run{task.TaskID, task.Run}, order.due(i), order.event("reprocess", "")}
			}
			queueRestarts(&batch, restarts)
			return tx.SendBatch(ctx, &batch).Close()
		})
}

func restartObstacle(task *lockedTask) string {
	switch {
	case task.Running:
		return "it is still running"
	case task.InLine:
		return "its work is done, and it waits for an earlier task of its order key"
	default:
		return ""
	}
}

func (t *lockedTask) startRun() {
	t.Run++
	t.Running = true
}

// restart is a new run, whose task goes to the fetcher after a delay.
type restart struct {
	run   Run
	delay time.Duration
	event Event
}

// queueRestarts starts runs of locked tasks. A task with a result keeps it, and its status, until the run ends.
func queueRestarts(batch *pgx.Batch, restarts []restart) {
	batch.Queue(`
		WITH restarts AS (
			SELECT * FROM unnest($1::text[], $2::int[], $3::interval[]) AS r (task_id, run, delay)
		), raised AS (
			UPDATE docmesh_task t
			SET run = restarts.run, running = true, sent_at = clock_timestamp(), updated_at = now(),
				status = CASE WHEN outline IS NULL THEN 'PROCESSING' ELSE status END,
				finished_at = CASE WHEN outline IS NOT NULL THEN finished_at END,
				parse_result = CASE WHEN outline IS NOT NULL THEN parse_result END,
				file_sha256 = CASE WHEN outline IS NOT NULL THEN file_sha256 END
			FROM restarts WHERE t.task_id = restarts.task_id AND t.task_id = ANY($1)
		)
		INSERT INTO docmesh_retry (due_at, task_id, run) SELECT now() + delay, task_id, run FROM restarts`,
		column(restarts, func(r restart) string { return r.run.TaskID }),
		column(restarts, func(r restart) int32 { return r.run.Number }),
		column(restarts, func(r restart) time.Duration { return r.delay }))
	var events timeline
	for _, restart := range restarts {
		events.add(restart.run, restart.event)
	}
	events.queue(batch)
}
