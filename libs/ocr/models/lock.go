package models

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

const lockName = "models.lock"

// lock records, by path, the revision that each file was fetched at and the hash computed then.
type lock map[string]lockEntry

type lockEntry struct {
	Revision string `json:"revision"`
	SHA256   string `json:"sha256"`
}

func readLock(dir string) (lock, error) {
	path := filepath.Join(dir, lockName)
	locked := lock{}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return locked, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &locked)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s (delete it and run `docmesh models pull`): %w", path, err)
	}
	return locked, nil
}

func (l lock) write(dir string) error {
	data, err := json.MarshalIndent(l, "", "  ")
	if err != nil {
		return err
	}
	return writeAtomically(filepath.Join(dir, lockName), append(data, '\n'))
}

func writeAtomically(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o644)
}
