package pdf

import (
	"image"

	"github.com/docmesh/docmesh/libs/layout"
	"github.com/docmesh/docmesh/libs/parsers/picture"
	"github.com/docmesh/docmesh/libs/parsers/route"
	"github.com/docmesh/docmesh/libs/pdfium"
)

func (p *page) survey() (*route.Survey, error) {
	// A picture of a few pixels is a rule or a tint.
	const fewestPixels = 16
	survey := &route.Survey{Width: p.width, Height: p.height, Visible: p.layer.visible, Hidden: p.layer.hidden}
	for _, shape := range p.Shapes {
		switch {
		case shape.Kind == pdfium.Figure:
			survey.AddFilled(p.place(shape.Box), int(shape.Detail))
		case shape.Kind == pdfium.Picture && int64(shape.Detail) > p.limits.Pixels:
			return nil, picture.TooManyPixels(p.limits)
		case shape.Kind == pdfium.Picture && shape.Detail >= fewestPixels:
			survey.AddPicture(p.place(shape.Box), shape.Density)
		}
	}
	for _, annotation := range p.annotations {
		if annotation.Stamp {
			survey.AddPicture(p.place(annotation.Box), 0)
		}
	}
	return survey, nil
}

// needsOCR reports whether the page shows text that its text layer lacks or has wrong.
func (p *page) needsOCR() (bool, error) {
	survey, err := p.survey()
	if err != nil {
		return false, err
	}
	if p.layer.garbled != nil || p.layer.misread && p.layer.hidden > p.layer.visible && len(p.Shapes) > 0 {
		return true, nil
	}
	return survey.NeedsOCR(p)
}

// Paint implements route.Painter.
func (p *page) Paint(part image.Rectangle, scale float32) (*image.Gray, error) {
	view := p.view(scale)
	view.Part, view.Grey = part, true
	p.hideKnown()
	drawn, err := p.Render(view)
	grey, _ := drawn.(*image.Gray)
	return grey, err
}

// Glyphs implements route.Painter.
func (p *page) Glyphs() []layout.Glyph { return p.sheet(false).Glyphs }
