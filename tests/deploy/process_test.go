package deploy

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/config"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/testenv"
	"github.com/docmesh/docmesh/services/settings"
)

const (
	scan       = "samples/scan-zh.jpg"
	scanPhrase = "纸质单据"
)

func allSettings() []config.Setting {
	defaults := settings.Default()
	return config.List(&defaults)
}

// ownServers returns the variables for the test servers, with topics and a schema that do not exist yet.
func ownServers(t *testing.T) map[string]string {
	t.Helper()
	servers, name, db := testenv.Servers(t), pipetest.Name(), pipetest.Postgres(t)
	db.Exec(t, "DROP SCHEMA "+db.Config.Schema+" CASCADE")
	// For pipetest to drop, should the test fail before it migrates.
	t.Cleanup(func() { _, _ = db.SQL.Exec(context.Background(), "CREATE SCHEMA IF NOT EXISTS "+db.Config.Schema) })
	env := map[string]string{
		"DOCMESH_KAFKA_BROKERS": servers.KafkaBrokers, "DOCMESH_KAFKA_PARTITIONS": "2",
		"DOCMESH_POSTGRES_URL": servers.PostgresURL, "DOCMESH_POSTGRES_SCHEMA": db.Config.Schema,
		"DOCMESH_REDIS_URL": servers.RedisURL, "DOCMESH_REDIS_PREFIX": name + ":",
		"DOCMESH_S3_ENDPOINT": servers.S3Endpoint, "DOCMESH_S3_BUCKET": pipetest.S3(t).Config.Bucket,
		"DOCMESH_GATEWAY_UPLOAD_PREFIX": name + "/",
		"AWS_ACCESS_KEY_ID":             servers.AccessKey, "AWS_SECRET_ACCESS_KEY": servers.SecretKey, "AWS_REGION": servers.Region,
	}
	var topics []string
	for _, setting := range allSettings() {
		isTopic := strings.HasPrefix(setting.Path, "kafka.topics.")
		if isTopic || strings.HasPrefix(setting.Path, "kafka.groups.") {
			env[setting.Variable] = name + "-" + setting.Value()
		}
		if isTopic {
			topics = append(topics, env[setting.Variable])
		}
	}
	admin := pipetest.Admin(t)
	t.Cleanup(func() { _, _ = admin.DeleteTopics(context.Background(), topics) })
	return env
}

// process is a run of an installed docmesh.
type process struct {
	program string
	args    []string
	env     map[string]string
	// probes are the paths that must answer at the admin address.
	probes []string
}

// command listens on free loopback ports, whatever the environment says.
func (p process) command(t *testing.T) *exec.Cmd {
	t.Helper()
	command := bare(t, p.program, p.args...)
	for name, value := range p.env {
		command.Env = append(command.Env, name+"="+value)
	}
	command.Env = append(command.Env, "DOCMESH_ADMIN_LISTEN=127.0.0.1:0", "DOCMESH_GATEWAY_LISTEN=127.0.0.1:0", "DOCMESH_READER_WORKERS=1")
	return command
}

func (p process) with(env map[string]string, args ...string) process {
	p.env, p.args = maps.Collect(maps.All(p.env)), args
	maps.Copy(p.env, env)
	return p
}

// start runs a service until the test ends, when it must stop in order. It returns the log's path.
func (p process) start(t *testing.T) string {
	t.Helper()
	command := p.command(t)
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	command.Stderr, command.SysProcAttr = log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, command.Start())
	context.AfterFunc(t.Context(), func() { _ = command.Process.Signal(syscall.SIGTERM) })
	t.Cleanup(func() {
		if assert.NoError(t, command.Wait(), p.args); t.Failed() {
			t.Logf("%s:\n%s", p.args, read(t, log.Name()))
		}
	})
	return log.Name()
}

// addresses returns the admin address and the gateway's, as far as the log has named them.
func addresses(t *testing.T, log string) (admin, gateway string) {
	t.Helper()
	for line := range strings.Lines(read(t, log)) {
		require.False(t, strings.HasPrefix(line, "docmesh: "), line)
		var entry struct{ Address, Service string }
		switch {
		case json.Unmarshal([]byte(line), &entry) != nil || entry.Address == "":
		case entry.Service == "gateway":
			gateway = entry.Address
		default:
			admin = entry.Address
		}
	}
	return admin, gateway
}

func status(t *testing.T, url, token string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

type result struct {
	TaskID, Status, Text string
}

// checkPipeline migrates, starts the services, waits for their probes, and sends a scan and a PDF through them.
func checkPipeline(t *testing.T, token string, migrate process, services ...process) {
	t.Helper()
	output(t, migrate.command(t))
	logs := make([]string, len(services))
	for i, service := range services {
		logs[i] = service.start(t)
	}
	var url string
	for i, service := range services {
		require.Contains(t, service.probes, "/readyz", service.args)
		for _, path := range service.probes {
			pipetest.Await(t, strings.Join(service.args, " ")+" answers "+path, func() bool {
				admin, _ := addresses(t, logs[i])
				return admin != "" && status(t, "http://"+admin+path, "") == http.StatusOK
			})
		}
		if _, gateway := addresses(t, logs[i]); gateway != "" {
			url = "http://" + gateway
		}
	}
	require.NotEmpty(t, url, "no gateway started")

	client := process{program: migrate.program, env: map[string]string{"DOCMESH_URL": url, "DOCMESH_TOKEN": token}}
	submit := func(path string) result {
		return decode[result](t, output(t, client.with(nil, "submit", "--wait", "--json", inRepository(t, path)).command(t)))
	}
	assert.Contains(t, submit(scan).Text, scanPhrase)
	invoice := submit("samples/invoice.pdf")
	assert.Equal(t, "SUCCESS", invoice.Status)
	assert.Equal(t, http.StatusOK, status(t, url+"/v1/tasks/"+invoice.TaskID+"/pages/1/image", token), "the gateway draws a page")
}
