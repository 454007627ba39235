// Package measure holds what the parts of the benchmark share: their options, the meter and the report.
package measure

import (
	"context"
	"fmt"
	"os"

	"github.com/docmesh/docmesh/libs/localstack/install"
	"github.com/docmesh/docmesh/libs/ocr/engines"
	"github.com/docmesh/docmesh/libs/ocr/ocrtest"
)

// Part is one section of the benchmark.
type Part struct {
	// Name chooses the part in PARTS=, and so does what stands before a hyphen in it.
	Name string
	// OnRequest keeps a long part out of a run that names none.
	OnRequest bool
	Run       func(ctx context.Context, o Options, report *Report) error
}

// Options are the same for every part. Paths are absolute.
type Options struct {
	// Corpus is the folder of documents, and Docmesh the program to measure.
	Corpus, Docmesh string
	// Scratch is an empty folder of the part's own, removed afterwards.
	Scratch string
	// Rounds is how often each contender is timed, and Cores how many it may use.
	Rounds, Cores int
	// Shrink divides the sizes of generated inputs, for a quick look.
	Shrink int
	// Cache installs the peers.
	Cache install.Cache
}

// Progress tells the waiting user what is going on, outside the report.
func Progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
}

// OCRConfig is docmesh's default with the models that users get, or else those of `make test-models`.
func OCRConfig() engines.Config {
	config := engines.DefaultConfig()
	if _, err := engines.Status(config); err != nil || os.Getenv("DOCMESH_MODELS_DIR") != "" {
		config.ModelsDir = ocrtest.ModelsDir()
	}
	return config
}
