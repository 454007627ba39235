package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/localstack/install"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/services/serve"
	"github.com/docmesh/docmesh/services/settings"
)

// childVariable holds the settings of a test binary that is to run services instead of tests.
const childVariable = "E2E_CHILD_SETTINGS"

func serveIfChild() {
	encoded := os.Getenv(childVariable)
	if encoded == "" {
		return
	}
	var config settings.Settings
	err := json.Unmarshal([]byte(encoded), &config)
	if err == nil {
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		err = serve.Run(ctx, config, os.Args[1:]...)
		stop()
	}
	if err != nil {
		panic(err)
	}
	os.Exit(0)
}

// process is a program that runs until it is stopped or the test ends.
type process struct {
	cmd *exec.Cmd
	log string
}

func spawn(t *testing.T, environment []string, program string, args ...string) process {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	p := process{exec.CommandContext(t.Context(), program, args...), log.Name()}
	for _, inherited := range os.Environ() {
		if !strings.HasPrefix(inherited, "OTEL_") {
			p.cmd.Env = append(p.cmd.Env, inherited)
		}
	}
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = append(p.cmd.Env, environment...), log, log
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, p.cmd.Start())
	t.Cleanup(func() {
		_ = p.cmd.Wait() // The test's end has killed it, unless it was stopped.
		if text := p.output(t); t.Failed() {
			t.Logf("%s %s:\n%s", filepath.Base(program), args, text[max(0, len(text)-2000):])
		}
	})
	return p
}

func (p process) output(t *testing.T) string {
	text, err := os.ReadFile(p.log)
	require.NoError(t, err)
	return string(text)
}

func (p process) stop(t *testing.T) {
	require.NoError(t, p.cmd.Process.Signal(syscall.SIGTERM))
	assert.NoError(t, p.cmd.Wait())
}

// startApart runs services in a process of their own, since tracing is set up once for each.
func (p *pipeline) startApart(admin string, environment []string, names ...string) process {
	p.t.Helper()
	config := p.settings
	config.Admin.Listen, config.Log.Level = admin, "info"
	encoded, err := json.Marshal(config)
	require.NoError(p.t, err)
	return spawn(p.t, append(environment, childVariable+"="+string(encoded), "TMPDIR="+p.t.TempDir()), os.Args[0], names...)
}

// fetch returns the body of a GET, or "" if it did not succeed.
func fetch(t *testing.T, address string) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return ""
	}
	return string(body)
}

// data reads the envelope that Prometheus and Jaeger share. It is zero if the request was refused.
func data[T any](t *testing.T, address string) T {
	var envelope struct{ Data T }
	if body := fetch(t, address); body != "" {
		require.NoError(t, json.Unmarshal([]byte(body), &envelope))
	}
	return envelope.Data
}

// patiently repeats checks until they pass, at a pace that spares a server.
func patiently(t *testing.T, checks func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, checks, pipetest.Patience, 250*time.Millisecond)
}

const rulesFile = "../../deploy/prometheus/rules.yml"

type prometheus struct {
	t   *testing.T
	api string
}

func startPrometheus(t *testing.T, targets ...string) prometheus {
	rules, err := filepath.Abs(rulesFile)
	require.NoError(t, err)
	address, dir := pipetest.FreeAddress(t), t.TempDir()
	// A new target gets its first scrape only after five seconds.
	require.NoError(t, os.WriteFile(filepath.Join(dir, "config.yml"), fmt.Appendf(nil, `
global: {scrape_interval: 1s, evaluation_interval: 500ms}
rule_files: [%q]
scrape_configs: [{job_name: docmesh, static_configs: [{targets: [%s]}]}]`, rules, strings.Join(targets, ", ")), 0o600))
	spawn(t, nil, pipetest.Installed(t, install.Prometheus, "bin/prometheus"),
		"--config.file="+filepath.Join(dir, "config.yml"), "--storage.tsdb.path="+dir, "--web.listen-address="+address)
	return prometheus{t, "http://" + address + "/api/v1/"}
}

// values returns the present value of each series that a query gives.
func (p prometheus) values(query string) (values []float64) {
	answer := data[struct{ Result []struct{ Value [2]any } }](p.t, p.api+"query?query="+url.QueryEscape(query))
	for _, series := range answer.Result {
		value, err := strconv.ParseFloat(fmt.Sprint(series.Value[1]), 64)
		require.NoError(p.t, err)
		values = append(values, value)
	}
	return values
}

// lately is as values for a selector, and looks past a scrape that timed out.
func (p prometheus) lately(selector string) []float64 {
	return p.values("last_over_time(" + selector + "[10m])")
}

// await waits until each query gives its one value.
func (p prometheus) await(wanted map[string]float64) {
	p.t.Helper()
	patiently(p.t, func(c *assert.CollectT) {
		for query, value := range wanted {
			assert.Equal(c, []float64{value}, p.values(query), query)
		}
	})
}

type jaeger struct {
	t               *testing.T
	api, http, grpc string
}

func startJaeger(t *testing.T) jaeger {
	query := pipetest.FreeAddress(t)
	j := jaeger{t, "http://" + query + "/api/", pipetest.FreeAddress(t), pipetest.FreeAddress(t)}
	args := []string{"--query.http-server.host-port=" + query, "--collector.otlp.http.host-port=" + j.http, "--collector.otlp.grpc.host-port=" + j.grpc}
	for _, unused := range []string{"admin.http", "query.grpc-server", "collector.grpc-server", "collector.http-server"} {
		args = append(args, "--"+unused+".host-port="+pipetest.FreeAddress(t))
	}
	// Jaeger traces itself.
	spawn(t, []string{"OTEL_TRACES_SAMPLER=always_off", "OTEL_EXPORTER_OTLP_ENDPOINT=http://" + j.grpc},
		pipetest.Installed(t, install.Jaeger, "bin/jaeger"), args...)
	pipetest.Await(t, "Jaeger answers", func() bool { return fetch(t, j.api+"services") != "" })
	return j
}

// exporting returns the variables that send spans to Jaeger.
func (j jaeger) exporting(protocol string) []string {
	address := j.http
	if protocol == "grpc" {
		address = j.grpc
	}
	return []string{"OTEL_EXPORTER_OTLP_ENDPOINT=http://" + address, "OTEL_EXPORTER_OTLP_PROTOCOL=" + protocol, "OTEL_BSP_SCHEDULE_DELAY=200"}
}

type spanRef struct{ RefType, TraceID, SpanID string }

type span struct {
	TraceID, SpanID, OperationName string
	References                     []spanRef
}

// spans returns those of each trace that has a span about the task.
func (j jaeger) spans(service, taskID string) (traces [][]span) {
	query := url.Values{"service": {service}, "tag": {"docmesh.task_id:" + taskID}}
	for _, trace := range data[[]struct{ Spans []span }](j.t, j.api+"traces?"+query.Encode()) {
		traces = append(traces, trace.Spans)
	}
	return traces
}
