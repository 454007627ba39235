package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// MostCounted is where Backlog stops counting, so that its cost does not grow with the tables.
const MostCounted = 100_000

// Backlog is the work that waits in tables. An age is 0 where there is nothing.
type Backlog struct {
	// Retries came from failures. Restarts are replays, reprocessing and recovered tasks.
	Retries, Restarts int64
	// Overdue is how long the first of either has been due.
	Overdue time.Duration
	// OldestTask is the time since a running task with no retry waiting was last sent.
	OldestTask   time.Duration
	Outbox       int64
	OldestOutbox time.Duration
	OpenLetters  int64
	NewestLetter time.Duration
}

// Backlog reads only the ends of indexes. Each ORDER BY is there to choose one, and BETWEEN keeps
// the planner from dropping state from that order, and then walking the whole primary key.
func (s *Store) Backlog(ctx context.Context) (Backlog, error) {
	age := func(of string) string { return `greatest(clock_timestamp() - (` + of + `), '0')` }
	count := func(rows string) string {
		return `(SELECT count(*) FROM (SELECT FROM ` + rows + ` LIMIT $1) AS counted)`
	}
	backlog, err := collectOne(ctx, s.pool, pgx.RowToStructByPos[Backlog], `SELECT `+
		count(`docmesh_retry WHERE origin IS NOT NULL ORDER BY origin`)+`,`+
		count(`docmesh_retry WHERE origin IS NULL ORDER BY origin`)+`,`+
		age(`SELECT min(due_at) FROM docmesh_retry`)+`,`+
		age(`SELECT sent_at FROM (SELECT task_id, sent_at FROM docmesh_task WHERE running ORDER BY sent_at LIMIT $1 / 10) AS t
			WHERE NOT EXISTS (SELECT FROM docmesh_retry r WHERE r.task_id = t.task_id OFFSET 0) ORDER BY sent_at LIMIT 1`)+`,`+
		count(`docmesh_outbox ORDER BY id`)+`,`+
		age(`SELECT created_at FROM docmesh_outbox ORDER BY id LIMIT 1`)+`,`+
		count(`docmesh_dead_letter WHERE state BETWEEN 'open' AND 'open' ORDER BY state, id`)+`,`+
		age(`SELECT created_at FROM docmesh_dead_letter WHERE state BETWEEN 'open' AND 'open' ORDER BY state DESC, id DESC LIMIT 1`),
		MostCounted)
	return backlog, describe("measure the backlog", err)
}
