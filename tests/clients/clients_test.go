// Package clients runs the examples in other languages against a real pipeline.
package clients

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/localstack/install"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/reader"
	"github.com/docmesh/docmesh/services/serve"
	"github.com/docmesh/docmesh/services/settings"
)

const protos = "../../proto"

func TestMain(m *testing.M) {
	reader.ServeIfWorker()
	os.Exit(m.Run())
}

// pipeline is a private pipeline with a gateway.
type pipeline struct {
	settings.Settings
	t       *testing.T
	kafka   *broker.Client
	db      pipetest.Database
	objects pipetest.Objects
}

func setup(t *testing.T) *pipeline {
	t.Helper()
	t.Parallel()
	p := &pipeline{Settings: settings.Default(), t: t, kafka: pipetest.Kafka(t), db: pipetest.Postgres(t), objects: pipetest.S3(t)}
	p.Kafka, p.Postgres, p.Redis, p.S3 = p.kafka.Config(), p.db.Config, pipetest.Redis(t), p.objects.Config
	p.Gateway.Listen, p.Token, p.Log.Level = pipetest.FreeAddress(t), pipetest.Name()+pipetest.Name(), "error"
	p.URL, p.Probe.Timeout = "http://"+p.Gateway.Listen, pipetest.Patience

	// Without the retry scheduler, a reprocess waits until a test cancels it.
	var running sync.WaitGroup
	running.Go(func() {
		assert.NoError(t, serve.Run(t.Context(), p.Settings, "gateway", "fetcher", "classifier", "writer", "dlq-archiver"))
	})
	t.Cleanup(running.Wait)
	pipetest.Await(t, "the gateway is ready", func() bool { return p.call(http.MethodGet, "/readyz", "") == http.StatusOK })
	return p
}

