package ppocr

import (
	"context"
	"fmt"
	"math"

	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

const (
	// The page is resized so that the smallest glyphs, up to the share smallPrint, measure detectedGlyph pixels.
	smallPrint    = 0.3
	detectedGlyph = 6.3
	// maxDetected bounds the pixels that the detector sees of one page.
	maxDetected = 40e6

	// The sides of a tile are multiples of grain. The model needs only 32, but each new shape
	// costs the runtime time and memory.
	grain = 128
	// A larger view is read in tiles, which bounds the detector's memory. Each tile is trusted
	// only up to tileMargin from an edge that it shares.
	tileSide   = 512
	tileMargin = 16

	// Pixels more likely than textLevel to be text form lines, which are kept if they average keepLevel.
	textLevel = 51
	keepLevel = 0.45
)

// detector finds the cores of text lines: strips about half as thick as the print.
type detector struct {
	session inference.Session
	// fixed is true if it takes only tiles of the largest size.
	fixed  bool
	canvas canvas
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

// detect looks at the inked part of the page, resized to suit its print.
func (d *detector) detect(ctx context.Context, page *raster.Raster, ink raster.Ink) ([]core, error) {
	const margin = 8
	view := raster.RegionOf(ink.Bounds)
	scale := detectionScale(ink)
	across, down := newSide(view.Width, scale, margin), newSide(view.Height, scale, margin)
	width, height := across.length, down.length
	at := func(x, y float64) raster.Point {
		return view.At((x-float64(width)/2)/across.scale, (y-float64(height)/2)/down.scale)
	}
	likelihood := make([]byte, width*height)
	for _, rows := range down.tiles {
		for _, columns := range across.tiles {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if d.fixed {
				columns.size, rows.size = tileSide, tileSide
			}
			tile := raster.Region{
				Centre: at(float64(columns.start)+float64(columns.size)/2, float64(rows.start)+float64(rows.size)/2),
				Width:  float64(columns.size) / across.scale, Height: float64(rows.size) / down.scale,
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
		found := core{area: float64(blob.Area) / across.scale / down.scale, pixel: 1 / scale}
		for _, run := range blob.Runs {
			for _, level := range row(int(run.Y))[run.Left:run.Right] {
				sum += int(level)
			}
			y := float64(run.Y) + 0.5
			found.ends = append(found.ends, at(float64(run.Left)+0.5, y), at(float64(run.Right)-0.5, y))
		}
		if blob.Area >= 6 && float64(sum) >= keepLevel*255*float64(blob.Area) {
			found.axis, found.elongation = blob.Axis()
			sin, cos := math.Sincos(found.axis)
			found.axis = math.Atan2(sin/down.scale, cos/across.scale)
			cores = append(cores, found)
		}
	})
	return cores, nil
}

func (d *detector) fill(likelihood []byte, stride int, tile *raster.Raster, columns, rows span) error {
	if tile.Flat() {
		return nil
	}
	d.canvas.reset(1, tile.Width, tile.Height)
	d.canvas.paste(0, 0, tile, 0, tile.Width, 0)
	outputs, err := d.session.Run(d.canvas.tensor())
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

// side is one dimension of what the detector sees.
type side struct {
	length int
	scale  float64
	tiles  []span
}

// newSide covers a length of the page with equal tiles, at about the given scale, with a margin at each end.
func newSide(length, scale float64, margin int) side {
	const overlap = 2 * tileMargin
	wanted := length*scale + float64(2*margin)
	count := max(int(math.Ceil((wanted-overlap)/(tileSide+grain/3-overlap))), 1)
	size := max(int(math.Ceil(((wanted-overlap)/float64(count)+overlap)/grain-0.4)), 1) * grain
	result := side{length: count*(size-overlap) + overlap}
	result.scale = min(float64(result.length-2*margin)/length, 1.15*scale)
	for i := range count {
		start := i * (size - overlap)
		result.tiles = append(result.tiles, span{start: start, size: size, from: start + tileMargin, to: start + size - tileMargin})
	}
	result.tiles[0].from, result.tiles[count-1].to = 0, result.length
	return result
}

func detectionScale(ink raster.Ink) float64 {
	const (
		enlargement = 1.5
		leastSide   = 480
	)
	width, height := float64(ink.Bounds.Dx()), float64(ink.Bounds.Dy())
	scale := leastSide / max(width, height)
	if size := ink.GlyphSize(smallPrint); ink.Dotted {
		scale = detectedGlyph / size // Any larger, and the detector would see the dots.
	} else if size > 0 {
		scale = max(scale, detectedGlyph/size)
	}
	return min(scale, enlargement, math.Sqrt(maxDetected/width/height))
}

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
