// Package native finds the libraries, programs and data that docmesh loads at run time.
package native

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

// DirVariable names the environment variable that overrides Dir.
const DirVariable = "DOCMESH_RUNTIME_DIR"

// InstalledDir is the runtime folder of an installed program, below the prefix that holds bin/docmesh.
const InstalledDir = "lib/docmesh"

// Dir is the runtime folder, which holds lib, bin and share: the one that DirVariable names,
// or the one installed with the program, or the one that `make runtime` fills in the user's cache.
func Dir() string {
	cache, _ := os.UserCacheDir() // Without a home, Find reports the missing file.
	return cmp.Or(os.Getenv(DirVariable), installed(), filepath.Join(cache, "docmesh", "runtime"))
}

func installed() string {
	program, err := os.Executable()
	if err != nil {
		return ""
	}
	dir := filepath.Join(filepath.Dir(program), "..", InstalledDir)
	if _, err := os.Stat(dir); err != nil {
		return ""
	}
	return dir
}

// Find returns the real path of a file in the runtime folder, such as "lib/libpdfium.so".
// Links are resolved because a library looks for its own dependencies beside itself.
func Find(name string) (string, error) {
	path, err := filepath.EvalSymlinks(filepath.Join(Dir(), name))
	if err != nil {
		return "", fmt.Errorf("%s is not in %s: use an image or an install that has it, run `make runtime` in a checkout, or set %s: %w",
			name, Dir(), DirVariable, err)
	}
	return path, nil
}
