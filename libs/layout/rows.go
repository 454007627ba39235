package layout

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// row is the items that stand side by side, from left to right.
type row struct {
	Rect
	items []*item
	cells []cell
	// size is that of the longest item; bold is set if all are.
	size  float32
	bold  bool
	ruled bool
}

// cell is the text of a row between two wide gaps.
type cell struct {
	left, right float32
	text        string
}

// rowsOf groups items, which are in downward order, and reorders them.
func rowsOf(items []*item) []row {
	rows := make([]row, 0, len(items))
	var end int
	for start := 0; start < len(items); start = end {
		// The mean of the row so far follows a slight slope, and is not thrown by a tall item.
		mean := items[start].Rect
		for end = start + 1; end < len(items) && level(mean, items[end].Rect) && !covers(items[max(start, end-farthestNeighbour):end], items[end]); end++ {
			n := float32(end - start + 1)
			mean.Top += (items[end].Top - mean.Top) / n
			mean.Bottom += (items[end].Bottom - mean.Bottom) / n
		}
		rows = append(rows, newRow(items[start:end]))
	}
	return rows
}

// covers reports whether next lies under one of items, so that it must begin the next row.
func covers(items []*item, next *item) bool {
	return slices.ContainsFunc(items, func(it *item) bool {
		return next.middle()-it.middle() > 0.4*next.size && 2*it.Intersect(next.Rect).Width() > min(it.Width(), next.Width())
	})
}

func newRow(items []*item) row {
	slices.SortStableFunc(items, func(a, b *item) int { return cmp.Compare(a.Left, b.Left) })
	r := row{Rect: items[0].Rect, items: items, bold: true, cells: make([]cell, 0, len(items))}
	longest := 0
	for _, it := range items {
		r.Rect, r.bold, r.ruled = r.Union(it.Rect), r.bold && it.bold, r.ruled || it.ruled
		if it.parts != nil {
			r.Bottom = max(r.Bottom, it.floor)
		}
		if len(it.text) > longest {
			longest, r.size = len(it.text), it.size
		}
		r.cells = append(r.cells, cell{it.Left, it.Right, it.text})
	}
	if len(items) == 2 && !r.ruled {
		if marker, rest, found := listMarker(items[0].text); found && rest == "" {
			r.cells = []cell{{r.Left, r.Right, marker + " " + items[1].text}}
		}
	}
	return r
}

// joinLoose finds the rows that are justified lines with very wide spaces, and not rows of cells.
func joinLoose(rows []row) {
	for i := range rows {
		r := &rows[i]
		loose := len(r.cells) > 1 && !r.ruled
		for j := 1; loose && j < len(r.cells); j++ {
			loose = r.cells[j].left-r.cells[j-1].right < 2.5*r.size
		}
		if !loose {
			continue
		}
		justified := func(j int) bool {
			return j >= 0 && j < len(rows) && len(rows[j].cells) == 1 && abs(rows[j].Right-r.Right) < 0.3*r.size &&
				abs(rows[j].Left-r.Left) < 4*r.size && abs(rows[j].middle()-r.middle()) < 1.6*r.size
		}
		if justified(i-1) || justified(i+1) || i+1 < len(rows) && splitsWord(r, &rows[i+1]) {
			r.cells = []cell{{r.Left, r.Right, r.sentence()}}
		}
	}
}

func splitsWord(above, below *row) bool {
	stem, hyphenated := strings.CutSuffix(above.cells[len(above.cells)-1].text, "-")
	return hyphenated && unicode.IsLetter(lastRune(stem)) && unicode.IsLower(firstRune(below.cells[0].text))
}

// closeGaps joins the cells that are no further apart than the words of a loose line.
func (r *row) closeGaps() {
	cells := r.cells[:1]
	for _, next := range r.cells[1:] {
		if last := &cells[len(cells)-1]; r.items[0].parts == nil && joins(*last, next, r.size) {
			last.text, last.right = last.text+between(last.text, next.text)+next.text, next.right
		} else {
			cells = append(cells, next)
		}
	}
	r.cells = cells
}

func joins(last, next cell, em float32) bool {
	gap := next.left - last.right
	if !Unspaced(lastRune(last.text)) {
		return gap < em
	}
	// The characters of a label such as 合计 or 名称： are spread to the width of longer ones.
	label, _, _ := strings.Cut(next.text, "：")
	return gap < em/2 || gap < 6*em && length(last.text) == 2 && length(label) == 2 && Unspaced(firstRune(label))
}

func (r *row) texts() []string {
	texts := make([]string, len(r.cells))
	for i, c := range r.cells {
		texts[i] = c.text
	}
	return texts
}

// sentence is the row's text without its gaps.
func (r *row) sentence() string { return joinLines(r.texts()) }
