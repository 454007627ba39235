package store

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/docmesh/docmesh/libs/search"
)

// The most that the indexer takes at once. A single page may be larger.
const (
	indexPages = 200
	indexBytes = 1 << 20
)

// segmentPages is how many consecutive page ids share a key, which lets a search walk the index from its newest end.
const segmentPages = 2048

const secondsPerDay = 24 * 60 * 60

// An entry also has keys for what searches filter by. None of it changes while the page stays.
func segmentKey(segment int64) int32 { return search.Key("segment=" + strconv.FormatInt(segment, 10)) }
func dayKey(day int64) int32         { return search.Key("day=" + strconv.FormatInt(day, 10)) }
func statusKey(status string) int32  { return search.Key("status=" + status) }
func batchKey(batch string) int32    { return search.Key("batch=" + batch) }
func bizTypeKey(name string) int32   { return search.Key("type=" + strings.ToLower(name)) }

// PlaceKeys are the keys that depend on a page's id and on its batch, for whoever copies entries.
func PlaceKeys(pageID int64, batch string) (ofID, ofBatch int32) {
	return segmentKey(pageID / segmentPages), batchKey(batch)
}

// lockEntries takes a lock on the entries of the tasks in $1: indexers share it, and a delete has it alone.
// So either the delete sees an indexer's entries, or the indexer sees that the pages are gone.
// Endings never take it.
func lockEntries(function string) string {
	return `SELECT ` + function + `(hash) FROM (
		SELECT DISTINCT hashtextextended(current_schema || '/search/' || id, 0) AS hash
		FROM unnest($1::text[]) AS id ORDER BY hash) AS sorted`
}

// queueUnindex removes the tasks' entries, in the transaction that removes their pages.
func queueUnindex(batch *pgx.Batch, ids []string) {
	batch.Queue(lockEntries("pg_advisory_xact_lock"), ids)
	batch.Queue(`DELETE FROM docmesh_search WHERE task_id = ANY($1)`, ids)
}

// queuedPage is a page that was stored or removed.
type queuedPage struct {
	PageID  int64
	Removed bool
	TaskID  string
	Number  int32
}

// IndexPages brings the search index up to date with one batch of the pages that were stored or removed,
// and returns how many it took. Any number of callers may run at once.
func (s *Store) IndexPages(ctx context.Context, analyser *search.Analyser) (int, error) {
	claimed, err := s.claimPages(ctx)
	if err != nil || len(claimed) == 0 {
		return 0, describe("look for pages to index", err)
	}
	operation := fmt.Sprintf("index %d pages for search", len(claimed))
	if len(claimed) == 1 {
		operation = fmt.Sprintf("index page %d of task %q for search", claimed[0].Number, claimed[0].TaskID)
	}
	return len(claimed), s.transact(ctx, operation, func(tx pgx.Tx) error { return indexClaimed(ctx, tx, analyser, claimed) })
}

// claimPages sets the next try before the work starts, so that it holds however the work fails, a crash included.
// A page that was tried before goes alone, and so a bad one delays its batch once and nothing after that.
// A removal waits for the page's own turn, lest it overtake an entry that is being written.
func (s *Store) claimPages(ctx context.Context) ([]queuedPage, error) {
	return collect(ctx, s.pool, pgx.RowToStructByPos[queuedPage], `
		WITH due AS MATERIALIZED (
			SELECT ctid AS place, page_id, bytes, attempts FROM docmesh_search_queue q
			WHERE due_at <= now()
				AND (NOT removed OR (SELECT count(*) FROM docmesh_search_queue WHERE page_id = q.page_id) = 1)
			ORDER BY page_id LIMIT $1 FOR UPDATE SKIP LOCKED
		), running AS (
			SELECT place, row_number() OVER so_far = 1 OR sum(bytes) OVER so_far <= $2 AND max(attempts) OVER so_far = 0 AS fits
			FROM due WINDOW so_far AS (ORDER BY page_id)
		)
		UPDATE docmesh_search_queue SET attempts = attempts + 1, due_at = now() + interval '5 s' * 2 ^ least(attempts, 10)
		WHERE ctid = ANY(ARRAY(SELECT place FROM running WHERE fits))
		RETURNING page_id, removed, task_id, number`, indexPages, indexBytes)
}

// storedPage is what an entry is made from.
type storedPage struct {
	ID               int64
	TaskID           string
	Number           int32
	Text             string
	Status           string
	BizType, BatchID string
	CreatedAt        time.Time
}

func indexClaimed(ctx context.Context, tx pgx.Tx, analyser *search.Analyser, claimed []queuedPage) error {
	var (
		batch pgx.Batch
		pages []storedPage
	)
	// A crash that loses this transaction puts its pages back in the queue.
	batch.Queue(`SET LOCAL synchronous_commit = off`)
	batch.Queue(lockEntries("pg_advisory_xact_lock_shared"), column(claimed, func(p queuedPage) string { return p.TaskID }))
	// Deleting its row is what makes a page ours: a claim may have run out.
	batch.Queue(`
		WITH taken AS (
			DELETE FROM docmesh_search_queue
			WHERE page_id = ANY($1) AND (page_id, removed) IN (SELECT * FROM unnest($1::bigint[], $2::boolean[]))
			RETURNING page_id, removed, task_id, number
		), dropped AS (
			DELETE FROM docmesh_search WHERE page_id = ANY(ARRAY(SELECT page_id FROM taken WHERE removed))
		)
		SELECT page.* FROM taken, LATERAL (
			SELECT id, task_id, number, text, coalesce(held_status, status), biz_type, batch_id, created_at
			FROM docmesh_page JOIN docmesh_task USING (task_id)
			WHERE task_id = taken.task_id AND number = taken.number AND id = taken.page_id OFFSET 0
		) AS page ORDER BY id`,
		column(claimed, func(p queuedPage) int64 { return p.PageID }), column(claimed, func(p queuedPage) bool { return p.Removed }),
	).Query(func(rows pgx.Rows) (err error) {
		pages, err = pgx.CollectRows(rows, pgx.RowToStructByPos[storedPage])
		return err
	})
	if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
		return err
	}
	entries := column(pages, func(page storedPage) []any {
		entry := analyser.Entry(page.Text)
		return []any{page.ID, page.TaskID, page.Number, entry.Terms, append(entry.Keys,
			segmentKey(page.ID/segmentPages), dayKey(page.CreatedAt.Unix()/secondsPerDay),
			statusKey(page.Status), bizTypeKey(page.BizType), batchKey(page.BatchID))}
	})
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"docmesh_search"}, []string{"page_id", "task_id", "number", "terms", "keys"}, pgx.CopyFromRows(entries))
	return err
}
