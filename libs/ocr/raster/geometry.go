package raster

import (
	"math"

	"github.com/docmesh/docmesh/libs/document"
)

// Point is a position in pixels. Y runs down, so positive angles are clockwise.
type Point struct{ X, Y float64 }

// Turned rotates p about the origin by an angle in radians.
func (p Point) Turned(angle float64) Point {
	sin, cos := math.Sincos(angle)
	return Point{p.X*cos - p.Y*sin, p.X*sin + p.Y*cos}
}

// Region is a rectangle whose width runs along Angle, in radians.
type Region struct {
	Centre               Point
	Width, Height, Angle float64
}

// At returns the point that lies along and across from the centre, on the region's own axes.
func (r Region) At(along, across float64) Point {
	offset := Point{along, across}.Turned(r.Angle)
	return Point{r.Centre.X + offset.X, r.Centre.Y + offset.Y}
}

// Locate is the inverse of At.
func (r Region) Locate(p Point) Point {
	return Point{p.X - r.Centre.X, p.Y - r.Centre.Y}.Turned(-r.Angle)
}

// Slice is the stretch between two distances from the region's start.
func (r Region) Slice(from, to float64) Region {
	return Region{r.At((from+to-r.Width)/2, 0), to - from, r.Height, r.Angle}
}

// Turned covers the same pixels, with its axes turned clockwise by quarter turns.
func (r Region) Turned(quarters int) Region {
	if quarters%2 != 0 {
		r.Width, r.Height = r.Height, r.Width
	}
	r.Angle = math.Remainder(r.Angle+float64(quarters)*math.Pi/2, 2*math.Pi)
	return r
}

// Span is half the width and half the height of the region's bounds on axes at angle.
func (r Region) Span(angle float64) Point {
	sin, cos := math.Sincos(r.Angle - angle)
	sin, cos = math.Abs(sin), math.Abs(cos)
	return Point{(r.Width*cos + r.Height*sin) / 2, (r.Width*sin + r.Height*cos) / 2}
}

// Around is the smallest region at angle that holds r.
func (r Region) Around(angle float64) Region {
	span := r.Span(angle)
	return Region{r.Centre, 2 * span.X, 2 * span.Y, angle}
}

// Upright is the page r seen with its lines at angle: turned by the nearest quarter, the same
// size, and grown only as far as it must be to hold all of lines.
func (r Region) Upright(angle float64, lines []Region) Region {
	page := r.Turned(int(math.Round(angle / (math.Pi / 2))))
	if math.Abs(math.Remainder(page.Angle-angle, 2*math.Pi)) < 1e-9 {
		return page
	}
	page.Angle = angle
	for _, line := range lines {
		centre, span := page.Locate(line.Centre), line.Span(angle)
		page.Width = max(page.Width, 2*(math.Abs(centre.X)+span.X))
		page.Height = max(page.Height, 2*(math.Abs(centre.Y)+span.Y))
	}
	return page
}

// Box gives the bounds of line as fractions of the page r.
func (r Region) Box(line Region) document.Box {
	centre, span := r.Locate(line.Centre), line.Span(r.Angle)
	fraction := func(at, size float64) float32 { return float32(min(max(at/size+0.5, 0), 1)) }
	return document.Box{
		fraction(centre.X-span.X, r.Width), fraction(centre.Y-span.Y, r.Height),
		fraction(centre.X+span.X, r.Width), fraction(centre.Y+span.Y, r.Height),
	}
}

// Correction is the clockwise turn, in degrees from 0 to 360, that makes the region level.
func (r Region) Correction() float64 {
	return math.Mod(math.Round((720-r.Angle*180/math.Pi)*100), 36000) / 100
}
