package reader

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

const patience, poll = 30 * time.Second, 5 * time.Millisecond

func setup(t *testing.T, adjust ...func(*Config)) *Pool {
	t.Helper()
	config := DefaultConfig()
	config.Workers, config.MemoryBytes, config.OCR.Languages = 1, memoryLimit, widths
	for _, change := range adjust {
		change(&config)
	}
	pool, err := NewPool(config)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

// workerID runs a command that must succeed, and says which process ran it.
func workerID(t *testing.T, pool *Pool, command string) int {
	t.Helper()
	doc, err := pool.Parse(t.Context(), do(command))
	require.NoError(t, err)
	id, err := strconv.Atoi(doc.Text())
	require.NoError(t, err)
	return id
}

func awaitAnnounced(t *testing.T, path string) (ids []int) {
	t.Helper()
	var content []byte
	require.Eventually(t, func() bool { content, _ = os.ReadFile(path); return content != nil }, patience, poll)
	for field := range strings.FieldsSeq(string(content)) {
		id, err := strconv.Atoi(field)
		require.NoError(t, err)
		ids = append(ids, id)
	}
	return ids
}

// awaitState waits until each process is gone, or in the state that /proc gives this letter.
func awaitState(t *testing.T, letter string, ids ...int) {
	t.Helper()
	for _, id := range ids {
		require.Eventually(t, func() bool {
			status, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
			return err != nil || bytes.Contains(status, []byte(") "+letter))
		}, patience, poll)
	}
}

func TestAWorkerLivesOnThroughRefusalsNoiseAndSignals(t *testing.T) {
	t.Parallel()
	pool := setup(t)
	first := workerID(t, pool, "print")
	_, err := pool.Parse(t.Context(), Input{})
	assert.True(t, fault.Is(err, fault.Empty))
	group, err := syscall.Getpgid(first)
	require.NoError(t, err)
	assert.Equal(t, first, group)
	require.NoError(t, syscall.Kill(first, syscall.SIGTERM))
	assert.Equal(t, first, workerID(t, pool, "id"))
}

func TestPoisonFailsAlone(t *testing.T) {
	t.Parallel()
	for command, code := range map[string]fault.Code{
		"crash": fault.Crashed, "hang": fault.Timeout, "freeze": fault.Timeout, "hold 400": fault.TooLarge, "allocate": fault.TooLarge,
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			pool := setup(t, func(c *Config) {
				if c.Workers = 2; code == fault.Timeout {
					c.ParseTimeout = 500 * time.Millisecond
				}
			})
			// The short deadline is for the poison alone.
			harmless := func() {
				j, _ := pool.newJob(opParse, do("id"))
				j.timeout, j.receive = patience, func(int, *document.Document) {}
				assert.NoError(t, pool.run(t.Context(), j))
			}
			var neighbours sync.WaitGroup
			for range 20 {
				neighbours.Go(harmless)
			}
			_, err := pool.Parse(t.Context(), do(command))
			assert.True(t, fault.Is(err, code), "got %v", err)
			neighbours.Wait()
			harmless()
		})
	}
}

func TestAWorkerThatDiedIdleBlamesNoFile(t *testing.T) {
	t.Parallel()
	pool := setup(t)
	first := workerID(t, pool, "id")
	require.NoError(t, syscall.Kill(first, syscall.SIGKILL))
	awaitState(t, "Z", first)
	assert.NotEqual(t, first, workerID(t, pool, "id "+strings.Repeat("more than a pipe holds ", 10_000)))
}

func TestMemoryOfEarlierFilesBlamesNoFile(t *testing.T) {
	t.Parallel()
	pool := setup(t)
	first := workerID(t, pool, "hold 80")
	second := workerID(t, pool, "hold 190")
	assert.NotEqual(t, first, second, "the job starts again in a new worker")
	assert.NotEqual(t, second, workerID(t, pool, "id"), "a bloated worker is replaced")
}

func TestWaitingForAWorkerIsNotTimed(t *testing.T) {
	t.Parallel()
	pool := setup(t, func(c *Config) { c.ParseTimeout = shortTimeout })
	var callers sync.WaitGroup
	for range 10 {
		callers.Go(func() {
			_, err := pool.Parse(t.Context(), do("dawdle"))
			assert.NoError(t, err)
		})
	}
	callers.Wait()
}

