package install

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// unpackDebian unpacks packages, and those that they need and this machine lacks, into dir without root.
func unpackDebian(ctx context.Context, dir string, packages ...string) error {
	state := filepath.Join(dir, "apt")
	if err := errors.Join(os.MkdirAll(state+"/lists/partial", 0o755), os.MkdirAll(state+"/archives/partial", 0o755)); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"update"},
		append([]string{"install", "--yes", "--download-only", "--reinstall", "--no-install-recommends"}, packages...),
	} {
		private := []string{"-qq", "-o", "Dir::State::Lists=" + state + "/lists", "-o", "Dir::Cache=" + state, "-o", "Debug::NoLocking=true"}
		if err := Run(exec.CommandContext(ctx, "apt-get", append(private, args...)...)); err != nil {
			return err
		}
	}
	archives, err := filepath.Glob(state + "/archives/*.deb")
	if err != nil {
		return err
	}
	for _, archive := range archives {
		if err := Run(exec.CommandContext(ctx, "dpkg-deb", "--extract", archive, dir)); err != nil {
			return err
		}
	}
	return os.RemoveAll(state)
}
