// Package e2e tests the services together, on real servers, through Kafka, SQL and the command line.
package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/reader"
	"github.com/docmesh/docmesh/services/serve"
	"github.com/docmesh/docmesh/services/settings"
)

func TestMain(m *testing.M) {
	reader.ServeIfWorker()
	serveIfChild()
	os.Exit(m.Run())
}

// textStages is every consuming service but OCR.
var textStages = []string{"fetcher", "classifier", "writer", "retry-scheduler", "dlq-archiver"}

// pipeline is a private pipeline with short delays.
type pipeline struct {
	t        *testing.T
	settings settings.Settings
	kafka    *broker.Client
	db       pipetest.Database
	objects  pipetest.Objects
	done     *pipetest.Topic
	prefix   string
	// intercept, if set, sees each request to S3 and reports whether it has answered.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

func setup(t *testing.T) *pipeline {
	t.Helper()
	t.Parallel()
	p := &pipeline{t: t, kafka: pipetest.Kafka(t), db: pipetest.Postgres(t), objects: pipetest.S3(t), prefix: pipetest.Name() + "/"}
	p.done = pipetest.Follow(t, p.kafka.Config().Topics.Done)

	store, err := url.Parse(p.objects.Config.Endpoint)
	require.NoError(t, err)
	forward := httputil.NewSingleHostReverseProxy(store)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := p.intercept.Load(); intercept == nil || !(*intercept)(w, r) {
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	forward.Transport = front.Client().Transport // Each test's Close also drops the connections of the default one.

	s := settings.Default()
	s.Kafka, s.Postgres, s.Redis, s.S3 = p.kafka.Config(), p.db.Config, pipetest.Redis(t), p.objects.Config
	s.S3.Endpoint, s.Log.Level = front.URL, "error"
	s.Consumer.CommitInterval = 50 * time.Millisecond
	s.Retry.Delays = []time.Duration{time.Millisecond, time.Millisecond, time.Millisecond}
	s.Retry.RoundDelay, s.Retry.MaxDelay, s.Retry.Rounds = 50*time.Millisecond, 100*time.Millisecond, 2
	s.Probe.OutageInterval, s.Probe.Timeout = 200*time.Millisecond, pipetest.Patience
	s.RetryScheduler.SendInterval, s.Writer.OutboxInterval = 100*time.Millisecond, 100*time.Millisecond
	s.OCR.Engine.ModelsDir = testModels(t)
	s.Reader.OCR = s.OCR.Engine
	p.settings = s
	return p
}

func testModels(t *testing.T) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	return cmp.Or(os.Getenv("DOCMESH_MODELS_DIR"), filepath.Join(cache, "docmesh", "test-models"))
}

// start runs services with the present settings, and returns a function that stops them.
func (p *pipeline) start(names ...string) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	config := p.settings
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(p.t, serve.Run(ctx, config, names...)) })
	stop = func() {
		cancel()
		running.Wait()
	}
	p.t.Cleanup(stop)
	return stop
}

// failReads answers 503 to each download for which fails is true.
func (p *pipeline) failReads(fails func(path string) bool) {
	p.intercept.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
		failing := fails(r.URL.Path)
		if failing {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return failing
	}))
}

func sample(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "samples", name))
	require.NoError(t, err)
	return data
}

// task is a JSON task. Its storageKey is its id, within the test's own prefix.
type task map[string]any

func (p *pipeline) record(id string, more task) broker.Record {
	p.t.Helper()
	fields := task{"taskId": id, "storageKey": p.prefix + id}
	maps.Copy(fields, more)
	value, err := json.Marshal(fields)
	require.NoError(p.t, err)
	record := broker.Record{Topic: p.kafka.Config().Topics.Task, Value: value}
	if key, ok := fields["orderKey"].(string); ok {
		record.Key = []byte(key)
	}
	return record
}

func (p *pipeline) publish(records ...broker.Record) {
	p.t.Helper()
	require.NoError(p.t, p.kafka.Publish(p.t.Context(), records...))
}

// submit stores a file and sends its task.
func (p *pipeline) submit(id string, file []byte, more task) {
	p.t.Helper()
	p.objects.Put(p.t, p.prefix+id, file)
	p.publish(p.record(id, more))
}

// submitNotes submits a small text file that names its task, for each id.
func (p *pipeline) submitNotes(ids ...string) {
	p.t.Helper()
	for _, id := range ids {
		p.submit(id, note(id), nil)
	}
}

func note(id string) []byte { return []byte("This is the note of " + id + ".") }

type outcome struct {
	TaskID string `json:"taskId"`
	Run    int
	Status string
	Error  struct{ Class, Code, Message string }
}

// outcomes waits for count events on doc-done.
func (p *pipeline) outcomes(count int) (outcomes []outcome) {
	p.t.Helper()
	for _, record := range p.done.Await(p.t, count) {
		outcomes = append(outcomes, outcome{})
		require.NoError(p.t, json.Unmarshal(record.Value, &outcomes[len(outcomes)-1]))
	}
	return outcomes
}

// endings waits for count events, and returns each task's status and error code as the table has them.
func (p *pipeline) endings(count int) map[string]string {
	p.t.Helper()
	events := map[string]string{}
	for _, event := range p.outcomes(count) {
		events[event.TaskID] = strings.TrimSpace(event.Status + " " + event.Error.Code)
	}
	rows := pipetest.Value[map[string]string](p.t, p.db, `SELECT jsonb_object_agg(task_id, concat_ws(' ', status, error_code)) FROM doc_task`)
	require.Equal(p.t, rows, events, "the table and doc-done disagree")
	return rows
}

func (p *pipeline) text(id string) string {
	p.t.Helper()
	return pipetest.Value[string](p.t, p.db, `SELECT coalesce(string_agg(text, E'\n' ORDER BY number), '') FROM doc_page WHERE task_id = $1`, id)
}

// timeline returns a task's events, one a line.
func (p *pipeline) timeline(id string) string {
	p.t.Helper()
	events, err := p.db.Store.Timeline(p.t.Context(), id)
	require.NoError(p.t, err)
	var lines strings.Builder
	for _, event := range events {
		fmt.Fprintln(&lines, event.Actor, event.Kind, event.Detail)
	}
	return lines.String()
}

func (p *pipeline) count(from string) int {
	p.t.Helper()
	return pipetest.Value[int](p.t, p.db, `SELECT count(*) FROM `+from)
}

func (p *pipeline) awaitCount(from string, want int) {
	p.t.Helper()
	pipetest.Await(p.t, fmt.Sprint(from, " has ", want, " rows"), func() bool { return p.count(from) == want })
}

func (p *pipeline) lag(subscription broker.Subscription) (lag int64) {
	p.t.Helper()
	positions, err := p.kafka.Positions(p.t.Context(), subscription)
	require.NoError(p.t, err)
	for _, position := range positions {
		lag += position.End - position.Next
	}
	return lag
}

// awaitDrained waits until every stage has committed all that it was sent.
func (p *pipeline) awaitDrained() {
	p.t.Helper()
	for _, subscription := range p.kafka.Config().Route().InOrder() {
		pipetest.Await(p.t, subscription.Stage+" has no lag", func() bool { return p.lag(subscription) == 0 })
	}
}
