package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Event is a line in a task's timeline.
type Event struct {
	// At is now, if zero when written.
	At  time.Time
	Run int32
	// Actor is a stage, or "operator".
	Actor  string
	Kind   string
	Detail string
}

// timeline gathers the events of one transaction.
type timeline []taskEvent

type taskEvent struct {
	taskID string
	Event
}

func (t *timeline) add(run Run, event Event) {
	event.Run = run.Number
	*t = append(*t, taskEvent{run.TaskID, event})
}

func (t *timeline) queue(batch *pgx.Batch) {
	if len(*t) == 0 {
		return
	}
	batch.Queue(`
		INSERT INTO docmesh_event (task_id, at, run, actor, kind, detail)
		SELECT task_id, coalesce(at, clock_timestamp()), run, actor, kind, detail
		FROM unnest($1::text[], $2::timestamptz[], $3::int[], $4::text[], $5::text[], $6::text[]) AS e (task_id, at, run, actor, kind, detail)`,
		column(*t, func(e taskEvent) string { return e.taskID }),
		column(*t, func(e taskEvent) *time.Time {
			if e.At.IsZero() {
				return nil
			}
			return &e.At
		}),
		column(*t, func(e taskEvent) int32 { return e.Run }),
		column(*t, func(e taskEvent) string { return e.Actor }),
		column(*t, func(e taskEvent) string { return e.Kind }),
		column(*t, func(e taskEvent) string { return e.Detail }))
}

// Timeline returns a task's events, oldest first.
func (s *Store) Timeline(ctx context.Context, taskID string) ([]Event, error) {
	events, err := collect(ctx, s.pool, pgx.RowToStructByPos[Event],
		`SELECT at, run, actor, kind, detail FROM docmesh_event WHERE task_id = $1 ORDER BY run, at`, taskID)
	return events, describe("read the timeline", err)
}
