package ppocr

import (
	"math"
	"slices"

	"github.com/docmesh/docmesh/libs/ocr/raster"
)

// All in line heights.
const (
	// A gap of wideGap always parts a line, and one of narrowGutter if its neighbours share it.
	wideGap      = 2.5
	narrowGutter = 0.6
	// A column is at least leastColumn wide, which keeps a list's numbers with their text.
	leastColumn   = 4
	neighbourhood = 6
	// longestLine bounds the recogniser's memory.
	longestLine = 80
)

// split parts the lines that the detector ran across a gutter or from one cell to the next.
func split(lines []*line) (parts []*line) {
	for _, whole := range lines {
		margin, start := whole.Height/4, 0.0
		for _, found := range partings(whole, lines) {
			parts = append(parts, whole.part(start, min(found.from+margin, (found.from+found.to)/2)))
			start = max(found.to-margin, (found.from+found.to)/2)
		}
		if start > 0 {
			whole = whole.part(start, whole.Width)
		}
		parts = append(parts, whole)
	}
	return parts
}

func (l *line) part(from, to float64) *line {
	return &line{Region: l.Slice(from, to), detectedHeight: l.detectedHeight, strokes: l.strokes, sealed: l.sealed}
}

func partings(l *line, lines []*line) (chosen []gap) {
	start, limit := 0.0, longestLine*l.Height
	for _, found := range append(slices.Clone(l.gaps), gap{l.Width, l.Width}) {
		for ; found.from-start > limit; start += limit {
			chosen = append(chosen, gap{start + limit, start + limit})
		}
		full := found.from-start > 0.8*limit
		if found.width() > 0 && (full || found.width() >= wideGap*l.Height || isGutter(found, l, lines)) {
			chosen, start = append(chosen, found), found.to
		}
	}
	return chosen
}

// isGutter reports whether the lines near l start where the gap ends, rather than run through it.
func isGutter(found gap, l *line, lines []*line) bool {
	if found.width() < narrowGutter*l.Height || min(found.from, l.Width-found.to) < leastColumn*l.Height {
		return false
	}
	edge, tolerance := l.At(found.to-l.Width/2, 0), 0.6*l.Height
	starting, crossing := 0, 0
	for _, other := range lines {
		if other == l || !within(edge, other.Centre, other.Width/2+neighbourhood*l.Height) {
			continue
		}
		at := other.Locate(edge)
		along := at.X + other.Width/2
		if math.Abs(at.Y) > neighbourhood*l.Height || along > other.Width-found.width() {
			continue
		}
		sharesGap := slices.ContainsFunc(other.gaps, func(g gap) bool {
			return g.width() >= narrowGutter*other.Height && g.from < along && along < g.to+tolerance
		})
		switch {
		case sharesGap || math.Abs(along) < tolerance:
			starting++
		case along > 0:
			crossing++
		}
	}
	return starting >= 2 && starting > crossing
}

func within(a, b raster.Point, distance float64) bool {
	return math.Abs(a.X-b.X) <= distance && math.Abs(a.Y-b.Y) <= distance
}
