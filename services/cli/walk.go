package cli

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/services/gateway"
)

// input is a file that the arguments name.
type input struct {
	path string
	// name is the path below the folder that was named, or the base name of a file that was named itself.
	name string
	// failure is set if the path cannot be read.
	failure *fault.Error
}

// listFiles returns the files that paths name, folders in name order. It follows links.
func (a *app) listFiles(paths []string) ([]input, error) {
	var w walker
	for _, path := range paths {
		w.visit(path, "", nil)
	}
	if w.skipped > 0 {
		a.note("Left out %s. Name one to have it read.", plural(w.skipped, "hidden or system file"))
	}
	if len(w.found) == 0 {
		return nil, errors.New("there is no file in " + strings.Join(paths, ", "))
	}
	return w.found, nil
}

var litter = regexp.MustCompile("(?i)" + gateway.LitterPattern)

type walker struct {
	found   []input
	skipped int
}

func (w *walker) visit(at, name string, above []fs.FileInfo) {
	info, err := os.Stat(at)
	if err == nil && info.IsDir() {
		err = w.enter(at, name, info, above)
		if err == nil {
			return
		}
	}
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New(at + " is not a regular file: save its content to one")
	}
	if name == "" {
		name = filepath.Base(at)
	}
	w.found = append(w.found, input{path: at, name: strings.ToValidUTF8(name, "\uFFFD"), failure: unreadable(err)})
}

func (w *walker) enter(at, name string, folder fs.FileInfo, above []fs.FileInfo) error {
	if slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(folder, other) }) {
		return nil // A link back up, to files that are listed anyway.
	}
	entries, err := os.ReadDir(at)
	for _, entry := range entries {
		if litter.MatchString(entry.Name()) {
			w.skipped++
			continue
		}
		w.visit(filepath.Join(at, entry.Name()), path.Join(name, entry.Name()), append(above, folder))
	}
	return err
}

// unreadable is the failure of a local file. It is nil if err is.
func unreadable(err error) *fault.Error {
	if err == nil {
		return nil
	}
	return fault.New(fault.NotFound, "the file cannot be read: %v", err)
}
