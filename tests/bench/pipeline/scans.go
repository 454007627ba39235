package pipeline

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	_ "image/jpeg" // For DecodeConfig.
	_ "image/png"
	"os"
	"path/filepath"
	"slices"

	"github.com/docmesh/docmesh/tests/corpus"
)

// fullPages returns count scanned pages, half of them as pictures and half in PDF files, and says where they came from.
// They are the corpus's pictures, if it has enough, or else drawn.
func (a *author) fullPages(folder string, count int) (scans []file, origin string, err error) {
	const (
		enough = 8
		// A4 at 200 dpi.
		width, height, dpi = 1654, 2339, 200
	)
	sources, err := pictures(folder)
	if err != nil {
		return nil, "", err
	}
	origin = fmt.Sprintf("the corpus's %d JPEG and PNG scans in turn, each copy with bytes of its own", len(sources))
	if len(sources) < enough {
		sources, origin = repeat(count, func(int) file { return a.picture(width, height, pageLines) }), "drawn A4 pages of 300 English words"
	}
	for i := range count {
		scan := sources[i%len(sources)]
		a.made++
		scan.key = fmt.Sprintf("%07d-%s%s", a.made, cmp.Or(scan.language, "any"), filepath.Ext(scan.key))
		// Bytes after a picture's end change its hash, which is all that a cache goes by.
		scan.content = fmt.Append(slices.Clip(scan.content), a.made)
		if (i+i/len(sources))%2 == 1 {
			scan = a.bind(dpi, scan)
			scan.content = fmt.Appendf(scan.content, "%% %d\n", a.made)
		}
		scans = append(scans, scan)
	}
	return scans, origin, a.err
}

// pictures reads the corpus's scans that are one picture of a whole page.
func pictures(folder string) (found []file, err error) {
	const leastPixels = 300_000
	items, err := corpus.Load(folder)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		if item.Expect != "" && (item.Expect != "ocr" || item.Truth == "") {
			continue
		}
		scan := file{language: item.Language, pages: 1, scanned: 1}
		if scan.content, err = os.ReadFile(item.Path); err != nil {
			return nil, err
		}
		size, kind, err := image.DecodeConfig(bytes.NewReader(scan.content))
		if err != nil || kind != "jpeg" && kind != "png" || size.Width*size.Height < leastPixels {
			continue
		}
		if scan.key = "scan." + kind; item.Truth != "" {
			truth, err := os.ReadFile(item.Truth)
			if err != nil {
				return nil, err
			}
			scan.text = string(truth)
		}
		found = append(found, scan)
	}
	return found, nil
}
