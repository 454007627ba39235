package flow

import "strings"

// table is the Markdown of the open table. Its header must be as wide as its widest row,
// which is known only at the end.
type table struct {
	rows             []byte
	headerEnd        int
	headerWidth      int
	width            int
	cells            []string
	continuesEarlier bool
}

var onOneLine = strings.NewReplacer("\n", " ", "\t", " ")

// Row adds a table row, starting a table if none is open. Empty cells keep the columns
// aligned, and a row without any text is left out. Cells is not retained.
func (b *Builder) Row(cells []string) {
	row, size := b.table.cells[:0], 0
	for _, cell := range cells {
		cell = strings.TrimSpace(withLineFeeds(cell))
		row, size = append(row, cell), size+len(cell)
	}
	b.table.cells = row
	if size == 0 || b.err != nil {
		return
	}
	if len(b.captures) > 0 {
		b.Paragraph(strings.Join(row, "\t"))
		return
	}

	if len(b.text) >= pageBytes {
		open := b.table.width > 0
		b.EndPage()
		b.table.continuesEarlier = open
	}
	for row[len(row)-1] == "" {
		row = row[:len(row)-1]
	}
	if b.table.width == 0 {
		b.beginBlock()
	}
	b.table.add(row)

	// A row of one cell is a frame around paragraphs, which keep their lines.
	if len(cells) == 1 {
		b.addLine(row[0])
		return
	}
	for _, cell := range row {
		if strings.IndexByte(cell, '\n') >= 0 || strings.IndexByte(cell, '\t') >= 0 {
			cell = onOneLine.Replace(cell)
		}
		b.text = append(append(b.text, cell...), '\t')
	}
	b.text[len(b.text)-1] = '\n'
}

// EndTable ends the open table. Any other block does so too: only two tables in a row need it.
func (b *Builder) EndTable() {
	t := &b.table
	if t.width == 0 || len(b.captures) > 0 {
		return
	}
	b.markdown = append(b.markdown, t.rows[:t.headerEnd]...)
	b.markdown = append(b.markdown, strings.Repeat("| ", t.width-t.headerWidth)+"|\n"...)
	b.markdown = append(b.markdown, strings.Repeat("| --- ", t.width)+"|"...)
	if t.headerEnd == 0 {
		b.markdown = append(b.markdown, '\n')
		b.markdown = append(b.markdown, t.rows...)
	} else {
		b.markdown = append(b.markdown, t.rows[t.headerEnd+1:]...)
	}
	*t = table{rows: t.rows[:0], cells: t.cells}
}

// add appends a row. The first is the header, unless the table began on an earlier page.
func (t *table) add(row []string) {
	for _, cell := range row {
		t.rows = append(t.rows, "| "...)
		t.rows = append(appendInline(t.rows, cell, "<br>"), ' ')
	}
	if t.width == 0 && !t.continuesEarlier {
		t.headerEnd, t.headerWidth = len(t.rows), len(row)
	}
	t.rows = append(t.rows, "|\n"...)
	t.width = max(t.width, len(row))
}
