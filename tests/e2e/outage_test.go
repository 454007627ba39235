package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/pipetest"
)

func TestATransientFailureComesBackAndOneObjectThatAlwaysFailsIsNoOutage(t *testing.T) {
	p := setup(t)
	var flaky, broken atomic.Int32
	p.failReads(func(path string) bool {
		return strings.HasSuffix(path, "/flaky") && flaky.Add(1) <= 4 || strings.HasSuffix(path, "/broken") && broken.Add(1) > 0
	})
	p.submitNotes("broken", "flaky", "good")
	p.start(textStages...)
	p.start("retry-scheduler", "dlq-archiver")

	assert.Equal(t, map[string]string{"good": "SUCCESS", "flaky": "SUCCESS", "broken": "FAILED retries_exhausted"}, p.endings(3))
	assert.Equal(t, map[string]int{"good": 0, "flaky": 1, "broken": 2},
		pipetest.Value[map[string]int](t, p.db, `SELECT jsonb_object_agg(task_id, retry_count) FROM doc_task`))
	assert.Contains(t, p.timeline("flaky"), "fetcher retry attempt 4 failed")
	assert.Equal(t, 1, p.count("docmesh_dead_letter WHERE task_id = 'broken' AND class = 'transient'"))
}

// watched gives the next service to start a known address, and returns what its /readyz says.
func (p *pipeline) watched() (readiness func() string) {
	p.t.Helper()
	p.settings.Admin.Listen = pipetest.FreeAddress(p.t)
	address := p.settings.Admin.Listen
	return func() string {
		request, err := http.NewRequestWithContext(p.t.Context(), http.MethodGet, "http://"+address+"/readyz", nil)
		require.NoError(p.t, err)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return ""
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(p.t, err)
		return string(body)
	}
}

func (p *pipeline) awaitText(in func() string, want string) {
	p.t.Helper()
	pipetest.Await(p.t, "it says "+want, func() bool { return strings.Contains(in(), want) })
}

// requireUnharmed waits for count tasks, and checks that the outage cost none of them a retry.
func (p *pipeline) requireUnharmed(count int) {
	p.t.Helper()
	p.awaitCount("doc_task WHERE finished_at IS NOT NULL", count)
	assert.Equal(p.t, count, p.count("doc_task WHERE status = 'SUCCESS' AND retry_count = 0"))
	assert.Zero(p.t, p.count("docmesh_dead_letter"))
}

func TestTroubleWithTheWholeStoreIsAnOutageThatNamesItsCause(t *testing.T) {
	t.Parallel()
	for cause, spoil := range map[string]func(http.ResponseWriter, *http.Request) bool{
		"InvalidAccessKeyId": func(_ http.ResponseWriter, r *http.Request) bool {
			r.Header.Set("Authorization", strings.Replace(r.Header.Get("Authorization"), "Credential=", "Credential=revoked", 1))
			return false
		},
		"NoSuchBucket": func(w http.ResponseWriter, _ *http.Request) bool {
			http.Error(w, "<Error><Code>NoSuchBucket</Code></Error>", http.StatusNotFound)
			return true
		},
		"serves no bytes": func(w http.ResponseWriter, r *http.Request) bool {
			exists := !strings.Contains(r.URL.Path, "absent")
			if exists {
				w.WriteHeader(http.StatusInternalServerError)
			}
			return exists
		},
	} {
		t.Run(cause, func(t *testing.T) {
			p := setup(t)
			readiness := p.watched()
			p.submitNotes("a", "b", "c")
			p.start(textStages...)
			p.outcomes(3)

			p.intercept.Store(&spoil)
			p.submitNotes("d", "e", "f")
			p.awaitText(readiness, cause)
			time.Sleep(time.Second) // Long enough to use up every retry, were they being spent.
			p.intercept.Store(nil)
			p.requireUnharmed(6)
			p.awaitText(readiness, "ok\n")
		})
	}
}

func TestAMissingBucketIsNotBlamedOnTheDocuments(t *testing.T) {
	p := setup(t)
	p.settings.S3.Bucket = pipetest.Name()
	readiness := p.watched()
	p.submitNotes("a")
	p.start("fetcher")
	p.awaitText(readiness, "NoSuchBucket")
	assert.Zero(t, p.count("doc_task"))
}

func TestADatabaseThatIsNotUpYetOrGoesAwayOnlyPausesWork(t *testing.T) {
	p := setup(t)
	server, err := url.Parse(p.settings.Postgres.URL)
	require.NoError(t, err)
	link := pipetest.NewLink(t, server.Host)
	server.Host = link.Address()
	p.settings.Postgres.URL = server.String()
	readiness := p.watched()

	link.Cut()
	p.submitNotes("a", "b")
	p.start(textStages...)
	p.awaitText(readiness, "PostgreSQL")
	link.Mend()
	p.outcomes(2)

	link.Cut()
	for i := range 20 {
		p.submitNotes(fmt.Sprint("during ", i))
	}
	p.awaitText(readiness, "PostgreSQL")
	password, _ := server.User.Password()
	assert.NotContains(t, readiness(), password)
	link.Mend()
	p.requireUnharmed(22)
}

func TestRegistrationWaitsForADatabaseThatRefusesItsWrites(t *testing.T) {
	p := setup(t)
	p.db.Exec(t, `
		CREATE SEQUENCE refusals;
		CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF NEW.task_id = 'bad row' THEN RAISE check_violation; END IF;
			IF nextval('refusals') <= 8 THEN RAISE disk_full; END IF;
			RETURN NEW;
		END $$;
		CREATE TRIGGER refuse BEFORE INSERT ON docmesh_task FOR EACH ROW EXECUTE FUNCTION refuse()`)
	p.submitNotes("a", "bad row", "b")
	p.start(textStages...)

	assert.Equal(t, map[string]string{"a": "SUCCESS", "b": "SUCCESS"}, p.endings(2))
	p.awaitDrained()
	assert.Equal(t, "bad row", pipetest.Value[string](t, p.db, `SELECT string_agg(task_id, ', ') FROM docmesh_dead_letter`))
}

func TestResultsDoNotDependOnRedis(t *testing.T) {
	p := setup(t)
	link := pipetest.NewLink(t, "")
	link.Cut()
	p.settings.Redis.URL = "redis://" + link.Address()
	p.submit("scan", sample(t, "scan-en.png"), nil)
	p.start(append(textStages, "ocr")...)
	p.requireUnharmed(1)
	assert.Contains(t, p.text("scan"), "annual stocktaking")
}
