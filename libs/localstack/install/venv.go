package install

import (
	"context"
	"os/exec"
	"path/filepath"
)

// virtualEnv is a Python environment with exactly these wheels, which must include all that they depend on.
func virtualEnv(name string, requirements ...string) Package {
	pins := append([]string{python.Pins[0]}, requirements...)
	return Package{Name: name, Pins: pins, Fill: func(ctx context.Context, cache Cache, dir string) error {
		env, err := cache.Ensure(ctx, python)
		if err != nil {
			return err
		}
		base := filepath.Join(env, "bin", "python")
		if err := Run(exec.CommandContext(ctx, base, "-m", "venv", "--without-pip", dir)); err != nil {
			return err
		}
		args := []string{"-m", "pip", "--python", dir, "install", "--no-deps", "--no-compile", "--only-binary=:all:"}
		return Run(exec.CommandContext(ctx, base, append(args, requirements...)...))
	}}
}

// PythonTools installs ClientPython, and returns the folder to put on PATH.
func (c Cache) PythonTools(ctx context.Context) (string, error) {
	dir, err := c.Ensure(ctx, ClientPython)
	return filepath.Join(dir, "bin"), err
}
