package store_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// ledger drives a store as the stages would.
type ledger struct {
	pipetest.Database
	t      *testing.T
	offset int64
}

func newLedger(t *testing.T) *ledger {
	t.Helper()
	t.Parallel()
	return &ledger{Database: pipetest.Postgres(t), t: t}
}

func (l *ledger) arrival(id, orderKey string) store.Arrival {
	l.offset++
	arrival := store.Arrival{Offset: l.offset}
	arrival.Task, arrival.Sent = &docmeshv1.Task{TaskId: id, StorageKey: id}, []byte("{}")
	if orderKey != "" {
		arrival.OrderKey = []byte(orderKey)
	}
	return arrival
}

func (l *ledger) register(arrivals ...store.Arrival) (verdicts []store.Verdict) {
	l.t.Helper()
	admissions, err := l.Store.Register(l.t.Context(), arrivals)
	require.NoError(l.t, err)
	for _, admission := range admissions {
		verdicts = append(verdicts, admission.Verdict)
	}
	return verdicts
}

func firstRun(id string) store.Run { return store.Run{TaskID: id, Number: 1} }

func success(run store.Run, text string) store.Ending {
	return store.Ending{Run: run, Status: result.Success, Actor: "writer", Document: &document.Document{
		Pages: []document.Page{{Number: 1, Source: document.FromText, Text: text}},
	}}
}

func (l *ledger) end(ending store.Ending) bool {
	l.t.Helper()
	stored, err := l.Store.End(l.t.Context(), []store.Ending{ending})
	require.NoError(l.t, err)
	return stored[0]
}

func letterOf(run store.Run, offset int64) []*docmeshv1.DeadLetter {
	return []*docmeshv1.DeadLetter{{
		Run: run.Wire(), TaskId: run.TaskID, Stage: "ocr", Failure: fault.New(fault.Corrupt, "why").Wire(),
		Record: &docmeshv1.Record{Topic: "topic", Offset: offset},
	}}
}

func (l *ledger) value(sql string) string {
	l.t.Helper()
	return pipetest.Value[string](l.t, l.Database, "SELECT coalesce(("+sql+")::text, '')")
}

// published empties the outbox, and returns the ids of its tasks by key.
func (l *ledger) published() map[string][]string {
	l.t.Helper()
	ids := map[string][]string{}
	_, err := l.Store.DrainOutbox(l.t.Context(), 10_000, func(outgoing []store.Outgoing) error {
		for _, event := range outgoing {
			ids[string(event.Key)] = append(ids[string(event.Key)], event.TaskID)
		}
		return nil
	})
	require.NoError(l.t, err)
	return ids
}

func TestOnlyTheOwningRecordIsWorkedOn(t *testing.T) {
	l := newLedger(t)
	owner, duplicate, conflict := l.arrival("a", ""), l.arrival("a", ""), l.arrival("a", "")
	conflict.Task.StorageKey = "another"
	require.NoError(t, l.Store.Accept(t.Context(), []store.Submission{owner.Submission}))
	assert.Equal(t, "NEW", l.value("SELECT status FROM doc_task"))

	want := []store.Verdict{store.Admitted, store.Duplicate, store.Conflicting}
	assert.Equal(t, want, l.register(owner, duplicate, conflict))
	assert.Equal(t, want, l.register(owner, duplicate, conflict), "a redelivery")
	assert.Equal(t, "PROCESSING", l.value("SELECT status FROM doc_task"))

	duplicate.Resent = 1
	assert.Equal(t, []store.Verdict{store.Admitted}, l.register(duplicate), "a retry")
	l.end(success(firstRun("a"), "text"))
	assert.Equal(t, []store.Verdict{store.Duplicate, store.Duplicate}, l.register(owner, duplicate))
}

func TestTheVerifiedHashIsWrittenOnce(t *testing.T) {
	l := newLedger(t)
	l.register(l.arrival("a", ""))
	for _, hash := range []string{"first", "second"} {
		stands, err := l.Store.Verify(t.Context(), firstRun("a"), hash, 1)
		require.NoError(t, err)
		assert.Equal(t, "first", stands)
	}
}

func TestAWorkerThatWakesLateCannotOverwriteTheResult(t *testing.T) {
	l := newLedger(t)
	l.register(l.arrival("a", ""))
	require.True(t, l.end(success(firstRun("a"), "first")))
	assert.False(t, l.end(success(firstRun("a"), "late")))
	require.NoError(t, l.Store.Archive(t.Context(), letterOf(firstRun("a"), 0)))

	l.Exec(t, "UPDATE docmesh_task SET run = 2, running = true")
	assert.False(t, l.end(success(firstRun("a"), "of an earlier run")))
	assert.Equal(t, "SUCCESS first superseded", l.value("SELECT concat_ws(' ', status, text, state) FROM doc_task, doc_page, docmesh_dead_letter"))
	assert.Equal(t, map[string][]string{"a": {"a"}}, l.published())
}

