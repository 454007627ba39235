package pdf_test

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/ocr/raster"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/pdf"
)

func TestShownTextLiesInItsBox(t *testing.T) {
	for name, c := range map[string]struct{ matrix, entries string }{
		"cropped":          {"1 0 0 1 160 500", "/CropBox[100 200 400 600]"},
		"cropped off":      {"1 0 0 1 160 500", "/CropBox[600 0 1200 800]"},
		"turned by 270":    {"0 -1 1 0 500 740", "/Rotate 270"},
		"text on its side": {"0 1 -1 0 100 60", ""},
	} {
		t.Run(name, func(t *testing.T) {
			b := new(builder).page(show("R", 300, 300, "First")).page("BT/R 10 Tf "+c.matrix+" Tm(Invoice)Tj ET", c.entries)
			page := b.parse(t).Pages[1]
			var ink, whole image.Rectangle
			require.NoError(t, pdf.Format.Show(b.file(), []int{page.Origin.Index}, func(drawn format.Raster) error {
				whole = drawn.Image.Bounds()
				grey := raster.From(drawn.Image).Grey()
				for y := range grey.Height {
					for x, level := range grey.Row(y) {
						if level < 128 {
							ink = ink.Union(image.Rect(x, y, x+1, y+1))
						}
					}
				}
				return nil
			}))
			width, height := float32(whole.Dx()), float32(whole.Dy())
			assert.Equal(t, format.ShownSide, max(whole.Dx(), whole.Dy()))
			drawn := []float32{float32(ink.Min.X) / width, float32(ink.Min.Y) / height, float32(ink.Max.X) / width, float32(ink.Max.Y) / height}
			assert.InDeltaSlice(t, drawn, page.Lines[0].Box[:], 0.007)
		})
	}
}
