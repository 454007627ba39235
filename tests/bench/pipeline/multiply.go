package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/docmesh/docmesh/libs/store"
)

// copySpan is the range of page ids that one copy takes: one segment of the search index.
const copySpan = 2048

// multiply copies a batch's tasks, timelines, pages and search entries, which must be the first in the database.
// The first inBatch copies join the batch. Storing a million pages through the pipeline would take a quarter of an hour.
func (r *rig) multiply(ctx context.Context, b *batch, copies, inBatch int) error {
	first, err := value[int64](ctx, r, `SELECT max(id) / $1 + 1 FROM docmesh_page`, copySpan)
	if err != nil {
		return err
	}
	index, err := value[string](ctx, r, `SELECT pg_get_indexdef('docmesh_search_keys'::regclass)`)
	if err != nil {
		return err
	}
	columns, err := value[string](ctx, r, `
		SELECT string_agg(column_name, ', ') FROM information_schema.columns
		WHERE table_name = 'docmesh_task' AND is_generated = 'NEVER' AND column_name NOT IN ('task_id', 'batch_id', 'created_at')`)
	if err != nil {
		return err
	}
	segments, batchKeys, batches := make([]int32, copies), make([]int32, copies), slices.Repeat([]string{"copies"}, copies)
	for i := range copies {
		if i < inBatch {
			batches[i] = b.name
		}
		segments[i], batchKeys[i] = store.PlaceKeys((first+int64(i))*copySpan, batches[i])
	}
	ownSegment, ownBatch := store.PlaceKeys(0, b.name)
	const each = ` unnest(@segments::int[], @batch_keys::int[], @batches::text[]) WITH ORDINALITY AS copy (segment, batch_key, batch, n)
		WHERE starts_with(task_id, @batch) ORDER BY n`
	const id, shift = `'copy' || lpad(n::text, 4, '0') || task_id`, `(@first + n - 1) * @span`
	err = pgx.BeginFunc(ctx, r.SQL, func(tx pgx.Tx) error {
		for _, statement := range []string{
			// No trigger queues the copies for the indexer.
			`SET LOCAL session_replication_role = replica`, `SET LOCAL maintenance_work_mem = '512MB'`, `SET LOCAL work_mem = '512MB'`,
			`INSERT INTO docmesh_task (task_id, batch_id, created_at, ` + columns + `) SELECT ` + id +
				`, batch, created_at - (@copies - n) * interval '1 s', ` + columns + ` FROM docmesh_task,` + each,
			`INSERT INTO docmesh_event SELECT ` + id + `, at, run, actor, kind, detail FROM docmesh_event,` + each,
			`INSERT INTO docmesh_page OVERRIDING SYSTEM VALUE SELECT ` + id + `, number, source, text, layout, id + ` + shift + ` FROM docmesh_page,` + each,
			`DROP INDEX docmesh_search_keys`,
			`INSERT INTO docmesh_search SELECT page_id + ` + shift + `, ` + id + `, number, terms,
				array_replace(array_replace(keys, @own_segment, segment), @own_batch, batch_key) FROM docmesh_search,` + each,
			index,
			`SELECT setval(pg_get_serial_sequence('docmesh_page', 'id'), (SELECT max(page_id) FROM docmesh_search))`,
		} {
			_, err := tx.Exec(ctx, statement, pgx.NamedArgs{
				"segments": segments, "batch_keys": batchKeys, "batches": batches, "own_segment": ownSegment, "own_batch": ownBatch,
				"batch": b.name, "first": first, "span": copySpan, "copies": copies,
			})
			if err != nil {
				return fmt.Errorf("%.40s: %w", statement, err)
			}
		}
		return nil
	})
	if err == nil {
		// As the server would have done by itself while the pages came.
		_, err = r.SQL.Exec(ctx, `VACUUM ANALYZE`)
	}
	return err
}
