package store_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/libs/search"
	"github.com/docmesh/docmesh/libs/store"
)

func withPages(run store.Run, texts ...string) store.Ending {
	ending := success(run, texts[0])
	for i, text := range texts[1:] {
		ending.Document.Pages = append(ending.Document.Pages, document.Page{Number: i + 2, Source: document.FromText, Text: text})
	}
	return ending
}

func (l *ledger) storePages(id string, texts ...string) {
	l.t.Helper()
	l.register(l.arrival(id, ""))
	require.True(l.t, l.end(withPages(firstRun(id), texts...)))
}

func (l *ledger) reprocessTo(id string, texts ...string) {
	l.t.Helper()
	changes, err := l.Store.Reprocess(l.t.Context(), []string{id}, store.Order{})
	require.NoError(l.t, err)
	require.True(l.t, l.end(withPages(store.Run{TaskID: id, Number: changes[0].Run}, texts...)))
}

func indexAll(tb testing.TB, db pipetest.Database) {
	tb.Helper()
	var analyser search.Analyser
	for {
		if pages, err := db.Store.IndexPages(tb.Context(), &analyser); !assert.NoError(tb, err) || pages == 0 {
			return
		}
	}
}

func searchOnce(tb testing.TB, db pipetest.Database, text string, request store.Search) store.Hits {
	tb.Helper()
	var err error
	request.Query, err = search.Parse(text)
	require.NoError(tb, err)
	hits, err := db.Store.Search(tb.Context(), request)
	require.NoError(tb, err)
	return hits
}

// findWhere pages through all hits, and names each as task/page.
func (l *ledger) findWhere(text string, request store.Search) (places []string) {
	l.t.Helper()
	for request.Limit = 300; ; {
		hits := searchOnce(l.t, l.Database, text, request)
		for _, hit := range hits.Hits {
			places = append(places, fmt.Sprintf("%s/%d", hit.TaskID, hit.Page))
		}
		if hits.Next == nil {
			return places
		}
		request.After = *hits.Next
	}
}

func (l *ledger) find(text string) []string {
	l.t.Helper()
	return l.findWhere(text, store.Search{})
}

func (l *ledger) entries() string {
	return l.value(`SELECT coalesce(string_agg(trim(terms), '|' ORDER BY page_id), '') FROM docmesh_search`)
}

func TestSearchRanksPagesAndChecksPhrases(t *testing.T) {
	l := newLedger(t)
	assert.Empty(t, l.find("合同"))
	l.storePages("a", "late payments are due", "payment was late", "违约\n责任即违约责任", "约责，违约，责任", "违约责任 见附件", "")
	assert.True(t, searchOnce(t, l.Database, "late", store.Search{Limit: 1}).Indexing)
	indexAll(t, l.Database)

	assert.Equal(t, []string{"a/1", "a/2"}, l.find("late payment"))
	assert.Equal(t, []string{"a/1"}, l.find(`"late payment"`))
	assert.Equal(t, []string{"a/3", "a/5"}, l.find("违约责任"))
	assert.Empty(t, l.find(`late'); DROP TABLE docmesh_page; --`))

	hits := searchOnce(t, l.Database, "附", store.Search{Limit: 1})
	assert.False(t, hits.Indexing || hits.More)
	assert.Equal(t, search.Snippet{Text: "违约责任 见附件", Matches: []search.Span{{Start: 6, End: 7}}}, hits.Hits[0].Snippet)
}

func TestSearchReachesTheEndOfAHugePage(t *testing.T) {
	l := newLedger(t)
	var page strings.Builder
	for number := range 150_000 {
		fmt.Fprintf(&page, "row %d ", number)
	}
	l.storePages("a", page.String()+strings.Repeat("z", 5000)+" 最后一句")
	indexAll(t, l.Database)
	assert.Equal(t, []string{"a/1"}, l.find(`"row 149998 row" 最后一句`))
	assert.Empty(t, l.find(`"149998 row 7"`))
}

