package layout

import (
	"slices"
	"strings"
	"unicode"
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
				wrapped := wraps(above, below)
				if wrapped || below.Top-above.Bottom < 0.6*above.size && abs(above.Left-below.Left) < 3*above.size {
					above.next, below.wrapped = below, below.wrapped || wrapped
				}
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

// isColumns weighs whether the two sides of x are read one after the other, or row by row.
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
