package cli

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/reader"
	"github.com/docmesh/docmesh/services/serve"
	"github.com/docmesh/docmesh/services/settings"
)

func TestMain(m *testing.M) {
	reader.ServeIfWorker()
	state, err := os.MkdirTemp("", "docmesh-state-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(state)
	// The user's own gateway and journals are not for tests.
	for name, value := range map[string]string{"XDG_STATE_HOME": state, "DOCMESH_URL": "", "DOCMESH_TOKEN": ""} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// user runs commands with a settings file and a folder of its own.
type user struct {
	t   *testing.T
	dir string
}

func newUser(t *testing.T) *user {
	t.Helper()
	t.Parallel()
	u := &user{t, t.TempDir()}
	u.write("settings.yaml", "")
	return u
}

// write makes a file in the user's folder, and returns its path.
func (u *user) write(name, content string) string {
	u.t.Helper()
	path := filepath.Join(u.dir, name)
	require.NoError(u.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(u.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (u *user) path(name string) string { return filepath.Join(u.dir, name) }

type outcome struct {
	exit       int
	out, notes string
}

func (u *user) run(args ...string) outcome { return u.runUntil(u.t.Context(), args...) }

func (u *user) runUntil(ctx context.Context, args ...string) outcome {
	var out, notes lockedText
	exit := Run(ctx, append([]string{"--config", u.path("settings.yaml")}, args...), &out, &notes)
	return outcome{exit, out.String(), notes.String()}
}

// ok runs a command that must succeed.
func (u *user) ok(args ...string) outcome {
	u.t.Helper()
	got := u.run(args...)
	require.Zero(u.t, got.exit, "%v: %s%s", args, got.out, got.notes)
	return got
}

type lockedText struct {
	mu sync.Mutex
	strings.Builder
}

func (l *lockedText) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.Builder.Write(data)
}

// lines decodes the output of --json.
func (o outcome) lines(t *testing.T) (lines []map[string]any) {
	t.Helper()
	for text := range strings.Lines(o.out) {
		var line map[string]any
		require.NoError(t, json.Unmarshal([]byte(text), &line), text)
		lines = append(lines, line)
	}
	return lines
}

func column(lines []map[string]any, key string) (values []any) {
	for _, line := range lines {
		values = append(values, line[key])
	}
	return values
}

// pipeline is a private pipeline, whose gateway the user reaches through a link that a test can cut.
type pipeline struct {
	*user
	settings settings.Settings
	db       pipetest.Database
	objects  pipetest.Objects
	link     *pipetest.Link
	prefix   string
}

const secret = "a-test-secret"

// textStages is every consuming service but OCR.
var textStages = []string{"fetcher", "classifier", "writer", "retry-scheduler", "dlq-archiver"}

// setup starts the gateway alone.
func setup(t *testing.T, tune ...func(*settings.Settings)) *pipeline {
	t.Helper()
	p := &pipeline{user: newUser(t), db: pipetest.Postgres(t), objects: pipetest.S3(t), prefix: pipetest.Name() + "/"}
	s := settings.Default()
	s.Kafka, s.Postgres, s.Redis, s.S3 = pipetest.Kafka(t).Config(), p.db.Config, pipetest.Redis(t), p.objects.Config
	s.Token, s.Log.Level, s.Probe.Timeout = secret, "error", pipetest.Patience
	s.Gateway.Listen, s.Gateway.UploadPrefix, s.Gateway.Timeout = pipetest.FreeAddress(t), p.prefix+"uploads/", pipetest.Patience
	s.Retry.Delays, s.RetryScheduler.SendInterval = []time.Duration{time.Millisecond}, 50*time.Millisecond
	s.Rules, s.RulesReload = filepath.Dir(p.write("rules/.keep", "")), 50*time.Millisecond
	for _, change := range tune {
		change(&s)
	}
	p.settings, p.link = s, pipetest.NewLink(t, s.Gateway.Listen)
	p.useToken(secret)
	p.start("gateway")
	pipetest.Await(t, "the gateway is ready", func() bool { return p.get("/readyz") == "ok\n" })
	return p
}

func (p *pipeline) useToken(token string) {
	p.write("settings.yaml", "url: http://"+p.link.Address()+"\ntoken: "+token+"\nrules: "+p.settings.Rules+"\n")
}

func (p *pipeline) start(names ...string) {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(p.t, serve.Run(ctx, p.settings, names...)) })
	p.t.Cleanup(func() {
		stop()
		running.Wait()
	})
}

// get returns the body of the gateway's answer, or "".
func (p *pipeline) get(path string) string {
	request, err := http.NewRequestWithContext(p.t.Context(), http.MethodGet, "http://"+p.settings.Gateway.Listen+path, nil)
	require.NoError(p.t, err)
	request.Header.Set("Authorization", "Bearer "+secret)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(p.t, err)
	return string(body)
}

func (p *pipeline) count(rows string) int {
	p.t.Helper()
	return pipetest.Value[int](p.t, p.db, "SELECT count(*) FROM "+rows)
}
