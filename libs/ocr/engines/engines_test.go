package engines_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/ocr/engines"
	"github.com/docmesh/docmesh/libs/ocr/models"
	"github.com/docmesh/docmesh/libs/ocr/ocrtest"
)

func with(change func(*engines.Config)) engines.Config {
	config := engines.DefaultConfig()
	config.ModelsDir = ocrtest.ModelsDir()
	change(&config)
	return config
}

func TestOpenGivesTheNamedEngine(t *testing.T) {
	for setting, name := range map[string]string{engines.PPOCR: "pp-ocrv6-small", engines.Tesseract: "tesseract"} {
		engine, err := engines.Open(with(func(c *engines.Config) { c.Engine = setting }))
		require.NoError(t, err)
		assert.Equal(t, name, engine.Name())
		assert.NoError(t, engine.Close())
	}
}

func TestOpenNeverFallsBack(t *testing.T) {
	engine, err := engines.Open(with(func(c *engines.Config) { c.ModelsDir = t.TempDir() }))
	require.ErrorIs(t, err, models.ErrMissing)
	require.ErrorContains(t, err, "docmesh models pull")
	require.Nil(t, engine)
}

func TestBadSettingsAreNamed(t *testing.T) {
	for want, change := range map[string]func(*engines.Config){
		`engine is "paddle"`:   func(c *engines.Config) { c.Engine = "paddle" },
		`runtime is "tpu"`:     func(c *engines.Config) { c.Runtime = "tpu" },
		"batch is -1":          func(c *engines.Config) { c.LineBatch = -1 },
		"batch is 1":           func(c *engines.Config) { c.Runtime, c.LineBatch = engines.CUDA, 1 },
		"tesseract cannot use": func(c *engines.Config) { c.Runtime, c.Engine = engines.CUDA, engines.Tesseract },
		"threads is 0":         func(c *engines.Config) { c.Threads = 0 },
	} {
		_, err := engines.Open(with(change))
		assert.ErrorContains(t, err, want)
	}
}

func TestVersionFollowsWhatCanChangeTheText(t *testing.T) {
	folder := func(weights string) func(*engines.Config) {
		dir := t.TempDir()
		for _, name := range []string{"PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(weights), 0o644))
		}
		return func(c *engines.Config) { c.ModelsDir = dir }
	}
	version := func(change func(*engines.Config)) string {
		found, err := engines.Version(with(change))
		require.NoError(t, err)
		return found
	}
	here, elsewhere := folder("a"), folder("a")
	require.Equal(t, version(here), version(elsewhere))

	seen := map[string]bool{}
	for i, change := range []func(*engines.Config){
		folder("a"), folder("b"),
		func(c *engines.Config) { c.Runtime = engines.OpenVINO },
		func(c *engines.Config) { c.Runtime = engines.ONNXRuntime },
		func(c *engines.Config) { c.Runtime = engines.CUDA },
		func(c *engines.Config) { c.Engine = engines.Tesseract },
		func(c *engines.Config) { c.Engine, c.Languages = engines.Tesseract, "eng" },
	} {
		seen[version(change)] = true
		require.Len(t, seen, i+1)
	}
}
