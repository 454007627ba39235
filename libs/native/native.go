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

// Dir is the runtime folder, which holds lib, bin and share.
func Dir() string {
	cache, _ := os.UserCacheDir() // Without a home, Find reports the missing file.
	return cmp.Or(os.Getenv(DirVariable), filepath.Join(cache, "docmesh", "runtime"))
}

// Find returns the real path of a file in the runtime folder, such as "lib/libpdfium.so".
// Links are resolved because a library looks for its own dependencies beside itself.
func Find(name string) (string, error) {
	path, err := filepath.EvalSymlinks(filepath.Join(Dir(), name))
	if err != nil {
		return "", fmt.Errorf("%s is not in %s: run `make runtime`, or set %s: %w", name, Dir(), DirVariable, err)
	}
	return path, nil
}
