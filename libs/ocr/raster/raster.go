// Package raster is the picture handling that the OCR engines share: sampling turned
// rectangles, finding ink and seeing through seals.
package raster

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
)

// Raster is an opaque picture. It may share its pixels with the image it came from.
type Raster struct {
	Width, Height int
	// Step is the bytes in a pixel: 1 for grey, or 4 for red, green, blue and one unused.
	Step   int
	Stride int
	Pix    []byte

	// paper is the colour of whatever lies beyond the edges.
	paper [3]byte
	half  *Raster
}

// From wraps or converts an image. Transparent parts become white.
func From(picture image.Image) *Raster {
	bounds := picture.Bounds()
	r := &Raster{Width: bounds.Dx(), Height: bounds.Dy(), Step: 4}
	switch source := flatten(picture).(type) {
	case *image.Gray:
		r.Step, r.Stride, r.Pix = 1, source.Stride, source.Pix
	case *image.RGBA:
		r.Stride, r.Pix = source.Stride, source.Pix
	}
	r.paper = r.medianColour()
	return r
}

// flatten returns picture as an opaque *image.Gray or *image.RGBA.
func flatten(picture image.Image) image.Image {
	bounds := picture.Bounds()
	switch source := picture.(type) {
	case *image.Gray:
		return source
	case *image.RGBA:
		if source.Opaque() {
			return source
		}
	case *image.NRGBA:
		if source.Opaque() {
			return &image.RGBA{Pix: source.Pix, Stride: source.Stride, Rect: bounds}
		}
	case *image.Paletted:
		if grey := greyFromPalette(source); grey != nil {
			return grey
		}
	}
	flat := image.NewRGBA(bounds)
	draw.Draw(flat, bounds, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, bounds, picture, bounds.Min, draw.Over)
	return flat
}

// greyFromPalette spares a black and white scan four bytes a pixel. It returns nil for colour.
func greyFromPalette(source *image.Paletted) *image.Gray {
	var levels [256]byte
	for i, entry := range source.Palette[:min(len(source.Palette), len(levels))] {
		c := color.RGBAModel.Convert(entry).(color.RGBA)
		if c.R != c.G || c.G != c.B {
			return nil
		}
		levels[i] = c.R + (255 - c.A)
	}
	grey := &image.Gray{Pix: make([]byte, len(source.Pix)), Stride: source.Stride, Rect: source.Rect}
	for i, index := range source.Pix {
		grey.Pix[i] = levels[index]
	}
	return grey
}

func (r *Raster) blank(width, height int) *Raster {
	return &Raster{
		Width: width, Height: height, Step: r.Step, Stride: width * r.Step,
		Pix: make([]byte, width*height*r.Step), paper: r.paper,
	}
}

// Channels is 1 for grey and 3 for colour.
func (r *Raster) Channels() int { return min(r.Step, 3) }

// Row is the pixels of one row.
func (r *Raster) Row(y int) []byte { return r.Pix[y*r.Stride:][:r.Width*r.Step] }

// Bounds is the whole picture.
func (r *Raster) Bounds() Region {
	return RegionOf(image.Rect(0, 0, r.Width, r.Height))
}

// RegionOf is the level region that covers a rectangle.
func RegionOf(box image.Rectangle) Region {
	centre := Point{float64(box.Min.X+box.Max.X) / 2, float64(box.Min.Y+box.Max.Y) / 2}
	return Region{Centre: centre, Width: float64(box.Dx()), Height: float64(box.Dy())}
}

// Grey is the picture's brightness.
func (r *Raster) Grey() *Raster {
	if r.Step == 1 {
		return r
	}
	return r.mapToGrey(func(red, green, blue int) int { return (77*red + 150*green + 29*blue) >> 8 })
}

func (r *Raster) mapToGrey(level func(red, green, blue int) int) *Raster {
	grey := (&Raster{Step: 1}).blank(r.Width, r.Height)
	grey.paper[0] = byte(level(int(r.paper[0]), int(r.paper[1]), int(r.paper[2])))
	for y := range r.Height {
		from, to := r.Row(y), grey.Row(y)
		for x := range to {
			pixel := from[4*x:][:3]
			to[x] = byte(level(int(pixel[0]), int(pixel[1]), int(pixel[2])))
		}
	}
	return grey
}

