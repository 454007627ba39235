package ppocr

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/ocr/raster"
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

// columns is the width at which the cut is drawn. There are few widths, six to each doubling,
// because a runtime prepares and keeps kernels for every shape that it meets.
func (c cut) columns(height int) int {
	wanted := c.Width / c.Height * float64(height) * c.stretch
	width := 32
	for float64(width) < 0.96*wanted {
		width += max(width/8/16, 1) * 16
	}
	return width
}

func (c cut) draw(page *raster.Raster, height int) *raster.Raster {
	picture := page.Sample(c.Region, c.columns(height), height)
	if c.withoutRed {
		return picture.WithoutRed()
	}
	return picture
}

// read gives a reading for each cut, drawn height rows high. Each line is a batch of its own:
// laid end to end, lines change each other's readings.
func (r *recogniser) read(ctx context.Context, page *raster.Raster, cuts []cut, height int) ([]reading, error) {
	// A change of shape costs the runtime as much as a short line, so equal widths go together.
	order := make([]int, len(cuts))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(cuts[b].columns(height), cuts[a].columns(height)) })
	readings := make([]reading, len(cuts))
	for _, i := range order {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		input := recogniserInput.tensor(r.input, cuts[i].draw(page, height))
		r.input = input.Data
		steps, err := r.run(input)
		if err != nil {
			return nil, err
		}
		readings[i] = decode(steps, r.classes)
	}
	return readings, nil
}

// run gives the likeliest class at each step along a line.
func (r *recogniser) run(line inference.Tensor) ([]step, error) {
	outputs, err := r.body.Run(line)
	if err != nil {
		return nil, fmt.Errorf("recognise lines: %w", err)
	}
	features := outputs[0]
	steps, open := r.shortlist.settle(features, outputs[1])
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
