// Package ocrtest draws pages of known text, and holds the tests that every engine must pass.
package ocrtest

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	xdraw "golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/math/fixed"

	"github.com/docmesh/docmesh/libs/native"
)

var cjkFont = sync.OnceValues(func() ([]byte, error) {
	path, err := native.Find("share/fonts/NotoSansCJKsc-VF.ttf")
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
})

// Pen writes in one font, size and colour.
type Pen struct {
	Colour color.Color
	// Weight thickens the strokes by this many pixels.
	Weight float64
	face   font.Face
}

// NewPen writes black Chinese and English, size pixels high.
func NewPen(t *testing.T, size float64) Pen {
	t.Helper()
	data, err := cjkFont()
	require.NoError(t, err)
	pen := NewFontPen(t, data, size)
	pen.Weight = size / 28 // The font's default instance is its thinnest.
	return pen
}

// NewFontPen writes in black with a TrueType font.
func NewFontPen(t *testing.T, data []byte, size float64) Pen {
	t.Helper()
	parsed, err := opentype.Parse(data)
	require.NoError(t, err)
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: size, DPI: 72})
	require.NoError(t, err)
	return Pen{Colour: color.Black, face: face}
}

// Write draws text from x on the baseline y, and returns where it ends.
func (p Pen) Write(page draw.Image, x, y int, text string) int {
	drawer := font.Drawer{Dst: page, Src: image.NewUniform(p.Colour), Face: p.face}
	weight := fixed.Int26_6(p.Weight * 64)
	for _, offset := range []fixed.Point26_6{{}, {X: weight}, {Y: weight}, {X: weight, Y: weight}} {
		drawer.Dot = fixed.P(x, y).Add(offset)
		drawer.DrawString(text)
		if weight == 0 {
			break
		}
	}
	return drawer.Dot.X.Ceil()
}

// Sheet is an empty page.
func Sheet(width, height int, paper color.Color) *image.RGBA {
	page := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(page, page.Rect, image.NewUniform(paper), image.Point{}, draw.Src)
	return page
}

// Turn rotates a page clockwise onto a white sheet that just holds it.
func Turn(page image.Image, degrees float64) *image.RGBA {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	width, height := float64(page.Bounds().Dx()), float64(page.Bounds().Dy())
	across := math.Round(width*math.Abs(cos) + height*math.Abs(sin))
	down := math.Round(width*math.Abs(sin) + height*math.Abs(cos))
	turned := Sheet(int(across), int(down), color.White)
	xdraw.ApproxBiLinear.Transform(turned, f64.Aff3{
		cos, -sin, (across - width*cos + height*sin) / 2,
		sin, cos, (down - width*sin - height*cos) / 2,
	}, page, page.Bounds(), draw.Src, nil)
	return turned
}
