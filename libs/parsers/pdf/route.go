package pdf

import (
	"image"
	"math"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/layout"
	"github.com/docmesh/docmesh/libs/parsers/ink"
	"github.com/docmesh/docmesh/libs/pdfium"
)

const (
	// Pictures that cover scanShare of the page are taken for a scan. Under pictureShare
	// they are logos and illustrations, and are not looked at.
	scanShare    = 0.5
	pictureShare = 0.1
	// A hidden layer of this many characters is taken to cover its scan.
	fullLayer = 200
	// An outlined letter has about a dozen segments.
	segmentsPerLetter = 12
)

// drawing sums up what a page shows besides its text layer.
type drawing struct {
	// pictures is the share of the page that they cover, and outlines is how many letters its paths could be.
	pictures float32
	outlines int
	// area surrounds both.
	area layout.Rect
}

func (p *page) share(box pdfium.Rect) float32 {
	return p.place(box).Intersect(p.bounds()).Area() / p.bounds().Area()
}

func (p *page) drawing() (drawing, error) {
	var d drawing
	add := func(box pdfium.Rect) {
		if placed := p.place(box).Intersect(p.bounds()); d.area.Area() == 0 {
			d.area = placed
		} else if placed.Area() > 0 {
			d.area = d.area.Union(placed)
		}
	}
	for _, shape := range p.Shapes {
		switch {
		case shape.Kind == pdfium.Picture && int64(shape.Detail) > p.limits.Pixels:
			return d, fault.New(fault.TooLarge, "the PDF has a picture of more than %d pixels; scan it at a lower resolution, or raise the %q limit", p.limits.Pixels, "pixels")
		case shape.Kind == pdfium.Picture && shape.Detail >= 16:
			d.pictures += p.share(shape.Box)
			d.outlines++ // Some printer drivers draw each letter or word as a picture.
			add(shape.Box)
		case shape.Kind == pdfium.Figure && shape.Detail > segmentsPerLetter/2:
			d.outlines += max(1, int(shape.Detail)/segmentsPerLetter/2)
			add(shape.Box)
		}
	}
	for _, annotation := range p.annotations {
		if annotation.Stamp {
			d.pictures += p.share(annotation.Box)
			add(annotation.Box)
		}
	}
	return d, nil
}

// needsOCR reports whether the page shows text that its text layer lacks or has wrong.
func (p *page) needsOCR() (bool, error) {
	if p.layer.garbled != nil || p.layer.misread && p.layer.hidden > p.layer.visible && len(p.Shapes) > 0 {
		return true, nil
	}
	d, err := p.drawing()
	if err != nil {
		return false, err
	}
	chars := p.layer.visible + p.layer.hidden
	switch {
	case chars == 0 && (d.pictures > 0 || d.outlines > 0):
		return true, nil
	case chars == 0 && len(p.Shapes) > 0:
		// A pattern can paint a scan into a plain rectangle.
		d.area = p.bounds()
	case p.layer.hidden >= fullLayer, d.pictures < pictureShare && d.outlines < 40:
		return false, nil
	}
	unknown, known, err := p.drawnText(d.area)
	if err != nil || 2*known > unknown {
		return false, err
	}
	// The labels of a chart are not a picture of text. On a scan, or where the layer is
	// no more than a running head, a few words are what the page says.
	if d.pictures >= scanShare && chars < fullLayer || chars == 0 {
		return unknown >= 10, nil
	}
	return unknown >= 120, nil
}

// drawnText looks at part of the page without its text layer, and measures, in ems, the text
// that shows there. It is known where the layer has characters in the same place.
func (p *page) drawnText(area layout.Rect) (unknown, known float32, err error) {
	const usualScale, mostPixels = 110.0 / 72, 3e6
	scale := min(max(usualScale, 900/max(p.width, p.height)), float32(math.Sqrt(mostPixels/float64(area.Area()))))
	view := p.view(scale)
	view.Part, view.Grey = pixels(area, scale), true
	if view.Part.Empty() {
		return 0, 0, nil
	}
	p.hideKnown()
	drawn, err := p.Render(view)
	grey, ok := drawn.(*image.Gray)
	if err != nil || !ok {
		return 0, 0, err
	}
	lines := ink.Lines(grey)
	if len(lines) == 0 {
		return 0, 0, nil
	}
	// The picture has served, and now marks where the layer's characters are.
	clear(grey.Pix)
	for _, glyph := range p.sheet(false).Glyphs {
		box := pixels(glyph.Box, scale).Sub(view.Part.Min).Intersect(grey.Rect)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				grey.Pix[y*grey.Stride+x] = 1
			}
		}
	}
	for _, line := range lines {
		const probes = 8
		ems := float32(max(line.Dx(), line.Dy())) / float32(min(line.Dx(), line.Dy()))
		covered := 0
		for i := range probes {
			at := line.Min.Add(line.Size().Mul(2*i + 1).Div(2 * probes))
			covered += int(grey.GrayAt(at.X, at.Y).Y)
		}
		if 2*covered >= probes {
			known += ems
		} else {
			unknown += ems
		}
	}
	return unknown, known, nil
}

func pixels(box layout.Rect, scale float32) image.Rectangle {
	return image.Rect(int(box.Left*scale), int(box.Top*scale), int(box.Right*scale), int(box.Bottom*scale))
}
