package install

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// What the tests of metrics, alerts and traces need. conda-forge's Jaeger is older than its OTLP receiver.
var (
	Prometheus = conda("prometheus", "prometheus=2.34.0")
	Jaeger     = goTool("jaeger", "github.com/jaegertracing/jaeger/cmd/all-in-one@v1.75.0")
	// Promtool is Debian's, whose release fixes its version, since conda-forge's Prometheus comes without it.
	Promtool = Package{Name: "promtool", Pins: []string{"prometheus"}, Fill: func(ctx context.Context, _ Cache, dir string) error {
		return unpackDebian(ctx, dir, "prometheus")
	}}
)

// goTool is as goProgram, for a module that `go install` refuses because it has replace directives.
func goTool(name, program string) Package {
	return Package{Name: name, Pins: []string{program}, Fill: func(ctx context.Context, _ Cache, dir string) error {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		path, _, _ := strings.Cut(program, "@")
		for _, args := range [][]string{
			{"mod", "init", "tool"}, {"get", "-tool", program}, {"build", "-buildvcs=false", "-o", filepath.Join("bin", name), path},
		} {
			cmd := exec.CommandContext(ctx, "go", args...)
			cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off")
			if err := Run(cmd); err != nil {
				return err
			}
		}
		return nil
	}}
}
