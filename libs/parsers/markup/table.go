package markup

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxPadding bounds the empty cells that spans may add to a row.
const maxPadding = 256

func (r *renderer) table(table *html.Node) {
	if isLayout(table) {
		r.block(table)
		return
	}
	r.endBlock()
	inItem, heading := r.inItem, r.heading
	r.inItem, r.heading = false, 0
	// spanned holds, for each column, how many more rows a cell from above covers.
	var spanned []int
	for section := range table.ChildNodes() {
		if section.DataAtom == atom.Caption {
			r.block(section)
			continue
		}
		for row := range section.ChildNodes() {
			if row.DataAtom == atom.Tr {
				spanned = r.row(row, spanned)
			}
		}
	}
	r.pages.EndTable()
	r.inItem, r.heading = inItem, heading
}

// isLayout reports whether a table arranges the page, in which case its cells are read as blocks.
func isLayout(table *html.Node) bool {
	cells := 0
	for node := range table.Descendants() {
		switch node.DataAtom {
		case atom.Table, atom.H1, atom.H2:
			return true
		case atom.Td, atom.Th:
			cells++
		default:
		}
	}
	return cells < 2
}

func (r *renderer) row(row *html.Node, spanned []int) []int {
	var cells []string
	for cell := range row.ChildNodes() {
		if cell.DataAtom != atom.Td && cell.DataAtom != atom.Th {
			continue
		}
		for len(cells) < len(spanned) && spanned[len(cells)] > 0 {
			cells = append(cells, "")
		}
		r.pages.Capture()
		r.block(cell)
		text := r.pages.Captured()
		rows := numberAttribute(cell, "rowspan", 1)
		for range max(1, min(numberAttribute(cell, "colspan", 1), maxPadding-len(cells))) {
			if column := len(cells); column < len(spanned) {
				spanned[column] = rows
			} else if column < maxPadding {
				spanned = append(spanned, rows)
			}
			cells, text = append(cells, text), ""
		}
	}
	r.pages.Row(cells)
	for i := range spanned {
		spanned[i]--
	}
	return spanned
}
