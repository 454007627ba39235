package models

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// settings has the entries that YAML would take for something other than text.
const settings = "PostProcess:\n  character_dict:\n  - '!'\n  - 0\n  - y\n  - '~'\n  - \u3000\n  - 合\n"

// hub answers as huggingface.co does: small files itself, and large ones by a redirect.
type hub struct {
	weights string
	// spoil, if set, answers in place of the server that holds the large files.
	spoil    http.HandlerFunc
	requests atomic.Int32
}

func setup(t *testing.T) (*hub, string) {
	t.Helper()
	h := &hub{weights: "weights"}
	routes := http.NewServeMux()
	for _, file := range hubFiles {
		routes.HandleFunc("/PaddlePaddle/"+file.repository+"/resolve/"+file.revision+"/"+file.name, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				h.requests.Add(1)
			}
			if strings.HasSuffix(file.name, ".yml") {
				if r.Method == http.MethodHead {
					w.Header().Set("ETag", `W/"`+gitObjectID([]byte(settings))+`"`)
				}
				_, _ = w.Write([]byte(settings))
				return
			}
			w.Header().Set("X-Linked-Etag", `"`+Describe("", []byte(h.weights)).SHA256+`"`)
			http.Redirect(w, r, "/storage", http.StatusFound)
		})
	}
	routes.HandleFunc("/storage", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"not a digest"`)
		if h.spoil != nil {
			h.spoil(w, r)
			return
		}
		_, _ = w.Write([]byte(h.weights))
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL+"/")
	return h, t.TempDir()
}

func TestPullThenLoad(t *testing.T) {
	h, dir := setup(t)
	_, err := Load(dir)
	require.ErrorIs(t, err, ErrMissing)
	seen := map[string]int64{}

	require.NoError(t, Pull(t.Context(), dir, func(path string, done, _ int64) { seen[path] = done }))
	require.NoError(t, Pull(t.Context(), dir, nil))

	require.EqualValues(t, len(hubFiles), h.requests.Load(), "the second pull fetches nothing")
	require.EqualValues(t, len(settings), seen[hubFiles[2].path()])
	set, err := Load(dir)
	require.NoError(t, err)
	require.True(t, set.Verified)
	require.Equal(t, "weights", string(set.Recogniser))
	require.Equal(t, []string{"!", "0", "y", "~", "\u3000", "合"}, set.Dictionary)
}

func TestFailedDownloadLeavesNothingAndCanBeRepeated(t *testing.T) {
	for want, spoil := range map[string]http.HandlerFunc{
		"403 Forbidden":              func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"digest that the hub states": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) },
		"unexpected EOF":             func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "7") },
	} {
		t.Run(want, func(t *testing.T) {
			h, dir := setup(t)
			h.spoil = spoil

			require.ErrorContains(t, Pull(t.Context(), dir, nil), want)

			entries, err := os.ReadDir(dir)
			require.NoError(t, err)
			require.Empty(t, entries)
			h.spoil = nil
			require.NoError(t, Pull(t.Context(), dir, nil))
		})
	}
}

func TestDamagedFileIsRefusedAndFetchedAgain(t *testing.T) {
	h, dir := setup(t)
	require.NoError(t, Pull(t.Context(), dir, nil))
	require.NoError(t, os.WriteFile(filepath.Join(dir, hubFiles[0].path()), []byte("damaged"), 0o644))

	_, err := Load(dir)
	require.ErrorContains(t, err, "does not match models.lock")

	h.weights = "other weights"
	require.ErrorContains(t, Pull(t.Context(), dir, nil), "other bytes")

	h.weights = "weights"
	require.NoError(t, Pull(t.Context(), dir, nil))
	_, err = Load(dir)
	require.NoError(t, err)
}

func TestFoldersFilledByHandLoadUnverified(t *testing.T) {
	for _, layout := range layouts {
		h, dir := setup(t)
		for _, path := range layout.paths {
			require.NoError(t, writeAtomically(filepath.Join(dir, path), []byte(settings)))
		}

		require.NoError(t, Pull(t.Context(), dir, nil))
		set, err := Load(dir)

		require.NoError(t, err)
		require.Equal(t, layout.name, set.Layout)
		require.False(t, set.Verified)
		require.Zero(t, h.requests.Load())
	}
}

func TestGitObjectID(t *testing.T) {
	require.Equal(t, "ce013625030ba8dba906f756967f9e9ca394464a", gitObjectID([]byte("hello\n")))
}
