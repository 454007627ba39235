// Package ppocr reads pages with the PP-OCRv6 models.
package ppocr

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"runtime/debug"
	"slices"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/inference/onnx"
	"github.com/docmesh/docmesh/libs/ocr"
	"github.com/docmesh/docmesh/libs/ocr/models"
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

// Engine implements ocr.Engine. Nothing that it read before changes how it reads a page.
type Engine struct {
	detector   detector
	recogniser recogniser
}

// New compiles the models.
func New(runtime inference.Runtime, set *models.Set, threads int) (*Engine, error) {
	e := &Engine{}
	if err := e.compile(runtime, set, inference.Options{Threads: threads}); err != nil {
		return nil, errors.Join(fmt.Errorf("open the PP-OCR models: %w", err), e.Close())
	}
	debug.FreeOSMemory() // Rewriting the graphs leaves several copies of the weights behind.
	return e, nil
}

func (e *Engine) compile(runtime inference.Runtime, set *models.Set, options inference.Options) error {
	g, err := newGraphs(set)
	if err != nil {
		return err
	}
	detecting := options
	if runtime.FastIntegers() {
		layers, err := g.quantise()
		if err != nil {
			return err
		}
		// Between 8-bit layers, narrow floats speed up the recogniser but not the detector.
		detecting.Exact = layers > 0
	}
	if err := isolatePieces(g.body); err != nil {
		return err
	}
	compile := func(session *inference.Session, model *onnx.Model, options inference.Options, shape ...int64) {
		if err == nil {
			copy(model.InputShape, shape)
			*session, err = runtime.Compile(model.Bytes(), options)
		}
	}
	r := &e.recogniser
	r.classes, r.batch = g.classes, runtime.Batch()
	r.quick, r.careful = look{width: quickWidth, height: quickHeight}, look{width: carefulWidth, height: carefulHeight}
	// A page has far fewer tiles and second looks than it has strips.
	batch := func(share int) int64 { return int64(max(r.batch/share, 1)) }
	if e.detector.fixed = r.batch > 1; e.detector.fixed {
		g.pickInBody()
		compile(&e.detector.session, g.detector, detecting, batch(8), tileSide, tileSide)
	} else {
		var head *onnx.Model
		head, r.shortlist = g.splitHead()
		compile(&r.head, head, options)
		compile(&e.detector.session, g.detector, detecting, 1)
	}
	compile(&r.careful.session, g.body, options, batch(4), carefulHeight, carefulWidth)
	compile(&r.quick.session, g.body, options, batch(1), quickHeight, quickWidth)
	return err
}

// Name implements ocr.Engine.
func (e *Engine) Name() string { return models.Name }

// Close implements ocr.Engine.
func (e *Engine) Close() (err error) {
	for _, session := range []inference.Session{e.detector.session, e.recogniser.quick.session, e.recogniser.careful.session, e.recogniser.head} {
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
	s := &scan{Engine: e, page: page, glyphs: ink.Glyphs}
	cores, err := e.detector.detect(ctx, page, ink)
	if err != nil {
		return ocr.Result{}, err
	}
	angle := mainAxis(cores)
	lines := s.lines(cores, angle)
	quarters, err := s.orient(ctx, lines, angle)
	if err != nil {
		return ocr.Result{}, err
	}
	if quarters != 0 {
		angle += float64(quarters) * math.Pi / 2
		lines = s.lines(cores, angle)
	}
	if err := s.glance(ctx, lines); err != nil {
		return ocr.Result{}, err
	}
	if lines, err = s.reverse(ctx, lines); err != nil {
		return ocr.Result{}, err
	}
	if err := s.review(ctx, lines); err != nil {
		return ocr.Result{}, err
	}
	illegible := slices.DeleteFunc(slices.Clone(lines), (*line).isLegible)
	lines = slices.DeleteFunc(lines, func(l *line) bool { return !l.isLegible() })
	missed, err := s.rescue(ctx, lines, angle)
	if err != nil {
		return ocr.Result{}, err
	}

	lines = append(lines, missed...)
	var found []document.Line
	for _, l := range lines {
		found = append(found, document.Line{Text: l.reading.text, Confidence: float32(l.reading.confidence)})
	}
	regions := regionsOf(lines)
	result := ocr.NewResult(page.Bounds(), angle, found, regions)
	result.Unread = unread(ink.Glyphs, illegible, regions)
	return result, nil
}

// scan is the work on one page.
type scan struct {
	*Engine
	page   *raster.Raster
	glyphs []image.Rectangle
}

// lines makes lines of the cores, on a page whose rows run at angle.
func (s *scan) lines(cores []core, angle float64) []*line {
	regions := make([]raster.Region, len(cores))
	for i, found := range cores {
		regions[i] = found.line(angle)
	}
	return s.fit(extend(regions, s.glyphs, angle))
}

// fit makes a line of each stretch of print that the regions cover.
func (s *scan) fit(regions []raster.Region) (lines []*line) {
	for _, region := range join(regions) {
		lines = append(lines, measure(s.page, region))
	}
	return split(lines)
}
