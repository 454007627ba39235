package ppocr

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/docmesh/docmesh/libs/ocr/raster"
)

// In faint or very small print, the detector ends lines too soon and breaks them. All in line heights.
const (
	// A glyph of at least leastLetter that is within nextWord of a line's end belongs to the line.
	leastLetter = 0.3
	nextWord    = 0.9
	// endMargin is left beyond it.
	endMargin = 0.2
	// The pieces of a line differ in height by less than unlike, and share leastOverlap.
	// The margins of a tight table's cells share less.
	unlike       = 1.5
	leastOverlap = 0.6
)

// extend lengthens each region over the glyphs that go on from its ends and lie in no other.
func extend(regions []raster.Region, glyphs []image.Rectangle, angle float64) []raster.Region {
	covered := boundsOf(regions, angle)
	var loose []raster.Region
	for _, glyph := range glyphs {
		if region := raster.RegionOf(glyph); !slices.ContainsFunc(covered, boundsAt(region, angle).In) {
			loose = append(loose, region.Around(angle))
		}
	}
	for i, r := range regions {
		if r.Width >= tall*r.Height {
			regions[i] = extended(r, loose)
		}
	}
	return regions
}

func extended(r raster.Region, glyphs []raster.Region) raster.Region {
	type stretch struct{ from, to float64 }
	var row []stretch
	for _, glyph := range glyphs {
		if max(glyph.Width, glyph.Height) < leastLetter*r.Height || glyph.Height > r.Height {
			continue
		}
		if at := r.Locate(glyph.Centre); math.Abs(at.Y) < r.Height/4 {
			row = append(row, stretch{at.X + (r.Width-glyph.Width)/2, at.X + (r.Width+glyph.Width)/2})
		}
	}
	slices.SortFunc(row, func(a, b stretch) int { return cmp.Compare(a.from, b.from) })
	from, to := 0.0, r.Width
	for _, glyph := range row {
		if glyph.to > to && glyph.from < to+nextWord*r.Height {
			to = glyph.to + endMargin*r.Height
		}
	}
	for _, glyph := range slices.Backward(row) {
		if glyph.from < from && glyph.to > from-nextWord*r.Height {
			from = glyph.from - endMargin*r.Height
		}
	}
	return r.Slice(from, to)
}

// join makes one region of the pieces of a line. They overlap, so a letter at the break would be read twice.
func join(regions []raster.Region) (whole []raster.Region) {
	for _, piece := range regions {
		// A piece can bridge two others.
		whole = slices.DeleteFunc(whole, func(other raster.Region) bool {
			both, ok := joined(other, piece)
			if ok {
				piece = both
			}
			return ok
		})
		whole = append(whole, piece)
	}
	return whole
}

func joined(long, short raster.Region) (both raster.Region, ok bool) {
	if long.Width < short.Width {
		long, short = short, long
	}
	low, high := min(long.Height, short.Height), max(long.Height, short.Height)
	if high > unlike*low || short.Width < short.Height || !within(long.Centre, short.Centre, (long.Width+short.Width)/2) {
		return both, false
	}
	from, to := long.Locate(short.At(-short.Width/2, 0)), long.Locate(short.At(short.Width/2, 0))
	overlap := min(long.Width/2-from.X, to.X+long.Width/2)
	if overlap < leastOverlap*high || max(math.Abs(from.Y), math.Abs(to.Y)) > high/2-low/4 {
		return both, false
	}
	both = long.Slice(min(from.X+long.Width/2, 0), max(to.X+long.Width/2, long.Width))
	both.Height = high
	return both, true
}
