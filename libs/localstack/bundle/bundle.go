// Package bundle lays docmesh out under a prefix, with its native libraries and every licence.
// The tree may be moved, and needs nothing of the machine but its C library.
//
//	bin/docmesh
//	lib/docmesh/{bin,lib,share}  links with the names that package native asks for
//	lib/docmesh/packages         what is needed of each package, at the paths that its libraries expect
//	share/licenses/docmesh       a file for the program and for each package
package bundle

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/localstack/install"
	"github.com/docmesh/docmesh/libs/native"
)

// programPart is the part that holds the binary. The others are those of install.Natives.
const programPart = "program"

// Bundle is a tree to fill.
type Bundle struct {
	Prefix string
	// Binary is the built program. Its sources must be the working folder's.
	Binary string
	Cache  install.Cache
}

// Add puts the parts into the tree, each in place of an earlier copy.
func (b Bundle) Add(ctx context.Context, parts ...string) error {
	natives := install.Natives()
	known := append([]string{programPart}, slices.Sorted(maps.Keys(natives))...)
	if len(parts) == 0 || slices.ContainsFunc(parts, func(part string) bool { return !slices.Contains(known, part) }) {
		return fmt.Errorf("cannot install %q: choose among %s", strings.Join(parts, " "), strings.Join(known, ", "))
	}
	// Its presence keeps even a program without libraries from taking those in the user's cache.
	if err := os.MkdirAll(filepath.Join(b.Prefix, native.InstalledDir), 0o755); err != nil {
		return err
	}
	for _, part := range parts {
		if part == programPart {
			if err := b.addProgram(ctx); err != nil {
				return fmt.Errorf("bundle the program: %w", err)
			}
		}
		for _, pkg := range natives[part] {
			if err := b.addNative(ctx, pkg); err != nil {
				return fmt.Errorf("bundle %s: %w", pkg.Name, err)
			}
		}
	}
	return nil
}

func (b Bundle) addProgram(ctx context.Context) error {
	works, err := linkedInto(ctx, b.Binary)
	if err != nil {
		return err
	}
	if err := b.writeLicences(programPart, works); err != nil {
		return err
	}
	return copyFile(b.Binary, filepath.Join(b.Prefix, "bin", "docmesh"))
}

func (b Bundle) addNative(ctx context.Context, pkg install.Native) error {
	source, err := b.Cache.Ensure(ctx, pkg.Package)
	if err != nil {
		return err
	}
	files, err := withDependencies(source, slices.AppendSeq(slices.Clone(pkg.Opens), maps.Values(pkg.Links)))
	if err != nil {
		return err
	}
	works, err := worksOf(pkg.Package, source, files)
	if err != nil {
		return err
	}
	if err := b.writeLicences(pkg.Name, works); err != nil {
		return err
	}
	runtime, folder := filepath.Join(b.Prefix, native.InstalledDir), filepath.Join("packages", pkg.Name)
	if err := os.RemoveAll(filepath.Join(runtime, folder)); err != nil {
		return err
	}
	for _, file := range files {
		if err := copyFile(filepath.Join(source, file), filepath.Join(runtime, folder, file)); err != nil {
			return err
		}
	}
	for name, pattern := range pkg.Links {
		matches, err := install.Match(filepath.Join(runtime, folder), pattern)
		if err != nil {
			return err
		}
		up := strings.Repeat("../", strings.Count(name, "/"))
		if err := install.Link(filepath.Join(up, folder, matches[0]), filepath.Join(runtime, name)); err != nil {
			return err
		}
	}
	return nil
}

// copyFile follows links. It makes a new file, since the old one may be running.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if old, err := os.Stat(to); err == nil && os.SameFile(info, old) {
		return fmt.Errorf("%s is the file to install: choose a prefix outside the checkout", to)
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	if err := os.Remove(to); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	mode := fs.FileMode(0o644)
	if info.Mode()&0o100 != 0 {
		mode = 0o755
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
