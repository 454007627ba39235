package corpus_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/tests/corpus"
)

func TestTokens(t *testing.T) {
	require.Equal(t, []string{"final", "total", "12", "50"}, corpus.Tokens("ﬁnal TOTAL:\n１２.50", "en"))
	require.Equal(t, []string{"合", "同", "a", "1"}, corpus.Tokens("口合 同，A1", "zh"))
}

func TestF1CountsEachTokenOnce(t *testing.T) {
	require.InDelta(t, 0.4, corpus.F1([]string{"a", "a", "a"}, []string{"a", "b"}), 1e-9)
	require.Zero(t, corpus.F1(nil, nil))
}

func TestLoad(t *testing.T) {
	root := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		return path
	}
	scan, truth := write("scans/a.png", ""), write("scans/a.txt", "one two")

	items, err := corpus.Load(filepath.Join(root, "scans"))
	require.NoError(t, err)
	require.Equal(t, []corpus.Item{{Path: scan}, {Path: truth}}, items, "without a manifest, every file")

	write(corpus.ManifestName, `{"path": "scans/a.png", "lang": "en", "expect": "ocr", "truth": "scans/a.txt"}`+"\n"+`{"path": "other/b.pdf"}`)
	items, err = corpus.Load(filepath.Join(root, "scans"))
	require.NoError(t, err)
	require.Equal(t, []corpus.Item{{Path: scan, Language: "en", Expect: "ocr", Truth: truth}}, items)
	score, err := items[0].Score("One, three")
	require.NoError(t, err)
	require.InDelta(t, 0.5, score, 1e-9)

	write(corpus.ManifestName, "\n{")
	_, err = corpus.Load(root)
	require.ErrorContains(t, err, "line 2")
}

func TestFoundIgnoresCaseSpacingAndWidth(t *testing.T) {
	item := corpus.Item{Contains: []string{"Total due", "金额：318", "overdue"}}
	require.Equal(t, 2, item.Found("TOTAL\ndue 金 额:３１８"))
}
