package ofd

import (
	"bytes"
	"image"
	"io"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/vector"

	"github.com/docmesh/docmesh/libs/layout"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/picture"
	"github.com/docmesh/docmesh/libs/parsers/route"
)

func (p *page) read(placed placedPicture) ([]byte, error) {
	part, err := p.Open(placed.part)
	if err != nil {
		return nil, err
	}
	defer part.Close()
	return io.ReadAll(part)
}

// density is a picture's pixels to the point, or 0 where its header does not tell.
func (p *page) density(index int) float32 {
	data, _ := p.read(p.pictures[index]) // Painting it reports the failure.
	config, _, _ := image.DecodeConfig(bytes.NewReader(data))
	width, height := p.pictures[index].place.scales()
	return max(float32(config.Width)/width, float32(config.Height)/height)
}

func (p *page) raster() (format.Raster, error) {
	scale := p.survey(p.density).Scale(false)
	drawn, err := p.paint(image.Rectangle{Max: route.Size(p.Width, p.Height, scale)}, scale)
	return format.Raster{Image: drawn, Known: p.Page().Lines}, err
}

// Paint implements route.Painter.
func (p *page) Paint(part image.Rectangle, scale float32) (*image.Gray, error) {
	drawn, err := p.paint(part, scale)
	if err != nil {
		return nil, err
	}
	grey := image.NewGray(drawn.Rect)
	for i := range grey.Pix {
		grey.Pix[i] = drawn.Pix[4*i+1]
	}
	return grey, nil
}

func white(bounds image.Rectangle) *image.RGBA {
	canvas := image.NewRGBA(bounds)
	draw.Draw(canvas, bounds, image.White, image.Point{}, draw.Src)
	return canvas
}

// paint draws the pictures and the outlines, which is all that can hold unknown text.
// The darkest colour wins, so that a seal hides nothing.
func (p *page) paint(part image.Rectangle, scale float32) (*image.RGBA, error) {
	canvas := white(image.Rectangle{Max: part.Size()})
	toCanvas := matrix{scale, 0, 0, scale, -float32(part.Min.X), -float32(part.Min.Y)}
	for i, placed := range p.pictures {
		place := placed.place.then(toCanvas)
		target := enclosing(place.rect(layout.Rect{Right: 1, Bottom: 1})).Intersect(canvas.Rect)
		if target.Empty() || place[0]*place[3] == place[1]*place[2] {
			continue
		}
		data, err := p.read(placed)
		if err != nil {
			return nil, err
		}
		source, err := picture.Decode(data, p.limits)
		if err != nil {
			return nil, err
		}
		size := source.Bounds().Size()
		m := matrix{1 / float32(size.X), 0, 0, 1 / float32(size.Y)}.then(place)
		layer := canvas
		if i > 0 {
			layer = white(target)
		}
		draw.ApproxBiLinear.Transform(layer, f64.Aff3{float64(m[0]), float64(m[2]), float64(m[4]), float64(m[1]), float64(m[3]), float64(m[5])},
			source, source.Bounds(), draw.Src, nil)
		for y := target.Min.Y; i > 0 && y < target.Max.Y; y++ {
			row := canvas.Pix[canvas.PixOffset(target.Min.X, y):]
			for x, shade := range layer.Pix[layer.PixOffset(target.Min.X, y):][:4*target.Dx()] {
				row[x] = min(row[x], shade)
			}
		}
	}
	var pen vector.Rasterizer
	for _, o := range p.outlines {
		o.fill(canvas, toCanvas, &pen)
	}
	return canvas, nil
}

func enclosing(r layout.Rect) image.Rectangle {
	return image.Rect(int(math.Floor(float64(r.Left))), int(math.Floor(float64(r.Top))), int(r.Right)+1, int(r.Bottom)+1)
}

func (o outline) fill(canvas *image.RGBA, toCanvas matrix, pen *vector.Rasterizer) {
	box := enclosing(toCanvas.rect(o.box))
	target := box.Intersect(canvas.Rect)
	// A shape far larger than the canvas is a background, and one with rounded corners would black out its text.
	if target.Empty() || max(box.Dx(), box.Dy()) > 4*max(canvas.Rect.Dx(), canvas.Rect.Dy()) || min(o.box.Width(), o.box.Height()) > 2*float32(len(o.segments))+30 {
		return
	}
	pen.Reset(target.Dx(), target.Dy())
	m := toCanvas.then(matrix{1, 0, 0, 1, -float32(target.Min.X), -float32(target.Min.Y)})
	for _, s := range o.segments {
		x0, y0 := m.point(s.points[0], s.points[1])
		x1, y1 := m.point(s.points[2], s.points[3])
		x2, y2 := m.point(s.points[4], s.points[5])
		switch s.operator {
		case 'M':
			pen.ClosePath()
			pen.MoveTo(x0, y0)
		case 'L':
			pen.LineTo(x0, y0)
		case 'Q':
			pen.QuadTo(x0, y0, x1, y1)
		case 'B':
			pen.CubeTo(x0, y0, x1, y1, x2, y2)
		}
	}
	pen.ClosePath()
	pen.Draw(canvas, target, image.Black, image.Point{})
}
