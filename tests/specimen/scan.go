package specimen

import (
	"bytes"
	"image"
	"image/png"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

var typeface = sync.OnceValues(func() (*opentype.Font, error) { return opentype.Parse(goregular.TTF) })

// Scan draws lines of Latin text on a white sheet, and returns it as a PNG file. The letters are 28 pixels high,
// and a line takes 48.
func Scan(width, height int, lines ...string) ([]byte, error) {
	letters, err := typeface()
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(letters, &opentype.FaceOptions{Size: 28, DPI: 72})
	if err != nil {
		return nil, err
	}
	sheet := image.NewGray(image.Rect(0, 0, width, height))
	for i := range sheet.Pix {
		sheet.Pix[i] = 0xff
	}
	for i, line := range lines {
		pen := font.Drawer{Dst: sheet, Src: image.Black, Face: face, Dot: fixed.P(24, 58+48*i)}
		pen.DrawString(line)
	}
	var file bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, sheet)
	return file.Bytes(), err
}
