package layout

import (
	"cmp"
	"slices"
)

// These bounds keep the work near linear on any page.
const (
	mostGutters = 12
	deepestCut  = 16
	// farthestNeighbour is how many lines on, in downward order, the line below is looked for.
	farthestNeighbour = 48
)

// stretch is a run of items, in downward order, that a gutter divides into columns.
type stretch struct{ start, end int }

// regions cuts items into parts that each read row by row, and appends them in reading order.
func regions(found [][]*item, items []*item, depth int) [][]*item {
	if len(items) == 0 {
		return found
	}
	var best []stretch
	var gutter float32
	longest := 0
	if depth < deepestCut {
		for _, x := range gutters(items) {
			stretches := columnsAt(items, x)
			for _, s := range stretches {
				if s.end-s.start > longest {
					best, gutter, longest = stretches, x, s.end-s.start
				}
			}
		}
	}
	if best == nil {
		return append(found, items)
	}
	for _, part := range cut(items, best, gutter) {
		found = regions(found, part, depth+1)
	}
	return found
}

// cut divides items, in reading order, into what lies between the stretches and, for each,
// its left column, its right column and what is set into the gutter.
func cut(items []*item, stretches []stretch, x float32) [][]*item {
	const between, left, right, inset, kinds = 0, 1, 2, 3, 4
	kind := func(it *item) int {
		switch {
		case it.crosses(x):
			return inset
		case it.centre() < x:
			return left
		default:
			return right
		}
	}
	passed := 0
	for i, it := range items {
		if passed < len(stretches) && i == stretches[passed].end {
			passed++
		}
		if it.part = kinds * passed; passed < len(stretches) && i >= stretches[passed].start {
			it.part += kind(it)
		}
	}
	// A stretch ends level with whatever crosses the gutter, but a paragraph further out runs on.
	follow := func(it, leader *item) {
		if it.part%kinds == between && leader.part%kinds == kind(it) && kind(it) != inset {
			it.part = leader.part
		}
	}
	for _, it := range items {
		if it.next != nil {
			follow(it.next, it)
		}
	}
	for _, it := range slices.Backward(items) {
		if it.next != nil && it.next.wrapped {
			follow(it, it.next)
		}
	}
	parts := make([][]*item, kinds*len(stretches)+1)
	for _, it := range items {
		parts[it.part] = append(parts[it.part], it)
	}
	// Later cuts must not reach from one part into another.
	for _, it := range items {
		if it.next != nil && it.next.part != it.part {
			it.next = nil
		}
	}
	return parts
}

// crosses allows for the margin around a recognised line, which may reach into the next column.
// A ruled cell is as wide as its row, so that no gutter runs on through a table.
func (it *item) crosses(x float32) bool {
	box := &it.Rect
	if it.parts != nil {
		box = &it.row
	}
	return box.Left <= x-0.8*it.size && box.Right >= x+0.4*it.size
}

// isInset reports whether the item at i is a narrow one, such as a quotation, that running text passes on both sides.
func isInset(items []*item, i int) bool {
	it := items[i]
	var left, right bool
	for _, other := range items[max(0, i-8):min(len(items), i+8)] {
		if other.next != nil && abs(other.middle()-it.middle()) < 1.5*other.size && other.Width() > it.Width() && (other.wrapped || other.next.wrapped) {
			left, right = left || other.Right < it.Left+it.size, right || other.Left > it.Right-it.size
		}
	}
	return left && right
}

// gutters lists, from left to right, the places where much text begins.
func gutters(items []*item) []float32 {
	type edge struct {
		x, em        float32
		lines, bytes int
	}
	firstEnd := items[0].Right
	for _, it := range items {
		firstEnd = min(firstEnd, it.Right-it.size)
	}
	var edges []edge
	for _, it := range items {
		if it.stacked && it.Left > firstEnd {
			edges = append(edges, edge{it.Left, it.size, 1, len(it.text)})
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(a.x, b.x) })
	merged := edges[:0]
	for _, e := range edges {
		if last := len(merged) - 1; last >= 0 && e.x-merged[last].x < 0.8*e.em {
			merged[last].lines++
			merged[last].bytes += e.bytes
		} else {
			merged = append(merged, e)
		}
	}
	merged = slices.DeleteFunc(merged, func(e edge) bool { return e.lines < 2 || e.bytes < 40 })
	slices.SortStableFunc(merged, func(a, b edge) int { return cmp.Compare(b.bytes, a.bytes) })
	var places []float32
	for _, e := range merged[:min(len(merged), mostGutters)] {
		places = append(places, e.x)
	}
	slices.Sort(places)
	return places
}

// columnsAt finds the stretches in which no line crosses x, and there is a column on each side of it.
func columnsAt(items []*item, x float32) []stretch {
	const fewestLines = 6
	var found []stretch
	start := 0
	for i := 0; i <= len(items); i++ {
		if i < len(items) && (!items[i].crosses(x) || isInset(items, i)) {
			continue
		}
		if i-start >= fewestLines {
			if s := trim(items, stretch{start, i}, x); isColumns(items[s.start:s.end], x) {
				found = append(found, s)
			}
		}
		start = i + 1
	}
	return found
}

// trim takes running heads, footers and tables off both ends of a stretch. They stand clear
// of the columns, and hold no running text.
func trim(items []*item, s stretch, x float32) stretch {
	var bands []stretch
	bottom := items[s.start].Bottom
	start := s.start
	for i := s.start + 1; i < s.end; i++ {
		if items[i].Top-bottom > min(items[i].size, items[i-1].size) {
			bands, start = append(bands, stretch{start, i}), i
		}
		bottom = max(bottom, items[i].Bottom)
	}
	bands = append(bands, stretch{start, s.end})
	standsApart := func(band stretch) bool {
		left, right := sides(items[band.start:band.end], x)
		outermost := band.start == 0 || band.end == len(items)
		// The band may be the rest of a row, another cell of which crosses the gutter.
		inRow := band.end < len(items) && level(items[band.start].Rect, items[band.end].Rect) ||
			band.start > 0 && level(items[band.start-1].Rect, items[band.end-1].Rect)
		return left.wrapped+right.wrapped == 0 && (inRow || left.lines > 0 && right.lines > 0 || outermost && left.lines+right.lines < 3)
	}
	for len(bands) > 1 && standsApart(bands[0]) {
		bands = bands[1:]
	}
	for len(bands) > 1 && standsApart(bands[len(bands)-1]) {
		bands = bands[:len(bands)-1]
	}
	s = stretch{bands[0].start, bands[len(bands)-1].end}
	// A heading belongs to the wide text below it.
	if last := items[s.end-1]; s.end-s.start > 1 && !last.wrapped && last.next != nil && last.next.crosses(x) && !level(last.Rect, items[s.end-2].Rect) {
		s.end--
	}
	return s
}
