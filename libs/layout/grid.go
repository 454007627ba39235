package layout

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

const (
	// A drawing has more rules than this, and is not searched for cells.
	mostRules = 20_000
	// The search for the side of a cell gives up after this many rules.
	farthestRule = 400
	// A cell with more lines is a frame around part of the page.
	mostCellLines = 14
)

// grid holds the rules of a page: plumb ones from left to right, and level ones downwards.
// Level rules are stored with x and y swapped, so that one search serves both.
type grid struct{ plumb, level []Rect }

func swapped(r Rect) Rect { return Rect{r.Top, r.Left, r.Bottom, r.Right} }

func newGrid(rules []Rect, em float32) grid {
	var g grid
	if len(rules) > mostRules {
		return g
	}
	for _, rule := range rules {
		if rule.Height() > 2*rule.Width() {
			g.plumb = append(g.plumb, rule)
		} else if rule.Width() > 2*rule.Height() {
			g.level = append(g.level, swapped(rule))
		}
	}
	return grid{joined(g.plumb, em/8), joined(g.level, em/8)}
}

// joined sorts plumb rules, and makes one of those that continue each other. Each has no width.
func joined(rules []Rect, hair float32) []Rect {
	slices.SortFunc(rules, func(a, b Rect) int { return cmp.Compare(a.centre(), b.centre()) })
	whole := rules[:0]
	var end int
	for start := 0; start < len(rules); start = end {
		x := rules[start].centre()
		end = start + 1
		for end < len(rules) && rules[end].centre()-x <= hair {
			end++
		}
		slices.SortFunc(rules[start:end], func(a, b Rect) int { return cmp.Compare(a.Top, b.Top) })
		for i, rule := range rules[start:end] {
			if last := len(whole) - 1; i > 0 && rule.Top <= whole[last].Bottom+2*hair {
				whole[last].Bottom = max(whole[last].Bottom, rule.Bottom)
			} else {
				whole = append(whole, Rect{x, rule.Top, x, rule.Bottom})
			}
		}
	}
	return whole
}

func firstFrom(rules []Rect, x float32) int {
	at, _ := slices.BinarySearchFunc(rules, x, func(rule Rect, x float32) int { return cmp.Compare(rule.Left, x) })
	return at
}

// divides reports whether a plumb rule passes between left and right at height y.
func (g grid) divides(left, right, y float32) bool {
	rules := g.plumb[firstFrom(g.plumb, left):]
	for _, rule := range rules[:min(len(rules), farthestRule)] {
		if rule.Left > right {
			break
		}
		if rule.Top <= y && y <= rule.Bottom {
			return true
		}
	}
	return false
}

// around finds the nearest of rules on each side of a point, or nil.
func around(rules []Rect, x, y float32) (before, after *Rect) {
	at := firstFrom(rules, x)
	for i := at - 1; before == nil && i >= max(0, at-farthestRule); i-- {
		if rules[i].Top <= y && y <= rules[i].Bottom {
			before = &rules[i]
		}
	}
	for i := at; after == nil && i < min(len(rules), at+farthestRule); i++ {
		if rules[i].Top <= y && y <= rules[i].Bottom {
			after = &rules[i]
		}
	}
	return before, after
}

// cellOf finds the rectangle of rules around an item. A table may leave its outer sides open.
func (g grid) cellOf(it *item) (Rect, bool) {
	top, bottom := around(g.level, it.middle(), it.centre())
	if top == nil || bottom == nil {
		return Rect{}, false
	}
	left, right := around(g.plumb, it.centre(), it.middle())
	cell := Rect{max(top.Top, bottom.Top), top.Left, min(top.Bottom, bottom.Bottom), bottom.Left}
	it.row = cell
	slack, sides := it.size/2, 0
	for _, side := range []*Rect{left, right} {
		switch {
		case side == nil || side.Left < cell.Left-slack || side.Left > cell.Right+slack:
			continue
		case side.Top > cell.Top+slack || side.Bottom < cell.Bottom-slack:
			return Rect{}, false
		case side == left:
			cell.Left = side.Left
		default:
			cell.Right = side.Left
		}
		sides++
	}
	return cell, sides > 0
}

// tieCells makes one item of the lines in each ruled cell, so that a cell whose text wraps
// is read whole. Items are in downward order, before and after.
func (w *writer) tieCells(items []*item, g grid) []*item {
	if len(g.plumb) == 0 || len(g.level) < 2 {
		return items
	}
	lines := map[Rect][]*item{}
	var cells []Rect
	tied := make([]*item, 0, len(items))
	for _, it := range items {
		if cell, found := g.cellOf(it); !found {
			tied = append(tied, it)
		} else if lines[cell] = append(lines[cell], it); len(lines[cell]) == 1 {
			cells = append(cells, cell)
		}
	}
	// The cells that hang from one rule make a row.
	slices.SortStableFunc(cells, func(a, b Rect) int { return cmp.Compare(a.Top, b.Top) })
	var end int
	for start := 0; start < len(cells); start = end {
		oneRow, lowest := true, cells[start].Height()
		for end = start; end < len(cells) && cells[end].Top == cells[start].Top; end++ {
			oneRow, lowest = oneRow && isOneEntry(lines[cells[end]]), min(lowest, cells[end].Height())
		}
		for _, cell := range cells[start:end] {
			// A box of a form stands alone, or holds lines that belong to the many rows beside it.
			inside := lines[cell]
			if isBox := end == start+1 && len(inside) > 1 || len(inside) > 3 && cell.Height() > 4*lowest && length(inside[0].text) > 8; isBox || !oneRow {
				for _, it := range inside {
					it.ruled = end-start > 2
				}
				tied = append(tied, inside...)
				continue
			}
			it := w.tie(lines[cell], cell.Width())
			// A cell is read with the first row that it spans.
			it.Rect = Rect{cell.Left + w.bodySize/4, cell.Top, cell.Right - w.bodySize/4, cell.Top + w.bodySize}
			it.floor, it.ruled = cell.Bottom, true
			tied = append(tied, it)
		}
	}
	sortDownwards(tied)
	return tied
}

// isOneEntry tells a cell from a part of a table that has no rules inside.
func isOneEntry(lines []*item) bool {
	numbers, beside := 0, 0
	for i, it := range lines {
		if len(it.text) < 24 && strings.Trim(it.text, "0123456789 ,.%+-–()/:¥￥$€£") == "" && strings.ContainsFunc(it.text, unicode.IsDigit) {
			numbers++
		}
		if i > 0 && level(it.Rect, lines[i-1].Rect) && length(it.text) > 3 && length(lines[i-1].text) > 3 && -it.Intersect(lines[i-1].Rect).Width() > 3*it.size {
			beside++
		}
	}
	return len(lines) <= mostCellLines && beside == 0 && (numbers < 2 || 2*numbers < len(lines))
}

// tie joins the lines of a cell of some width.
func (w *writer) tie(lines []*item, width float32) *item {
	cell := *lines[0]
	if len(lines) == 1 {
		cell.parts = lines
		return &cell
	}
	var texts, entries []string
	rows := rowsOf(lines)
	for i, r := range rows {
		cell.Rect, cell.parts = cell.Union(r.Rect), append(cell.parts, r.items...)
		texts = append(texts, r.sentence())
		// A line that ends well short of the rule was broken on purpose, unless it is one of a stack of characters.
		if i+1 == len(rows) || r.Width()+3*r.size < width && length(texts[len(texts)-1]) > 2 {
			texts, entries = nil, append(entries, joinLines(w.mend(texts)))
		}
	}
	cell.text = strings.Join(entries, " ")
	return &cell
}
