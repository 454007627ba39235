package ppocr

import (
	"context"
	"fmt"
	"math"

	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

const (
	// grain is what the sides of the detector's input must be multiples of.
	grain = 32
	// A larger view is read in tiles, which bounds the detector's memory. Each tile is trusted
	// only up to tileMargin from an edge that it shares.
	tileSide   = 1024
	tileMargin = 32

	// Pixels more likely than textLevel to be text form lines, which are kept if they average keepLevel.
	textLevel = 51
	keepLevel = 0.45
)

// The detector's normalisation, for blue, green and red.
var detectorInput = newNormaliser([3]float32{0.485, 0.456, 0.406}, [3]float32{0.229, 0.224, 0.225})

// detector finds the cores of text lines: strips about half as thick as the print.
type detector struct {
	session inference.Session
	input   []float32
}

// core is the middle strip of one line, as points of the page.
type core struct {
	// ends are the centres of the first and the last pixel in each of its rows.
	ends []raster.Point
	// area is in the page's pixels, and pixel is the side of one of the detector's in them.
	area, pixel float64
	// axis is its direction, up to a half turn, and elongation its length over its thickness.
	axis, elongation float64
}

// detect looks at a view of the page, resized by scale.
func (d *detector) detect(ctx context.Context, page *raster.Raster, view raster.Region, scale float64) ([]core, error) {
	width, height := roundUp(view.Width*scale, grain), roundUp(view.Height*scale, grain)
	at := func(x, y float64) raster.Point {
		return view.At((x-float64(width)/2)/scale, (y-float64(height)/2)/scale)
	}
	likelihood := make([]byte, width*height)
	for _, rows := range tiles(height) {
		for _, columns := range tiles(width) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			tile := raster.Region{
				Centre: at(float64(columns.start)+float64(columns.size)/2, float64(rows.start)+float64(rows.size)/2),
				Width:  float64(columns.size) / scale, Height: float64(rows.size) / scale, Angle: view.Angle,
			}
			if err := d.fill(likelihood, width, page.Sample(tile, columns.size, rows.size), columns, rows); err != nil {
				return nil, err
			}
		}
	}

	var cores []core
	row := func(y int) []byte { return likelihood[y*width:][:width] }
	raster.Blobs(height, row, textLevel, true, func(blob *raster.Blob) {
		sum := 0
		found := core{area: float64(blob.Area) / scale / scale, pixel: 1 / scale}
		for _, run := range blob.Runs {
			for _, level := range row(int(run.Y))[run.Left:run.Right] {
				sum += int(level)
			}
			y := float64(run.Y) + 0.5
			found.ends = append(found.ends, at(float64(run.Left)+0.5, y), at(float64(run.Right)-0.5, y))
		}
		if blob.Area >= 6 && float64(sum) >= keepLevel*255*float64(blob.Area) {
			found.axis, found.elongation = blob.Axis()
			found.axis += view.Angle
			cores = append(cores, found)
		}
	})
	return cores, nil
}

func (d *detector) fill(likelihood []byte, stride int, tile *raster.Raster, columns, rows span) error {
	if tile.Flat() {
		return nil
	}
	d.input = detectorInput.planes(d.input[:0], tile)
	outputs, err := d.session.Run(inference.Tensor{Shape: []int64{1, 3, int64(tile.Height), int64(tile.Width)}, Data: d.input})
	if err != nil {
		return fmt.Errorf("detect lines: %w", err)
	}
	if len(outputs[0].Data) != tile.Width*tile.Height {
		return fmt.Errorf("detect lines: the model gives the shape %v: it is not a PP-OCR detector", outputs[0].Shape)
	}
	for y := rows.from; y < rows.to; y++ {
		from := outputs[0].Data[(y-rows.start)*tile.Width:]
		for x := columns.from; x < columns.to; x++ {
			likelihood[y*stride+x] = byte(255 * from[x-columns.start])
		}
	}
	return nil
}

// span places a tile along one side: it covers size pixels from start, and is trusted for from..to.
type span struct{ start, size, from, to int }

func tiles(length int) []span {
	count := max((length-2*tileMargin+tileSide-2*tileMargin-1)/(tileSide-2*tileMargin), 1)
	size := roundUp(float64(length+2*tileMargin*(count-1))/float64(count), grain)
	spans := make([]span, count)
	for i := range spans {
		start := min(i*(size-2*tileMargin), length-size)
		spans[i] = span{start: start, size: size, to: length}
		if i > 0 {
			spans[i].from = start + tileMargin
			spans[i-1].to = spans[i].from
		}
	}
	return spans
}

func roundUp(value float64, step int) int { return max(int(math.Ceil(value/float64(step))), 1) * step }

const (
	// Only a core this elongated says which way it runs.
	directional = 4
	// growth is how far a line reaches beyond its core, as in the detector's training.
	growth = 1.4
)

// line grows a core to the whole line. Its axes are the nearest to those of a page whose lines run at angle.
func (c core) line(angle float64) raster.Region {
	if c.elongation >= directional {
		angle += math.Remainder(c.axis-angle, math.Pi/2)
	}
	low, high := raster.Point{X: math.Inf(1), Y: math.Inf(1)}, raster.Point{X: math.Inf(-1), Y: math.Inf(-1)}
	for _, end := range c.ends {
		p := end.Turned(-angle)
		low, high = raster.Point{X: min(low.X, p.X), Y: min(low.Y, p.Y)}, raster.Point{X: max(high.X, p.X), Y: max(high.Y, p.Y)}
	}
	width, height := high.X-low.X+c.pixel, high.Y-low.Y+c.pixel
	margin := growth * c.area / (2 * (width + height))
	centre := raster.Point{X: (low.X + high.X) / 2, Y: (low.Y + high.Y) / 2}.Turned(angle)
	return raster.Region{Centre: centre, Width: width + 2*margin, Height: height + 2*margin, Angle: angle}
}

// normaliser maps the levels of blue, green and red to a model's input.
type normaliser [3][256]float32

func newNormaliser(mean, deviation [3]float32) *normaliser {
	var table normaliser
	for channel := range table {
		for level := range table[channel] {
			table[channel][level] = (float32(level)/255 - mean[channel]) / deviation[channel]
		}
	}
	return &table
}

// planes appends the picture's blue, green and red planes to input.
func (n *normaliser) planes(input []float32, picture *raster.Raster) []float32 {
	for channel := range n {
		table, offset := &n[channel], min(2-channel, picture.Channels()-1)
		for y := range picture.Height {
			row := picture.Row(y)
			for x := offset; x < len(row); x += picture.Step {
				input = append(input, table[row[x]])
			}
		}
	}
	return input
}
