package picture

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/draw"
)

// MostPixels bounds the size of a page for OCR. A larger one is scaled down.
const MostPixels = 60e6

// draw decodes the frame as OCR wants it: opaque, with square pixels, upright and of a bounded size.
func (f frame) draw() (image.Image, error) {
	width, height := float64(f.size.X), float64(f.size.Y)
	if f.tallness > 1 {
		height *= f.tallness
	} else if f.tallness > 0 {
		width /= f.tallness
	}
	scale := min(1, math.Sqrt(MostPixels/(width*height)))
	wanted := image.Pt(max(1, int(width*scale)), max(1, int(height*scale)))
	decoded, err := f.decode(wanted)
	if err != nil {
		return nil, err
	}
	flat := flattened(decoded)
	if flat.Bounds().Size() != wanted && wanted != f.size {
		scaled := blank(flat, wanted)
		draw.ApproxBiLinear.Scale(scaled, scaled.Bounds(), flat, flat.Bounds(), draw.Src, nil)
		flat = scaled
	}
	return oriented(flat, f.orientation), nil
}

// blank returns a new picture that is grey if like is.
func blank(like image.Image, size image.Point) draw.Image {
	if model := like.ColorModel(); model == color.GrayModel || model == color.Gray16Model {
		return image.NewGray(image.Rectangle{Max: size})
	}
	return image.NewRGBA(image.Rectangle{Max: size})
}

// flattened returns an *image.Gray or an opaque *image.RGBA.
func flattened(picture image.Image) draw.Image {
	switch picture := picture.(type) {
	case *image.Gray:
		return picture
	case *image.RGBA:
		if picture.Opaque() {
			return picture
		}
	case *image.Paletted:
		return unpaletted(picture)
	}
	flat := blank(picture, picture.Bounds().Size())
	operation := draw.Src
	if !isOpaque(picture) {
		draw.Draw(flat, flat.Bounds(), image.NewUniform(groundFor(picture)), image.Point{}, draw.Src)
		operation = draw.Over
	}
	draw.Draw(flat, flat.Bounds(), picture, picture.Bounds().Min, operation)
	return flat
}

func isOpaque(picture image.Image) bool {
	opaque, ok := picture.(interface{ Opaque() bool })
	return ok && opaque.Opaque()
}

// groundFor is white, unless nothing would show on it, as with the white lettering made for a dark slide.
func groundFor(picture image.Image) color.Gray16 {
	const samplesASide, faintest = 1000, 0x2000
	bounds := picture.Bounds()
	for y := bounds.Min.Y; y < bounds.Max.Y; y += 1 + bounds.Dy()/samplesASide {
		for x := bounds.Min.X; x < bounds.Max.X; x += 1 + bounds.Dx()/samplesASide {
			if r, g, b, a := picture.At(x, y).RGBA(); a > min(r, g, b)+faintest {
				return color.White
			}
		}
	}
	return color.Black
}

// unpaletted looks colours up in a table, where package draw would convert them pixel by pixel.
func unpaletted(picture *image.Paletted) draw.Image {
	var table [256][4]byte
	grey, under := true, color.White
	if !isOpaque(picture) {
		under = groundFor(picture)
	}
	for i, entry := range picture.Palette[:min(len(picture.Palette), len(table))] {
		r, g, b, a := entry.RGBA()
		ground := (0xffff - a) * uint32(under.Y) / 0xffff
		table[i] = [4]byte{byte((r + ground) >> 8), byte((g + ground) >> 8), byte((b + ground) >> 8), 0xff}
		grey = grey && r == g && g == b
	}
	bounds := image.Rectangle{Max: picture.Rect.Size()}
	if grey {
		for i, index := range picture.Pix {
			picture.Pix[i] = table[index][0]
		}
		return &image.Gray{Pix: picture.Pix, Stride: picture.Stride, Rect: bounds}
	}
	flat := image.NewRGBA(bounds)
	for i, index := range picture.Pix {
		*(*[4]byte)(flat.Pix[4*i:]) = table[index]
	}
	return flat
}

// oriented applies an EXIF orientation: 2 to 4 mirror, and 5 to 8 also swap the sides.
func oriented(picture draw.Image, orientation int) image.Image {
	if orientation < 2 || orientation > 8 {
		return picture
	}
	from, depth := pixelsOf(picture)
	size := picture.Bounds().Size()
	start, across, down := 0, depth, depth*size.X
	if orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8 {
		start, across = start+across*(size.X-1), -across
	}
	if orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7 {
		start, down = start+down*(size.Y-1), -down
	}
	if orientation >= 5 {
		size, across, down = image.Pt(size.Y, size.X), down, across
	}
	turned := blank(picture, size)
	to, _ := pixelsOf(turned)
	// Narrow bands keep the rows that are read in the processor's cache.
	const band = 64
	for left := 0; left < size.X; left += band {
		for y := range size.Y {
			at := start + y*down + left*across
			for x := left; x < min(left+band, size.X); x, at = x+1, at+across {
				if depth == 1 {
					to[y*size.X+x] = from[at]
				} else {
					*(*[4]byte)(to[4*(y*size.X+x):]) = [4]byte(from[at:])
				}
			}
		}
	}
	return turned
}

func pixelsOf(picture image.Image) (pixels []byte, depth int) {
	if grey, ok := picture.(*image.Gray); ok {
		return grey.Pix, 1
	}
	colour, _ := picture.(*image.RGBA)
	return colour.Pix, 4
}