func TestCancelAndCloseEndTheJobAndLeaveNothing(t *testing.T) {
	for _, want := range []error{context.Canceled, ErrClosed} {
		announced, temporary := filepath.Join(t.TempDir(), "ids"), t.TempDir()
		t.Setenv("TMPDIR", temporary)
		pool := setup(t)
		ctx, cancel := context.WithCancel(t.Context())
		outcome := make(chan error)
		go func() {
			_, err := pool.Parse(ctx, do("hang "+announced))
			outcome <- err
		}()
		ids := awaitAnnounced(t, announced)
		map[error]func(){context.Canceled: cancel, ErrClosed: pool.Close}[want]()
		assert.Equal(t, want, <-outcome)
		awaitState(t, "Z", ids...)
		left, err := os.ReadDir(temporary)
		require.NoError(t, err)
		assert.Empty(t, left)
		cancel()
	}
}

func TestWorkersHoldNoCredentials(t *testing.T) {
	t.Setenv("AWS_SECRET_ACCESS_KEY", "made-up")
	t.Setenv("DOCMESH_POSTGRES_URL", "made-up")
	doc, err := setup(t).Parse(t.Context(), do("environment"))
	require.NoError(t, err)
	assert.Contains(t, doc.Text(), "PATH=")
	assert.NotContains(t, doc.Text(), "made-up")
}

func TestFaultsOfTheMachineBlameNoFile(t *testing.T) {
	t.Parallel()
	_, err := setup(t).Parse(t.Context(), do("unavailable"))
	require.ErrorIs(t, err, format.ErrUnavailable)
	require.ErrorContains(t, err, "no library")

	err = setup(t, func(c *Config) { c.OCR.Languages = crashOnLoad }).CheckOCR(t.Context())
	require.ErrorIs(t, err, format.ErrUnavailable)
	require.ErrorContains(t, err, "no such instruction")

	_, err = setup(t).Parse(t.Context(), Input{Path: filepath.Join(t.TempDir(), "absent")})
	require.ErrorIs(t, err, os.ErrNotExist)
}

func startParent(t *testing.T, command string) (parent *exec.Cmd, printed *bytes.Buffer, temporary string) {
	t.Helper()
	parent, printed, temporary = exec.CommandContext(t.Context(), os.Args[0]), &bytes.Buffer{}, t.TempDir()
	parent.Env, parent.Stdout = append(os.Environ(), parentVariable+"="+command, "TMPDIR="+temporary), printed
	require.NoError(t, parent.Start())
	return parent, printed, temporary
}

func TestWorkersDieWithTheirParent(t *testing.T) {
	t.Parallel()
	announced := filepath.Join(t.TempDir(), "ids")
	parent, _, temporary := startParent(t, "hang "+announced)
	ids := awaitAnnounced(t, announced)
	require.NoError(t, parent.Process.Kill())
	require.Error(t, parent.Wait())
	awaitState(t, "Z", ids...)
	require.NoError(t, os.Remove(temporary), "the folder is empty")
}

func TestTimeSpentFrozenIsNotTimed(t *testing.T) {
	t.Parallel()
	parent, printed, _ := startParent(t, "freeze-parent")
	require.NoError(t, parent.Wait())
	assert.Equal(t, "<nil>", printed.String())
}

func TestConfig(t *testing.T) {
	t.Parallel()
	config := DefaultConfig()
	version := ParserVersion(config)
	config.Workers++
	assert.Equal(t, version, ParserVersion(config))
	config.Limits.Pages = 0
	assert.NotEqual(t, version, ParserVersion(config))
	_, err := NewPool(config)
	require.EqualError(t, err, "reader.limits.pages is 0: use 1 or more")
}

func BenchmarkSmallFile(b *testing.B) {
	pool, err := NewPool(DefaultConfig())
	require.NoError(b, err)
	defer pool.Close()
	input := Input{Bytes: bytes.Repeat([]byte("第一条 合同的一段文字。 One clause of a contract.\n"), 30)}
	for b.Loop() {
		_, err := pool.Parse(b.Context(), input)
		require.NoError(b, err)
	}
}
