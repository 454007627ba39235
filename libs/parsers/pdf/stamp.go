package pdf

import (
	"image"

	"github.com/docmesh/docmesh/libs/pdfium"
)

// showUnderStamps makes the seals among the annotations of a drawn page only darken what they lie on, as real ink does.
// PDFium cannot change how an annotation blends, so their part of the page is drawn again without them.
func (p *page) showUnderStamps(drawn *image.RGBA, view pdfium.View) error {
	var boxes []image.Rectangle
	view.Part = image.Rectangle{}
	scale := float32(view.Size.X) / p.width
	for _, annotation := range p.annotations {
		if annotation.Stamp && !annotation.Field {
			p.Hide(annotation)
			at := p.place(annotation.Box)
			box := image.Rect(int(at.Left*scale), int(at.Top*scale), int(at.Right*scale), int(at.Bottom*scale)).Intersect(drawn.Rect)
			boxes, view.Part = append(boxes, box), view.Part.Union(box)
		}
	}
	if view.Part.Empty() {
		return nil
	}
	rendered, err := p.Render(view)
	if err != nil {
		return err
	}
	bare, _ := rendered.(*image.RGBA)
	bare.Rect = view.Part
	for _, box := range boxes {
		// On a dark ground, a stamp that only darkens would vanish.
		if isMostlyDark(bare, box) || !pdfium.IsSeal(changes(drawn, bare, box)) {
			continue
		}
		for y := box.Min.Y; y < box.Max.Y; y++ {
			over, under := drawn.Pix[drawn.PixOffset(box.Min.X, y):], bare.Pix[bare.PixOffset(box.Min.X, y):]
			for i := range 4 * box.Dx() {
				over[i] = min(over[i], under[i])
			}
		}
	}
	return nil
}

func isMostlyDark(drawn *image.RGBA, box image.Rectangle) bool {
	dark := 0
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			if drawn.RGBAAt(x, y).G < 128 {
				dark++
			}
		}
	}
	return 2*dark > box.Dx()*box.Dy()
}

// changes returns the pixels of a box, clear where drawn is the same as bare.
func changes(drawn, bare *image.RGBA, box image.Rectangle) []byte {
	changed := image.NewRGBA(box)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			if over := drawn.RGBAAt(x, y); over != bare.RGBAAt(x, y) {
				changed.SetRGBA(x, y, over)
			}
		}
	}
	return changed.Pix
}
