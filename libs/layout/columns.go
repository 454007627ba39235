package layout

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// These bounds keep the work near linear on any page.
const (
	mostGutters = 12
	deepestCut  = 16
	// farthestNeighbour is how many lines on, in downward order, the line below is looked for.
	farthestNeighbour = 48
)

// markRunningText finds the line below each line. Items are in downward order.
func markRunningText(items []*item) {
	for i, above := range items {
		for _, below := range items[i+1 : min(i+1+farthestNeighbour, len(items))] {
			if below.Top > above.Bottom+1.3*above.size {
				break
			}
			if below.Left < above.Right && above.Left < below.Right && !level(above.Rect, below.Rect) {
				above.stacked, below.stacked = true, true
				below.wrapped = below.wrapped || wraps(above, below)
				break
			}
		}
	}
}

// wraps reports whether a sentence runs on from one line to the next. That is what tells
// a column of text from a column of a table, whose lines may be just as long and as close.
func wraps(above, below *item) bool {
	const shortestLine = 16
	em := above.size
	if above.parts != nil || below.parts != nil || abs(above.Left-below.Left) > 3*em ||
		below.size > 1.4*em || em > 1.4*below.size || len(above.text) < shortestLine {
		return false
	}
	if unicode.IsLower(firstRune(below.text)) {
		return above.Right > below.Right-0.25*above.Width() && strings.Contains(above.text, " ")
	}
	if abs(above.Right-below.Right) > 1.5*em || length(above.text) < shortestLine {
		return false
	}
	if wide(firstRune(below.text)) {
		return strings.ContainsAny(above.text, "，。、；,") || strings.ContainsAny(below.text, "，。、；,") || strings.Count(above.text, " ") > 2
	}
	return strings.Count(above.text, " ") > 4 && unicode.IsLetter(lastRune(above.text)) && unicode.IsLetter(firstRune(below.text))
}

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
	done := 0
	for _, s := range best {
		found = regions(found, items[done:s.start], depth+1)
		var left, right []*item
		for _, it := range items[s.start:s.end] {
			if it.centre() < gutter {
				left = append(left, it)
			} else {
				right = append(right, it)
			}
		}
		found = regions(regions(found, left, depth+1), right, depth+1)
		done = s.end
	}
	return regions(found, items[done:], depth+1)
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
		if i < len(items) {
			// Boxes of recognised lines have a margin, which may reach into the next column.
			if it := items[i]; it.Left > x-0.8*it.size || it.Right < x+0.4*it.size {
				continue
			}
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
		return left.wrapped+right.wrapped == 0 && (left.lines > 0 && right.lines > 0 || outermost && left.lines+right.lines < 3)
	}
	for len(bands) > 1 && standsApart(bands[0]) {
		bands = bands[1:]
	}
	for len(bands) > 1 && standsApart(bands[len(bands)-1]) {
		bands = bands[:len(bands)-1]
	}
	return stretch{bands[0].start, bands[len(bands)-1].end}
}

// side counts the lines on one side of a gutter.
type side struct {
	lines, wrapped, stacked int
	// paired lines are level with a line on the other side where no sentence runs on, as in a table row.
	paired int
	// labels end in a colon, and texts are as long as a few words.
	labels, texts int
}

func sides(items []*item, x float32) (left, right side) {
	count := func(n *int, set bool) {
		if set {
			*n++
		}
	}
	for i, it := range items {
		own, onLeft := &right, it.centre() < x
		if onLeft {
			own = &left
		}
		own.lines++
		count(&own.labels, strings.HasSuffix(it.text, ":") || strings.HasSuffix(it.text, "："))
		count(&own.texts, len(it.text) >= 18 && it.Width() > 7*it.size && !it.ruled)
		count(&own.wrapped, it.wrapped)
		count(&own.stacked, it.stacked)
		paired := false
		for step := -1; step <= 1; step += 2 {
			for j := i + step; !paired && j >= max(0, i-farthestNeighbour) && j < min(len(items), i+farthestNeighbour); j += step {
				other := items[j]
				if abs(other.middle()-it.middle()) > 0.3*it.size {
					break
				}
				paired = !other.wrapped && (other.centre() < x) != onLeft
			}
		}
		count(&own.paired, paired)
	}
	return left, right
}

func isColumns(items []*item, x float32) bool {
	left, right := sides(items, x)
	// A form has its labels on the left, and may draw them all before its values.
	labelled := 3*left.labels > left.lines
	more, less := left, right
	if more.wrapped < less.wrapped {
		more, less = less, more
	}
	switch {
	case less.lines < 2:
		return false
	case less.wrapped >= 6:
		return true
	case less.wrapped >= 2 && more.wrapped >= 3 && 3*(more.wrapped+less.wrapped) >= len(items):
		return true
	case !labelled && min(left.texts, right.texts) >= 4 && 2*left.texts > left.lines && 2*right.texts > right.lines && 4*crossings(items, x) < min(left.lines, right.lines)+4:
		// A table is drawn row by row.
		return true
	case more.wrapped >= 5 && 5*more.wrapped >= 2*more.lines:
		// Beside running text, the cells of a table stand alone or level with a paragraph's start.
		return 2*less.stacked > less.lines && 2*less.paired < less.lines
	default:
		// Two lists, each with its own spacing.
		isList := func(s side) bool { return s.lines >= 6 && 4*s.stacked >= 3*s.lines && 5*s.paired < 2*s.lines }
		return !labelled && isList(more) && isList(less)
	}
}

// crossings counts how often the drawing of items goes over from one side of x to the other.
func crossings(items []*item, x float32) int {
	if items[0].drawn == 0 {
		return len(items)
	}
	items = slices.Clone(items)
	slices.SortFunc(items, func(a, b *item) int { return a.drawn - b.drawn })
	count := 0
	for i := 1; i < len(items); i++ {
		if (items[i-1].centre() < x) != (items[i].centre() < x) {
			count++
		}
	}
	return count
}
