// Package layout puts the text of a fixed-layout page in reading order.
//
// Glyphs are set into lines (typeset.go), the lines of a ruled cell are tied together
// (grid.go), the page is cut along the gutters between columns of running text (columns.go),
// and what remains is read row by row as paragraphs, lists and tables (rows.go, blocks.go).
package layout

import (
	"cmp"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/document"
)

// item is a line, or the lines of one ruled cell.
type item struct {
	// Rect is the place on the page, as turned for reading.
	Rect
	text string
	line document.Line
	// size is the font size, or the height of a recognised line.
	size          float32
	bold, slanted bool
	// drawn is the place in the order of drawing, from 1, where a file tells it.
	drawn int
	// parts are the lines of a cell, and floor is the rule below it.
	parts []*item
	floor float32
	// row is the extent of the rules above and below a cell, which its neighbours share.
	row Rect
	// ruled is set inside the grid of a table.
	ruled bool
	// wrapped is set on a line that carries on the sentence of the line above,
	// and stacked on one that has a line close above or below it.
	wrapped, stacked bool
	// next is the line below, where it may belong to the same paragraph.
	next *item
	// part is where the latest cut of the page put the item.
	part int
}

// Page returns the page that lines, in any order, make up. Aspect is its width over its height.
func Page(lines []document.Line, aspect float32) document.Page {
	width := cmp.Or(aspect, 1)
	items := make([]item, 0, len(lines))
	for _, line := range lines {
		if text := strings.TrimSpace(line.Text); text != "" {
			box := Rect{line.Box[0] * width, line.Box[1], line.Box[2] * width, line.Box[3]}
			size := box.Height()
			if upended(box, text) {
				size = box.Width()
			}
			items = append(items, item{Rect: box, text: text, line: line, size: size})
		}
	}
	// A box around recognised text is only a rough measure of its font size.
	const headingRatio = 1.4
	return arrange(items, grid{}, aspect, headingRatio)
}

// upended reports whether a line runs up or down the page.
func upended(box Rect, text string) bool {
	return box.Height() > 1.5*box.Width() && length(text) > 3
}

func arrange(items []item, rules grid, aspect, headingRatio float32) document.Page {
	if len(items) == 0 {
		return document.Page{Aspect: aspect}
	}
	if isVertical(items) {
		rules = grid{}
		for i := range items {
			items[i].Rect = items[i].along(Down)
		}
	}
	// A long line across the others, such as a stamp up the margin, is read last.
	var body, margin []*item
	for i := range items {
		if it := &items[i]; it.slanted || it.Height() > 10*it.size && upended(it.Rect, it.text) {
			margin = append(margin, it)
		} else {
			body = append(body, it)
		}
	}
	page := writer{hyphenation: hyphenation{page: items}, headingRatio: headingRatio, bodySize: bodySize(items)}
	page.lines = make([]document.Line, 0, len(items))
	sortDownwards(body)
	body = page.tieCells(body, rules)
	markRunningText(body)
	for _, region := range regions(nil, body, 0) {
		page.addRegion(rowsOf(region))
	}
	slices.SortStableFunc(margin, func(a, b *item) int { return cmp.Compare(a.Left, b.Left) })
	if len(margin) > 0 && Unspaced(firstRune(margin[0].text)) {
		slices.Reverse(margin)
	}
	for _, it := range margin {
		page.addRegion([]row{newRow([]*item{it})})
	}
	return document.Page{Text: page.text(), Markdown: page.markdown(), Lines: page.lines, Aspect: aspect}
}

// isVertical reports whether most of the page is Chinese or Japanese written downwards.
func isVertical(items []item) bool {
	balance := 0
	for i := range items {
		if it := &items[i]; upended(it.Rect, it.text) && strings.ContainsFunc(it.text, Unspaced) {
			balance += len(it.text)
		} else {
			balance -= len(it.text)
		}
	}
	return balance > 0
}

// bodySize is the size in which the median character is set.
func bodySize(items []item) float32 {
	type share struct {
		size  float32
		bytes int
	}
	var shares []share
	total := 0
	for i := range items {
		if n := len(shares); n == 0 || shares[n-1].size != items[i].size {
			shares = append(shares, share{size: items[i].size})
		}
		shares[len(shares)-1].bytes += len(items[i].text)
		total += len(items[i].text)
	}
	slices.SortFunc(shares, func(a, b share) int { return cmp.Compare(a.size, b.size) })
	for rest := total / 2; rest >= shares[0].bytes; shares = shares[1:] {
		rest -= shares[0].bytes
	}
	return shares[0].size
}

func sortDownwards(items []*item) {
	slices.SortFunc(items, func(a, b *item) int {
		if ya, yb := a.middle(), b.middle(); ya != yb {
			return cmp.Compare(ya, yb)
		}
		return cmp.Compare(a.Left, b.Left)
	})
}
