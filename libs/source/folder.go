package source

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

const (
	folderPattern = "docmesh-files-*"
	// lockedMark exists once a folder's owner holds its lock, so that a folder being made is not taken for abandoned.
	lockedMark = "locked"
)

// folder is a temporary folder that is locked for as long as its process lives.
type folder struct {
	path string
	lock *os.File
}

// newFolder also removes the folders of processes that were killed.
func newFolder() (*folder, error) {
	others, err := filepath.Glob(filepath.Join(os.TempDir(), folderPattern, lockedMark))
	if err != nil {
		return nil, err
	}
	for _, mark := range others {
		if abandoned, err := lockFolder(filepath.Dir(mark)); err == nil {
			_ = abandoned.remove() // It may be another user's.
		}
	}
	path, err := os.MkdirTemp("", folderPattern)
	if err != nil {
		return nil, err
	}
	own, err := lockFolder(path)
	if err != nil {
		return nil, err
	}
	return own, os.WriteFile(filepath.Join(path, lockedMark), nil, 0o600)
}

// Probe checks that the temporary folder takes a file, so that a full disk is not blamed on the documents.
func Probe(context.Context) error {
	file, err := os.CreateTemp("", "docmesh-probe-*")
	if err != nil {
		return err
	}
	removeErr := os.Remove(file.Name())
	_, err = file.Write(make([]byte, 256<<10))
	return errors.Join(err, removeErr, file.Close())
}

func lockFolder(path string) (*folder, error) {
	lock, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return &folder{path: path, lock: lock}, nil
}

func (f *folder) remove() error { return errors.Join(os.RemoveAll(f.path), f.lock.Close()) }
