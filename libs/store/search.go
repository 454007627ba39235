package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/docmesh/docmesh/libs/search"
)

// A search ranks one round of matches at a time: the newest that it finds within these bounds.
const (
	roundPages = 1000
	roundTime  = 2 * time.Second
	// One statement looks at no more segments than this, so that it is quick even if every page has the keys.
	maxSegments = 16
	// A longer time range is not worth a key for each day.
	maxDays = 100
)

// Search asks for pages. A zero field is no condition.
type Search struct {
	Query            search.Query
	Statuses         []string
	BizType, BatchID string
	Since, Until     *time.Time
	After            SearchPlace
	Limit            int
}

// SearchPlace is a position among the hits of one search. The zero value is their start.
type SearchPlace struct {
	// The round has the page ids below Before, down to From. From is 0 until the round has been walked.
	Before, From int64
	// Score and PageID are those of the last hit given from this round.
	Score  float32
	PageID int64
}

// Hit is a page that matches.
type Hit struct {
	TaskID, FileName, Status, BizType, BatchID string
	CreatedAt                                  time.Time
	Page                                       int32
	Score                                      float32
	Snippet                                    search.Snippet
}

// Hits is one answer to a search.
type Hits struct {
	Hits []Hit
	// Next is nil after the last hit.
	Next *SearchPlace
	// Ranked is the size of this round, and More is true if older pages have not been looked at.
	Ranked int
	More   bool
	// Indexing is true if some stored page is not in the index yet.
	Indexing bool
}

// candidate is a matching page before its text is read.
type candidate struct {
	pageID int64
	score  float32
}

func byRank(a, b candidate) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.pageID, a.pageID))
}

// Search returns the next hits, the best of their round first.
func (s *Store) Search(ctx context.Context, request Search) (hits Hits, err error) {
	var texts []string
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err = pgx.BeginTxFunc(ctx, s.pool, options, func(tx pgx.Tx) error {
		walk := searchWalk{tx: tx, Search: request, roundTime: s.roundTime}
		if err := walk.start(ctx); err != nil {
			return err
		}
		found, from, err := walk.round(ctx)
		if err != nil {
			return err
		}
		hits = Hits{Ranked: len(found), More: from > walk.oldest, Indexing: walk.indexing}

		slices.SortFunc(found, byRank)
		if given := (candidate{request.After.PageID, request.After.Score}); given.pageID != 0 {
			found = slices.DeleteFunc(found, func(c candidate) bool { return byRank(c, given) <= 0 })
		}
		if len(found) > request.Limit {
			found = found[:request.Limit]
			last := found[len(found)-1]
			hits.Next = &SearchPlace{Before: walk.After.Before, From: from, Score: last.score, PageID: last.pageID}
		} else if hits.More {
			hits.Next = &SearchPlace{Before: from}
		}
		hits.Hits, texts, err = readHits(ctx, tx, found)
		return err
	})
	if err != nil {
		return Hits{}, describe("search", err)
	}
	var analyser search.Analyser
	for i, text := range texts {
		hits.Hits[i].Snippet = analyser.Snippet(request.Query, text)
	}
	return hits, nil
}

// searchWalk goes through the index from newer pages to older ones.
type searchWalk struct {
	Search
	tx        pgx.Tx
	roundTime time.Duration
	oldest    int64
	indexing  bool
	// An entry must have all of keys, and one of each of the other lists that is not nil.
	keys, statusKeys, dayKeys []int32
}

func (w *searchWalk) start(ctx context.Context) error {
	var (
		end         int64
		first, last time.Time
	)
	// The walk's cost is bounded only if it goes through the indexes, however common a key is.
	err := w.tx.QueryRow(ctx, `
		SELECT set_config('enable_seqscan', 'off', true), set_config('max_parallel_workers_per_gather', '0', true),
			(SELECT coalesce(min(page_id), 1) FROM docmesh_search), (SELECT coalesce(max(page_id), 0) + 1 FROM docmesh_search),
			EXISTS (SELECT FROM docmesh_search_queue WHERE NOT removed),
			coalesce(greatest($1, (SELECT min(created_at) FROM docmesh_task)), now()),
			coalesce(least($2, (SELECT max(created_at) FROM docmesh_task)), now())`, w.Since, w.Until,
	).Scan(nil, nil, &w.oldest, &end, &w.indexing, &first, &last)
	if err != nil {
		return err
	}
	w.After.Before = min(end, cmp.Or(w.After.Before, end))

	w.keys = w.Query.Keys()
	if w.BizType != "" {
		w.keys = append(w.keys, bizTypeKey(w.BizType))
	}
	if w.BatchID != "" {
		w.keys = append(w.keys, batchKey(w.BatchID))
	}
	if len(w.Statuses) > 0 {
		w.statusKeys = column(w.Statuses, statusKey)
	}
	if firstDay, lastDay := first.Unix()/secondsPerDay, last.Unix()/secondsPerDay; (w.Since != nil || w.Until != nil) && lastDay-firstDay < maxDays {
		w.dayKeys = keysOfRange(firstDay, lastDay, dayKey)
	}
	return nil
}

