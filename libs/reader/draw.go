package reader

import (
	"bytes"
	"context"
	"image"
	"image/jpeg"
	"math"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/ocr/raster"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// Picture is an upright page, on which the boxes of its lines and fields fit.
type Picture struct {
	JPEG []byte
	// TextOmitted is set where the format's own text is not drawn, only the pictures and shapes under it.
	TextOmitted bool
}

// Draw draws a page that was read from the same bytes. The page must have an Origin.
func (p *Pool) Draw(ctx context.Context, input Input, page document.Page) (Picture, error) {
	j, err := p.newJob(opDraw, input)
	if err != nil {
		return Picture{}, err
	}
	j.request.Origin, j.request.Aspect, j.timeout = *page.Origin, page.Aspect, p.config.PageTimeout
	if err := p.run(ctx, j); err != nil {
		return Picture{}, err
	}
	return j.picture, nil
}

func (w *worker) draw(file format.File, next request) error {
	return w.registry.Show(file, next.Origin, func(drawn format.Raster) error {
		var encoded bytes.Buffer
		if err := jpeg.Encode(&encoded, upright(drawn.Image, next.Origin, next.Aspect), &jpeg.Options{Quality: 88}); err != nil {
			return err
		}
		return w.queue(reply{Kind: picture, Size: encoded.Len(), TextOmitted: len(drawn.Known) > 0}, encoded.Bytes())
	})
}

// upright turns a drawn page as OCR did, and scales it down to format.ShownSide.
func upright(drawn image.Image, origin document.Origin, aspect float32) image.Image {
	if size := drawn.Bounds().Size(); origin.Rotation == 0 && max(size.X, size.Y) <= format.ShownSide {
		return drawn
	}
	source := raster.From(drawn)
	page := source.Bounds().Upright(-float64(origin.Rotation)*math.Pi/180, nil)
	page.Height *= 1 + float64(origin.Growth)
	page.Width = page.Height * float64(aspect)
	scale := min(1, format.ShownSide/max(page.Width, page.Height))
	bounds := image.Rect(0, 0, max(1, int(page.Width*scale+0.5)), max(1, int(page.Height*scale+0.5)))
	sampled := source.Sample(page, bounds.Dx(), bounds.Dy())
	if sampled.Step == 1 {
		return &image.Gray{Pix: sampled.Pix, Stride: sampled.Stride, Rect: bounds}
	}
	// The alpha bytes stay zero, which JPEG never looks at.
	return &image.RGBA{Pix: sampled.Pix, Stride: sampled.Stride, Rect: bounds}
}
