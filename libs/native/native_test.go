package native_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/native"
)

func TestFindFollowsLinksAndSaysHowToGetWhatIsMissing(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(native.DirVariable, dir)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "lib.so.1"), nil, 0o644))
	require.NoError(t, os.Symlink("lib.so.1", filepath.Join(dir, "lib.so")))

	path, err := native.Find("lib.so")
	require.NoError(t, err)
	assert.Equal(t, "lib.so.1", filepath.Base(path))

	_, err = native.Find("other.so")
	assert.ErrorContains(t, err, "make runtime")
}
