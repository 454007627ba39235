package pdf

import (
	"image"
	"math"

	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/pdfium"
)

const (
	// Scales are in pixels to the point.
	drawnScale  = 200.0 / 72
	finestScale = 420.0 / 72
	// A page smaller than this gets more pixels, for nothing is lost by it.
	fewestPixels = 1e6
	// Past finestScale, a scan keeps its own resolution up to usualPixels.
	usualPixels = 9e6
	mostPixels  = 60e6
)

func render(file format.File, indexes []int, yield func(format.Raster) error) error {
	doc, err := open(file)
	if err != nil {
		return err
	}
	defer doc.Close()
	r := reader{doc: doc, limits: file.Limits}
	defer r.release()
	for _, index := range indexes {
		p, err := r.page(index)
		if err != nil {
			return err
		}
		raster := format.Raster{Known: p.sheet(true).Page().Lines}
		p.hideKnown()
		view := p.view(p.scale())
		view.Grey = p.IsGrey()
		if len(p.Shapes) == 1 {
			view.Plain = isPrintOnPaper
		}
		if raster.Image, err = p.Render(view); err != nil {
			return named(err)
		}
		if err := yield(raster); err != nil {
			return err
		}
	}
	return nil
}

// hideKnown leaves the good text out of what is drawn.
func (p *page) hideKnown() {
	p.HideText(p.layer.garbled)
	for _, annotation := range p.annotations {
		if annotation.Text != "" || annotation.Ticked {
			p.Hide(annotation)
		}
	}
}

func (p *page) view(scale float32) pdfium.View {
	size := image.Pt(max(1, int(p.width*scale+0.5)), max(1, int(p.height*scale+0.5)))
	return pdfium.View{Size: size, Part: image.Rectangle{Max: size}, Turns: (p.turns - p.Turns) & 3}
}

// scale is a scan's own resolution, so that its pixels reach OCR as they are.
// What is drawn with fonts or paths gets at least drawnScale.
func (p *page) scale() float32 {
	giving := func(pixels float64) float32 { return float32(math.Sqrt(pixels / float64(p.bounds().Area()))) }
	var own, covered float32
	drawn := p.layer.garbled != nil
	for _, shape := range p.Shapes {
		if shape.Kind == pdfium.Figure && shape.Detail > segmentsPerLetter/2 {
			drawn = true
		} else if share := p.share(shape.Box); shape.Kind == pdfium.Picture {
			// A scan may come in strips, but a small logo does not set the resolution.
			if covered += share; share > 0.02 && shape.Density > own {
				own = shape.Density
			}
		}
	}
	if drawn || covered < scanShare || own == 0 {
		return min(max(min(own, finestScale), drawnScale, giving(fewestPixels)), giving(mostPixels))
	}
	if own > finestScale {
		own = min(own, max(300.0/72, giving(usualPixels)))
	}
	return min(own, giving(mostPixels))
}

// isPrintOnPaper reports whether pixels are mostly light and partly dark. A picture that
// shows its text only through a mask, or as a stencil, is not.
func isPrintOnPaper(pixels []byte) bool {
	// A multiple of four, so that in colour it keeps to the red channel.
	const stride = 4 * 37
	dark := 0
	for i := 0; i < len(pixels); i += stride {
		if pixels[i] < 128 {
			dark++
		}
	}
	return dark > 0 && 5*dark*stride < 2*len(pixels)
}
