// Package sheet shows the cells of a spreadsheet as its program displays them.
package sheet

import (
	"cmp"
	"slices"

	"github.com/docmesh/docmesh/libs/parsers/flow"
)

// widestGap is the most empty cells in a row that are kept for alignment, so that a value in
// the last of a sheet's 16,384 columns costs little.
const widestGap = 1024

// Row gathers the cells that have text, in any order.
type Row struct {
	// IsFrame is set for the row of a table with one column, whose paragraphs keep their lines.
	IsFrame bool

	text  []byte
	cells []cell
	shown []string
}

type cell struct{ column, start, end int }

// Set gives a column, counted from 0, its text.
func (r *Row) Set(column int, text []byte) {
	if len(text) > 0 {
		r.cells = append(r.cells, cell{column, len(r.text), len(r.text) + len(text)})
		r.text = append(r.text, text...)
	}
}

// Write adds the row to the open table a number of times, and empties it.
func (r *Row) Write(b *flow.Builder, times int) {
	if len(r.cells) == 0 {
		return
	}
	slices.SortStableFunc(r.cells, func(a, b cell) int { return cmp.Compare(a.column, b.column) })
	text, next := string(r.text), 0
	r.shown = r.shown[:0]
	for _, c := range r.cells {
		for range min(c.column-next, widestGap) {
			r.shown = append(r.shown, "")
		}
		r.shown, next = append(r.shown, text[c.start:c.end]), c.column+1
	}
	if !r.IsFrame {
		r.shown = append(r.shown, "")
	}
	for ; times > 0 && b.Err() == nil; times-- {
		b.Row(r.shown)
	}
	r.text, r.cells = r.text[:0], r.cells[:0]
}

// Strings is a workbook's table of shared strings. Millions of them take two allocations.
type Strings struct {
	text []byte
	ends []int
}

// Add appends a string.
func (s *Strings) Add(text []byte) {
	s.text = append(s.text, text...)
	s.ends = append(s.ends, len(s.text))
}

// Size returns the length of all the strings, each with a separator.
func (s *Strings) Size() int64 { return int64(len(s.text) + len(s.ends)) }

// Get returns a string by its position.
func (s *Strings) Get(index int) (text []byte, found bool) {
	switch {
	case index < 0 || index >= len(s.ends):
		return nil, false
	case index == 0:
		return s.text[:s.ends[0]], true
	}
	return s.text[s.ends[index-1]:s.ends[index]], true
}

// Truth shows a logical value.
func Truth(value bool) string {
	if value {
		return "TRUE"
	}
	return "FALSE"
}
