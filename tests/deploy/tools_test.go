// Package deploy checks the archive, the Dockerfile, the compose file and the Helm chart, with no container engine or cluster.
package deploy

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/tests/harness"
)

const repository = "../.."

// shared is a folder that outlasts each test, for what several of them use.
var shared string

func TestMain(m *testing.M) {
	var err error
	if shared, err = os.MkdirTemp("", "docmesh-deploy-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(shared)
	m.Run()
}

// bare is a command with an empty home, and none of the test's own environment.
func bare(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir = t.TempDir()
	command.Env = []string{"HOME=" + command.Dir, "TMPDIR=" + command.Dir, "AWS_EC2_METADATA_DISABLED=true"}
	return command
}

func output(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	printed, err := harness.Output(command)
	require.NoError(t, err, "it printed: %s", printed)
	return string(printed)
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(content)
}

func inRepository(t *testing.T, path string) string {
	t.Helper()
	absolute, err := filepath.Abs(filepath.Join(repository, path))
	require.NoError(t, err)
	return absolute
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

func encode(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}
