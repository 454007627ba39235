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

// columns is the width at which the cut is drawn. There are few widths, and fewer for the rare
// second looks, because a runtime keeps about 3 MB of kernels for every shape that it meets.
func (c cut) columns(height int) int {
	const grain = 16
	parts := 6
	if height == carefulHeight {
		parts = 4
	}
	wanted := c.Width / c.Height * float64(height) * c.stretch
	width := 2 * grain
	for float64(width) < 0.94*wanted {
		width += max(width/parts/grain, 1) * grain
	}
	return width
}

func (c cut) draw(page *raster.Raster, height int) *raster.Raster {
	picture := page.Sample(c.Region, c.columns(height), height)
	if c.withoutRed {
		picture = picture.WithoutRed()
	}
	// The tails of the line above would be read as accents.
	picture.EraseIntruders(height / 5)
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
	steps := make([][]step, len(cuts))
	var waiting queue
	for n, i := range order {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		input := recogniserInput.tensor(r.input, cuts[i].draw(page, height))
		r.input = input.Data
		outputs, err := r.body.Run(input)
		if err != nil {
			return nil, fmt.Errorf("recognise line: %w", err)
		}
		steps[i] = r.shortlist.settle(outputs[0], outputs[1], &waiting)
		for len(waiting.steps) >= headBatch || len(waiting.steps) > 0 && n == len(order)-1 {
			if err := r.classify(&waiting); err != nil {
				return nil, err
			}
		}
	}
	readings := make([]reading, len(cuts))
	for i := range readings {
		readings[i] = decode(steps[i], r.classes)
	}
	return readings, nil
}

// headBatch steps share one pass over the head's 9 MB of weights.
const headBatch = 48

// queue holds the steps that the shortlist left open, and their features.
type queue struct {
	steps    []*step
	features []float32
}

// classify scores all classes for the first batch of the queue, and takes it off.
func (r *recogniser) classify(waiting *queue) error {
	count, size := min(len(waiting.steps), headBatch), len(waiting.features)/len(waiting.steps)
	outputs, err := r.head.Run(inference.Tensor{Shape: []int64{int64(count), int64(size)}, Data: waiting.features[:count*size]})
	if err != nil {
		return fmt.Errorf("classify characters: %w", err)
	}
	for i, open := range waiting.steps[:count] {
		*open = likeliest(outputs[0].Data[i*len(r.classes):][:len(r.classes)])
	}
	waiting.steps, waiting.features = waiting.steps[count:], waiting.features[count*size:]
	return nil
}
