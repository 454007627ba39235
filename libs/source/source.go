// Package source gives a stage a local copy of a task's file, checked against its verified hash.
package source

import (
	"bytes"
	"container/list"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/docmesh/docmesh/libs/blob"
	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/fault"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// lifetime is how long a copy stays after its last use, and so how long it outlives a deleted task.
const lifetime = 2 * time.Minute

// Files keeps copies on disk by hash, so that the jobs of one long scan download it once.
// It is safe for concurrent use.
type Files struct {
	bucket    *blob.Bucket
	shelf     *cache.FileShelf
	maxBytes  int64
	keepBytes int64
	folder    *folder

	mu     sync.Mutex
	copies map[string]*localCopy
	// idle holds the copies that nobody uses, the longest unused first.
	idle      list.List
	idleBytes int64
}

type localCopy struct {
	hash  string
	users int
	idle  *list.Element
	// filling is held by the user that is making the copy; path is empty until one has.
	filling chan struct{}
	path    string
	size    int64
}

// Open makes a private folder in the system's temporary one. Files may have maxBytes each,
// and up to keepBytes of them stay for a while after use.
func Open(bucket *blob.Bucket, shelf *cache.FileShelf, maxBytes, keepBytes int64) (*Files, error) {
	folder, err := newFolder()
	if err != nil {
		return nil, fmt.Errorf("make a folder for files in %s: %w", os.TempDir(), err)
	}
	return &Files{bucket: bucket, shelf: shelf, maxBytes: maxBytes, keepBytes: keepBytes, folder: folder, copies: map[string]*localCopy{}}, nil
}

// Close removes every copy.
func (f *Files) Close() error { return f.folder.remove() }

// Use calls use with the path of a verified copy of file.
func (f *Files) Use(ctx context.Context, file *docmeshv1.File, use func(path string) error) error {
	return f.useCopy(ctx, file, f.cached, use)
}

// Read is Use for a file that is read once. If Redis has it, use gets its content and no path, which spares the disk.
func (f *Files) Read(ctx context.Context, file *docmeshv1.File, use func(path string, content []byte) error) error {
	if content := f.cached(ctx, file); content != nil {
		return use("", content)
	}
	return f.useCopy(ctx, file, nil, func(path string) error { return use(path, nil) })
}

// A shortcut returns a file's verified content without a download, or nil.
type shortcut func(context.Context, *docmeshv1.File) []byte

func (f *Files) cached(ctx context.Context, file *docmeshv1.File) []byte {
	if content, found := f.shelf.Get(ctx, file.GetSha256()); found && hashOf(content) == file.GetSha256() {
		return content
	}
	return nil
}

func (f *Files) useCopy(ctx context.Context, file *docmeshv1.File, try shortcut, use func(path string) error) error {
	local := f.acquire(file.GetSha256())
	defer f.release(local)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case local.filling <- struct{}{}:
	}
	err := f.fill(ctx, local, file, try)
	path := local.path
	<-local.filling
	if err != nil {
		return err
	}
	return use(path)
}

func (f *Files) fill(ctx context.Context, local *localCopy, file *docmeshv1.File, try shortcut) (err error) {
	_, err = os.Stat(local.path)
	if f.keepBytes > 0 {
		f.shelf.CountLookup(cache.KindDisk, err == nil)
	}
	if err == nil {
		return nil
	}
	// A cleaner of temporary files may have taken the copy, or the whole folder.
	if err := os.MkdirAll(f.folder.path, 0o700); err != nil {
		return err
	}
	target, err := os.CreateTemp(f.folder.path, "")
	if err != nil {
		return err
	}
	defer func() {
		if err = errors.Join(err, target.Close()); err == nil {
			local.path = target.Name()
		} else {
			_ = os.Remove(target.Name()) // Close removes the folder in any case.
		}
	}()

	if try != nil {
		if data := try(ctx, file); data != nil {
			local.size, err = bytes.NewReader(data).WriteTo(target)
			return err
		}
	}
	content, err := f.bucket.Download(ctx, file.GetStorageKey(), f.maxBytes, target)
	if err == nil && content.SHA256 != file.GetSha256() {
		return Changed(file.GetStorageKey())
	}
	local.size = content.Size
	return err
}

// Changed is the failure of a task whose object is no longer what was verified.
func Changed(storageKey string) error {
	return fault.New(fault.ChecksumMismatch, "object %q has changed since this task first read it: send the new file as a new task", storageKey)
}

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (f *Files) acquire(hash string) *localCopy {
	f.mu.Lock()
	defer f.mu.Unlock()
	local := f.copies[hash]
	if local == nil {
		local = &localCopy{hash: hash, filling: make(chan struct{}, 1)}
		f.copies[hash] = local
	}
	f.wake(local)
	local.users++
	return local
}

func (f *Files) wake(local *localCopy) {
	if local.idle != nil {
		f.idle.Remove(local.idle)
		f.idleBytes -= footprint(local)
		local.idle = nil
	}
}

// footprint counts a small file as a large one, which also bounds how many are kept.
func footprint(local *localCopy) int64 { return max(local.size, 1<<20) }

func (f *Files) release(local *localCopy) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if local.users--; local.users > 0 {
		return
	}
	local.idle = f.idle.PushBack(local)
	f.idleBytes += footprint(local)
	for f.idleBytes > f.keepBytes {
		oldest, _ := f.idle.Front().Value.(*localCopy)
		f.drop(oldest)
	}
	if rest := local.idle; rest != nil {
		time.AfterFunc(lifetime, func() { f.expire(local, rest) })
	}
}

// expire drops a copy that has had no use since it took this place among the idle ones.
func (f *Files) expire(local *localCopy, rest *list.Element) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if local.idle == rest {
		f.drop(local)
	}
}

func (f *Files) drop(local *localCopy) {
	f.wake(local)
	delete(f.copies, local.hash)
	_ = os.Remove(local.path) // It is gone already if it was never filled.
}