// call returns the gateway's status code, or 0 if it does not answer.
func (p *pipeline) call(method, path, body string) int {
	request, err := http.NewRequestWithContext(p.t.Context(), method, p.URL+path, strings.NewReader(body))
	require.NoError(p.t, err)
	request.Header.Set("Authorization", "Bearer "+p.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// command has the variables that `make -s env` would give, and the private topics.
func (p *pipeline) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(p.t.Context(), pipetest.Patience)
	p.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = []string{
		"LC_ALL=C.UTF-8", "DOCMESH_URL=" + p.URL, "DOCMESH_TOKEN=" + p.Token, "DOCMESH_KAFKA_BROKERS=" + p.Kafka.Brokers,
		"DOCMESH_KAFKA_TOPICS_TASK=" + p.Kafka.Topics.Task, "DOCMESH_KAFKA_TOPICS_DONE=" + p.Kafka.Topics.Done,
	}
	return cmd
}

func (p *pipeline) run(cmd *exec.Cmd) string {
	p.t.Helper()
	var complaints strings.Builder
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	require.NoError(p.t, err, "%s%s", output, &complaints)
	return string(output)
}

func (p *pipeline) file(name, content string) string {
	path := filepath.Join(p.t.TempDir(), name)
	require.NoError(p.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestJavaProducerSharesPartitionsWithTheGateway(t *testing.T) {
	p := setup(t)
	classes, jars := t.TempDir(), pipetest.Installed(p.t, install.ClientJars, "*")
	p.run(p.command(pipetest.Installed(p.t, install.Protoc, "bin/protoc"), "-I"+protos, "--java_out="+classes, "docmesh/v1/task.proto"))
	p.run(p.command(pipetest.Installed(p.t, install.Java, "bin/javac"), "-J-XX:TieredStopAtLevel=1", "-cp", jars, "-sourcepath", classes, "-d", classes, "java/SubmitTask.java"))

	object := pipetest.Name() + "/合同.txt"
	p.objects.Put(t, object, []byte("From Java."))
	keys := []string{"a", "ab", "abc", "abcd", "customer-1", "customer-2", "客户甲", "客户乙"}
	for _, format := range []string{"json", "protobuf"} {
		args := []string{"-XX:TieredStopAtLevel=1", "-cp", classes + ":" + jars, "SubmitTask", format}
		for i, key := range keys {
			args = append(args, key, fmt.Sprint(format, i), object)
		}
		p.run(p.command(pipetest.Installed(p.t, install.Java, "bin/java"), args...))
	}
	for i, key := range keys {
		task := fmt.Sprintf(`{"taskId": "gateway%d", "storageKey": %q, "orderKey": %q}`, i, object, key)
		require.Equal(t, http.StatusOK, p.call(http.MethodPost, "/v1/tasks", task))
	}

	tasks := 3 * len(keys)
	pipetest.Follow(t, p.Kafka.Topics.Done).Await(t, tasks)
	assert.Equal(t, tasks, pipetest.Value[int](t, p.db, `SELECT count(*) FROM doc_page WHERE text = 'From Java.'`))
	partitions, used := map[string]int32{}, map[int32]bool{}
	for _, record := range pipetest.Follow(t, p.Kafka.Topics.Task).Await(t, tasks) {
		if first, seen := partitions[string(record.Key)]; seen {
			assert.Equal(t, first, record.Partition, "key %s", record.Key)
		}
		partitions[string(record.Key)], used[record.Partition] = record.Partition, true
	}
	assert.Len(t, partitions, len(keys))
	assert.Greater(t, len(used), 1)
}

func TestPythonUploadsOverGRPC(t *testing.T) {
	p := setup(t)
	python, stubs := pipetest.Installed(p.t, install.ClientPython, "bin/python"), t.TempDir()
	sources, err := filepath.Glob(protos + "/docmesh/v1/*.proto")
	require.NoError(t, err)
	p.run(p.command(python, append([]string{"-m", "grpc_tools.protoc", "-I" + protos, "--python_out=" + stubs, "--grpc_python_out=" + stubs}, sources...)...))
	upload := func(path string) *exec.Cmd {
		cmd := p.command(python, "python/upload.py", path)
		cmd.Env = append(cmd.Env, "PYTHONPATH="+stubs)
		return cmd
	}

	const lines = 60_000 // More than one piece.
	assert.Equal(t, lines, strings.Count(p.run(upload(p.file("合同.txt", strings.Repeat("甲方 shall pay.\n\n", lines)))), "甲方 shall pay."))
	output, err := upload(p.file("broken.pdf", "%PDF-1.7\nbroken")).CombinedOutput()
	assert.Error(t, err)
	assert.Contains(t, string(output), "FAILED corrupt")
}

func TestPythonRecordsEachOutcomeOnce(t *testing.T) {
	p := setup(t)
	require.Equal(t, http.StatusOK, p.call(http.MethodPost, "/v1/documents?taskId=a", "A note."))
	done := pipetest.Follow(t, p.Kafka.Topics.Done)
	outcome := done.Await(t, 1)[0]

	database, group := filepath.Join(t.TempDir(), "outcomes.db"), pipetest.Name()
	consume := func(count int) (lines []string) {
		cmd := p.command(pipetest.Installed(p.t, install.ClientPython, "bin/python"), "python/outcomes.py", database)
		cmd.Env, cmd.Stderr = append(cmd.Env, "GROUP="+group), os.Stderr
		output, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		for scanner := bufio.NewScanner(output); len(lines) < count && scanner.Scan(); {
			lines = append(lines, scanner.Text())
		}
		require.NoError(t, cmd.Process.Signal(os.Interrupt))
		require.NoError(t, cmd.Wait())
		return lines
	}
	assert.Equal(t, []string{"recorded a 1 SUCCESS"}, consume(1))

	// A writer that dies before it clears its outbox sends an outcome again. A later run is no duplicate.
	require.NoError(t, p.kafka.Publish(t.Context(), outcome))
	require.Equal(t, http.StatusOK, p.call(http.MethodPost, "/v1/tasks/a/reprocess", "{}"))
	require.Equal(t, http.StatusOK, p.call(http.MethodPost, "/v1/tasks/a/cancel", "{}"))
	group = pipetest.Name()
	assert.Equal(t, []string{"duplicate a 1 SUCCESS", "duplicate a 1 SUCCESS", "recorded a 2 CANCELLED"}, consume(3))
}

func TestCurl(t *testing.T) {
	p := setup(t)
	path := p.file("合同, 1.txt", "第八条 违约责任")
	var answers struct {
		Status, Text string
		Hits         []struct{ TaskID, FileName string }
	}
	pipetest.Await(t, "the search finds the file", func() bool {
		cmd := p.command("./curl.sh", path, "first", "违约 责任")
		cmd.Env = append(cmd.Env, "PATH="+pipetest.Installed(p.t, install.Curl, "bin"))
		for output := json.NewDecoder(strings.NewReader(p.run(cmd))); output.More(); {
			require.NoError(t, output.Decode(&answers))
		}
		return len(answers.Hits) > 0
	})
	assert.Equal(t, "SUCCESS", answers.Status)
	assert.Equal(t, "第八条 违约责任", answers.Text)
	assert.Equal(t, []struct{ TaskID, FileName string }{{"first", "合同, 1.txt"}}, answers.Hits)
}
