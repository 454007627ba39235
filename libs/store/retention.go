package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// Retention says how long things are kept; 0 is for ever. Parts, retries and the outbox clear themselves.
type Retention struct {
	Results       time.Duration `yaml:"results"        min:"0s" doc:"How long an ended task keeps its row, text, fields and dead letters; 0 is for ever."`
	Events        time.Duration `yaml:"events"         min:"0s" doc:"How long a line of a timeline is kept; 0 is for ever."`
	OpenLetters   time.Duration `yaml:"open_letters"   min:"0s" doc:"How long a dead letter that nobody has dealt with is kept; 0 is for ever."`
	ClosedLetters time.Duration `yaml:"closed_letters" min:"0s" doc:"How long a dead letter is kept after it was replayed or discarded; 0 is for ever."`
	Tombstones    time.Duration `yaml:"tombstones"     min:"0s" doc:"How long a deleted task's id is remembered; 0 is for ever. Keep it above Kafka's retention."`
}

// DefaultRetention never deletes a result, nor a dead letter that may be the only copy of a message.
func DefaultRetention() Retention {
	const day = 24 * time.Hour
	return Retention{Events: 90 * day, ClosedLetters: 90 * day, Tombstones: 90 * day}
}

// Expire removes up to limit of each kind of thing that has outlived its retention, and reports whether there may be more.
func (s *Store) Expire(ctx context.Context, retention Retention, limit int) (more bool, err error) {
	for _, kind := range []struct {
		age          time.Duration
		table, older string
	}{
		{retention.Events, "docmesh_event", "at < now() - $1::interval"},
		{retention.OpenLetters, "docmesh_dead_letter", "state = 'open' AND created_at < now() - $1::interval"},
		{retention.ClosedLetters, "docmesh_dead_letter", "state NOT IN ('open', 'replaying') AND updated_at < now() - $1::interval"},
		{retention.Tombstones, "docmesh_task", "deleted_at < now() - $1::interval"},
	} {
		if kind.age == 0 {
			continue
		}
		tag, err := s.pool.Exec(ctx, fmt.Sprintf(
			`DELETE FROM %[1]s WHERE ctid = ANY(ARRAY(SELECT ctid FROM %[1]s WHERE %[2]s LIMIT $2 FOR UPDATE SKIP LOCKED))`,
			kind.table, kind.older), kind.age, limit)
		if err != nil {
			return false, describe("expire rows of "+kind.table, err)
		}
		more = more || int(tag.RowsAffected()) == limit
	}
	if retention.Results == 0 {
		return more, nil
	}
	err = s.transact(ctx, "expire results", func(tx pgx.Tx) error {
		ids, err := collect(ctx, tx, pgx.RowTo[string], `
			SELECT task_id FROM docmesh_task
			WHERE created_at < now() - $1::interval AND finished_at < now() - $1::interval AND NOT running AND deleted_at IS NULL
			LIMIT $2 FOR UPDATE SKIP LOCKED`, retention.Results, limit)
		if err != nil {
			return err
		}
		more = more || len(ids) == limit
		return entomb(ctx, tx, ids)
	})
	return more, err
}

// entomb removes all that is stored about tasks but their ids. The caller has locked them, and their runs have ended.
// A task that holds its ending keeps its place in line, so that the tasks behind it are still released.
func entomb(ctx context.Context, tx pgx.Tx, ids []string) error {
	var batch pgx.Batch
	queueUnindex(&batch, ids)
	for _, table := range []string{"docmesh_page", "docmesh_dead_letter", "docmesh_event"} {
		batch.Queue(`DELETE FROM `+table+` WHERE task_id = ANY($1)`, ids)
	}
	batch.Queue(`
		UPDATE docmesh_task SET deleted_at = now(), updated_at = now(), sent = '', storage_key = '', stated_sha256 = '', biz_type = '',
			file_name = '', batch_id = '', file_sha256 = NULL, doc_type = NULL, parse_result = NULL, outline = NULL
		WHERE task_id = ANY($1)`, ids)
	return tx.SendBatch(ctx, &batch).Close()
}
