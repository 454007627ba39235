package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/docmesh/docmesh/libs/result"
)

// Run is one pass of a task through the pipeline.
type Run struct {
	TaskID string
	Number int32
}

// lockedTask is what a transaction needs to decide about a task.
type lockedTask struct {
	TaskID      string
	Run         int32
	Running     bool
	Status      result.Status
	OrderKey    []byte
	InLine      bool
	Deleted     bool
	BizType     string
	Trace       string
	ReplayCount int
}

// accepts is the fence: it reports whether run may still write. t may be nil.
func (t *lockedTask) accepts(run Run) bool { return t != nil && t.Running && t.Run == run.Number }

// lockKeys takes the transaction's lock on each of the order keys that the given query selects.
func lockKeys(keys string) string {
	return `SELECT pg_advisory_xact_lock(hash) FROM (
		SELECT DISTINCT hashtextextended(current_schema || encode(key, 'hex'), 0) AS hash
		FROM (` + keys + `) AS keys (key) WHERE key IS NOT NULL ORDER BY hash) AS sorted`
}

// lockTasks locks the tasks that exist, and their order keys.
func lockTasks(ctx context.Context, tx pgx.Tx, ids []string) (map[string]*lockedTask, error) {
	tasks := make(map[string]*lockedTask, len(ids))
	var batch pgx.Batch
	batch.Queue(lockKeys(`SELECT order_key FROM docmesh_task WHERE task_id = ANY($1)`), ids)
	batch.Queue(`
		SELECT task_id, run, running, status, order_key, order_seq IS NOT NULL, deleted_at IS NOT NULL,
			biz_type, trace_parent, replay_count
		FROM docmesh_task WHERE task_id = ANY($1) ORDER BY task_id FOR UPDATE`, ids,
	).Query(func(rows pgx.Rows) error {
		found, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[lockedTask])
		for _, task := range found {
			tasks[task.TaskID] = task
		}
		return err
	})
	return tasks, tx.SendBatch(ctx, &batch).Close()
}

// Current reports whether run is its task's current run and has not ended.
func (s *Store) Current(ctx context.Context, run Run) (current bool, err error) {
	err = s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM docmesh_task WHERE task_id = $1 AND run = $2 AND running)`,
		run.TaskID, run.Number).Scan(&current)
	return current, describe("look up the task's run", err)
}
