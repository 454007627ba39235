package bundle

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// texts has the licences that a work's own package leaves out.
//
//go:embed texts
var texts embed.FS

// licenceName matches the files in which a work states its terms.
var licenceName = regexp.MustCompile(`(?i)licen[cs]e|copying|copyright|notice|patents`)

// work is something of somebody else's that is shipped.
type work struct {
	// title says what it is and where it comes from.
	title string
	// terms maps each file's name to its text.
	terms map[string][]byte
}

func newWork(title string) *work { return &work{title: title, terms: map[string][]byte{}} }

// read adds a file to the work's terms.
func (w *work) read(folder fs.FS, name string) (err error) {
	w.terms[name], err = fs.ReadFile(folder, name)
	return err
}

// readFolder adds the licence files that lie directly in dir.
func (w *work) readFolder(folder fs.FS, dir string) error {
	entries, err := fs.ReadDir(folder, dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && licenceName.MatchString(name) && filepath.Ext(name) != ".go" {
			if err := w.read(folder, filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeLicences writes one file: the list of the works, then the terms of each.
func (b Bundle) writeLicences(name string, works []*work) error {
	var list, terms bytes.Buffer
	for _, work := range works {
		if len(work.terms) == 0 {
			return fmt.Errorf("%s has no licence file, so it cannot be shipped", work.title)
		}
		fmt.Fprintln(&list, work.title)
		for _, file := range slices.Sorted(maps.Keys(work.terms)) {
			fmt.Fprintf(&terms, "\n======== %s: %s\n\n%s\n", work.title, file, bytes.TrimSpace(work.terms[file]))
		}
	}
	dir := filepath.Join(b.Prefix, "share", "licenses", "docmesh")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, name+".txt"), append(list.Bytes(), terms.Bytes()...), 0o644)
}
