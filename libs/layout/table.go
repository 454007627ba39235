package layout

import (
	"cmp"
	"slices"
)

// tableAt returns the cells of the table that rows begin with, in columns, and the number of
// rows that it looked at. There is no table unless those rows line up.
func tableAt(rows []row) (table [][]string, seen int) {
	widest := 0
	for i, r := range rows {
		if i > 0 && (r.Top-rows[i-1].Bottom > 2.5*r.size || len(r.cells) > 1 && r.ruled != rows[0].ruled) {
			break
		}
		if len(r.cells) > 1 {
			seen, widest = i+1, max(widest, len(r.cells))
		} else if i == 0 || i > seen+1 || !r.ruled && 2*r.Width() > rows[0].Width() {
			// Only a short line, such as the rest of a cell, may come between the rows.
			break
		}
	}
	if seen < 2 {
		return nil, 1
	}
	columns := columnsOf(rows[:seen], widest)
	filled, clashes := 0, 0
	for _, r := range rows[:seen] {
		filled += len(r.cells)
	}
	if len(columns) < 2 || 3*filled < seen*len(columns) {
		return nil, seen
	}
	for _, r := range rows[:seen] {
		cells := make([]string, len(columns))
		for _, c := range r.cells {
			at, _ := slices.BinarySearchFunc(columns[:len(columns)-1], c.left, func(column cell, x float32) int { return cmp.Compare(column.right, x) })
			if cells[at] != "" {
				clashes++
				if at = lastFilled(cells) + 1; at == len(cells) {
					cells = slices.Concat(cells, []string{""})
				}
			}
			cells[at] = c.text
		}
		table = append(table, cells)
	}
	width := fuseColumns(table, len(columns))
	// The fewer its rows, the fuller a table without rules must be.
	if 8*clashes > filled || !rows[0].ruled && seen < 5 && 4*filled < 3*seen*width {
		return nil, seen
	}
	return table, seen
}

// fuseColumns puts a centred heading together with the figures that stand to the right or left
// below it. It drops the empty cells at the end of each row, and returns the columns that remain.
func fuseColumns(table [][]string, width int) int {
	for at := width - 1; at > 0; at-- {
		left, right, both := 0, 0, false
		for _, cells := range table {
			left, right, both = left+min(len(cells[at-1]), 1), right+min(len(cells[at]), 1), both || cells[at-1] != "" && cells[at] != ""
		}
		if both || min(left, right) > 1 {
			continue
		}
		for i, cells := range table {
			cells[at-1] += cells[at]
			table[i] = slices.Delete(cells, at, at+1)
		}
		width--
	}
	for i, cells := range table {
		table[i] = cells[:lastFilled(cells)+1]
	}
	return width
}

func lastFilled(cells []string) int {
	last := len(cells) - 1
	for last > 0 && cells[last] == "" {
		last--
	}
	return last
}

// columnsOf finds the spans in x that the cells share. The fullest rows come first,
// so that a cell which spans two columns does not fuse them.
func columnsOf(rows []row, widest int) []cell {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(len(b.cells), len(a.cells)) })
	columns := make([]cell, 0, widest)
	for _, r := range rows {
		for _, c := range r.cells {
			at, _ := slices.BinarySearchFunc(columns, c.left, func(column cell, x float32) int { return cmp.Compare(column.right, x) })
			switch {
			case at == len(columns) || c.right < columns[at].left:
				columns = slices.Insert(columns, at, c)
			case at+1 == len(columns) || c.right < columns[at+1].left:
				columns[at].left, columns[at].right = min(columns[at].left, c.left), max(columns[at].right, c.right)
			}
		}
	}
	return columns
}
