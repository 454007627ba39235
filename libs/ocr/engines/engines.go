// Package engines opens the OCR engine that the settings name.
package engines

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/docmesh/docmesh/libs/inference/openvino"
	"github.com/docmesh/docmesh/libs/ocr"
	"github.com/docmesh/docmesh/libs/ocr/models"
	"github.com/docmesh/docmesh/libs/ocr/ppocr"
	"github.com/docmesh/docmesh/libs/ocr/tesseract"
)

// The values of Config.Engine.
const (
	PPOCR     = "ppocr"
	Tesseract = "tesseract"
)

// The values of Config.Runtime.
const (
	Auto        = "auto"
	OpenVINO    = "openvino"
	ONNXRuntime = "onnxruntime"
	CUDA        = "cuda"
)

// revision is raised by any change to the engines' code that can change their text.
const revision = 3

// Config chooses and tunes the engine.
type Config struct {
	Engine    string `yaml:"engine" doc:"OCR engine: ppocr or tesseract."`
	Runtime   string `yaml:"runtime" doc:"What runs the PP-OCR models: openvino, onnxruntime, cuda for an NVIDIA GPU, or auto for OpenVINO on x86 and ONNX Runtime elsewhere."`
	Threads   int    `yaml:"threads" doc:"Threads for each PP-OCR worker. One, with a worker per core, reads the most pages."`
	LineBatch int    `yaml:"line_batch" doc:"Strips of lines in one run of the recogniser. Above 1, one process runs the models for all workers. 0 means 16 for cuda, and otherwise 1."`
	ModelsDir string `yaml:"models_dir" env:"DOCMESH_MODELS_DIR" doc:"Folder of the PP-OCR models. Empty means docmesh/models in the user's cache."`
	Languages string `yaml:"languages" doc:"Tesseract's language data, joined with +."`
	// Socket is where Serve listens, and where Open finds it.
	Socket string `yaml:"-"`
}

// DefaultConfig is PP-OCR on one thread.
func DefaultConfig() Config {
	return Config{Engine: PPOCR, Runtime: Auto, Threads: 1, Languages: "chi_sim+eng"}
}

// Validate names the first setting that is out of range.
func (c Config) Validate() error {
	switch {
	case c.Engine != PPOCR && c.Engine != Tesseract:
		return fmt.Errorf("ocr.engine is %q: use %s or %s", c.Engine, PPOCR, Tesseract)
	case c.Runtime != Auto && c.Runtime != OpenVINO && c.Runtime != ONNXRuntime && c.Runtime != CUDA:
		return fmt.Errorf("ocr.runtime is %q: use %s, %s, %s or %s", c.Runtime, Auto, OpenVINO, ONNXRuntime, CUDA)
	case c.Runtime == CUDA && c.Engine != PPOCR:
		return fmt.Errorf("ocr.runtime is %s, which %s cannot use: set ocr.engine to %s", CUDA, c.Engine, PPOCR)
	case c.LineBatch < 0 || c.LineBatch > mostBatch || c.Runtime == CUDA && c.LineBatch == 1:
		return fmt.Errorf("ocr.line_batch is %d: use 0, or 2 to %d; 1 is for the processor alone", c.LineBatch, mostBatch)
	case c.Threads < 1:
		return fmt.Errorf("ocr.threads is %d: use 1 or more", c.Threads)
	}
	return nil
}

func (c Config) modelsDir() string { return cmp.Or(c.ModelsDir, models.DefaultDir()) }

// Open starts the configured engine, and never another in its place. Shared settings need Serve first.
func Open(config Config) (ocr.Engine, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	if config.Engine == Tesseract {
		return asEngine(tesseract.New(config.Languages))
	}
	set, err := models.Load(config.modelsDir())
	if err != nil {
		return nil, err
	}
	backend, err := config.backend()
	if err != nil {
		return nil, err
	}
	return asEngine(ppocr.New(backend, set, config.Threads))
}

// asEngine keeps a nil pointer from becoming an engine that is not nil.
func asEngine(engine ocr.Engine, err error) (ocr.Engine, error) {
	if err != nil {
		return nil, err
	}
	return engine, nil
}

// Version changes whenever the same picture could be read differently, and so keys the page cache.
// It hashes the model files but starts no engine.
func Version(config Config) (string, error) {
	report, err := Status(config)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	fmt.Fprintln(sum, revision, report.Runtime, config.batch())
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
	backend := config.runtime()
	if backend == OpenVINO {
		backend += " " + openvino.Precision()
		if (openvino.Runtime{}).FastIntegers() {
			backend += "+int8"
		}
	}
	return Report{
		Engine: models.Name, Runtime: backend, Dir: config.modelsDir(),
		Source: string(set.Layout), Verified: set.Verified, Files: set.Files,
	}, nil
}

// Pull downloads the PP-OCR models unless they are there, whichever engine is configured.
// Progress may be nil.
func Pull(ctx context.Context, config Config, progress models.Progress) error {
	return models.Pull(ctx, config.modelsDir(), progress)
}
