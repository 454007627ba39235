package sizes

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/docmesh/docmesh/tests/specimen"
)

const pixelsPerLine = 100

// picture grows in pixels and keeps one line of text, so that the format is timed and not the recogniser.
func picture(encode func(io.Writer, image.Image) error) generator {
	return func(lines []string) ([]byte, error) {
		const leastSide = 640
		side := max(leastSide, int(math.Sqrt(float64(pixelsPerLine*len(lines)))))
		scan, err := specimen.Scan(side, side, lines[len(lines)-1])
		if err != nil {
			return nil, err
		}
		sheet, err := png.Decode(bytes.NewReader(scan))
		if err != nil {
			return nil, err
		}
		var file bytes.Buffer
		err = encode(&file, sheet)
		return file.Bytes(), err
	}
}

var encodePNG, encodeBMP = png.Encode, bmp.Encode

func encodeJPEG(out io.Writer, sheet image.Image) error { return jpeg.Encode(out, sheet, nil) }

func encodeTIFF(out io.Writer, sheet image.Image) error {
	return tiff.Encode(out, sheet, &tiff.Options{Compression: tiff.Deflate})
}

func bilevel(sheet image.Image) *image.Paletted {
	flat := image.NewPaletted(sheet.Bounds(), color.Palette{color.Black, color.White})
	draw.Draw(flat, flat.Rect, sheet, image.Point{}, draw.Src)
	return flat
}

func encodeGIF(out io.Writer, sheet image.Image) error { return gif.Encode(out, bilevel(sheet), nil) }

// encodeWebP writes black and white without loss, at one bit a colour. Go has no encoder for the format.
func encodeWebP(out io.Writer, sheet image.Image) error {
	var stream []byte
	written := 0
	put := func(value, width int) {
		for bit := range width {
			if written%8 == 0 {
				stream = append(stream, 0)
			}
			stream[written/8] |= byte(value>>bit&1) << (written % 8)
			written++
		}
	}
	const signature, twoSymbols, oneSymbol = 0x2F, 0b111, 0b101
	flat := bilevel(sheet)
	put(signature, 8)
	put(flat.Rect.Dx()-1, 14)
	put(flat.Rect.Dy()-1, 14)
	put(0, 7) // No alpha, version 0, no transform, no colour cache, one set of codes.
	for range 3 {
		put(twoSymbols, 3)
		put(0xFF00, 16)
	}
	for _, symbol := range []int{0xFF, 0} { // Opacity, then distance.
		put(oneSymbol, 3)
		put(symbol, 8)
	}
	for _, white := range flat.Pix {
		put(0b111*int(white), 3)
	}
	chunk := fields("WEBPVP8L", len(stream), stream, make([]byte, len(stream)%2))
	_, err := out.Write(fields("RIFF", len(chunk), chunk))
	return err
}
