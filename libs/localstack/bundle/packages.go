package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/localstack/install"
)

// gccRuntime is the licence of libgcc, libstdc++ and libgomp, whose exception lets any program link them.
const gccRuntime = "GPL-3.0-only WITH GCC-exception-3.1"

// gpl matches the GPL and the AGPL in an SPDX expression. A shared library under the LGPL may be shipped.
var gpl = regexp.MustCompile(`\bA?GPL`)

// condaRecord is what micromamba notes of a package that it installed.
type condaRecord struct {
	Name, Version, Build, License string
	Files                         []string
	Extracted                     string `json:"extracted_package_dir"`
}

// worksOf lists the works that these files of the package in dir belong to.
func worksOf(pkg install.Package, dir string, files []string) ([]*work, error) {
	records, _ := fs.Glob(os.DirFS(dir), "conda-meta/*.json") // The pattern is well formed.
	if len(records) == 0 {
		wheel := newWork(pkg.Pins[0] + ", from PyPI")
		return []*work{wheel}, wheel.readFolder(os.DirFS(dir), ".")
	}
	var works []*work
	for _, name := range records {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		var record condaRecord
		if err := json.Unmarshal(text, &record); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if !slices.ContainsFunc(record.Files, func(file string) bool { return slices.Contains(files, file) }) {
			continue
		}
		found, err := record.work(dir)
		if err != nil {
			return nil, err
		}
		works = append(works, found)
	}
	return works, nil
}

func (r condaRecord) work(dir string) (*work, error) {
	if r.License != gccRuntime && gpl.MatchString(r.License) {
		return nil, fmt.Errorf("it needs %s, whose licence is %s: pin a build that does without", r.Name, r.License)
	}
	found := newWork(fmt.Sprintf("%s %s, conda-forge build %s (%s)", r.Name, r.Version, r.Build, r.License))
	var err error
	for _, file := range r.Files {
		if strings.Contains(file, "/licenses/") {
			err = errors.Join(err, found.read(os.DirFS(dir), file))
		}
	}
	if r.License == gccRuntime {
		return found, errors.Join(err, found.read(texts, "texts/gcc-runtime.txt"))
	}
	// The rest are not installed, but stay in micromamba's download folder.
	download := os.DirFS(r.Extracted)
	walkErr := fs.WalkDir(download, "info/licenses", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return found.read(download, name)
	})
	if walkErr != nil {
		return nil, fmt.Errorf("the licences of %s are gone from %s: delete %s to install it again: %w", r.Name, r.Extracted, dir, walkErr)
	}
	return found, err
}
