package ppocr

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

// recogniser reads lines.
type recogniser struct {
	quick, careful look
	// head is nil where the two give the likeliest class of each step themselves.
	head      inference.Session
	batch     int
	classes   []string
	shortlist shortlist
	canvas    canvas
}

// cut says how to draw one line for the recogniser.
type cut struct {
	raster.Region
	// stretch multiplies the line's natural width.
	stretch              float64
	withoutRed, mirrored bool
}

// columns is the width at which the cut is drawn.
func (c cut) columns(height int) int {
	const leastSteps = 4
	return max(int(math.Round(c.Width/c.Height*float64(height)*c.stretch/stepWidth)), leastSteps) * stepWidth
}

func (c cut) draw(page *raster.Raster, height int) *raster.Raster {
	picture := page.Sample(c.Region, c.columns(height), height)
	if c.withoutRed {
		picture = picture.WithoutRed()
	}
	if c.mirrored {
		picture.Mirror()
	}
	// The tails of the line above would be read as accents.
	picture.EraseIntruders(height / 5)
	return picture
}

// read gives a reading for each cut.
func (r *recogniser) read(ctx context.Context, page *raster.Raster, cuts []cut, with look) ([]reading, error) {
	width, height := with.width, with.height
	widths := make([]int, len(cuts))
	for i, c := range cuts {
		widths[i] = c.columns(height)
	}
	strips := pack(widths, width, 2*height)
	// A line's picture is kept only until its last piece is on a strip.
	pictures := make([]*raster.Raster, len(cuts))
	var steps [][]step
	var waiting queue
	for batch := range slices.Chunk(strips, r.batch) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		r.canvas.reset(len(batch), width, height)
		for index, strip := range batch {
			for number, p := range strip {
				if p.from == 0 {
					pictures[p.line] = cuts[p.line].draw(page, height)
				}
				if r.canvas.paste(index, p.at, pictures[p.line], p.from, p.to, byte(number+1)); p.to == widths[p.line] {
					pictures[p.line] = nil
				}
			}
		}
		outputs, err := with.session.Run(r.canvas.tensor())
		if err != nil {
			return nil, fmt.Errorf("recognise lines: %w", err)
		}
		for index, strip := range batch {
			for _, p := range strip {
				steps = append(steps, r.steps(outputs, (index*width+p.at)/stepWidth, p.width()/stepWidth, &waiting))
			}
		}
		if err := r.classify(&waiting, headBatch); err != nil {
			return nil, err
		}
	}
	if err := r.classify(&waiting, 1); err != nil {
		return nil, err
	}

	lines := make([][]step, len(cuts))
	for i, p := range slices.Concat(strips...) {
		lines[p.line] = splice(lines[p.line], steps[i], p.from/stepWidth)
	}
	readings := make([]reading, len(cuts))
	for i := range readings {
		readings[i] = decode(lines[i], r.classes)
	}
	return readings, nil
}

// steps takes count steps from a run's outputs. Those that it queues are not final until they are classified.
func (r *recogniser) steps(outputs []inference.Tensor, first, count int, waiting *queue) []step {
	part := func(output inference.Tensor) []float32 {
		size := int(output.Shape[2])
		return output.Data[first*size:][:count*size]
	}
	if r.head != nil {
		return r.shortlist.settle(part(outputs[0]), part(outputs[1]), waiting)
	}
	steps, classes, probabilities := make([]step, count), part(outputs[0]), part(outputs[1])
	for i := range steps {
		steps[i] = step{int(classes[i]), probabilities[i]}
	}
	return steps
}

// headBatch steps share one pass over the head's 9 MB of weights.
const headBatch = 48

// queue holds the steps that the shortlist left open, and their features.
type queue struct {
	steps    []*step
	features []float32
}

// classify scores all classes for the steps of the queue, until fewer than least are left.
func (r *recogniser) classify(waiting *queue, least int) error {
	for len(waiting.steps) >= least {
		count, size := min(len(waiting.steps), headBatch), len(waiting.features)/len(waiting.steps)
		// The last batch is padded to one of a few shapes.
		const grain = headBatch / 4
		rows := (count + grain - 1) / grain * grain
		waiting.features = append(waiting.features, make([]float32, (rows-count)*size)...)
		outputs, err := r.head.Run(inference.Tensor{Shape: []int64{int64(rows), int64(size)}, Data: waiting.features[:rows*size]})
		if err != nil {
			return fmt.Errorf("classify characters: %w", err)
		}
		for i, open := range waiting.steps[:count] {
			*open = likeliest(outputs[0].Data[i*len(r.classes):][:len(r.classes)])
		}
		waiting.steps, waiting.features = waiting.steps[count:], waiting.features[count*size:]
	}
	return nil
}
