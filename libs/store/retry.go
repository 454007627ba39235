package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	"github.com/docmesh/docmesh/libs/fault"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// Schedule keeps the retries of current runs until they are due.
func (s *Store) Schedule(ctx context.Context, retries []*docmeshv1.Retry) error {
	return s.transact(ctx, "schedule retries", func(tx pgx.Tx) error {
		tasks, err := lockTasks(ctx, tx, column(retries, func(r *docmeshv1.Retry) string { return r.GetRun().GetTaskId() }))
		if err != nil {
			return err
		}
		var batch pgx.Batch
		for _, retry := range retries {
			run, failed := RunOf(retry.GetRun()), retry.GetRecord()
			if !tasks[run.TaskID].accepts(run) {
				continue
			}
			record, err := proto.Marshal(failed)
			if err != nil {
				return err
			}
			delay := time.Duration(retry.GetDelayMs()) * time.Millisecond
			batch.Queue(`
				WITH scheduled AS (
					INSERT INTO docmesh_retry (due_at, task_id, run, record, attempts, round, origin)
					VALUES (now() + $1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING task_id, run
				), counted AS (
					UPDATE docmesh_task SET retry_count = retry_count + 1, sent_at = clock_timestamp(), updated_at = now()
					WHERE task_id = (SELECT task_id FROM scheduled)
				)
				INSERT INTO docmesh_event (task_id, run, actor, kind, detail) SELECT task_id, run, $8, 'retry', $9 FROM scheduled`,
				delay, run.TaskID, run.Number, record, retry.GetAttempts(), retry.GetRound(),
				fmt.Sprintf("%s/%d/%d/%s", failed.GetTopic(), failed.GetPartition(), failed.GetOffset(), run.TaskID),
				retry.GetStage(),
				fmt.Sprintf("attempt %d failed, next in %s: %s", retry.GetAttempts(), delay, fault.FromWire(retry.GetFailure()).Wire().GetMessage()))
		}
		return tx.SendBatch(ctx, &batch).Close()
	})
}

// Due is a message whose time has come.
type Due struct {
	// Run is zero for a refused message that an operator sends again.
	Run Run
	// Record has no topic when it is the task itself, for the fetcher.
	Record   *docmeshv1.Record
	Trace    string
	Attempts int32
	Round    int32
}

// SendDue hands send the messages that are due, and clears them once it returns nil.
// It returns how many it cleared. Several callers share the work.
func (s *Store) SendDue(ctx context.Context, limit int, send func([]Due) error) (cleared int, err error) {
	err = s.transact(ctx, "send retries", func(tx pgx.Tx) error {
		due, err := collect(ctx, tx, scanDue, `
			WITH due AS (
				DELETE FROM docmesh_retry WHERE id = ANY(ARRAY(
					SELECT id FROM docmesh_retry WHERE due_at <= now() ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED))
				RETURNING *
			)
			SELECT coalesce(due.task_id, ''), coalesce(due.run, 0), coalesce(trace_parent, ''), attempts, round, record,
				coalesce(order_key, convert_to(due.task_id, 'UTF8')), CASE WHEN record IS NULL THEN sent END
			FROM due LEFT JOIN docmesh_task t USING (task_id)
			WHERE due.task_id IS NULL OR (t.running AND t.run = due.run)
			ORDER BY due_at`, limit)
		if cleared = len(due); err != nil || cleared == 0 {
			return err
		}
		if err := send(due); err != nil {
			return err
		}
		// Recovery must not take these for lost just because their rows are gone.
		_, err = tx.Exec(ctx, `
			UPDATE docmesh_task SET sent_at = clock_timestamp()
			WHERE task_id = ANY(ARRAY(SELECT task_id FROM docmesh_task WHERE task_id = ANY($1) AND running ORDER BY task_id FOR UPDATE))`,
			column(due, func(d Due) string { return d.Run.TaskID }))
		return err
	})
	return cleared, err
}

func scanDue(row pgx.CollectableRow) (Due, error) {
	due := Due{Record: &docmeshv1.Record{}}
	var record []byte
	err := row.Scan(&due.Run.TaskID, &due.Run.Number, &due.Trace, &due.Attempts, &due.Round, &record,
		&due.Record.Key, &due.Record.Value)
	if err == nil && record != nil {
		err = proto.Unmarshal(record, due.Record)
	}
	return due, err
}

// stalled selects the running tasks that were last sent before $1 and have no retry waiting.
const stalled = `running AND sent_at < $1 AND NOT EXISTS (SELECT FROM docmesh_retry r WHERE r.task_id = docmesh_task.task_id)`

// Stalled reports whether any running task has been under way for longer than age with no retry waiting.
// The cutoff, by the database's clock, is for Recover.
func (s *Store) Stalled(ctx context.Context, age time.Duration) (cutoff time.Time, found bool, err error) {
	if err = s.pool.QueryRow(ctx, `SELECT now() - $1::interval`, age).Scan(&cutoff); err == nil {
		err = s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM docmesh_task WHERE `+stalled+`)`, cutoff).Scan(&found)
	}
	return cutoff, found, describe("look for stalled tasks", err)
}

// Recover schedules up to limit of the tasks that Stalled found to start again from the fetcher, in the same run.
// The caller has shown that no message can still finish them. A task that is lost again and again,
// as when a stage refuses its messages, waits longer each time, up to 17 hours.
func (s *Store) Recover(ctx context.Context, cutoff time.Time, limit int) (int, error) {
	tag, err := s.pool.Exec(ctx, `
		WITH lost AS (
			UPDATE docmesh_task SET sent_at = clock_timestamp(), updated_at = now()
			WHERE task_id = ANY(ARRAY(SELECT task_id FROM docmesh_task WHERE `+stalled+` ORDER BY sent_at LIMIT $2 FOR UPDATE SKIP LOCKED))
			RETURNING task_id, run, created_at
		), scheduled AS (
			INSERT INTO docmesh_retry (due_at, task_id, run)
			SELECT CASE WHEN earlier = 0 THEN created_at ELSE now() + interval '1 minute' * 4 ^ least(earlier - 1, 5) END, task_id, run
			FROM lost, LATERAL (
				SELECT count(*) AS earlier FROM docmesh_event e WHERE e.task_id = lost.task_id AND e.run = lost.run AND kind = 'recovered'
			) AS history
		)
		INSERT INTO docmesh_event (task_id, run, actor, kind, detail)
		SELECT task_id, run, 'retry-scheduler', 'recovered', 'no message in Kafka can finish it, so it is sent again' FROM lost`,
		cutoff, limit)
	return int(tag.RowsAffected()), describe("recover lost tasks", err)
}