func (r *Raster) medianColour() (median [3]byte) {
	const samples = 64
	for channel := range r.Channels() {
		var levels Histogram
		for y := 0; y < r.Height; y += r.Height/samples + 1 {
			for x := 0; x < r.Width; x += r.Width/samples + 1 {
				levels[r.Row(y)[x*r.Step+channel]]++
			}
		}
		median[channel] = byte(levels.Quantile(0.5))
	}
	return median
}

// Histogram counts pixels by level.
type Histogram [256]int

// Quantile is the level that the given share of the pixels do not exceed.
func (h *Histogram) Quantile(share float64) int {
	total := 0
	for _, count := range h {
		total += count
	}
	left := int(share * float64(total))
	for level, count := range h {
		if left -= count; left < 0 {
			return level
		}
	}
	return len(h) - 1
}

// Half is the picture at half the size. It is made once.
func (r *Raster) Half() *Raster {
	if r.half != nil {
		return r.half
	}
	r.half = r.blank((r.Width+1)/2, (r.Height+1)/2)
	for y := range r.half.Height {
		upper, lower, to := r.Row(2*y), r.Row(min(2*y+1, r.Height-1)), r.half.Row(y)
		for channel := range r.Channels() {
			for at, left := channel, channel; at < len(to); at, left = at+r.Step, left+2*r.Step {
				right := left + r.Step
				if right >= len(upper) {
					right = left
				}
				to[at] = byte((int(upper[left]) + int(upper[right]) + int(lower[left]) + int(lower[right]) + 2) >> 2)
			}
		}
	}
	return r.half
}

// Mirror swaps left and right. It changes the pixels, so it is for what Sample returns.
func (r *Raster) Mirror() {
	for y := range r.Height {
		row := r.Row(y)
		slices.Reverse(row)
		for pixel := range slices.Chunk(row, r.Step) {
			slices.Reverse(pixel)
		}
	}
}

// Sample draws a region, level, at the given size.
func (r *Raster) Sample(region Region, width, height int) *Raster {
	shrink := min(region.Width/float64(width), region.Height/float64(height))
	switch {
	case shrink >= 2:
		centre := Point{region.Centre.X / 2, region.Centre.Y / 2}
		return r.Half().Sample(Region{centre, region.Width / 2, region.Height / 2, region.Angle}, width, height)
	case shrink > 1.5:
		// Interpolation alone would step over thin strokes.
		return r.interpolate(region, 2*width, 2*height).Half()
	default:
		return r.interpolate(region, width, height)
	}
}

// interpolate samples bilinearly, walking the source in fixed point.
func (r *Raster) interpolate(region Region, width, height int) *Raster {
	const point = 24
	fixed := func(value float64) int { return int(math.Round(value * (1 << point))) }
	along, across := region.Width/float64(width), region.Height/float64(height)
	stride := Point{X: along}.Turned(region.Angle)
	dx, dy := fixed(stride.X), fixed(stride.Y)

	out := r.blank(width, height)
	channels := r.Channels()
	for row := range height {
		start := region.At((along-region.Width)/2, (float64(row)+0.5)*across-region.Height/2)
		x, y := fixed(start.X-0.5), fixed(start.Y-0.5)
		to := out.Row(row)
		for at := 0; at < len(to); at, x, y = at+r.Step, x+dx, y+dy {
			left, top := x>>point, y>>point
			if left < -1 || top < -1 || left >= r.Width || top >= r.Height {
				copy(to[at:at+channels], r.paper[:])
				continue
			}
			right, down := r.Step, r.Stride
			if left < 0 || left == r.Width-1 {
				left, right = max(left, 0), 0
			}
			if top < 0 || top == r.Height-1 {
				top, down = max(top, 0), 0
			}
			fx, fy := x>>(point-8)&255, y>>(point-8)&255
			from := top*r.Stride + left*r.Step
			for channel := range channels {
				i := from + channel
				upper := int(r.Pix[i])*(256-fx) + int(r.Pix[i+right])*fx
				lower := int(r.Pix[i+down])*(256-fx) + int(r.Pix[i+down+right])*fx
				to[at+channel] = byte((upper*(256-fy) + lower*fy + 1<<15) >> 16)
			}
		}
	}
	return out
}
