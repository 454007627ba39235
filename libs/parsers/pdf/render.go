package pdf

import (
	"image"

	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/route"
	"github.com/docmesh/docmesh/libs/pdfium"
)

func render(file format.File, indexes []int, yield func(format.Raster) error) error {
	return draw(file, indexes, (*page).forOCR, yield)
}

func show(file format.File, indexes []int, yield func(format.Raster) error) error {
	return draw(file, indexes, (*page).whole, yield)
}

func draw(file format.File, indexes []int, paint func(*page) (format.Raster, error), yield func(format.Raster) error) error {
	doc, err := open(file)
	if err != nil {
		return err
	}
	defer doc.Close()
	doc.UseRealFonts()
	r := reader{doc: doc, limits: file.Limits}
	defer r.release()
	for _, index := range indexes {
		p, err := r.page(index)
		if err != nil {
			return err
		}
		raster, err := paint(p)
		if err != nil {
			return err
		}
		if err := yield(raster); err != nil {
			return err
		}
	}
	return nil
}

func (p *page) forOCR() (format.Raster, error) {
	survey, err := p.survey()
	if err != nil {
		return format.Raster{}, err
	}
	known := p.sheet(true)
	p.addStamps(known, true)
	raster := format.Raster{Known: known.Page().Lines}
	p.hideKnown()
	view := p.view(survey.Scale(p.layer.garbled != nil))
	view.Grey = p.IsGrey()
	if len(p.Shapes) == 1 {
		view.Plain = isPrintOnPaper
	} else {
		p.ThinSeals()
	}
	if raster.Image, err = p.Render(view); err != nil {
		return format.Raster{}, named(err)
	}
	// A page with annotations is never drawn in grey.
	if drawn, inColour := raster.Image.(*image.RGBA); inColour {
		err = p.showUnderStamps(drawn, view)
	}
	return raster, named(err)
}

func (p *page) whole() (format.Raster, error) {
	view := p.view(format.ShownSide / max(p.width, p.height))
	view.Fields = true
	drawn, err := p.Render(view)
	return format.Raster{Image: drawn}, named(err)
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
	size := route.Size(p.width, p.height, scale)
	return pdfium.View{Size: size, Part: image.Rectangle{Max: size}, Turns: (p.turns - p.Turns) & 3}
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