func keysOfRange(first, last int64, key func(int64) int32) []int32 {
	keys := []int32{}
	for number := first; number <= last; number++ {
		keys = append(keys, key(number))
	}
	return keys
}

// round returns the round's matches and its lowest page id. A round that was walked before is walked as far again.
func (w *searchWalk) round(ctx context.Context) (found []candidate, from int64, err error) {
	floor, deadline := max(w.oldest, w.After.From), time.Now().Add(w.roundTime)
	from = w.After.Before
	for segments := int64(1); from > floor; segments = min(2*segments, maxSegments) {
		before := from
		from = max(floor, ((before-1)/segmentPages-segments+1)*segmentPages)
		matches, err := w.matches(ctx, from, before, roundPages-len(found))
		if err != nil {
			return nil, 0, err
		}
		if found = append(found, matches...); len(found) == roundPages {
			return found, found[roundPages-1].pageID, nil
		}
		if w.After.From == 0 && time.Now().After(deadline) {
			break
		}
	}
	return found, from, nil
}

// matches returns the newest matching pages within a range of ids.
// Each OFFSET 0 fences a step off from the planner, so that terms are read only until there are enough matches.
func (w *searchWalk) matches(ctx context.Context, from, before int64, limit int) ([]candidate, error) {
	return collect(ctx, w.tx, func(row pgx.CollectableRow) (found candidate, err error) {
		var (
			counts []int32
			size   int
		)
		err = row.Scan(&found.pageID, &counts, &size)
		found.score = search.Score(counts, size)
		return found, err
	}, `
		SELECT page_id,
			ARRAY(SELECT (octet_length(terms) - octet_length(replace(terms, needle, ''))) / octet_length(needle)
				FROM unnest(@counted::text[]) AS needle),
			octet_length(terms)
		FROM (
			SELECT * FROM (
				SELECT page_id, task_id, number, terms FROM (
					SELECT page_id, task_id, number, terms FROM docmesh_search
					WHERE keys @> @keys::integer[] AND keys && @segments::integer[]
						AND (@status_keys::integer[] IS NULL OR keys && @status_keys)
						AND (@day_keys::integer[] IS NULL OR keys && @day_keys)
					OFFSET 0
				) AS keyed
				WHERE page_id >= @from AND page_id < @before ORDER BY page_id DESC OFFSET 0
			) AS sorted
			WHERE NOT EXISTS (SELECT FROM unnest(@required::text[]) AS needle WHERE strpos(terms, needle) = 0 OFFSET 0)
			OFFSET 0
		) AS entry
		WHERE EXISTS (
			SELECT FROM docmesh_page JOIN docmesh_task USING (task_id)
			WHERE task_id = entry.task_id AND number = entry.number AND id = entry.page_id AND finished_at IS NOT NULL
				AND (@status_keys::integer[] IS NULL OR status = ANY(@statuses::text[]))
				AND (@biz_type = '' OR lower(biz_type) = lower(@biz_type)) AND (@batch = '' OR batch_id = @batch)
				AND (@since::timestamptz IS NULL OR created_at >= @since) AND (@until::timestamptz IS NULL OR created_at < @until)
			OFFSET 0)
		ORDER BY page_id DESC LIMIT @limit`,
		pgx.StrictNamedArgs{
			"keys": w.keys, "status_keys": w.statusKeys, "day_keys": w.dayKeys,
			"segments": keysOfRange(from/segmentPages, (before-1)/segmentPages, segmentKey), "from": from, "before": before,
			"required": w.Query.Required(), "counted": w.Query.Counted(), "limit": limit,
			"statuses": w.Statuses, "biz_type": w.BizType, "batch": w.BatchID, "since": w.Since, "until": w.Until,
		})
}

// readHits returns the candidates' hits and texts. The transaction's snapshot still has every one of them.
func readHits(ctx context.Context, tx pgx.Tx, found []candidate) (hits []Hit, texts []string, err error) {
	hits, err = collect(ctx, tx, func(row pgx.CollectableRow) (hit Hit, err error) {
		var text string
		err = row.Scan(&hit.TaskID, &hit.FileName, &hit.Status, &hit.BizType, &hit.BatchID, &hit.CreatedAt, &hit.Page, &hit.Score, &text)
		texts = append(texts, text)
		return hit, err
	}, `
		SELECT task_id, coalesce(nullif(file_name, ''), storage_key), status, biz_type, batch_id, created_at, number, score, text
		FROM unnest($1::bigint[], $2::real[]) WITH ORDINALITY AS found (page_id, score, place)
			JOIN docmesh_search USING (page_id) JOIN docmesh_page USING (task_id, number) JOIN docmesh_task USING (task_id)
		ORDER BY place`,
		column(found, func(c candidate) int64 { return c.pageID }), column(found, func(c candidate) float32 { return c.score }))
	return hits, texts, err
}
