package ppocr

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/image/font/gofont/goregular"

	"github.com/docmesh/docmesh/libs/ocr/ocrtest"
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

func readsImperfectScans(t *testing.T, engine *Engine) {
	t.Helper()
	t.Run("two slips that lie opposite ways on the glass", func(t *testing.T) {
		page := ocrtest.Sheet(640, 640, color.White)
		draw.Draw(page, page.Rect, ocrtest.Letter(t, ocrtest.English), image.Point{}, draw.Src)
		draw.Draw(page, page.Rect.Add(image.Pt(0, 320)), ocrtest.Turn(ocrtest.Letter(t, ocrtest.Chinese), 180), image.Point{}, draw.Src)
		assert.ElementsMatch(t, slices.Concat(ocrtest.English, ocrtest.Chinese), ocrtest.Texts(ocrtest.Read(t, engine, page)))
	})

	t.Run("print that shows through from the back is left out", func(t *testing.T) {
		page, back := ocrtest.Letter(t, ocrtest.English), ocrtest.Letter(t, []string{"Registered office: Kings Square", "Keep this page for reference"})
		for y := range 130 {
			for x := range 640 {
				page.Set(639-x, 180+y, color.Gray{Y: 255 - (255-back.RGBAAt(x, y).R)/3})
			}
		}
		result := ocrtest.Read(t, engine, page)
		assert.Equal(t, ocrtest.English, ocrtest.Texts(result))
		assert.Zero(t, result.Unread)
	})

	t.Run("dot-matrix print is not taken for dust", func(t *testing.T) {
		const pitch = 4
		letters, page := ocrtest.Sheet(300, 90, color.White), ocrtest.Sheet(300*pitch, 90*pitch, color.White)
		for i, text := range ocrtest.Chinese {
			ocrtest.NewPen(t, 20).Write(letters, 10, 25+28*i, text)
		}
		for y := range 90 {
			for x := range 300 {
				if letters.RGBAAt(x, y).R < 128 {
					draw.Draw(page, image.Rect(0, 0, pitch-1, pitch-1).Add(image.Pt(x, y).Mul(pitch)), image.Black, image.Point{}, draw.Src)
				}
			}
		}
		assert.Equal(t, ocrtest.Chinese, ocrtest.Texts(ocrtest.Read(t, engine, page)))
	})

	t.Run("print in a script that the model lacks is counted", func(t *testing.T) {
		page := ocrtest.Letter(t, ocrtest.English)
		assert.Zero(t, ocrtest.Read(t, engine, page).Unread)
		ocrtest.NewFontPen(t, goregular.TTF, 24).Write(page, 40, 230, "Поставщик обязуется передать товар в течение")
		result := ocrtest.Read(t, engine, page)
		assert.Equal(t, ocrtest.English, ocrtest.Texts(result))
		assert.Greater(t, result.Unread, 20)
	})
}

func TestBrokenLinesAreMended(t *testing.T) {
	region := func(left, top, right int) raster.Region { return raster.RegionOf(image.Rect(left, top, right, top+20)) }
	var glyphs []image.Rectangle
	for _, left := range []int{80, 200, 215, 230, 245, 400, 600} {
		glyphs = append(glyphs, image.Rect(left, 4, left+10, 16))
	}
	nextCell, nextRow, tightCell := region(500, 0, 590), region(100, 18, 200), region(192, 18, 260)

	mended := join(extend([]raster.Region{region(100, 0, 200), region(260, 0, 410), nextCell, nextRow, tightCell}, glyphs, 0))

	assert.Equal(t, []raster.Region{region(76, 0, 410), region(500, 0, 614), nextRow, tightCell}, mended)
}
