package localstack

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Called as `serve`, the test binary is a service that shows its environment on every path.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		panic(http.ListenAndServe(os.Getenv("DOCMESH_ADMIN_LISTEN"), http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintln(w, strings.Join(os.Environ(), "\n"))
		})))
	}
	m.Run()
}

func writeScript(t *testing.T, path, body string) {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o755))
}

func setupServices(t *testing.T) (stack *Stack, script string) {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	script = fmt.Sprintf(`exec '%s' "$@"`, self)
	dir := t.TempDir()
	stack = open(t, Config{Dir: dir, Binary: filepath.Join(dir, "docmesh"), Attached: true})
	writeScript(t, stack.config.Binary, script)
	t.Cleanup(func() { assert.NoError(t, stack.Down()) })
	return stack, script
}

func TestServiceRestartsOnlyWhenItsProgramOrSettingsChange(t *testing.T) {
	stack, script := setupServices(t)
	started := func() int {
		require.NoError(t, stack.Start(t.Context(), Gateway))
		return pid(t, stack, Gateway)
	}
	first := started()
	writeScript(t, stack.config.Binary, script)
	t.Setenv("EDITOR", "ed")
	assert.Equal(t, first, started(), "the same build, in another shell")

	t.Setenv("DOCMESH_LOG_LEVEL", "trace")
	second := started()
	assert.NotEqual(t, first, second, "a new setting")

	writeScript(t, stack.config.Binary, script+" # rebuilt")
	assert.NotEqual(t, second, started(), "a new build")
}

func TestServiceGetsTheCallersSettingsButTheStacksAddresses(t *testing.T) {
	stack, _ := setupServices(t)
	t.Setenv("DOCMESH_LOG_LEVEL", "trace")
	t.Setenv("DOCMESH_KAFKA_BROKERS", "127.0.0.1:1")
	t.Setenv("AWS_SESSION_TOKEN", "the user's own")
	require.NoError(t, stack.Start(t.Context(), "writer"))

	has := func(pair string) error { return serves(t.Context(), stack.Address("writer"), "/", pair) }
	assert.NoError(t, has("DOCMESH_LOG_LEVEL=trace\n"))
	assert.NoError(t, has("DOCMESH_KAFKA_BROKERS="+stack.Address(Kafka)+"\n"))
	assert.Error(t, has("AWS_SESSION_TOKEN"))
}

func TestServiceThatFailsToStartShowsItsLog(t *testing.T) {
	stack, _ := setupServices(t)
	writeScript(t, stack.config.Binary, "echo 'workers is 0' >&2; exit 1")
	err := stack.Start(t.Context(), "ocr")
	assert.ErrorContains(t, err, "start ocr")
	assert.ErrorContains(t, err, "workers is 0")
}

func TestDamagedStateIsRefusedNotReplaced(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "state.json"), []byte("{"), 0o600))
	_, err := Open(Config{Dir: dir})
	assert.ErrorContains(t, err, "state.json is damaged")
}
