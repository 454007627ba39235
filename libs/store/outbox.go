package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Outgoing is an outcome that waits for the broker.
type Outgoing struct {
	ID     int64
	TaskID string
	Key    []byte
	Value  []byte
	Trace  string
}

// DrainOutbox hands publish the oldest outcomes, in order, and clears them once it returns nil.
// It returns how many it cleared.
//
// Order needs no lock: every publisher sends a prefix of what is unacknowledged, so no outcome
// first appears before an earlier one of its key. The lock only spares consumers duplicates,
// and the server takes it from a publisher that stalls.
func (s *Store) DrainOutbox(ctx context.Context, limit int, publish func([]Outgoing) error) (int, error) {
	var waiting bool
	if err := s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM docmesh_outbox)`).Scan(&waiting); err != nil || !waiting {
		return 0, describe("look into the outbox", err)
	}
	var outgoing []Outgoing
	err := s.transact(ctx, "publish outcomes", func(tx pgx.Tx) (err error) {
		var alone bool
		err = tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock('docmesh_outbox'::regclass::int, 0)`).Scan(&alone)
		if err != nil || !alone {
			return err
		}
		outgoing, err = collect(ctx, tx, pgx.RowToStructByPos[Outgoing],
			`SELECT id, task_id, key, value, trace_parent FROM docmesh_outbox ORDER BY id LIMIT $1`, limit)
		if err != nil {
			return err
		}
		if err := publish(outgoing); err != nil {
			return err
		}
		// Losing this commit only repeats outcomes, so it need not wait for the disk.
		_, err = tx.Exec(ctx, `
			WITH cleared AS (DELETE FROM docmesh_outbox WHERE id = ANY($1)) SELECT set_config('synchronous_commit', 'off', true)`,
			column(outgoing, func(o Outgoing) int64 { return o.ID }))
		return err
	})
	return len(outgoing), err
}
