package office

import (
	"slices"

	"github.com/docmesh/docmesh/libs/parsers/flow"
)

// Tables rebuilds the tables of DOC and RTF, where each paragraph only says how deep in
// tables it lies and whether it ends a cell or a row.
type Tables struct {
	Flow *flow.Builder
	open []*openTable
}

type openTable struct {
	rows   []row
	cells  []string
	inCell bool
}

type row struct {
	cells []string
	// edges holds the right edge of each cell, in twips.
	edges []int
}

// Enter makes the next blocks part of a cell at depth. Depth 0 ends all tables.
func (t *Tables) Enter(depth int) {
	const deepest = 64
	depth = min(max(depth, 0), deepest)
	t.closeBelow(depth)
	for len(t.open) < depth {
		t.open = append(t.open, &openTable{})
	}
	for _, table := range t.open {
		if !table.inCell {
			table.inCell = true
			t.Flow.Capture()
		}
	}
}

// EndCell ends the innermost cell.
func (t *Tables) EndCell() {
	if len(t.open) == 0 {
		return
	}
	if table := t.open[len(t.open)-1]; table.inCell {
		table.cells, table.inCell = append(table.cells, t.Flow.Captured()), false
	}
}

// EndRow ends the row at depth. The right edges of its cells show which are merged, and may be nil.
func (t *Tables) EndRow(depth int, edges []int) {
	if t.closeBelow(max(depth, 1)); len(t.open) == 0 || len(t.open) < depth {
		return
	}
	t.EndCell()
	table := t.open[len(t.open)-1]
	table.rows, table.cells = append(table.rows, row{table.cells, slices.Clone(edges)}), nil
}

func (t *Tables) closeBelow(depth int) {
	for len(t.open) > depth {
		t.EndCell()
		table := t.open[len(t.open)-1]
		t.open = t.open[:len(t.open)-1]
		t.Flow.EndTable()
		grid := gridOf(table.rows)
		for _, r := range append(table.rows, row{cells: table.cells}) {
			t.Flow.Row(r.aligned(grid))
		}
	}
}

// sameEdge is how far apart two edges may be and still look like one line.
const sameEdge = 40

// gridOf returns the distinct edges, or nil if there are too many for the rows to share columns.
func gridOf(rows []row) []int {
	const mostColumns = 64
	var grid []int
	for _, r := range rows {
		for _, edge := range r.edges {
			if at, _ := slices.BinarySearch(grid, edge-sameEdge); at == len(grid) || grid[at] > edge+sameEdge {
				grid = slices.Insert(grid, at, edge)
			}
			if len(grid) > mostColumns {
				return nil
			}
		}
	}
	return grid
}

// aligned follows each merged cell with the empty ones that it covers.
func (r row) aligned(grid []int) []string {
	if len(r.cells) < 2 || len(r.edges) < len(r.cells) {
		return r.cells
	}
	cells := make([]string, 0, len(grid))
	for i, cell := range r.cells {
		column, _ := slices.BinarySearch(grid, r.edges[i]-sameEdge)
		for cells = append(cells, cell); len(cells) <= column; {
			cells = append(cells, "")
		}
	}
	return cells
}
