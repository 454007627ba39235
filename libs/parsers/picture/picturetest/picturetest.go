// Package picturetest makes pictures of text, and looks at drawn pages, for tests.
package picturetest

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// Sentence is a line of ordinary English.
const Sentence = "The supplier shall deliver the goods to the warehouse before noon"

func typeface(tb testing.TB) *sfnt.Font {
	tb.Helper()
	parsed, err := sfnt.Parse(goregular.TTF)
	require.NoError(tb, err)
	return parsed
}

// Scan returns a sheet that is filled with lines of Sentence, 20 pixels high, as at 144 dpi.
func Scan(tb testing.TB, width, height int) *image.Gray {
	tb.Helper()
	face, err := opentype.NewFace(typeface(tb), &opentype.FaceOptions{Size: 20, DPI: 72})
	require.NoError(tb, err)
	sheet := image.NewGray(image.Rect(0, 0, width, height))
	draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
	for y := 140; y < height-60; y += 40 {
		pen := font.Drawer{Dst: sheet, Src: image.Black, Face: face, Dot: fixed.P(60, y)}
		pen.DrawString(Sentence)
	}
	return sheet
}

// Outlines returns the letters of Sentence as a path, with y running down from a baseline at 0.
// Each step is written by step, from its operator (M, L or Q) and its points.
func Outlines(tb testing.TB, size int, step func(operator byte, points []string) string) string {
	tb.Helper()
	var (
		path   strings.Builder
		buffer sfnt.Buffer
		x      fixed.Int26_6
	)
	const detail = 16
	letters, em := typeface(tb), fixed.I(size*detail)
	for _, r := range Sentence {
		glyph, err := letters.GlyphIndex(&buffer, r)
		require.NoError(tb, err)
		segments, err := letters.LoadGlyph(&buffer, glyph, em, nil)
		require.NoError(tb, err)
		for _, segment := range segments {
			var points []string
			for _, p := range segment.Args[:max(1, segment.Op)] {
				points = append(points, fmt.Sprintf("%.2f %.2f", float64(x+p.X)/64/detail, float64(p.Y)/64/detail))
			}
			path.WriteString(step("MLQ"[segment.Op], points) + " ")
		}
		advance, err := letters.GlyphAdvance(&buffer, glyph, em, font.HintingNone)
		require.NoError(tb, err)
		x += advance
	}
	return path.String()
}

// Render draws one page of a file.
func Render(tb testing.TB, subject format.Format, file format.File, index int) format.Raster {
	tb.Helper()
	var drawn format.Raster
	require.NoError(tb, subject.Render(file, []int{index}, func(raster format.Raster) error {
		drawn = raster
		return nil
	}))
	require.NotNil(tb, drawn.Image)
	return drawn
}

// Ink is the share of dark pixels in a part of a picture.
func Ink(picture image.Image, part document.Box) float64 {
	size := picture.Bounds().Size()
	dark, all := 0, 0
	for y := int(part[1] * float32(size.Y)); y < int(part[3]*float32(size.Y)); y++ {
		for x := int(part[0] * float32(size.X)); x < int(part[2]*float32(size.X)); x++ {
			if shade, _, _, _ := color.GrayModel.Convert(picture.At(x, y)).RGBA(); shade < 0x8000 {
				dark++
			}
			all++
		}
	}
	return float64(dark) / float64(all)
}
