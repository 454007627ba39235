package deploy

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
	"github.com/moby/buildkit/frontend/dockerfile/linter"
	"github.com/moby/buildkit/frontend/dockerfile/parser"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/ocr/ocrtest"
	"github.com/docmesh/docmesh/tests/harness"
)

// parseDockerfile uses Docker's own parser, and fails on any warning of the lint rules that come with it.
func parseDockerfile(t *testing.T) []instructions.Stage {
	t.Helper()
	parsed, err := parser.Parse(strings.NewReader(read(t, repository, "deploy/Dockerfile")))
	require.NoError(t, err)
	assert.Empty(t, parsed.Warnings)
	stages, _, err := instructions.Parse(parsed.AST, linter.New(&linter.Config{
		Warn: func(rule, _, _, message string, _ []parser.Range) { t.Errorf("%s: %s", rule, message) },
	}))
	require.NoError(t, err)
	return stages
}

// makeCommand is a shell command in the repository. Commands take turns, since each may rebuild bin/.
func makeCommand(line string) *exec.Cmd {
	command := exec.Command("flock", filepath.Join(shared, "make.lock"), "sh", "-c", line)
	command.Dir = repository
	return command
}

// image is what a stage adds to its base image.
type image struct {
	root, user string
	env        map[string]string
	entrypoint []string
}

var images = struct {
	sync.Mutex
	built map[string]image
}{built: map[string]image{}}

// buildImage follows the Dockerfile into a folder. Of the RUN steps it runs those of make, in the checkout.
func buildImage(t *testing.T, target string) image {
	t.Helper()
	images.Lock()
	defer images.Unlock()
	// As with --build-context. The GPU's libraries are a large download, and would not load here.
	images.built["models"] = image{root: ocrtest.ModelsDir()}
	images.built["gpu-libraries"] = image{}
	return buildStage(t, parseDockerfile(t), target)
}

func buildStage(t *testing.T, stages []instructions.Stage, name string) image {
	t.Helper()
	if built, done := images.built[name]; done {
		return built
	}
	index, found := instructions.HasStage(stages, name)
	require.True(t, found, "there is no stage %s", name)
	built := image{root: filepath.Join(shared, "images", name), env: map[string]string{}}
	require.NoError(t, os.MkdirAll(built.root, 0o755))
	copyInto := func(from, to string) {
		require.NoError(t, os.MkdirAll(filepath.Join(built.root, to), 0o755))
		if strings.HasPrefix(from, shared) {
			output(t, exec.Command("cp", "-al", from+"/.", filepath.Join(built.root, to)))
		} else {
			output(t, exec.Command("cp", "-RL", from+"/.", filepath.Join(built.root, to)))
		}
	}
	if _, isStage := instructions.HasStage(stages[:index], stages[index].BaseName); isStage {
		base := buildStage(t, stages, stages[index].BaseName)
		built.user, built.entrypoint, built.env = base.user, base.entrypoint, maps.Clone(base.env)
		copyInto(base.root, "/")
	}
	for _, step := range stages[index].Commands {
		switch step := step.(type) {
		case *instructions.RunCommand:
			if strings.HasPrefix(step.CmdLine[0], "make ") {
				output(t, makeCommand(fmt.Sprintf("DESTDIR=%q %s", built.root, step.CmdLine[0])))
			}
		case *instructions.CopyCommand:
			if step.From != "" && name != "source" {
				if from := buildStage(t, stages, step.From); from.root != "" {
					copyInto(filepath.Join(from.root, step.SourcePaths[0]), step.DestPath)
				}
			}
		case *instructions.EnvCommand:
			for _, pair := range step.Env {
				built.env[pair.Key] = pair.Value
			}
		case *instructions.UserCommand:
			built.user = step.User
		case *instructions.EntrypointCommand:
			built.entrypoint = step.CmdLine
		}
	}
	images.built[name] = built
	return built
}

// process is what a container of the image would run. The image's own paths lead into its folder.
func (i image) process(env map[string]string, args ...string) process {
	p := process{program: filepath.Join(i.root, "usr/local/bin", i.entrypoint[0]), env: map[string]string{}}
	for name, value := range i.env {
		if filepath.IsAbs(value) {
			value = filepath.Join(i.root, value)
		}
		p.env[name] = value
	}
	return p.with(env, append(i.entrypoint[1:len(i.entrypoint):len(i.entrypoint)], args...)...)
}

func TestBaseImagesHaveAVersion(t *testing.T) {
	stages := parseDockerfile(t)
	for i, stage := range stages {
		if _, isStage := instructions.HasStage(stages[:i], stage.BaseName); !isStage && stage.BaseName != "scratch" {
			assert.Regexp(t, `:(\d|bookworm)`, stage.BaseName)
		}
	}
}

func TestImagesAreNotRootAndHoldOnlyWhatTheyNeed(t *testing.T) {
	t.Parallel()
	for target, want := range map[string]struct{ readsPDF, hasModels bool }{
		"slim": {}, "parser": {readsPDF: true}, "ocr": {true, true}, "ocr-gpu": {true, true},
	} {
		built := buildImage(t, target)
		assert.Regexp(t, `^[1-9]\d*:[1-9]\d*$`, built.user, "Kubernetes can check only a number")
		assert.FileExists(t, filepath.Join(built.root, "usr/local/share/licenses/docmesh/program.txt"))
		libraries, _ := filepath.Glob(filepath.Join(built.root, "usr/local/lib/docmesh/lib/libpdfium.so"))
		assert.Equal(t, want.readsPDF, len(libraries) == 1, target)
		report, err := harness.Output(built.process(nil, "models", "--json").command(t))
		if assert.Equal(t, want.hasModels, err == nil, "%s: %v", target, err) && want.hasModels {
			assert.Equal(t, target == "ocr-gpu", strings.Contains(decode[struct{ Runtime string }](t, string(report)).Runtime, "cuda"), target)
		}
	}
}
