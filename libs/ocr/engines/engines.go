// Package engines opens the OCR engine that the settings name.
package engines

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/docmesh/docmesh/libs/ocr"
	"github.com/docmesh/docmesh/libs/ocr/models"
	"github.com/docmesh/docmesh/libs/ocr/tesseract"
)

// The values of Config.Engine.
const (
	PPOCR     = "ppocr"
	Tesseract = "tesseract"
)

// revision is raised by any change to the engines' code that can change their text.
const revision = 1

// Config chooses and tunes the engine.
type Config struct {
	Engine    string `yaml:"engine" doc:"OCR engine: ppocr or tesseract."`
	Runtime   string `yaml:"runtime" doc:"What runs the PP-OCR models: openvino, onnxruntime, or auto for OpenVINO on x86 and ONNX Runtime elsewhere."`
	Threads   int    `yaml:"threads" doc:"Threads for each PP-OCR worker. One, with a worker per core, reads the most pages."`
	ModelsDir string `yaml:"models_dir" env:"DOCMESH_MODELS_DIR" doc:"Folder of the PP-OCR models. Empty means docmesh/models in the user's cache."`
	Languages string `yaml:"languages" doc:"Tesseract's language data, joined with +."`
}

// DefaultConfig is PP-OCR on one thread.
func DefaultConfig() Config {
	return Config{Engine: PPOCR, Runtime: "auto", Threads: 1, Languages: "chi_sim+eng"}
}

// Validate names the first setting that is out of range.
func (c Config) Validate() error {
	switch {
	case c.Engine != PPOCR && c.Engine != Tesseract:
		return fmt.Errorf("OCR engine is %q: use %s or %s", c.Engine, PPOCR, Tesseract)
	case c.Threads < 1:
		return fmt.Errorf("OCR threads is %d: use 1 or more", c.Threads)
	}
	return nil
}

func (c Config) modelsDir() string { return cmp.Or(c.ModelsDir, models.DefaultDir()) }

// Open starts the configured engine, and never another in its place.
func Open(config Config) (ocr.Engine, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	if config.Engine == Tesseract {
		return tesseract.New(config.Languages)
	}
	if _, err := models.Load(config.modelsDir()); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("this build has no %s engine: use %s", PPOCR, Tesseract)
}

// Version changes whenever the same picture could be read differently, and so keys the page cache.
// It hashes the model files but starts no engine.
func Version(config Config) (string, error) {
	report, err := Status(config)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	fmt.Fprintln(sum, revision, report.Runtime)
	for _, file := range report.Files {
		fmt.Fprintln(sum, file.SHA256)
	}
	return fmt.Sprintf("%s-%x", report.Engine, sum.Sum(nil)[:8]), nil
}

// Report describes the files that the configured engine reads with.
type Report struct {
	// Engine is the name that results carry.
	Engine  string `json:"engine"`
	Runtime string `json:"runtime"`
	Dir     string `json:"dir"`
	// Source is "huggingface", "rapidocr" or "tessdata", by the layout of Dir.
	Source string `json:"source"`
	// Verified is true if the files match the lock written when they were downloaded.
	Verified bool          `json:"verified"`
	Files    []models.File `json:"files"`
}

// Status reports on the engine's files. Its error wraps models.ErrMissing if Pull is needed.
func Status(config Config) (Report, error) {
	if err := config.Validate(); err != nil {
		return Report{}, err
	}
	if config.Engine == Tesseract {
		install, err := tesseract.Inspect(config.Languages)
		return Report{Engine: tesseract.Name, Runtime: install.Version, Dir: install.DataDir, Source: "tessdata", Files: install.Files}, err
	}
	set, err := models.Load(config.modelsDir())
	if err != nil {
		return Report{}, err
	}
	return Report{
		Engine: models.Name, Runtime: config.Runtime, Dir: config.modelsDir(),
		Source: string(set.Layout), Verified: set.Verified, Files: set.Files,
	}, nil
}

// Pull downloads the PP-OCR models unless they are there, whichever engine is configured.
// Progress may be nil.
func Pull(ctx context.Context, config Config, progress models.Progress) error {
	return models.Pull(ctx, config.modelsDir(), progress)
}
