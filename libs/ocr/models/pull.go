package models

import (
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	defaultEndpoint = "https://huggingface.co"
	maxFileBytes    = 256 << 20
	// stallLimit ends a download that has stopped moving, however long a slow one may take.
	stallLimit = time.Minute

	detectorRevision   = "28fe5895c24fd108c19eb3e8479f4ab385fbfc62"
	recogniserRevision = "b8f84f0b80c529de40b4fbb3544b84fa7233a513"
)

// hubFile is a file of a PaddlePaddle repository at one commit.
type hubFile struct{ repository, revision, name string }

var hubFiles = [...]hubFile{
	{"PP-OCRv6_small_det_onnx", detectorRevision, "inference.onnx"},
	{"PP-OCRv6_small_rec_onnx", recogniserRevision, "inference.onnx"},
	{"PP-OCRv6_small_rec_onnx", recogniserRevision, "inference.yml"},
}

func (f hubFile) path() string { return f.repository + "/" + f.name }

// Progress is told how many bytes of a file have come. Total is -1 if the hub does not say.
type Progress func(path string, done, total int64)

// Pull downloads into dir whichever files are missing or damaged, from the hub at HF_ENDPOINT.
// A file is kept only if it has the digest that the hub states for the pinned commit and, once
// it is in the lock, the hash that it had the first time. Progress may be nil.
func Pull(ctx context.Context, dir string, progress Progress) error {
	if set, err := Load(dir); err == nil && !set.Verified {
		return nil // The user filled this folder.
	}
	locked, err := readLock(dir)
	if err != nil {
		return err
	}
	for _, file := range hubFiles {
		path := filepath.Join(dir, file.path())
		entry := locked[file.path()]
		pinned := entry.Revision == file.revision
		if data, err := os.ReadFile(path); err == nil && pinned && Describe(path, data).SHA256 == entry.SHA256 {
			continue
		}
		data, err := download(ctx, file, progress)
		if err != nil {
			return fmt.Errorf("download %s: %w; set HF_ENDPOINT to a mirror, or DOCMESH_MODELS_DIR to a folder that holds the models",
				file.path(), err)
		}
		sum := Describe(path, data).SHA256
		if pinned && sum != entry.SHA256 {
			return fmt.Errorf("the hub now serves other bytes for %s than %s records: check HF_ENDPOINT", file.path(), lockName)
		}
		// The lock goes first, so that no downloaded file is ever loaded unchecked.
		locked[file.path()] = lockEntry{Revision: file.revision, SHA256: sum}
		if err := locked.write(dir); err != nil {
			return fmt.Errorf("write %s: %w", lockName, err)
		}
		if err := writeAtomically(path, data); err != nil {
			return fmt.Errorf("write model: %w", err)
		}
	}
	return nil
}

func download(ctx context.Context, file hubFile, progress Progress) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(errors.New("the hub stopped sending")) })
	defer stall.Stop()

	endpoint := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), defaultEndpoint), "/")
	url := fmt.Sprintf("%s/PaddlePaddle/%s/resolve/%s/%s", endpoint, file.repository, file.revision, file.name)
	// Some mirrors state the digest only in answer to HEAD, which is how the hub's own client asks.
	head, err := ask(ctx, http.MethodHead, url)
	if err != nil {
		return nil, err
	}
	defer head.Body.Close()
	response, err := ask(ctx, http.MethodGet, url) //nolint:bodyclose // Closed below; the closure misleads the linter.
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()

	var done int64
	data, err := io.ReadAll(io.TeeReader(http.MaxBytesReader(nil, response.Body, maxFileBytes), counter(func(n int) {
		stall.Reset(stallLimit)
		if done += int64(n); progress != nil {
			progress(file.path(), done, response.ContentLength)
		}
	})))
	if err != nil {
		return nil, err
	}
	if stated := statedDigest(head.Header, head.Request); stated != Describe("", data).SHA256 && stated != gitObjectID(data) {
		return nil, fmt.Errorf("the bytes do not have the digest that the hub states (%q)", stated)
	}
	return data, nil
}

func ask(ctx context.Context, method, url string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if err == nil && response.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("%s answered %s", request.URL.Host, response.Status), response.Body.Close())
	}
	return response, err
}

// statedDigest is the hub's own word on a file: SHA-256 for large ones, else the Git object id.
// The hub gives it with its redirect; the ETag of the server that it redirects to may be anything.
func statedDigest(header http.Header, request *http.Request) string {
	digest := cmp.Or(header.Get("X-Linked-Etag"), header.Get("ETag"))
	for ; request.Response != nil; request = request.Response.Request {
		digest = cmp.Or(request.Response.Header.Get("X-Linked-Etag"), digest)
	}
	return strings.Trim(strings.TrimPrefix(digest, "W/"), `"`)
}

func gitObjectID(data []byte) string {
	sum := sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(data)), data...))
	return hex.EncodeToString(sum[:])
}

type counter func(n int)

func (c counter) Write(p []byte) (int, error) {
	c(len(p))
	return len(p), nil
}
