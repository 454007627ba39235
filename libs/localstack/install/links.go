package install

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// link gives a file of a package a name that stays the same when the pins change.
type link struct {
	name    string
	from    Package
	pattern string
}

// Tools installs the linters and code generators, and returns the folder to put on PATH.
func (c Cache) Tools(ctx context.Context) (string, error) {
	links := make([]link, len(tools))
	for i, tool := range tools {
		links[i] = link{tool.Name, tool, "bin/" + tool.Name}
	}
	return c.linkAll(ctx, "tools/bin", links)
}

// TestModelsFolder is where, in the cache, tests and benchmarks look for OCR models.
const TestModelsFolder = "test-models"

// TestTools installs what the tests would otherwise install against their own deadlines, and returns the browser.
func (c Cache) TestTools(ctx context.Context) (string, error) {
	for _, p := range []Package{
		Python, ClientJars, Protoc, Curl, ClientPython, Prometheus, Jaeger,
		Compose, Helm, KubernetesSchemas, KEDASchemas, KEDAScalers, MonitoringSchemas,
	} {
		if _, err := c.Ensure(ctx, p); err != nil {
			return "", err
		}
	}
	return c.Browser(ctx)
}

// TestModels fills TestModelsFolder without the model hub.
func (c Cache) TestModels(ctx context.Context) (string, error) {
	return c.linkAll(ctx, TestModelsFolder, []link{
		{"PP-OCRv6_det_small.onnx", wheelModels, "*_det_*"},
		{"PP-OCRv6_rec_small.onnx", wheelModels, "*_rec_*"},
	})
}

func (c Cache) linkAll(ctx context.Context, folder string, links []link) (string, error) {
	folder = filepath.Join(c.Dir, folder)
	for _, l := range links {
		dir, err := c.Ensure(ctx, l.from)
		if err != nil {
			return "", err
		}
		matches, err := Match(dir, l.pattern)
		if err != nil {
			return "", err
		}
		if err := Link(filepath.Join(dir, matches[0]), filepath.Join(folder, l.name)); err != nil {
			return "", err
		}
	}
	return folder, nil
}

// Match lists the files of an installed package that match pattern, relative to its folder. There must be one.
func Match(dir, pattern string) ([]string, error) {
	matches, err := fs.Glob(os.DirFS(dir), pattern)
	if err == nil && len(matches) == 0 {
		err = fmt.Errorf("%s holds no %s: delete that folder to install it again", dir, pattern)
	}
	return matches, err
}

// Link makes name a symbolic link to target, in place of any earlier one.
func Link(target, name string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return renameio.Symlink(target, name)
}
