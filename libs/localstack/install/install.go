// Package install puts pinned programs and libraries into the user's cache folder.
//
// Each package lives in a folder named after its pins, so a changed pin installs
// beside the old version and never under a process that still runs it.
package install

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// completeMarker is written last: a folder without it is what an interrupted install left.
const completeMarker = ".complete"

// Package is one thing to install.
type Package struct {
	Name string
	// Pins say exactly what is installed.
	Pins []string
	// Fill installs into dir, which does not exist yet.
	Fill func(ctx context.Context, cache Cache, dir string) error
}

// Cache is a folder of installed packages. Any number of processes may share it.
type Cache struct {
	Dir string
	// Progress gets a line for each package that has to be installed.
	Progress io.Writer
}

// UserCache is docmesh's folder under XDG_CACHE_HOME, or under ~/.cache.
func UserCache(progress io.Writer) (Cache, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return Cache{}, fmt.Errorf("find the cache folder: %w", err)
	}
	return Cache{Dir: filepath.Join(dir, "docmesh"), Progress: progress}, nil
}

// Ensure installs the package unless it is there, and returns its folder.
func (c Cache) Ensure(ctx context.Context, p Package) (string, error) {
	pins := strings.Join(p.Pins, " ")
	digest := sha256.Sum256([]byte(pins))
	dir := filepath.Join(c.Dir, "packages", fmt.Sprintf("%s-%x", p.Name, digest[:4]))
	marker := filepath.Join(dir, completeMarker)
	if exists(marker) {
		return dir, nil
	}
	err := WithLock(ctx, dir+".lock", func() error {
		if exists(marker) {
			return nil
		}
		fmt.Fprintf(c.Progress, "Installing %s (%s)\n", p.Name, pins)
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		if err := p.Fill(ctx, c, dir); err != nil {
			return err
		}
		return os.WriteFile(marker, []byte(pins+"\n"), 0o644)
	})
	if err != nil {
		return "", fmt.Errorf("install %s: %w", p.Name, err)
	}
	return dir, nil
}

// WithLock runs work while it holds the lock file, and waits for other holders first.
// The kernel frees the lock of a process that dies.
func WithLock(ctx context.Context, path string, work func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return fmt.Errorf("lock %s: %w", path, err)
	}
	return errors.Join(work(), lock.Unlock())
}

// Run runs a set-up command to its end, and shows its output only if it fails.
func Run(cmd *exec.Cmd) error {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	// A command that outlived us would go on writing to a folder whose lock is free.
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	cmd.WaitDelay = time.Second
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, strings.TrimSpace(string(output)))
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
