package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// NoteUpload records that the gateway is about to write an object, so that none is ever left behind unknown.
func (s *Store) NoteUpload(ctx context.Context, storageKey, taskID string) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO docmesh_upload (storage_key, task_id) VALUES ($1, $2)
		ON CONFLICT (storage_key) DO UPDATE SET created_at = now()`, storageKey, taskID)
	return describe("record the upload", err)
}

// UploadSweep says which uploaded copies go, besides those of deleted tasks.
type UploadSweep struct {
	// TaskIDs, if not empty, confines the sweep to these tasks.
	TaskIDs []string
	// Retention is how long a copy outlasts its task's ending; 0 is for ever. An open dead letter keeps it for a replay.
	Retention time.Duration
	// Unclaimed is how long a copy waits for a task to name it.
	Unclaimed time.Duration
	Limit     int
}

// SweepUploads hands remove the keys of copies that are due to go, and forgets them once it returns nil.
// It returns how many it forgot. Several callers share the work.
func (s *Store) SweepUploads(ctx context.Context, sweep UploadSweep, remove func(keys []string) error) (int, error) {
	var keys []string
	err := s.transact(ctx, "remove uploaded copies", func(tx pgx.Tx) (err error) {
		keys, err = collect(ctx, tx, pgx.RowTo[string], `
			DELETE FROM docmesh_upload WHERE storage_key = ANY(ARRAY(
				SELECT u.storage_key FROM docmesh_upload u LEFT JOIN docmesh_task t USING (task_id)
				WHERE (coalesce(cardinality($1::text[]), 0) = 0 OR task_id = ANY($1)) AND (
					deleted_at IS NOT NULL
					OR t.storage_key IS DISTINCT FROM u.storage_key AND u.created_at < now() - $3::interval
					OR $2::interval > '0' AND NOT running AND finished_at < now() - $2::interval
						AND NOT EXISTS (SELECT FROM docmesh_dead_letter l WHERE l.task_id = u.task_id AND state = 'open'))
				LIMIT $4 FOR UPDATE OF u SKIP LOCKED))
			RETURNING storage_key`, sweep.TaskIDs, sweep.Retention, sweep.Unclaimed, sweep.Limit)
		if err != nil {
			return err
		}
		return remove(keys)
	})
	return len(keys), err
}
