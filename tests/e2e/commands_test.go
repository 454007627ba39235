package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/services/cli"
	"github.com/docmesh/docmesh/services/serve"
)

// shell runs a command, checks its exit status, and returns its standard output.
type shell func(wantStatus int, args ...string) string

// startWithGateway runs the named services and a gateway, and returns a command line that talks to it.
func (p *pipeline) startWithGateway(names ...string) shell {
	p.t.Helper()
	docmesh := p.shell()
	readiness := p.watched()
	p.start(names...)
	p.awaitText(readiness, "ok\n")
	p.settings.Admin.Listen = "127.0.0.1:0"
	return docmesh
}

// shell gives the next gateway to start an address and a token, and returns a command line that has them.
func (p *pipeline) shell() shell {
	p.t.Helper()
	p.settings.Token, p.settings.Gateway.Listen = pipetest.Name()+pipetest.Name()+pipetest.Name(), pipetest.FreeAddress(p.t)
	config := filepath.Join(p.t.TempDir(), "docmesh.yaml")
	require.NoError(p.t, os.WriteFile(config, fmt.Appendf(nil, "url: http://%s\ntoken: %s\nocr: {models_dir: %q}\n",
		p.settings.Gateway.Listen, p.settings.Token, testModels(p.t)), 0o600))
	return func(wantStatus int, args ...string) string {
		p.t.Helper()
		var out, notes strings.Builder
		status := cli.Run(p.t.Context(), append([]string{"--config", config}, args...), &out, &notes)
		require.Equal(p.t, wantStatus, status, "docmesh %s\n%s", strings.Join(args[:min(len(args), 6)], " "), &notes)
		return out.String()
	}
}

// resultsByPath reads the output of --json, leaving out the task ids that only the pipeline gives.
func resultsByPath(t *testing.T, output string) map[string]result.Result {
	t.Helper()
	results := map[string]result.Result{}
	for line := range strings.Lines(output) {
		var one result.Result
		require.NoError(t, json.Unmarshal([]byte(line), &one))
		one.TaskID = ""
		results[one.Path] = one
	}
	return results
}

func TestThePipelineAndExtractGiveTheSameResults(t *testing.T) {
	docmesh := setup(t).startWithGateway(serve.Names...)
	piped := resultsByPath(t, docmesh(0, "submit", "--wait", "--json", "--biz-type", "invoice", "../../samples"))
	assert.Len(t, piped, 5)
	assert.Equal(t, resultsByPath(t, docmesh(0, "extract", "--json", "--biz-type", "invoice", "../../samples")), piped)
}

func TestCancelStopsATasksQueuedOCRJobs(t *testing.T) {
	p := setup(t)
	docmesh := p.startWithGateway(append(textStages, "gateway")...)
	p.submit("scan", sample(t, "scan-en.png"), nil)
	p.awaitCount("docmesh_part", 1)
	assert.Contains(t, docmesh(0, "status", "scan"), "OCR")
	docmesh(0, "cancel", "scan")
	assert.Equal(t, map[string]string{"scan": "CANCELLED"}, p.endings(1))

	p.start("ocr")
	p.awaitDrained()
	assert.Len(t, pipetest.Follow(t, p.kafka.Config().Topics.Parsed).Await(t, 1), 1, "OCR sent a part")
	assert.Zero(t, p.count("docmesh_part"))
	assert.Contains(t, p.timeline("scan"), "operator ended CANCELLED")
}

func TestAMissingObjectIsPutRightAndReplayed(t *testing.T) {
	p := setup(t)
	docmesh := p.startWithGateway(append(textStages, "gateway")...)
	traced := p.record("late", nil)
	traced.Headers.Set(broker.TraceParentHeader, "00-"+producerTrace+"-"+producerSpan+"-01")
	traced.Headers.Set(broker.TraceStateHeader, "acme=a b, other=2")
	p.publish(traced)
	p.outcomes(1)
	assert.Contains(t, docmesh(0, "dlq", "list"), "not_found")

	p.objects.Put(t, p.prefix+"late", note("late"))
	docmesh(0, "dlq", "replay", "--code", "not_found")
	assert.Equal(t, outcome{TaskID: "late", Run: 2, Status: "SUCCESS"}, p.outcomes(2)[1])
	assert.Equal(t, string(note("late")), p.text("late"))
	assert.Equal(t, 1, p.count("docmesh_dead_letter WHERE state = 'resolved'"))

	parts := pipetest.Follow(t, p.kafka.Config().Topics.Parsed).Await(t, 1)
	for _, record := range append(parts, p.done.Records()...) {
		assert.Equal(t, "acme=a b,other=2", record.Headers.Get(broker.TraceStateHeader), "the producer's tracestate reaches %s", record.Topic)
	}
}
