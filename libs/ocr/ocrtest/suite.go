package ocrtest

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/ocr"
)

// English and Chinese are the lines of the pages that Letter draws.
var (
	English = []string{"Please pay within thirty days", "The goods remain our property", "Please quote number 20240517"}
	Chinese = []string{"合同自双方签字之日起生效", "货物应当在三十日内交付", "如有问题可以向法院提出"}
)

// Letter is a page 640 by 320 with lines at the left margin, 40, on the baselines 70, 120 and so on.
func Letter(t *testing.T, lines []string) *image.RGBA {
	t.Helper()
	page, pen := Sheet(640, 320, color.White), NewPen(t, 30)
	for i, text := range lines {
		pen.Write(page, 40, 70+50*i, text)
	}
	return page
}

// Read recognises a page, and sorts its lines from the top.
func Read(t *testing.T, engine ocr.Engine, page image.Image) ocr.Result {
	t.Helper()
	result, err := engine.Recognise(t.Context(), page)
	require.NoError(t, err)
	slices.SortStableFunc(result.Lines, func(a, b document.Line) int { return int(1e6 * (a.Box[1] - b.Box[1])) })
	return result
}

// Texts lists the text of each line.
func Texts(result ocr.Result) (texts []string) {
	for _, line := range result.Lines {
		texts = append(texts, line.Text)
	}
	return texts
}

// Suite checks the contract of ocr.Engine.
func Suite(t *testing.T, engine ocr.Engine) {
	t.Helper()
	for language, lines := range map[string][]string{"English": English, "Chinese": Chinese} {
		for _, turn := range []float64{0, 90, 180, 270, 6} {
			t.Run(fmt.Sprintf("%s turned by %v degrees comes out upright", language, turn), func(t *testing.T) {
				result := Read(t, engine, Turn(Letter(t, lines), turn))

				require.Equal(t, lines, Texts(result))
				assert.InDelta(t, 0, math.Remainder(result.Rotation+turn, 360), 1)
				assert.Greater(t, result.Lines[0].Confidence, float32(0.8))
				if math.Mod(turn, 90) == 0 {
					box := result.Lines[0].Box
					assert.InDelta(t, 2, result.Aspect, 0.01)
					assert.InDeltaSlice(t, []float32{40.0 / 640, 45.0 / 320, 76.0 / 320}, []float32{box[0], box[1], box[3]}, 0.035)
				}
			})
		}
	}

	t.Run("blank and degenerate pictures have no lines", func(t *testing.T) {
		for _, page := range []image.Image{
			Sheet(900, 1200, color.White), Sheet(300, 200, color.Black), Sheet(1, 1, color.White),
			Sheet(0, 0, color.White), image.NewNRGBA(image.Rect(0, 0, 50, 50)),
		} {
			assert.Empty(t, Read(t, engine, page).Lines)
		}
	})

	t.Run("a sliver with a mark on it has no lines", func(t *testing.T) {
		page := Sheet(3000, 1, color.White)
		draw.Draw(page, image.Rect(100, 0, 110, 1), image.Black, image.Point{}, draw.Src)
		assert.Empty(t, Read(t, engine, page).Lines)
	})

	t.Run("part of a transparent picture is read on white", func(t *testing.T) {
		page := image.NewNRGBA(image.Rect(0, 0, 800, 300))
		pen := NewPen(t, 30)
		pen.Write(page, 120, 60, English[0])
		pen.Write(page, 120, 200, English[1])
		assert.Equal(t, English[1:2], Texts(Read(t, engine, page.SubImage(image.Rect(100, 120, 800, 300)))))
	})

	t.Run("a seal does not hide the text under it", func(t *testing.T) {
		page := Letter(t, Chinese)
		Stamp(t, page, image.Pt(230, 110), 95)
		assert.Subset(t, Texts(Read(t, engine, page)), Chinese)
	})

	t.Run("red print is read", func(t *testing.T) {
		page, pen := Letter(t, Chinese[:2]), NewPen(t, 30)
		pen.Colour = sealRed
		pen.Write(page, 40, 170, Chinese[2])
		assert.Equal(t, Chinese, Texts(Read(t, engine, page)))
	})

	t.Run("a cancelled context stops the work", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := engine.Recognise(ctx, Letter(t, English))
		require.ErrorIs(t, err, context.Canceled)
	})
}

var sealRed = color.RGBA{220, 30, 40, 255}

// Stamp presses a round red seal onto the page. Like real ink, it only darkens.
func Stamp(t *testing.T, page *image.RGBA, centre image.Point, radius int) {
	t.Helper()
	seal, pen := Sheet(page.Rect.Dx(), page.Rect.Dy(), color.White), NewPen(t, float64(radius)/3)
	pen.Colour, pen.Weight = sealRed, 2*pen.Weight
	pen.Write(seal, centre.X-radius*2/3, centre.Y-radius/3, "华东商贸")
	pen.Write(seal, centre.X-radius/2, centre.Y+radius*2/3, "专用章")
	for y := -radius; y <= radius; y++ {
		for x := -radius; x <= radius; x++ {
			distance := math.Hypot(float64(x), float64(y)) / float64(radius)
			star := 0.22 + 0.1*math.Cos(5*math.Atan2(float64(x), float64(-y)))
			if distance < star || distance > 0.93 && distance < 1 {
				seal.Set(centre.X+x, centre.Y+y, sealRed)
			}
		}
	}
	for i := range page.Pix {
		page.Pix[i] = min(page.Pix[i], seal.Pix[i])
	}
}
