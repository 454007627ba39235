package install_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/localstack/install"
)

// setup returns an empty cache, a package of one file, and the count of its installs.
func setup(t *testing.T) (install.Cache, install.Package, *atomic.Int32) {
	t.Helper()
	var installs atomic.Int32
	p := install.Package{Name: "tool", Pins: []string{"tool=1"}, Fill: func(_ context.Context, _ install.Cache, dir string) error {
		installs.Add(1)
		if err := os.Mkdir(dir, 0o755); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, "whole"), nil, 0o644)
	}}
	return install.Cache{Dir: t.TempDir(), Progress: io.Discard}, p, &installs
}

func TestInterruptedInstallIsRedoneFromScratch(t *testing.T) {
	cache, p, _ := setup(t)
	ctx, interrupt := context.WithCancel(t.Context())
	interrupted := p
	interrupted.Fill = func(ctx context.Context, _ install.Cache, dir string) error {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, "half"), 0o755))
		interrupt()
		return ctx.Err()
	}
	_, err := cache.Ensure(ctx, interrupted)
	require.ErrorIs(t, err, context.Canceled)

	dir, err := cache.Ensure(t.Context(), p)
	require.NoError(t, err)
	assert.FileExists(t, filepath.Join(dir, "whole"))
	assert.NoDirExists(t, filepath.Join(dir, "half"))
}

func TestParallelCallersInstallOnce(t *testing.T) {
	cache, p, installs := setup(t)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			dir, err := cache.Ensure(t.Context(), p)
			assert.NoError(t, err)
			assert.FileExists(t, filepath.Join(dir, "whole"))
		})
	}
	group.Wait()
	assert.EqualValues(t, 1, installs.Load())
}

func TestChangedPinInstallsBesideTheOldVersion(t *testing.T) {
	cache, p, _ := setup(t)
	old, err := cache.Ensure(t.Context(), p)
	require.NoError(t, err)
	p.Pins = []string{"tool=2"}
	current, err := cache.Ensure(t.Context(), p)
	require.NoError(t, err)

	assert.NotEqual(t, old, current)
	assert.FileExists(t, filepath.Join(old, "whole"))
	assert.FileExists(t, filepath.Join(current, "whole"))
}

func TestMissingMicromambaIsNamed(t *testing.T) {
	cache, _, _ := setup(t)
	t.Setenv("PATH", t.TempDir())
	_, err := cache.Ensure(t.Context(), install.Redis)
	assert.ErrorContains(t, err, "micromamba is not on PATH")
}

func TestFailedCommandShowsItsOutput(t *testing.T) {
	assert.ErrorContains(t, install.Run(exec.Command("sh", "-c", "echo no route >&2; exit 3")), "no route")
}
