package pipetest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/localstack/install"
)

// Installed returns a path within a package, which it installs if need be.
func Installed(tb testing.TB, wanted install.Package, path string) string {
	tb.Helper()
	cache, err := install.UserCache(os.Stderr)
	require.NoError(tb, err)
	dir, err := cache.Ensure(tb.Context(), wanted)
	require.NoError(tb, err)
	return filepath.Join(dir, path)
}
