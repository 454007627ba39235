package ppocr

import (
	"cmp"
	"math"
	"slices"

	"github.com/docmesh/docmesh/libs/ocr/raster"
)

const (
	// sampledLines are read both ways up to decide which way the page is.
	sampledLines = 5
	// level is the skew below which a page is left as it is.
	level = 0.15 * math.Pi / 180
)

// orient finds the angle at which the page's lines are read.
func (s *scan) orient(cores []core) (float64, error) {
	axis := mainAxis(cores)
	var samples []raster.Region
	for _, found := range cores {
		if line := found.line(axis); line.Width >= line.Height {
			samples = append(samples, line)
		}
	}
	slices.SortStableFunc(samples, func(a, b raster.Region) int { return cmp.Compare(b.Width/b.Height, a.Width/a.Height) })
	samples = samples[:min(len(samples), sampledLines)]

	forward, err := s.legibility(samples, 0)
	if err != nil || forward >= 0.95 {
		return axis, err
	}
	backward, err := s.legibility(samples, 2)
	if backward > forward {
		axis = math.Remainder(axis+math.Pi, 2*math.Pi)
	}
	return axis, err
}

func (s *scan) legibility(lines []raster.Region, quarters int) (float64, error) {
	sum := 0.0
	for _, line := range lines {
		read, err := s.glance(line.Turned(quarters))
		if err != nil {
			return 0, err
		}
		sum += read.confidence
	}
	return sum / float64(max(len(lines), 1)), nil
}

// mainAxis is the direction, up to a half turn, in which most of the text runs.
func mainAxis(cores []core) float64 {
	var x, y float64
	for _, found := range cores {
		if found.elongation >= directional {
			sin, cos := math.Sincos(2 * found.axis)
			x, y = x+found.elongation*cos, y+found.elongation*sin
		}
	}
	rough := math.Atan2(y, x) / 2

	// The median is not swayed by a slanting stamp or watermark.
	type vote struct{ offset, weight float64 }
	var votes []vote
	total := 0.0
	for _, found := range cores {
		if offset := math.Remainder(found.axis-rough, math.Pi); found.elongation >= directional && math.Abs(offset) < math.Pi/4 {
			votes, total = append(votes, vote{offset, found.elongation}), total+found.elongation
		}
	}
	slices.SortFunc(votes, func(a, b vote) int { return cmp.Compare(a.offset, b.offset) })
	left := total / 2
	for _, v := range votes {
		if left -= v.weight; left <= 0 {
			rough += v.offset
			break
		}
	}
	if skew := math.Remainder(rough, math.Pi/2); math.Abs(skew) < level {
		return rough - skew
	}
	return rough
}
