// Package corpus reads a folder of documents with known text, and scores readings of them.
package corpus

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// ManifestName is the file that describes a corpus, one Item to a line.
const ManifestName = "manifest.jsonl"

// Item is one document. In the manifest, its paths are relative to the manifest.
type Item struct {
	Path string `json:"path"`
	// Language is a code such as "zh" or "en".
	Language string `json:"lang"`
	// Expect is "text", "ocr", "mixed", or "refuse:" and a cause.
	Expect string `json:"expect"`
	// Truth is the file that holds the document's whole text, if there is one.
	Truth string `json:"truth"`
	// Contains lists phrases of the document.
	Contains []string `json:"contains"`
}

// Load lists the documents in dir: from the manifest there or in its parent, or else every
// file, with only its Path. Paths are absolute.
func Load(dir string) ([]Item, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for _, root := range []string{dir, filepath.Dir(dir)} {
		if items, err := readManifest(root, dir); len(items) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return items, err
		}
	}
	var items []Item
	// The separator makes the walk follow dir itself if it is a link.
	err = filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			items = append(items, Item{Path: path})
		}
		return err
	})
	return items, err
}

func readManifest(root, within string) (items []Item, err error) {
	path := filepath.Join(root, ManifestName)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(string(data), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var item Item
		if err := json.Unmarshal([]byte(line), &item); err != nil {
			return nil, fmt.Errorf("%s line %d: %w", path, i+1, err)
		}
		if item.Path = filepath.Join(root, item.Path); item.Truth != "" {
			item.Truth = filepath.Join(root, item.Truth)
		}
		if strings.HasPrefix(item.Path, within+string(filepath.Separator)) {
			items = append(items, item)
		}
	}
	return items, nil
}

// Score is the F1 of a reading of the item against its Truth.
func (i Item) Score(text string) (float64, error) {
	truth, err := os.ReadFile(i.Truth)
	if err != nil {
		return 0, fmt.Errorf("read the true text: %w", err)
	}
	return F1(Tokens(text, i.Language), Tokens(string(truth), i.Language)), nil
}

// Found counts the item's phrases that are in a reading of it, whatever their case and spacing.
func (i Item) Found(text string) (count int) {
	squash := func(text string) string { return strings.Join(strings.Fields(fold(text)), "") }
	text = squash(text)
	for _, phrase := range i.Contains {
		if strings.Contains(text, squash(phrase)) {
			count++
		}
	}
	return count
}

func fold(text string) string { return cases.Fold().String(norm.NFKC.String(text)) }

// Tokens are the words of a text, or for Chinese its characters, without case or punctuation.
// Chinese labels write a tick box as 口, so that character is left out.
func Tokens(text, language string) []string {
	words := strings.FieldsFunc(fold(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) || language == "zh" && r == '口'
	})
	if language == "zh" {
		return strings.Split(strings.Join(words, ""), "")
	}
	return words
}

// F1 compares two bags of tokens, whatever their order.
func F1(got, want []string) float64 {
	unmatched := map[string]int{}
	for _, token := range want {
		unmatched[token]++
	}
	matched := 0
	for _, token := range got {
		if unmatched[token]--; unmatched[token] >= 0 {
			matched++
		}
	}
	return 2 * float64(matched) / float64(max(len(got)+len(want), 1))
}
