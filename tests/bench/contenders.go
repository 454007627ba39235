package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/docmesh/docmesh/libs/ocr/engines"
	"github.com/docmesh/docmesh/libs/ocr/models"
	"github.com/docmesh/docmesh/libs/ocr/ocrtest"
	"github.com/docmesh/docmesh/libs/ocr/tesseract"
	"github.com/docmesh/docmesh/libs/result"
)

// contender is one way of reading scans.
type contender struct {
	name string
	// about says what is run, and where its models came from.
	about string
	// read gives the text of each scan. It runs every process through the meter.
	read func(ctx context.Context, scans []scan, m *meter) ([]string, error)
}

// contenders lists docmesh and then its peers.
var contenders = []func(options) (contender, error){docmesh, plainTesseract}

func docmesh(o options) (contender, error) {
	config := engines.DefaultConfig()
	// The models that users get come first, unless a folder is named.
	if _, err := engines.Status(config); err != nil || os.Getenv("DOCMESH_MODELS_DIR") != "" {
		config.ModelsDir = ocrtest.ModelsDir()
	}
	status, err := engines.Status(config)
	if err != nil {
		return contender{}, err
	}
	origin := "PaddlePaddle's repositories on huggingface.co"
	if status.Source == string(models.Wheel) {
		origin = "the rapidocr wheel"
	}
	read := func(ctx context.Context, scans []scan, m *meter) ([]string, error) {
		command := exec.CommandContext(ctx, o.docmesh, "extract", "--json")
		for _, s := range scans {
			command.Args = append(command.Args, s.Path)
		}
		command.Env = append(os.Environ(), "DOCMESH_OCR_ENGINE="+engines.PPOCR, "DOCMESH_MODELS_DIR="+status.Dir,
			fmt.Sprint("DOCMESH_READER_WORKERS=", o.workers))
		output, err := m.run(command)
		if err != nil {
			return nil, err
		}
		decoder := json.NewDecoder(bytes.NewReader(output))
		texts := make([]string, len(scans))
		for i, s := range scans {
			var found result.Result
			if err := decoder.Decode(&found); err != nil {
				return nil, fmt.Errorf("read the result for %s: %w", s.Path, err)
			}
			if found.Path != s.Path || found.Text == nil {
				return nil, fmt.Errorf("no text for %s", s.Path)
			}
			texts[i] = *found.Text
		}
		return texts, nil
	}
	about := fmt.Sprintf("`extract --json`, %s on %s, models from %s", status.Engine, status.Runtime, origin)
	return contender{name: "docmesh", about: about, read: read}, nil
}

func plainTesseract(o options) (contender, error) {
	install, err := tesseract.Inspect(o.languages)
	if err != nil {
		return contender{}, err
	}
	// One language is Tesseract at its fastest, and chi_sim covers Latin letters too.
	dataFor := func(language string) string {
		data, known := map[string]string{"en": "eng", "zh": "chi_sim", "de": "deu", "fr": "fra", "ja": "jpn"}[language]
		if _, err := os.Stat(filepath.Join(install.DataDir, data+".traineddata")); !known || err != nil {
			return o.languages
		}
		return data
	}
	read := func(ctx context.Context, scans []scan, m *meter) ([]string, error) {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(o.workers)
		pages := make([][]string, len(scans))
		for i, s := range scans {
			pages[i] = make([]string, len(s.pictures))
			for n, picture := range s.pictures {
				group.Go(func() error {
					output, err := m.run(install.Command(ctx, picture, "-l", dataFor(s.Language)))
					pages[i][n] = string(output)
					return err
				})
			}
		}
		err := group.Wait()
		texts := make([]string, len(scans))
		for i := range pages {
			texts[i] = strings.Join(pages[i], "\n")
		}
		return texts, err
	}
	about := install.Version + ", default settings, one thread in each process, the data of each file's language, PDF pages drawn beforehand"
	return contender{name: "Tesseract", about: about, read: read}, nil
}
