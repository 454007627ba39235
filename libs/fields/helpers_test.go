package fields

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
)

// The size of a character and the distance between rows on a drawn page.
const letterWidth, letterHeight, rowPitch = 0.008, 0.016, 0.02

func writeRules(tb testing.TB, dir, name, content string) string {
	tb.Helper()
	path := filepath.Join(dir, name)
	require.NoError(tb, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// open returns a library with the shipped rules and, if given, rules for the bizType "test".
func open(tb testing.TB, rules string) *Library {
	tb.Helper()
	dir := tb.TempDir()
	if rules != "" {
		writeRules(tb, dir, "test.yaml", rules)
	}
	library, err := Open(dir)
	require.NoError(tb, err)
	library.settle = func() {}
	return library
}

func flowing(pages ...string) *document.Document {
	doc := &document.Document{}
	for i, text := range pages {
		doc.Pages = append(doc.Pages, document.Page{Number: i + 1, Source: document.FromText, Text: text})
	}
	return doc
}

// drawn gives pages the fixed layout that their text has in an editor. Two spaces end a line.
func drawn(pages ...string) *document.Document {
	doc := flowing(pages...)
	for i := range doc.Pages {
		page := &doc.Pages[i]
		page.Aspect = 1
		for row, text := range strings.Split(page.Text, "\n") {
			var left float32
			for run := range strings.SplitSeq(text, "  ") {
				line, top := strings.TrimSpace(run), float32(row)*rowPitch
				if right := left + columns(run); line != "" {
					page.Lines = append(page.Lines, document.Line{Text: line, Box: document.Box{right - columns(line), top, right, top + letterHeight}})
				}
				left += columns(run + "  ")
			}
		}
	}
	return doc
}

func columns(text string) float32 {
	var width float32
	for _, r := range text {
		if width += letterWidth; r >= 0x2E80 {
			width += letterWidth
		}
	}
	return width
}

// values shows an ambiguous field as its candidates, joined by "|".
func values(result Result) map[string]string {
	all := map[string]string{}
	for name, field := range result.Fields {
		all[name] = field.Value + strings.Join(field.Candidates, "|")
	}
	return all
}
