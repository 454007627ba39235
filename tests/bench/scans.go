package main

import (
	"bytes"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/parsers"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/walk"
	"github.com/docmesh/docmesh/tests/corpus"
)

// scan is a document whose every page needs OCR.
type scan struct {
	corpus.Item
	pages int
	// pictures hold the same pages, for peers that cannot open a PDF.
	pictures []string
}

// findScans picks the scans out of a folder, and draws the pages of PDFs into scratch.
func findScans(dir, scratch string) ([]scan, error) {
	items, err := corpus.Load(dir)
	if err != nil {
		return nil, err
	}
	registry := parsers.Registry()
	if err := registry.Check(); err != nil {
		return nil, err
	}
	var scans []scan
	for i, item := range items {
		if item.Expect != "" && item.Expect != "ocr" {
			continue
		}
		found, err := prepare(registry, item, filepath.Join(scratch, fmt.Sprint(i)))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", item.Path, err)
		}
		if found.pages > 0 {
			scans = append(scans, found)
		}
	}
	if len(scans) == 0 {
		return nil, fmt.Errorf("%s holds no pictures or scanned PDFs", dir)
	}
	// A child's peak memory starts from its parent's, so forget what the drawing took.
	debug.FreeOSMemory()
	return scans, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

// prepare gives a scan of no pages for any other file.
func prepare(registry walk.Registry, item corpus.Item, prefix string) (scan, error) {
	data, err := os.ReadFile(item.Path)
	if err != nil {
		return scan{}, err
	}
	file := format.File{SectionReader: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), Limits: format.DefaultLimits()}
	doc, err := registry.Parse(file)
	if err != nil {
		fmt.Fprintf(os.Stderr, "Leaving out %s: %v\n", item.Path, err)
		return scan{}, nil
	}
	var pages []document.Scan
	for _, page := range doc.Pages {
		pages = append(pages, page.Scans...)
	}
	switch {
	case len(pages) != len(doc.Pages):
		return scan{}, nil
	case slices.Contains([]string{"png", "jpeg", "tiff", "bmp", "gif", "webp"}, doc.Type):
		return scan{Item: item, pages: len(pages), pictures: []string{item.Path}}, nil
	case doc.Type != "pdf":
		return scan{}, nil
	}
	found := scan{Item: item, pages: len(pages)}
	err = registry.Render(file, pages, func(drawn walk.Drawn) error {
		if drawn.Failure != nil {
			return drawn.Failure
		}
		var picture bytes.Buffer
		if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&picture, drawn.Raster.Image); err != nil {
			return err
		}
		path := fmt.Sprintf("%s-%d.png", prefix, len(found.pictures))
		found.pictures = append(found.pictures, path)
		return os.WriteFile(path, picture.Bytes(), 0o600)
	})
	return found, err
}
