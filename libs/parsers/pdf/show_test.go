package pdf_test

import (
	"image"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/ocr/raster"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/pdf"
)

// inkOf is the box around all that is dark.
func inkOf(drawn image.Image) (ink image.Rectangle) {
	grey := raster.From(drawn).Grey()
	for y := range grey.Height {
		for x, level := range grey.Row(y) {
			if level < 128 {
				ink = ink.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return ink
}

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
				ink, whole = inkOf(drawn.Image), drawn.Image.Bounds()
				return nil
			}))
			width, height := float32(whole.Dx()), float32(whole.Dy())
			assert.Equal(t, format.ShownSide, max(whole.Dx(), whole.Dy()))
			drawn := []float32{float32(ink.Min.X) / width, float32(ink.Min.Y) / height, float32(ink.Max.X) / width, float32(ink.Max.Y) / height}
			assert.InDeltaSlice(t, drawn, page.Lines[0].Box[:], 0.007)
		})
	}
}

func TestFieldsAreShownToPeopleAndNotToOCR(t *testing.T) {
	var b builder
	wording := b.appearance(show("R", 2, 2, "Ann Lee"))
	inForm := []string{
		b.annotated(100, nil, "/Widget/FT/Tx/T(filled)/V(Ann Lee)"+wording),
		b.annotated(100, nil, "/Widget/FT/Tx/T(undrawn)/V(Ann Lee)/DA(/Helv 9 Tf 0 g)"),
		b.annotated(100, nil, "/Widget/FT/Sig/T(signed)"+wording),
		b.annotated(100, nil, "/Widget/FT/Tx/T(password)/Ff 8192/V(Ann Lee)"+wording),
	}
	b.annotated(100, nil, "/Widget/FT/Tx/T(stray)/V(Ann Lee)"+wording)
	b.catalog = "/AcroForm<</Fields[" + strings.Join(inForm, " ") + "]>>"
	pages := []int{0, 1, 2, 3, 4}
	const scale = format.ShownSide / 800.0
	var shown []bool
	require.NoError(t, pdf.Format.Show(b.file(), pages, func(drawn format.Raster) error {
		ink := inkOf(drawn.Image)
		shown = append(shown, !ink.Empty() && ink.In(image.Rect(100*scale, 90*scale, 250*scale, 104*scale)))
		return nil
	}))
	assert.Equal(t, []bool{true, true, true, false, true}, shown, "all but the password")
	require.NoError(t, pdf.Format.Render(b.file(), pages, func(drawn format.Raster) error {
		assert.Zero(t, inkOf(drawn.Image))
		return nil
	}))
}
