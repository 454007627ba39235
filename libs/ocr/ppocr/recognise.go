package ppocr

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

const (
	// stepWidth is the columns of a line that give one step of the model's output.
	stepWidth = 8
	// Lines are laid end to end in strips, nearly all stripWidth wide. A runtime spends as long
	// on a change of shape as on a short line, and keeps kernels for every shape that it has seen.
	stripWidth = 1024
	stripGrain = 256
	spacer     = 16
)

var recogniserInput = newNormaliser([3]float32{0.5, 0.5, 0.5}, [3]float32{0.5, 0.5, 0.5})

// recogniser reads lines.
type recogniser struct {
	body, head inference.Session
	classes    []string
	shortlist  shortlist
	input      []float32
}

// cut says how to draw one line for the recogniser.
type cut struct {
	raster.Region
	// stretch multiplies the line's natural width.
	stretch    float64
	withoutRed bool
}

func (c cut) columns(height int) int {
	return max(int(math.Round(c.Width/c.Height*float64(height)*c.stretch/stepWidth)), 2) * stepWidth
}

func (c cut) draw(page *raster.Raster, height int) *raster.Raster {
	picture := page.Sample(c.Region, c.columns(height), height)
	if c.withoutRed {
		return picture.WithoutRed()
	}
	return picture
}

// read gives a reading for each cut, drawn height rows high.
func (r *recogniser) read(ctx context.Context, page *raster.Raster, cuts []cut, height int) ([]reading, error) {
	widths := make([]int, len(cuts))
	for i, c := range cuts {
		widths[i] = c.columns(height)
	}
	readings := make([]reading, len(cuts))
	for _, strip := range pack(widths) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		r.input = slices.Grow(r.input[:0], 3*height*strip.width)[:3*height*strip.width]
		clear(r.input) // Zero is the padding that the model was trained with.
		for _, placed := range strip.lines {
			recogniserInput.paint(r.input, strip.width, placed.left, cuts[placed.index].draw(page, height))
		}
		steps, err := r.run(inference.Tensor{Shape: []int64{1, 3, int64(height), int64(strip.width)}, Data: r.input})
		if err != nil {
			return nil, err
		}
		for _, placed := range strip.lines {
			readings[placed.index] = decode(steps[placed.left/stepWidth:][:widths[placed.index]/stepWidth], r.classes)
		}
	}
	return readings, nil
}

// run gives the likeliest class at each step along a strip.
func (r *recogniser) run(strip inference.Tensor) ([]step, error) {
	outputs, err := r.body.Run(strip)
	if err != nil {
		return nil, fmt.Errorf("recognise lines: %w", err)
	}
	features := outputs[0]
	steps, open := r.shortlist.settle(features, outputs[1])
	if len(steps)*stepWidth != int(strip.Shape[3]) {
		return nil, errUnknownGraph
	}
	if len(open) == 0 {
		return steps, nil
	}
	size := len(features.Data) / len(steps)
	undecided := make([]float32, 0, len(open)*size)
	for _, i := range open {
		undecided = append(undecided, features.Data[i*size:][:size]...)
	}
	if outputs, err = r.head.Run(inference.Tensor{Shape: []int64{int64(len(open)), int64(size)}, Data: undecided}); err != nil {
		return nil, fmt.Errorf("classify characters: %w", err)
	}
	for n, i := range open {
		steps[i] = likeliest(outputs[0].Data[n*len(r.classes):][:len(r.classes)])
	}
	return steps, nil
}

type strip struct {
	width, used int
	lines       []placement
}

type placement struct{ index, left int }

// pack puts lines of the given widths into strips: the widest first, each where it first fits.
func pack(widths []int) []strip {
	order := make([]int, len(widths))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(widths[b], widths[a]) })
	var strips []strip
	for _, index := range order {
		width := widths[index]
		at := slices.IndexFunc(strips, func(s strip) bool { return s.used+width <= s.width })
		if at < 0 {
			at = len(strips)
			strips = append(strips, strip{width: max(stripWidth, roundUp(width, stripGrain))})
		}
		strips[at].lines = append(strips[at].lines, placement{index, strips[at].used})
		strips[at].used += width + spacer
	}
	for i := range strips {
		strips[i].width = roundUp(strips[i].used-spacer, stripGrain)
	}
	slices.SortStableFunc(strips, func(a, b strip) int { return cmp.Compare(b.width, a.width) })
	return strips
}

func roundUp(value, step int) int { return (value + step - 1) / step * step }