func TestSearchFilters(t *testing.T) {
	l := newLedger(t)
	old, recent := l.arrival("old", ""), l.arrival("recent", "")
	old.Task.BizType, recent.Task.BatchId = "Invoice", "may"
	l.register(old, recent)
	l.Exec(t, `UPDATE docmesh_task SET created_at = now() - interval '200 days' WHERE task_id = 'old'`)
	rejected := success(firstRun("old"), "发票")
	rejected.Status = result.Rejected
	l.end(rejected)
	l.end(success(firstRun("recent"), "发票"))
	indexAll(t, l.Database)

	daysAgo := func(days int) *time.Time { return new(time.Now().AddDate(0, 0, -days)) }
	for want, requests := range map[string][]store.Search{
		"old/1":          {{BizType: "invoice"}, {Statuses: []string{"REJECTED"}}, {Until: daysAgo(1)}, {Since: daysAgo(201), Until: daysAgo(199)}},
		"recent/1":       {{BatchID: "may"}, {Since: daysAgo(1)}, {Since: daysAgo(199)}},
		"recent/1 old/1": {{Statuses: []string{"REJECTED", "SUCCESS"}}, {Since: daysAgo(9000)}},
		"":               {{BizType: "invoice", BatchID: "may"}, {Statuses: []string{"FAILED"}}, {Since: daysAgo(-5)}, {Since: daysAgo(0)}},
	} {
		for _, request := range requests {
			assert.Equal(t, want, strings.Join(l.findWhere("发票", request), " "), "%+v", request)
		}
	}
}

func TestPagingGivesEveryHitOnceWhileIndexersRunSideBySide(t *testing.T) {
	l := newLedger(t)
	var texts, want []string
	for i := range 4500 {
		texts = append(texts, strings.Repeat("common ", i%3)+fmt.Sprint(i))
		if i%3 > 0 {
			want = append(want, fmt.Sprint("a/", i+1))
		}
	}
	l.storePages("a", texts...)
	var indexers sync.WaitGroup
	for range 3 {
		indexers.Go(func() { indexAll(t, l.Database) })
	}
	indexers.Wait()

	l.Store.SetRoundTime(pipetest.Patience)
	first := searchOnce(t, l.Database, "common", store.Search{Limit: 10})
	assert.Equal(t, 1000, first.Ranked)
	assert.True(t, first.More)
	assert.Equal(t, []string{"a/1"}, l.find("0"))

	l.storePages("later", "common")
	indexAll(t, l.Database)
	found := l.findWhere("common", store.Search{After: *first.Next})
	for _, hit := range first.Hits {
		found = append(found, fmt.Sprint("a/", hit.Page))
	}
	assert.ElementsMatch(t, want, found)
}

func TestSearchGoesOnAfterARoundRunsOutOfTime(t *testing.T) {
	l := newLedger(t)
	l.storePages("old", "needle", "needle")
	l.Exec(t, `ALTER TABLE docmesh_page ALTER id RESTART 10000`)
	l.storePages("new", "hay")
	indexAll(t, l.Database)
	l.Store.SetRoundTime(-1)

	first := searchOnce(t, l.Database, "needle", store.Search{Limit: 10})
	assert.Empty(t, first.Hits)
	assert.True(t, first.More)
	assert.Equal(t, []string{"old/2", "old/1"}, l.find("needle"))
}

func TestAHeldEndingIsFoundOnlyOnceItIsFinal(t *testing.T) {
	l := newLedger(t)
	l.register(l.arrival("first", "key"), l.arrival("second", "key"))
	l.end(success(firstRun("second"), "held"))
	indexAll(t, l.Database)
	assert.Empty(t, l.find("held"))
	l.end(success(firstRun("first"), "other"))
	assert.Equal(t, []string{"second/1"}, l.findWhere("held", store.Search{Statuses: []string{"SUCCESS"}}))
}

