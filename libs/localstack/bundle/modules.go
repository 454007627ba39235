package bundle

import (
	"bytes"
	"cmp"
	"context"
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// gnuLicence matches the title of the GPL, the AGPL and the LGPL, and a notice that grants one.
// Go links statically, so even the LGPL stops the build until somebody has weighed its terms.
var gnuLicence = regexp.MustCompile(`GNU\s+(\w+\s+)?GENERAL\s+PUBLIC\s+LICENSE|terms\s+of\s+the\s+GNU\s+(\w+\s+)?General\s+Public`)

// unstated has, by import path, the terms that apply to a package though its module does not give them.
var unstated = map[string]string{
	"github.com/confluentinc/confluent-kafka-go/v2/kafka/librdkafka_vendor": "texts/librdkafka-dependencies.txt",
	"github.com/wlynxg/chardet": "texts/chardet.txt",
}

// goPackage is what `go list` says of a package. The standard library has no module.
type goPackage struct {
	ImportPath, Dir string
	Module          *goModule
}

type goModule struct {
	Path, Version, Dir string
	Main               bool
}

// linkedInto lists the Go modules in a binary. The terms of each are the licence files in the folders
// of its linked packages and above them, which takes in vendored C and embedded WebAssembly.
func linkedInto(ctx context.Context, binary string) ([]*work, error) {
	build, err := buildinfo.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	list := exec.CommandContext(ctx, "go", "list", "-deps", "-json=ImportPath,Dir,Module", build.Path)
	list.Stderr = os.Stderr
	printed, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	// Some distributions move Go's own licence out of GOROOT.
	standard := newWork("Go's standard library " + build.GoVersion)
	if err := standard.read(texts, "texts/go.txt"); err != nil {
		return nil, err
	}
	works := map[string]*work{standard.title: standard}
	for packages := json.NewDecoder(bytes.NewReader(printed)); packages.More(); {
		var pkg goPackage
		if err := packages.Decode(&pkg); err != nil {
			return nil, err
		}
		if pkg.Module == nil {
			continue
		}
		if err := addPackage(works, pkg); err != nil {
			return nil, fmt.Errorf("%s: %w", pkg.ImportPath, err)
		}
	}
	return slices.SortedFunc(maps.Values(works), func(a, b *work) int { return cmp.Compare(a.title, b.title) }), nil
}

func addPackage(works map[string]*work, pkg goPackage) error {
	module := pkg.Module
	title := module.Path + " " + module.Version
	if module.Main {
		title = "Others' work in " + module.Path
	}
	found := cmp.Or(works[title], newWork(title))
	dir, err := filepath.Rel(module.Dir, pkg.Dir)
	for reached := false; err == nil && !reached; dir = filepath.Dir(dir) {
		err, reached = found.readFolder(os.DirFS(module.Dir), dir), dir == "."
	}
	if err != nil {
		return err
	}
	for name, text := range found.terms {
		if !strings.HasPrefix(name, "texts/") && gnuLicence.Match(text) {
			return fmt.Errorf("%s has a GNU licence in %s, and may not be linked", title, name)
		}
	}
	if !module.Main || len(found.terms) > 0 {
		works[title] = found
	}
	if name, has := unstated[pkg.ImportPath]; has {
		return found.read(texts, name)
	}
	return nil
}
