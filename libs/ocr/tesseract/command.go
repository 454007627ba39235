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
			return Install{}, fmt.Errorf("tesseract has no data for the language %q: add it, or change ocr.languages: %w", language, err)
		}
		install.Files = append(install.Files, models.Describe(name, data))
	}
	banner, err := run(context.Background(), exec.Command(install.program, "--version"))
	if err != nil {
		return Install{}, err
	}
	install.Version, _, _ = strings.Cut(banner, "\n")
	return install, nil
}

// Command prints the text of a picture file, or of "stdin", using one thread.
func (i Install) Command(ctx context.Context, picture string, options ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, i.program, append([]string{picture, "stdout", "--tessdata-dir", i.DataDir}, options...)...)
	command.Env = []string{"OMP_THREAD_LIMIT=1"}
	// A worker that is killed at its deadline must not leave Tesseract running.
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return command
}

// read runs Tesseract on a grey picture and returns what it prints.
func (i Install) read(ctx context.Context, page *raster.Raster, options ...string) (string, error) {
	picture := bytes.NewBuffer(fmt.Appendf(nil, "P5 %d %d 255\n", page.Width, page.Height))
	for y := range page.Height {
		picture.Write(page.Row(y))
	}
	command := i.Command(ctx, "stdin", options...)
	command.Stdin = picture
	return run(ctx, command)
}

func run(ctx context.Context, command *exec.Cmd) (string, error) {
	output, err := command.Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		return "", fmt.Errorf("run %s: %w", command.Path, err)
	}
	return string(output), nil
}