func TestReprocessLeavesNoStaleHit(t *testing.T) {
	l := newLedger(t)
	l.storePages("a", "old", "old")
	indexAll(t, l.Database)
	l.reprocessTo("a", "brief")
	assert.Empty(t, l.find("old"))
	l.reprocessTo("a", "new")
	indexAll(t, l.Database)
	assert.Equal(t, []string{"a/1"}, l.find("new"))
	assert.Equal(t, "new", l.entries())
}

// awaitWaiting waits until that many statements wait for a lock on this schema's index, or behind one that does.
func (l *ledger) awaitWaiting(count int) {
	pipetest.Await(l.t, "statements wait for the index", func() bool {
		return pipetest.Value[int](l.t, l.Database, `
			WITH direct AS (SELECT pid FROM pg_locks WHERE NOT granted AND relation = 'docmesh_search_stall'::regclass)
			SELECT count(DISTINCT pid) FROM pg_locks
			WHERE NOT granted AND (pid IN (TABLE direct) OR pg_blocking_pids(pid) && ARRAY(TABLE direct))`) == count
	})
}

func TestAStuckIndexerHoldsUpNoEndingAndOutlivesNoDelete(t *testing.T) {
	l := newLedger(t)
	l.storePages("a", "secret")
	l.storePages("b", "old")
	// The indexer stops after it has read the pages, and before its entries are visible.
	l.Exec(t, `
		CREATE TABLE docmesh_search_stall ();
		CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN LOCK docmesh_search_stall; RETURN NULL; END';
		CREATE TRIGGER stall AFTER INSERT ON docmesh_search EXECUTE FUNCTION stall()`)
	stall, err := l.SQL.Begin(t.Context())
	require.NoError(t, err)
	_, err = stall.Exec(t.Context(), `LOCK docmesh_search_stall`)
	require.NoError(t, err)
	var stuck sync.WaitGroup
	stuck.Go(func() { indexAll(t, l.Database) })
	l.awaitWaiting(1)

	l.reprocessTo("b", "new")
	l.storePages("c", "more")
	stuck.Go(func() {
		_, err := l.Store.Delete(t.Context(), []string{"a"}, store.Order{})
		assert.NoError(t, err)
		assert.NotContains(t, l.entries(), "secret")
	})
	l.awaitWaiting(2)
	require.NoError(t, stall.Rollback(t.Context()))
	stuck.Wait()
	indexAll(t, l.Database)
	assert.Equal(t, "new|more", l.entries())
	assert.Zero(t, pipetest.Value[int](t, l.Database, `SELECT count(*) FROM docmesh_search_queue`))
}

func TestABadPageDoesNotBlockTheOthers(t *testing.T) {
	l := newLedger(t)
	l.Exec(t, `ALTER TABLE docmesh_search ADD CONSTRAINT bad CHECK (terms NOT LIKE '% poison %')`)
	l.storePages("a", "one", "poison", "three")
	attempt := func() error {
		_, err := l.Store.IndexPages(t.Context(), new(search.Analyser))
		return err
	}
	require.ErrorContains(t, attempt(), "index 3 pages")
	l.storePages("b", "four")
	require.NoError(t, attempt())

	l.Exec(t, `UPDATE docmesh_search_queue SET due_at = now()`)
	require.NoError(t, attempt())
	err := attempt()
	require.ErrorContains(t, err, `page 2 of task "a"`)
	assert.NotContains(t, err.Error(), "poison")
	require.NoError(t, attempt())
	assert.Equal(t, "one|three|four", l.entries())

	l.Exec(t, `ALTER TABLE docmesh_search DROP CONSTRAINT bad; UPDATE docmesh_search_queue SET due_at = now()`)
	require.NoError(t, attempt())
	assert.Equal(t, []string{"a/2"}, l.find("poison"))
}
