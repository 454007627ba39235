package reader

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/ocr"
	"github.com/docmesh/docmesh/libs/ocr/raster"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// Lines in the corners of a skewed picture make the upright page both wider and taller.
func TestBoxesFitTheDrawnPage(t *testing.T) {
	picture := image.NewGray(image.Rect(0, 0, 400, 300))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	var regions []raster.Region
	for _, corner := range []image.Point{{0, 0}, {390, 0}, {390, 290}} {
		blot := image.Rect(0, 0, 10, 10).Add(corner)
		draw.Draw(picture, blot, image.Black, image.Point{}, draw.Src)
		regions = append(regions, raster.RegionOf(blot))
	}
	for _, degrees := range []float64{0, 8, 90, 173, -98} {
		t.Run(fmt.Sprint(degrees), func(t *testing.T) {
			lines := []document.Line{{Text: "a"}, {Text: "b"}, {Text: "c"}}
			found := ocr.NewResult(raster.RegionOf(picture.Rect), degrees*math.Pi/180, lines, regions)
			page := assemble(format.Raster{Image: picture}, found, "engine", 0)
			drawn := upright(picture, *page.Origin, page.Aspect)
			size := drawn.Bounds().Size()
			assert.Len(t, page.Lines, len(regions))
			for _, line := range page.Lines {
				x, y := (line.Box[0]+line.Box[2])/2*float32(size.X), (line.Box[1]+line.Box[3])/2*float32(size.Y)
				assert.Equal(t, color.Gray{}, drawn.At(int(x), int(y)), line.Text)
			}
		})
	}
}