func TestALaterRunSwapsTheResultOnlyIfItHasOne(t *testing.T) {
	l := newLedger(t)
	l.register(l.arrival("a", ""))
	l.end(success(firstRun("a"), "first"))
	l.published()
	const shown = "SELECT concat_ws(' ', status, error_code, text) FROM doc_task, doc_page"

	l.Exec(t, "UPDATE docmesh_task SET run = 2, running = true")
	require.NoError(t, l.Store.Archive(t.Context(), letterOf(store.Run{TaskID: "a", Number: 2}, 0)))
	assert.Equal(t, "SUCCESS first", l.value(shown))
	assert.JSONEq(t, `{"taskId": "a", "run": 2, "status": "FAILED", "resultKept": true, "error": {"class": "data", "code": "corrupt", "message": "why"}}`,
		string(pipetest.Value[json.RawMessage](t, l.Database, "SELECT convert_from(value, 'UTF8')::json FROM docmesh_outbox")))

	l.Exec(t, "UPDATE docmesh_task SET run = 3, running = true")
	l.end(success(store.Run{TaskID: "a", Number: 3}, "third"))
	assert.Equal(t, "SUCCESS third", l.value(shown))
	assert.Equal(t, "resolved", l.value("SELECT state FROM docmesh_dead_letter"))
}

func TestTasksOfOneKeyBecomeFinalInOrderHoweverTheyEnd(t *testing.T) {
	l := newLedger(t)
	random := rand.New(rand.NewPCG(7, 0))
	want := map[string][]string{}
	var arrivals []store.Arrival
	for range 200 {
		id, key := fmt.Sprint(random.Uint64()), fmt.Sprint("key", random.IntN(4))
		want[key], arrivals = append(want[key], id), append(arrivals, l.arrival(id, key))
	}
	for batch := range slices.Chunk(arrivals, 30) {
		require.NoError(t, l.Store.Accept(t.Context(), []store.Submission{batch[len(batch)/2].Submission}))
		l.register(batch...)
	}

	random.Shuffle(len(arrivals), func(i, j int) { arrivals[i], arrivals[j] = arrivals[j], arrivals[i] })
	var writers sync.WaitGroup
	for batch := range slices.Chunk(arrivals, 5) {
		writers.Go(func() {
			var endings []store.Ending
			for _, arrival := range batch[1:] {
				endings = append(endings, success(firstRun(arrival.Task.GetTaskId()), "text"))
			}
			_, err := l.Store.End(t.Context(), endings)
			assert.NoError(t, err)
			assert.NoError(t, l.Store.Archive(t.Context(), letterOf(firstRun(batch[0].Task.GetTaskId()), batch[0].Offset)))
		})
	}
	writers.Wait()

	assert.Equal(t, want, l.published())
	assert.Equal(t, want, pipetest.Value[map[string][]string](t, l.Database, `SELECT jsonb_object_agg(key, ids) FROM (
		SELECT convert_from(order_key, 'UTF8') AS key, array_agg(task_id ORDER BY finished_at) AS ids FROM docmesh_task GROUP BY 1) AS k`))
}

func TestPartsOfDifferentAttemptsAreNeverJoined(t *testing.T) {
	l := newLedger(t)
	l.register(l.arrival("a", ""))
	add := func(plan string, unit int32, digest string, index, count int32) []store.Plan {
		whole, err := l.Store.AddParts(t.Context(), []*docmeshv1.Part{{
			Run: firstRun("a").Wire(), Plan: &docmeshv1.Plan{Id: plan, Units: 2}, Unit: unit,
			Digest: digest, Index: index, Count: count, Data: fmt.Append(nil, digest, index),
		}})
		require.NoError(t, err)
		return whole
	}
	assert.Empty(t, add("plan", 1, "y", 1, 2))
	assert.Empty(t, add("plan", 1, "y", 1, 2))
	assert.Empty(t, add("plan", 0, "p", 0, 1))
	assert.Empty(t, add("plan", 1, "x", 0, 2))
	assert.Empty(t, add("another plan", 1, "z", 0, 1))
	whole := add("plan", 1, "y", 0, 2)
	require.Len(t, whole, 1)
	assert.Equal(t, whole, add("plan", 0, "p", 0, 1), "a part that comes again after a crash finds the plan whole again")

	units, err := l.Store.Units(t.Context(), whole[0])
	require.NoError(t, err)
	assert.Equal(t, []store.Unit{{Data: []byte("p0")}, {Data: []byte("y0y1")}}, units)
}

