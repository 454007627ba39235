package install

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// conda is a conda-forge environment. Many small ones solve in seconds; one large one may never.
func conda(name string, specs ...string) Package {
	return Package{Name: name, Pins: specs, Fill: func(ctx context.Context, cache Cache, dir string) error {
		if _, err := exec.LookPath("micromamba"); err != nil {
			return errors.New("micromamba is not on PATH: install it and run this again")
		}
		args := append([]string{"create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}, specs...)
		// Environments share micromamba's download folder, so they take turns.
		return WithLock(ctx, filepath.Join(cache.Dir, "packages", "micromamba.lock"), func() error {
			return Run(exec.CommandContext(ctx, "micromamba", args...))
		})
	}}
}

// goProgram is a program compiled from a Go module, given as path@version.
func goProgram(name, module string) Package {
	return Package{Name: name, Pins: []string{module}, Fill: func(ctx context.Context, _ Cache, dir string) error {
		cmd := exec.CommandContext(ctx, "go", "install", module)
		cmd.Env = append(os.Environ(), "GOBIN="+filepath.Join(dir, "bin"))
		return Run(cmd)
	}}
}
