package bundle

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/docmesh/docmesh/libs/localstack/install"
)

// fromMachine matches what a package may leave to the machine: glibc, the compiler's runtime, and NVIDIA's libraries.
var fromMachine = regexp.MustCompile(`^(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+|cu(da|dart|blas|blasLt|rand|fft|dnn)))\.so\.\d+$`)

// withDependencies lists the files of a package that match the patterns, and the shared libraries
// that they need, directly or not. Paths are relative to dir. A folder that matches adds nothing.
func withDependencies(dir string, patterns []string) ([]string, error) {
	var pending, files []string
	for _, pattern := range patterns {
		matches, err := install.Match(dir, pattern)
		if err != nil {
			return nil, err
		}
		pending = append(pending, matches...)
	}
	for ; len(pending) > 0; pending = pending[1:] {
		file := pending[0]
		if slices.Contains(files, file) || !isFile(filepath.Join(dir, file)) {
			continue
		}
		files = append(files, file)
		needed, err := neededBy(filepath.Join(dir, file))
		if err != nil {
			return nil, err
		}
		for _, name := range needed {
			switch beside, inLib := filepath.Join(filepath.Dir(file), name), filepath.Join("lib", name); {
			case isFile(filepath.Join(dir, beside)):
				pending = append(pending, beside)
			case isFile(filepath.Join(dir, inLib)):
				pending = append(pending, inLib)
			case !fromMachine.MatchString(name):
				return nil, fmt.Errorf("%s needs %s, which is not in %s", file, name, dir)
			}
		}
	}
	slices.Sort(files)
	return files, nil
}

func neededBy(path string) ([]string, error) {
	file, err := elf.Open(path)
	if _, isData := errors.AsType[*elf.FormatError](err); isData || errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.ImportedLibraries()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
