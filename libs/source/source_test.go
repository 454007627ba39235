package source

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/pipetest"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

func TestCopiesAreSharedBoundedAndNeverTakenOnTrust(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	objects := pipetest.S3(t)
	redis, err := cache.Open(pipetest.Redis(t), zerolog.Nop())
	require.NoError(t, err)
	defer redis.Close()
	files, err := Open(objects.Bucket, redis.Files, 1<<20, 2<<20)
	require.NoError(t, err)
	onDisk := func() []string {
		copies, err := filepath.Glob(filepath.Join(os.TempDir(), folderPattern, "[0-9]*"))
		require.NoError(t, err)
		return copies
	}

	for count := range 4 {
		content := pipetest.Name()
		file := &docmeshv1.File{StorageKey: content, Sha256: hashOf([]byte(content))}
		objects.Put(t, content, []byte(content))
		redis.Files.Put(t.Context(), file.GetSha256(), []byte("spoilt in the cache"))
		var users sync.WaitGroup
		for range 5 {
			users.Go(func() {
				assert.NoError(t, files.Use(t.Context(), file, func(path string) error {
					data, err := os.ReadFile(path)
					assert.Equal(t, content, string(data))
					return err
				}))
			})
		}
		users.Wait()
		assert.Len(t, onDisk(), min(count+1, 2))
	}

	other, err := newFolder()
	require.NoError(t, err)
	assert.Len(t, onDisk(), 2, "a living process keeps its folder")
	require.NoError(t, other.remove())

	require.NoError(t, files.folder.lock.Close())
	next, err := newFolder()
	require.NoError(t, err)
	assert.Empty(t, onDisk(), "a killed process's folder is cleared away")
	require.NoError(t, next.remove())
}

func TestACopyGoesSoonAfterItsLastUse(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		files, err := Open(nil, nil, 1<<20, 1<<30)
		require.NoError(t, err)
		defer files.Close()
		local := files.acquire("hash")
		local.path = filepath.Join(files.folder.path, "copy")
		require.NoError(t, os.WriteFile(local.path, nil, 0o600))
		files.release(local)

		time.Sleep(lifetime - time.Second)
		files.acquire("hash")
		time.Sleep(2 * lifetime)
		files.release(local)
		time.Sleep(lifetime - time.Second)
		assert.FileExists(t, local.path, "each use starts its time anew")
		time.Sleep(2 * time.Second)
		assert.NoFileExists(t, local.path)
	})
}
