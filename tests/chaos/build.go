package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/docmesh/docmesh/tests/harness"
)

const module = "github.com/docmesh/docmesh"

func build(ctx context.Context, binary string, commitEarly bool) error {
	args := []string{"build", "-buildvcs=false", "-o", binary}
	if commitEarly {
		overlay, err := earlyCommitOverlay(ctx, filepath.Dir(binary))
		if err != nil {
			return err
		}
		args = append(args, "-overlay", overlay)
	}
	_, err := harness.Output(exec.CommandContext(ctx, "go", append(args, module+"/services/cmd/docmesh")...))
	return err
}

// earlyCommitOverlay writes a copy of the offset tracker that overlooks unfinished messages,
// and returns the file that tells the compiler to use it. The product needs no hook for this.
func earlyCommitOverlay(ctx context.Context, dir string) (string, error) {
	const honest = "func (o *offsets) committable() int64 {\n"
	folder, err := harness.Output(exec.CommandContext(ctx, "go", "list", "-f", "{{.Dir}}", module+"/libs/stage"))
	if err != nil {
		return "", err
	}
	original := filepath.Join(strings.TrimSpace(string(folder)), "offsets.go")
	source, err := os.ReadFile(original)
	if err != nil {
		return "", err
	}
	before, after, found := strings.Cut(string(source), honest)
	if !found {
		return "", fmt.Errorf("%s no longer has %q: adapt the sabotage to it", original, honest)
	}
	doctored, overlay := filepath.Join(dir, "offsets.go"), filepath.Join(dir, "overlay.json")
	mapping, err := json.Marshal(map[string]map[string]string{"Replace": {original: doctored}})
	return overlay, errors.Join(err, harness.WriteFile(overlay, mapping), harness.WriteFile(doctored, []byte(before+honest+"return o.next\n"+after)))
}
