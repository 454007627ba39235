// Package ppocr reads pages with the PP-OCRv6 models.
package ppocr

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/inference/onnx"
	"github.com/docmesh/docmesh/libs/ocr"
	"github.com/docmesh/docmesh/libs/ocr/models"
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

const (
	quickHeight   = 32
	carefulHeight = 48
)

// Engine implements ocr.Engine. Nothing that it read before changes how it reads a page.
type Engine struct {
	detector detector
	// quick reads every line, and careful those that it doubts.
	quick, careful recogniser
}

// New compiles the models.
func New(runtime inference.Runtime, set *models.Set, threads int) (*Engine, error) {
	e := &Engine{}
	if err := e.compile(runtime, set, inference.Options{Threads: threads}); err != nil {
		return nil, errors.Join(fmt.Errorf("open the PP-OCR models: %w", err), e.Close())
	}
	return e, nil
}

func (e *Engine) compile(runtime inference.Runtime, set *models.Set, options inference.Options) (err error) {
	if e.detector.session, err = runtime.Compile(set.Detector, options); err != nil {
		return err
	}
	e.quick.height, e.careful.height = quickHeight, carefulHeight
	for _, r := range []*recogniser{&e.quick, &e.careful} {
		model, err := onnx.Parse(set.Recogniser)
		if err != nil {
			return err
		}
		dictionary := set.Dictionary
		if dictionary == nil {
			dictionary = strings.Split(strings.TrimSuffix(model.Metadata["character"], "\n"), "\n")
		}
		r.classes = slices.Concat([]string{""}, dictionary, []string{" "})
		if err := setHeight(model, r.height); err != nil {
			return err
		}
		if r.session, err = runtime.Compile(model.Bytes(), options); err != nil {
			return err
		}
	}
	return nil
}

// Name implements ocr.Engine.
func (e *Engine) Name() string { return models.Name }

// Close implements ocr.Engine.
func (e *Engine) Close() (err error) {
	for _, session := range []inference.Session{e.detector.session, e.quick.session, e.careful.session} {
		if session != nil {
			err = errors.Join(err, session.Close())
		}
	}
	return err
}

// Recognise implements ocr.Engine.
func (e *Engine) Recognise(ctx context.Context, picture image.Image) (ocr.Result, error) {
	page := raster.From(picture)
	ink := page.Ink()
	if ink.Bounds.Empty() {
		return ocr.NewResult(page.Bounds(), 0, nil, nil), nil
	}
	s := &scan{Engine: e, page: page, glances: map[raster.Region]reading{}}
	angle, regions, err := s.findLines(ctx, ink)
	if err != nil {
		return ocr.Result{}, err
	}

	var lines []document.Line
	var places []raster.Region
	for _, region := range regions {
		if err := ctx.Err(); err != nil {
			return ocr.Result{}, err
		}
		read, err := s.readAnyWay(region)
		if err != nil {
			return ocr.Result{}, err
		}
		if read.confidence >= legible {
			lines = append(lines, document.Line{Text: read.text, Confidence: float32(read.confidence)})
			places = append(places, region)
		}
	}
	return ocr.NewResult(page.Bounds(), angle, lines, places), nil
}

// scan is the work on one page.
type scan struct {
	*Engine
	page *raster.Raster
	// glances remembers the quick readings, so that lines sampled for orientation are read once.
	glances map[raster.Region]reading
}

const (
	// The page is resized so that the glyphs at the share smallPrint measure detectedGlyph pixels.
	smallPrint    = 0.3
	detectedGlyph = 7.0
	// maxDetected bounds the pixels that the detector sees of one page.
	maxDetected = 40e6
	// A page further than maxTilt from level is detected again, upright.
	maxTilt = 5 * math.Pi / 180
)

// findLines returns the angle of the page's lines, and the lines.
func (s *scan) findLines(ctx context.Context, ink raster.Ink) (float64, []raster.Region, error) {
	view := raster.RegionOf(ink.Bounds)
	scale := detectionScale(ink, view)
	view.Width, view.Height = view.Width+8/scale, view.Height+8/scale
	cores, err := s.detector.detect(ctx, s.page, view, scale)
	if err != nil {
		return 0, nil, err
	}
	angle, err := s.orient(cores)
	if err != nil {
		return 0, nil, err
	}
	if math.Abs(angle) > maxTilt {
		if cores, err = s.detector.detect(ctx, s.page, view.Around(angle), scale); err != nil {
			return 0, nil, err
		}
	}
	lines := make([]raster.Region, len(cores))
	for i, found := range cores {
		lines[i] = found.line(angle)
	}
	return angle, lines, nil
}

func detectionScale(ink raster.Ink, view raster.Region) float64 {
	const (
		enlargement = 1.5
		leastSide   = 480
	)
	scale := leastSide / max(view.Width, view.Height)
	if size := ink.GlyphSize(smallPrint); size > 0 {
		scale = max(scale, detectedGlyph/size)
	}
	return min(scale, enlargement, math.Sqrt(maxDetected/view.Width/view.Height))
}
