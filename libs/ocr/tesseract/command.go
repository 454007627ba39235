package tesseract

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/docmesh/docmesh/libs/native"
	"github.com/docmesh/docmesh/libs/ocr/models"
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

// Install describes the Tesseract in the runtime folder.
type Install struct {
	Version string
	DataDir string
	Files   []models.File

	program string
}

// Inspect checks that Tesseract runs and has the data of languages, such as "chi_sim+eng".
func Inspect(languages string) (Install, error) {
	var install Install
	var err error
	if install.program, err = native.Find("bin/tesseract"); err != nil {
		return Install{}, err
	}
	if install.DataDir, err = native.Find("share/tessdata"); err != nil {
		return Install{}, err
	}
	for language := range strings.SplitSeq(languages, "+") {
		name := language + ".traineddata"
		data, err := os.ReadFile(filepath.Join(install.DataDir, name))
		if err != nil {
			return Install{}, fmt.Errorf("tesseract has no data for the language %q: add it, or change the OCR languages: %w", language, err)
		}
		install.Files = append(install.Files, models.Describe(name, data))
	}
	banner, err := install.run(context.Background(), nil, "--version")
	if err != nil {
		return Install{}, err
	}
	install.Version, _, _ = strings.Cut(banner, "\n")
	return install, nil
}

// read runs Tesseract on a grey picture and returns what it prints.
func (i Install) read(ctx context.Context, page *raster.Raster, options ...string) (string, error) {
	picture := fmt.Appendf(nil, "P5 %d %d 255\n", page.Width, page.Height)
	for y := range page.Height {
		picture = append(picture, page.Row(y)...)
	}
	return i.run(ctx, picture, append([]string{"stdin", "stdout", "--tessdata-dir", i.DataDir}, options...)...)
}

func (i Install) run(ctx context.Context, input []byte, arguments ...string) (string, error) {
	command := exec.CommandContext(ctx, i.program, arguments...)
	command.Env = []string{"OMP_THREAD_LIMIT=1"}
	command.Stdin = bytes.NewReader(input)
	// A worker that is killed at its deadline must not leave Tesseract running.
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	output, err := command.Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		return "", fmt.Errorf("run %s: %w", i.program, err)
	}
	return string(output), nil
}
