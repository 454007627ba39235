// Package tesseract is the second OCR engine: the tesseract program, run once for each page.
package tesseract

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/ocr"
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

// Name identifies the engine in results.
const Name = "tesseract"

const (
	// Smaller print than readableGlyph pixels is enlarged, as far as maxPixels allows.
	readableGlyph = 16
	maxPixels     = 40e6
	// segmentation is "sparse text". The default takes the cells of a form for pictures and drops them.
	segmentation = "11"
	// maxSide is the longest side that Tesseract accepts.
	maxSide = 32767
	// A reading less confident than convincing may be of a page that is the wrong way up.
	convincing = 0.7
	// leastRed is the share of a page that a small seal inks.
	leastRed = 0.0005
	// sampleSide, in glyphs, is the side of the patch on which the turns are compared.
	sampleSide = 40
)

// Engine implements ocr.Engine.
type Engine struct {
	install   Install
	languages string
}

// New checks the installation. Languages are Tesseract's names, joined with "+".
func New(languages string) (*Engine, error) {
	install, err := Inspect(languages)
	if err != nil {
		return nil, err
	}
	return &Engine{install: install, languages: languages}, nil
}

// Name implements ocr.Engine.
func (e *Engine) Name() string { return Name }

// Close implements ocr.Engine.
func (e *Engine) Close() error { return nil }

// Recognise implements ocr.Engine.
func (e *Engine) Recognise(ctx context.Context, picture image.Image) (ocr.Result, error) {
	page := raster.From(picture)
	ink := page.Ink()
	if ink.Bounds.Empty() {
		return ocr.NewResult(page.Bounds(), 0, nil, nil), nil
	}
	// Tesseract takes a seal, and the text under it, for a picture. Red print is read by itself.
	var redInk *raster.Raster
	if red, dark := page.RedShare(); red > leastRed && dark > red/4 {
		page, redInk = page.WithoutRed(), page.OnlyRed()
	}
	page = page.Grey()
	size := max(ink.GlyphSize(0.5), 1)
	view := page.Bounds().Around(lineAngle(ink.Glyphs, size))
	scale := min(max(1, min(readableGlyph/size, 3, math.Sqrt(maxPixels/view.Width/view.Height))), maxSide/max(view.Width, view.Height))

	best, err := e.read(ctx, page, view, scale)
	if err != nil {
		return ocr.Result{}, err
	}
	if best.confidence() < convincing {
		quarters, err := e.bestTurn(ctx, page, samplePatch(ink, size, view), scale)
		if err != nil {
			return ocr.Result{}, err
		}
		if quarters != 0 {
			turned, err := e.read(ctx, page, view.Turned(quarters), scale)
			if err != nil {
				return ocr.Result{}, err
			}
			if turned.merit > best.merit {
				best = turned
			}
		}
	}
	if redInk != nil {
		red, err := e.read(ctx, redInk, best.view, scale)
		if err != nil {
			return ocr.Result{}, err
		}
		best.addConvincing(red)
	}
	return ocr.NewResult(page.Bounds(), best.view.Angle, best.lines, best.regions), nil
}

// reading is the text of a page at one angle.
type reading struct {
	view    raster.Region
	lines   []document.Line
	regions []raster.Region
	// merit sums the confidence of the characters in level lines, counting doubtful ones for little.
	merit      float64
	belief     float64
	characters int
}

func (r reading) confidence() float64 { return r.belief / float64(max(r.characters, 1)) }

// addConvincing adds the sure lines of another reading, where there is none yet.
func (r *reading) addConvincing(other reading) {
	for i, line := range other.lines {
		taken := slices.ContainsFunc(r.regions, func(region raster.Region) bool {
			at := region.Locate(other.regions[i].Centre)
			return math.Abs(at.X) < region.Width/2 && math.Abs(at.Y) < region.Height/2
		})
		if line.Confidence >= convincing && !taken {
			r.lines, r.regions = append(r.lines, line), append(r.regions, other.regions[i])
		}
	}
}

func (e *Engine) read(ctx context.Context, page *raster.Raster, view raster.Region, scale float64) (reading, error) {
	level := page.Sample(view, max(int(view.Width*scale), 1), max(int(view.Height*scale), 1))
	table, err := e.install.read(ctx, level, "-l", e.languages, "--psm", segmentation, "-c", "tessedit_create_tsv=1")
	if err != nil {
		return reading{}, err
	}
	result := reading{view: view}
	for _, found := range parseTSV(table) {
		box := raster.RegionOf(found.bounds)
		confidence := found.belief / float64(found.characters)
		result.lines = append(result.lines, document.Line{Text: found.text(), Confidence: float32(confidence)})
		result.regions = append(result.regions, raster.Region{
			Centre: view.At(box.Centre.X/scale-view.Width/2, box.Centre.Y/scale-view.Height/2),
			Width:  box.Width / scale, Height: box.Height / scale, Angle: view.Angle,
		})
		result.characters += found.characters
		// Tesseract reads some sideways lines too, and they are no sign of an upright page.
		if box.Height < 2*box.Width {
			result.belief += found.belief
			result.merit += found.belief * confidence * confidence
		}
	}
	return result, nil
}

// samplePatch is a square of the page around one of the glyphs in the middle of its print.
func samplePatch(ink raster.Ink, size float64, view raster.Region) raster.Region {
	if len(ink.Glyphs) < sampleSide*4 {
		return view
	}
	centre := raster.RegionOf(ink.Glyphs[len(ink.Glyphs)/2]).Centre
	return raster.Region{Centre: centre, Width: sampleSide * size, Height: sampleSide * size, Angle: view.Angle}
}

func (e *Engine) bestTurn(ctx context.Context, page *raster.Raster, patch raster.Region, scale float64) (int, error) {
	best, bestMerit := 0, 0.0
	for quarters := range 4 {
		trial, err := e.read(ctx, page, patch.Turned(quarters), scale)
		if err != nil {
			return 0, err
		}
		if trial.merit > bestMerit {
			best, bestMerit = quarters, trial.merit
		}
	}
	return best, nil
}
