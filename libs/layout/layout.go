// Package layout puts the lines of a fixed-layout page in reading order.
package layout

import (
	"cmp"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/document"
)

// Page returns the page that lines, in any order, make up. Aspect is its width over its height.
func Page(lines []document.Line, aspect float32) document.Page {
	lines = slices.Clone(lines)
	slices.SortFunc(lines, func(a, b document.Line) int { return cmp.Compare(a.Box[1], b.Box[1]) })
	var rows []string
	for start, end := 0, 0; start < len(lines); start = end {
		for end = start + 1; end < len(lines) && lines[end].Box[1]+lines[end].Box[3] < 2*lines[start].Box[3]; end++ {
		}
		slices.SortFunc(lines[start:end], func(a, b document.Line) int { return cmp.Compare(a.Box[0], b.Box[0]) })
		var cells []string
		for _, line := range lines[start:end] {
			cells = append(cells, line.Text)
		}
		rows = append(rows, strings.Join(cells, "\t"))
	}
	return document.Page{Lines: lines, Text: strings.Join(rows, "\n"), Aspect: aspect}
}