func TestALongDelayDoesNotHoldUpAShortOneAndEachRetryIsSentOnce(t *testing.T) {
	l := newLedger(t)
	var retries []*docmeshv1.Retry
	for i, delay := range []time.Duration{time.Hour, 0} {
		id := delay.String()
		l.register(l.arrival(id, ""))
		retries = append(retries, &docmeshv1.Retry{Run: firstRun(id).Wire(), DelayMs: delay.Milliseconds(), Record: &docmeshv1.Record{Offset: int64(i)}})
	}
	require.NoError(t, l.Store.Schedule(t.Context(), retries))
	require.NoError(t, l.Store.Schedule(t.Context(), retries))

	_, err := l.Store.SendDue(t.Context(), 10, func([]store.Due) error { return assert.AnError })
	require.ErrorIs(t, err, assert.AnError)
	sent, err := l.Store.SendDue(t.Context(), 10, func(due []store.Due) error {
		assert.Equal(t, "0s", due[0].Run.TaskID)
		meanwhile, err := l.Store.SendDue(t.Context(), 10, nil)
		assert.Zero(t, meanwhile, "another scheduler got it too")
		return err
	})
	require.NoError(t, err)
	assert.Equal(t, 1, sent)
	assert.Equal(t, "1h0m0s", l.value("SELECT task_id FROM docmesh_retry"))
	assert.Equal(t, "1", l.value("SELECT max(retry_count) FROM doc_task"))
}

func TestAFrozenPublisherLosesItsLockAndNoOutcomeIsLost(t *testing.T) {
	l := newLedger(t)
	l.register(l.arrival("a", ""))
	l.end(success(firstRun("a"), "text"))
	l.Config.IdleTimeout = time.Second
	frozen, err := store.Open(l.Config)
	require.NoError(t, err)
	defer frozen.Close()

	_, err = frozen.DrainOutbox(t.Context(), 10, func([]store.Outgoing) error {
		pipetest.Await(t, "another publisher takes over", func() bool { return len(l.published()) == 1 })
		return nil
	})
	require.Error(t, err)
}

func TestRetentionKeepsResultsUnlessToldOtherwise(t *testing.T) {
	l := newLedger(t)
	done := l.arrival("done", "")
	l.register(done, l.arrival("failed", ""), l.arrival("running", ""))
	l.end(success(firstRun("done"), "text"))
	require.NoError(t, l.Store.Archive(t.Context(), letterOf(firstRun("failed"), 0)))
	const longAgo = "now() - interval '10 years'"
	l.Exec(t, "UPDATE docmesh_task SET created_at = "+longAgo+", finished_at = finished_at - interval '10 years'")
	l.Exec(t, "UPDATE docmesh_event SET at = "+longAgo)
	l.Exec(t, "UPDATE docmesh_dead_letter SET created_at = "+longAgo+", updated_at = "+longAgo)
	left := func(retention store.Retention) string {
		for more := true; more; {
			var err error
			more, err = l.Store.Expire(t.Context(), retention, 1)
			require.NoError(t, err)
		}
		return l.value(`SELECT format('%s rows, %s shown, %s pages, %s letters, %s events', (SELECT count(*) FROM docmesh_task),
			(SELECT count(*) FROM doc_task), (SELECT count(*) FROM docmesh_page), (SELECT count(*) FROM docmesh_dead_letter),
			(SELECT count(*) FROM docmesh_event))`)
	}
	assert.Equal(t, "3 rows, 3 shown, 1 pages, 1 letters, 0 events", left(store.DefaultRetention()))
	assert.Equal(t, "3 rows, 3 shown, 1 pages, 0 letters, 0 events", left(store.Retention{OpenLetters: time.Hour}))
	assert.Equal(t, "3 rows, 1 shown, 0 pages, 0 letters, 0 events", left(store.Retention{Results: time.Hour, Tombstones: time.Hour}))

	assert.Equal(t, []store.Verdict{store.Duplicate}, l.register(done), "the tombstone stops a late duplicate")
	require.NoError(t, l.Store.Archive(t.Context(), letterOf(firstRun("done"), 1)))
	assert.Equal(t, "1 rows, 1 shown, 0 pages, 0 letters, 0 events", left(store.Retention{Tombstones: time.Microsecond}))
}

func TestMigrateRefusesATableThatItDidNotCreate(t *testing.T) {
	l := newLedger(t)
	require.NoError(t, l.Store.Probe(t.Context()))
	l.Exec(t, fmt.Sprintf("DROP SCHEMA %[1]s CASCADE; CREATE SCHEMA %[1]s; CREATE TABLE doc_task (id int)", l.Config.Schema))

	require.ErrorContains(t, l.Store.Probe(t.Context()), "docmesh migrate")
	_, err := l.Store.Migrate(t.Context())
	require.ErrorContains(t, err, "did not create")
}
