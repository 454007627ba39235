package daemon_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/localstack/daemon"
)

func setup(t *testing.T, script string) daemon.Daemon {
	t.Helper()
	dir := t.TempDir()
	d := daemon.Daemon{PIDFile: filepath.Join(dir, "pid"), LogFile: filepath.Join(dir, "log")}
	require.NoError(t, d.Start(exec.Command("sh", "-c", script), "first"))
	t.Cleanup(func() { assert.NoError(t, d.Stop(syscall.SIGKILL, time.Minute)) })
	return d
}

func logged(d daemon.Daemon, want string) func(context.Context) error {
	return func(context.Context) error {
		if log, _ := os.ReadFile(d.LogFile); !strings.Contains(string(log), want) {
			return errors.New("not logged yet")
		}
		return nil
	}
}

func TestStopLetsTheProcessFinish(t *testing.T) {
	d := setup(t, "trap 'echo finished; exit' TERM; echo ready; while :; do sleep 0.05; done")
	require.NoError(t, d.Await(t.Context(), logged(d, "ready")))
	process, running := d.Find()
	require.True(t, running)
	assert.Equal(t, "first", process.Revision)

	require.NoError(t, d.Stop(syscall.SIGTERM, time.Minute))
	assert.NoError(t, logged(d, "finished")(t.Context()))
	assert.NoFileExists(t, d.PIDFile)
}

func TestStopKillsAProcessThatIgnoresTheSignal(t *testing.T) {
	d := setup(t, "trap '' TERM; echo ready; exec sleep 600")
	require.NoError(t, d.Await(t.Context(), logged(d, "ready")))
	process, _ := d.Find()

	require.NoError(t, d.Stop(syscall.SIGTERM, 100*time.Millisecond))
	assert.Eventually(t, func() bool { return syscall.Kill(process.PID, 0) != nil }, 10*time.Second, 10*time.Millisecond)
}

func TestStalePIDFileNeverSignalsAStranger(t *testing.T) {
	stranger := setup(t, "exec sleep 600")
	process, _ := stranger.Find()
	for name, content := range map[string]string{
		"reused pid": fmt.Sprintf("%d\nanother-boot 17\nfirst\n", process.PID),
		"bare pid":   fmt.Sprintf("%d\n", process.PID),
		"no birth":   fmt.Sprintf("%d\n\n\n", process.PID),
		"no number":  "oops\n\n\n",
		"empty":      "",
	} {
		t.Run(name, func(t *testing.T) {
			stale := daemon.Daemon{PIDFile: filepath.Join(t.TempDir(), "pid")}
			require.NoError(t, os.WriteFile(stale.PIDFile, []byte(content), 0o600))
			_, running := stale.Find()
			assert.False(t, running)

			require.NoError(t, stale.Stop(syscall.SIGKILL, time.Minute))
			assert.NoFileExists(t, stale.PIDFile)
			_, running = stranger.Find()
			assert.True(t, running)
		})
	}
}

func TestCopiedPIDFileDoesNotOwnTheOriginalsProcess(t *testing.T) {
	original := setup(t, "exec sleep 600")
	dir := filepath.Join(t.TempDir(), "copy")
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Dir(original.PIDFile))))
	_, running := daemon.Daemon{PIDFile: filepath.Join(dir, "pid"), LogFile: filepath.Join(dir, "log")}.Find()
	assert.False(t, running)
}

func TestProcessIsFoundWithoutItsPIDFile(t *testing.T) {
	d := setup(t, "exec sleep 600")
	started, _ := d.Find()
	require.NoError(t, os.WriteFile(d.PIDFile, []byte("1\n"), 0o600))
	found, _ := d.Find()
	assert.Equal(t, daemon.Process{PID: started.PID}, found)
}

func TestEarlyExitShowsTheLog(t *testing.T) {
	d := setup(t, "echo bad setting >&2; exit 1")
	err := d.Await(t.Context(), logged(d, "ready"))
	assert.ErrorIs(t, err, daemon.ErrExited)
	assert.ErrorContains(t, err, "bad setting")
}

func TestNeverReadyShowsTheProbesError(t *testing.T) {
	d := setup(t, "exec sleep 600")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	assert.ErrorContains(t, d.Await(ctx, logged(d, "ready")), "still not ready: not logged yet")
}
