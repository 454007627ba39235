package peers

import (
	"bytes"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/parsers"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/walk"
	"github.com/docmesh/docmesh/tests/bench/measure"
	"github.com/docmesh/docmesh/tests/corpus"
)

// file is a document as docmesh sees it. Its count of pages holds for every contender.
type file struct {
	corpus.Item
	format string
	pages  int
	scans  []document.Scan
	// pictures hold the pages of a scan, for peers that open neither PDF nor a TIFF of several pages.
	pictures []string
}

func countPages(files []file) (pages int) {
	for _, f := range files {
		pages += f.pages
	}
	return pages
}

// survey lists the documents in dir that docmesh can read.
func survey(dir string) ([]file, error) {
	items, err := corpus.Load(dir)
	if err != nil {
		return nil, err
	}
	if err := parsers.Registry().Check(); err != nil {
		return nil, err
	}
	var files []file
	for _, item := range items {
		if strings.HasPrefix(item.Expect, "refuse") {
			continue
		}
		source, err := open(item.Path)
		if err != nil {
			return nil, err
		}
		doc, err := parsers.Registry().Parse(source)
		// The drivers take one path to a line.
		if err != nil || strings.ContainsAny(item.Path, "\r\n") {
			measure.Progress("Leaving out %q: %v", item.Path, err)
			continue
		}
		files = append(files, file{Item: item, format: doc.Type, pages: len(doc.Pages), scans: doc.Scans()})
	}
	return files, nil
}

func open(path string) (format.File, error) {
	data, err := os.ReadFile(path)
	return format.File{SectionReader: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), Limits: format.DefaultLimits()}, err
}

func keep(files []file, wanted func(file) bool) []file {
	return slices.DeleteFunc(slices.Clone(files), func(f file) bool { return !wanted(f) })
}

// isScan holds for a picture, and for a PDF whose every page needs OCR.
func (f file) isScan() bool {
	return slices.Contains([]string{"pdf", "png", "jpeg", "tiff", "bmp", "gif", "webp"}, f.format) &&
		f.pages > 0 && len(f.scans) == f.pages && (f.Expect == "" || f.Expect == "ocr")
}

// draw fills pictures, in a new folder under scratch unless the file is its own picture.
func (f *file) draw(scratch string) error {
	if f.pages == 1 && slices.Contains([]string{"png", "jpeg", "tiff"}, f.format) {
		f.pictures = []string{f.Path}
		return nil
	}
	source, err := open(f.Path)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(scratch, "pages")
	if err != nil {
		return err
	}
	f.pictures = make([]string, f.pages)
	return parsers.Registry().Render(source, f.scans, func(drawn walk.Drawn) error {
		if drawn.Failure != nil {
			return drawn.Failure
		}
		var picture bytes.Buffer
		if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&picture, drawn.Raster.Image); err != nil {
			return err
		}
		f.pictures[drawn.Position] = filepath.Join(dir, fmt.Sprint(drawn.Position, ".png"))
		return os.WriteFile(f.pictures[drawn.Position], picture.Bytes(), 0o600)
	})
}
