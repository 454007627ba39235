package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// Trouble is what the tables say about work that goes badly. Each list has its worst few.
type Trouble struct {
	// Ended counts the runs that ended recently.
	Ended int64
	// Letters are the recent dead letters that are still open.
	Letters []Cause
	// Retried counts, by stage, the tasks that recently went to the retry topic and have not ended since.
	Retried  []Cause
	Loops    []Loop
	Blockers []Blocker
	// Oldest is the running task that was sent longest ago and has no retry waiting.
	Oldest string
}

// LoopKind is the way in which work comes round again.
type LoopKind string

// A Replayed task fails again, a Resent message is refused again, and a Recovered task is lost again.
const (
	Replayed  LoopKind = "replayed"
	Resent    LoopKind = "resent"
	Recovered LoopKind = "recovered"
)

// Loop is work that was started again at least twice, recently, and to no avail.
type Loop struct {
	Kind   LoopKind
	TaskID string
	// Letter is the open dead letter, or 0.
	Letter int64
	Times  int
	Cause  string
}

// Blocker is the first task of an order key, behind which ended tasks are held.
type Blocker struct {
	OrderKey []byte
	TaskID   string
	Held     int
	// Waited is how long the first of them has been held.
	Waited    time.Duration
	LastEvent string
}

const worstFew = 5

// Trouble looks back as far as recent.
func (s *Store) Trouble(ctx context.Context, recent time.Duration) (trouble Trouble, err error) {
	var since time.Time
	if err := s.pool.QueryRow(ctx, `
		SELECT now() - $1::interval, (SELECT count(*) FROM docmesh_event WHERE at > now() - $1::interval AND kind = 'ended')`,
		recent).Scan(&since, &trouble.Ended); err != nil {
		return trouble, describe("count the recent endings", err)
	}
	var errs [5]error
	errs[0] = s.pool.QueryRow(ctx, `SELECT coalesce((SELECT task_id FROM docmesh_task WHERE `+stalled+` ORDER BY sent_at LIMIT 1), '')`,
		since.Add(recent)).Scan(&trouble.Oldest)
	trouble.Letters, errs[1] = s.Causes(ctx, LetterFilter{State: LetterOpen, Since: &since})
	trouble.Retried, errs[2] = collect(ctx, s.pool, pgx.RowToStructByPos[Cause], `
		SELECT actor, '', count(DISTINCT task_id), max(detail), max(at) FROM docmesh_event JOIN docmesh_task USING (task_id, run)
		WHERE at > $1 AND kind = 'retry' AND running GROUP BY actor ORDER BY 3 DESC`, since)
	trouble.Loops, errs[3] = collect(ctx, s.pool, pgx.RowToStructByPos[Loop], `
		WITH letters AS (SELECT * FROM docmesh_dead_letter WHERE state = 'open' AND created_at > $1)
		SELECT * FROM (
			SELECT $3::text, task_id, id, replay_count AS times, code || ': ' || message
			FROM letters l JOIN docmesh_task USING (task_id) WHERE l.run IS NOT NULL
			UNION ALL
			SELECT $4::text, coalesce(task_id, ''), id,
				(SELECT count(*) FROM docmesh_dead_letter same WHERE same.digest = l.digest AND same.state = 'resent'), code || ': ' || message
			FROM letters l WHERE run IS NULL
			UNION ALL
			-- The waits between recoveries grow to many hours, so these count however old they are.
			SELECT $5::text, task_id, 0, count(*), '' FROM docmesh_task JOIN docmesh_event USING (task_id, run)
			WHERE running AND kind = 'recovered' GROUP BY task_id
		) AS again WHERE times >= 2 ORDER BY times DESC, task_id LIMIT $2`, since, worstFew, Replayed, Resent, Recovered)
	trouble.Blockers, errs[4] = collect(ctx, s.pool, pgx.RowToStructByPos[Blocker], `
		SELECT order_key, task_id, held, waited, coalesce((
			SELECT concat_ws(' ', actor, kind, nullif(detail, '')) FROM docmesh_event e WHERE e.task_id = head.task_id ORDER BY at DESC LIMIT 1), '')
		FROM (
			SELECT order_key, count(*) AS held, now() - min(updated_at) AS waited FROM docmesh_task
			WHERE order_seq IS NOT NULL AND held_status IS NOT NULL GROUP BY order_key ORDER BY waited DESC LIMIT $1
		) AS lines, LATERAL (
			SELECT task_id FROM docmesh_task t WHERE t.order_key = lines.order_key AND order_seq IS NOT NULL ORDER BY order_seq LIMIT 1
		) AS head ORDER BY waited DESC`, worstFew)
	return trouble, describe("look for trouble in the tables", errors.Join(errs[:]...))
}

// Lock is a session that others wait for.
type Lock struct {
	PID     int32
	Waiters int
	// Waited is the longest of their waits.
	Waited time.Duration
}

// Locks lists the sessions that hold up work on docmesh's tables. It reads none of those, so it does not join the wait.
func (s *Store) Locks(ctx context.Context) ([]Lock, error) {
	locks, err := collect(ctx, s.pool, pgx.RowToStructByPos[Lock], `
		SELECT blocker, count(*), max(clock_timestamp() - waitstart) AS waited
		FROM pg_locks waiting, unnest(pg_blocking_pids(pid)) AS blocker
		WHERE NOT granted AND waitstart IS NOT NULL AND cardinality(pg_blocking_pids(blocker)) = 0 AND pid IN (
			SELECT pid FROM pg_locks JOIN pg_class ON oid = relation
			WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
				AND relnamespace = to_regnamespace($2) AND starts_with(relname, 'docmesh_'))
		GROUP BY blocker ORDER BY waited DESC LIMIT $1`, worstFew, pgx.Identifier{s.schema}.Sanitize())
	return locks, describe("look for lock waits", err)
}
