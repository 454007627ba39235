package layout

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

const (
	// A drawing has more rules than this, and is not searched for cells.
	mostRules = 4000
	// A cell with more lines is a frame around part of the page.
	mostCellLines = 14
)

// grid holds the rules of a page: plumb ones from left to right, and level ones downwards.
// Level rules are stored with x and y swapped, so that one search serves both.
type grid struct{ plumb, level []Rect }

func swapped(r Rect) Rect { return Rect{r.Top, r.Left, r.Bottom, r.Right} }

func newGrid(rules []Rect) grid {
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
	rightwards := func(a, b Rect) int { return cmp.Compare(a.centre(), b.centre()) }
	slices.SortFunc(g.plumb, rightwards)
	slices.SortFunc(g.level, rightwards)
	return g
}

func firstFrom(rules []Rect, x float32) int {
	at, _ := slices.BinarySearchFunc(rules, x, func(rule Rect, x float32) int { return cmp.Compare(rule.centre(), x) })
	return at
}

// divides reports whether a plumb rule passes between left and right at height y.
func (g grid) divides(left, right, y float32) bool {
	for _, rule := range g.plumb[firstFrom(g.plumb, left):] {
		if rule.centre() > right {
			break
		}
		if rule.Top <= y && y <= rule.Bottom {
			return true
		}
	}
	return false
}

// around finds the nearest of rules on each side of a point.
func around(rules []Rect, x, y float32) (before, after float32, found int) {
	at := firstFrom(rules, x)
	spans := func(rule Rect) bool { return rule.Top <= y && y <= rule.Bottom }
	for _, rule := range slices.Backward(rules[:at]) {
		if spans(rule) {
			before, found = rule.centre(), 1
			break
		}
	}
	if i := slices.IndexFunc(rules[at:], spans); i >= 0 {
		after, found = rules[at+i].centre(), found+1
	}
	return before, after, found
}

// tieCells makes one item of the lines in each ruled cell, so that a cell whose text wraps
// is read whole. Items are in downward order, before and after.
func (w *writer) tieCells(items []*item, g grid) []*item {
	if len(g.plumb) == 0 || len(g.level) < 2 {
		return items
	}
	type band struct{ top, bottom int32 }
	type cell struct {
		left, right float32
		lines       []*item
	}
	bands := map[band][]cell{}
	var order []band
	tied := make([]*item, 0, len(items))
	for _, it := range items {
		top, bottom, levels := around(g.level, it.middle(), it.centre())
		left, right, plumbs := around(g.plumb, it.centre(), it.middle())
		if levels < 2 || plumbs == 0 {
			tied = append(tied, it)
			continue
		}
		// Rules that are meant to be level with each other may differ by a hair.
		step := w.bodySize / 4
		key := band{int32(top/step + 0.5), int32(bottom/step + 0.5)}
		cells := bands[key]
		if cells == nil {
			order = append(order, key)
		}
		at := slices.IndexFunc(cells, func(c cell) bool { return c.left == left && c.right == right })
		if at < 0 {
			at, cells = len(cells), append(cells, cell{left: left, right: right})
		}
		cells[at].lines = append(cells[at].lines, it)
		bands[key] = cells
	}
	gridWidth := g.plumb[len(g.plumb)-1].centre() - g.plumb[0].centre()
	for _, key := range order {
		cells := bands[key]
		top, bottom := float32(key.top)*w.bodySize/4, float32(key.bottom)*w.bodySize/4
		oneRow := bottom-top < 2*mostCellLines*w.bodySize && !slices.ContainsFunc(cells, func(c cell) bool { return !isOneEntry(c.lines) })
		for _, c := range cells {
			if !oneRow || len(cells) == 1 && len(c.lines) > 2 && c.right-c.left > gridWidth*0.8 {
				for _, it := range c.lines {
					it.ruled = len(cells) > 2
				}
				tied = append(tied, c.lines...)
				continue
			}
			it := w.tie(c.lines, c.right-c.left)
			if c.left < c.right && c.left != 0 {
				it.Left, it.Right = c.left+w.bodySize/4, c.right-w.bodySize/4
			}
			// A cell is read with the first row that it spans.
			it.Top, it.Bottom, it.floor, it.ruled = top, top+w.bodySize, bottom, true
			tied = append(tied, it)
		}
	}
	sortDownwards(tied)
	return tied
}

// isOneEntry tells a cell from a column of entries that have no rules between them.
func isOneEntry(lines []*item) bool {
	numbers := 0
	for _, it := range lines {
		if strings.Trim(it.text, "0123456789 ,.%+-–()/:¥￥$€£") == "" && len(it.text) < 24 && strings.ContainsFunc(it.text, unicode.IsDigit) {
			numbers++
		}
	}
	return len(lines) <= mostCellLines && (numbers < 2 || 2*numbers < len(lines))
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
