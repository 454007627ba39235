package layout

import (
	"slices"
	"strings"
	"unicode"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// block is a table, or else the lines of a paragraph, heading or list item.
type block struct {
	table [][]string
	lines []string
	// heading is the level, from 1.
	heading int
	// listed is set on a list item, and depth counts its indents.
	listed bool
	depth  int
	// apart is set where the page leaves a blank line before the block.
	apart bool
}

// writer gathers the regions of a page in reading order.
type writer struct {
	hyphenation
	// Text of headingRatio times the bodySize or more is a heading.
	bodySize, headingRatio float32
	blocks                 []block
	lines                  []document.Line
}

func (w *writer) addRegion(rows []row) {
	margins := rows[0].Rect
	for _, r := range rows {
		margins = margins.Union(r.Rect)
		for _, it := range r.items {
			if it.parts == nil {
				w.lines = append(w.lines, it.line)
			}
			for _, part := range it.parts {
				w.lines = append(w.lines, part.line)
			}
		}
	}
	joinLoose(rows)
	tables := map[int][][]string{}
	for i := 0; i < len(rows); {
		table, seen := tableAt(rows[i:])
		if table != nil {
			tables[i] = table
		} else {
			for j := range seen {
				rows[i+j].closeGaps()
			}
		}
		i += seen
	}
	var indents []float32
	var end int
	for start := 0; start < len(rows); start = end {
		first := &rows[start]
		b := block{table: tables[start], apart: start == 0 || first.Top-rows[start-1].Bottom > 0.9*first.size}
		if end = start + len(b.table); b.table == nil {
			end++
			for end < len(rows) && tables[end] == nil && continues(rows[start:end], &rows[end], margins) {
				end++
			}
			w.fill(&b, rows[start:end])
		}
		if b.listed {
			indents = slices.DeleteFunc(indents, func(left float32) bool { return left > first.Left-first.size/2 })
			b.depth, indents = len(indents), append(indents, first.Left)
		} else {
			indents = indents[:0]
		}
		w.blocks = append(w.blocks, b)
	}
}

// continues reports whether next belongs to the paragraph.
func continues(paragraph []row, next *row, margins Rect) bool {
	last := &paragraph[len(paragraph)-1]
	em := last.size
	gap := next.Top - last.Bottom
	if last.ruled || next.ruled || gap > 1.5*em || next.size > 1.4*em || em > 1.4*next.size {
		return false
	}
	if len(last.cells) == 1 && splitsWord(last, next) {
		return true
	}
	if lead := next.items[0]; lead.wrapped && unicode.IsLower(firstRune(lead.text)) {
		_, _, listed := listMarker(lead.text)
		return !listed
	}
	if len(last.cells) > 1 || len(next.cells) > 1 || last.bold != next.bold {
		return false
	}
	if _, _, listed := listMarker(next.cells[0].text); listed {
		return false
	}
	right := margins.Right
	if n := len(paragraph); n > 1 {
		// A wider gap or an indent starts a new paragraph.
		if gap > last.Top-paragraph[n-2].Bottom+0.4*em || next.Left > last.Left+0.8*em {
			return false
		}
		right = paragraph[n-2].Right
	} else if next.items[0].wrapped {
		right = next.Right
	}
	// The line was full if the next word would not have fitted on it.
	text := next.cells[0].text
	word, _, _ := strings.Cut(text, " ")
	needed := em
	if !Unspaced(firstRune(text)) {
		needed = next.Width() * float32(len(word)) / float32(len(text))
	}
	return last.Right+needed+em > right && last.Width() > 8*em
}

// fill gives a block the text of its rows, and finds what kind it is.
func (w *writer) fill(b *block, rows []row) {
	const longestHeading = 160
	b.lines = make([]string, len(rows))
	total := 0
	for i := range rows {
		if b.lines[i] = rows[i].cells[0].text; len(rows) > 1 {
			b.lines[i] = rows[i].sentence()
		} else if len(rows[i].cells) > 1 {
			b.lines[i] = strings.Join(rows[i].texts(), "\t")
		}
		total += len(b.lines[i])
	}
	b.lines = w.mend(b.lines)
	first, ratio := &rows[0], rows[0].size/w.bodySize
	// A section number may stand apart from its heading.
	titled := len(first.cells) == 1 || len(first.cells) == 2 && len(first.cells[0].text) < 10
	if titled && !first.ruled && total < longestHeading && length(b.lines[0]) > 3 && strings.ContainsFunc(b.lines[0], unicode.IsLetter) &&
		!strings.ContainsRune(".,;:。，；：", lastRune(b.lines[len(b.lines)-1])) {
		switch {
		case ratio >= 1.35*w.headingRatio:
			b.heading = 1
		case ratio >= w.headingRatio:
			b.heading = 2
		case first.bold && ratio > 0.95 && len(rows) == 1 && b.apart:
			b.heading = 3
		}
	}
	if b.heading == 0 && len(first.cells) == 1 {
		_, rest, found := listMarker(b.lines[0])
		b.listed = found && rest != ""
	}
}

func (w *writer) text() string {
	var text strings.Builder
	size := 0
	for i := range w.lines {
		size += len(w.lines[i].Text) + 2
	}
	text.Grow(size)
	for i, b := range w.blocks {
		if b.apart && i > 0 {
			text.WriteByte('\n')
		}
		for _, line := range b.lines {
			text.WriteString(line)
			text.WriteByte('\n')
		}
		for _, cells := range b.table {
			text.WriteString(strings.Join(cells, "\t"))
			text.WriteByte('\n')
		}
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// markdownPages receives what a flow.Builder makes of blocks, which hold no pictures.
type markdownPages struct {
	format.Output
	pages []string
}

func (m *markdownPages) Page(page document.Page) error {
	m.pages = append(m.pages, page.Markdown)
	return nil
}

func (w *writer) markdown() string {
	if !slices.ContainsFunc(w.blocks, func(b block) bool { return b.table != nil || b.heading > 0 || b.listed }) {
		return ""
	}
	var out markdownPages
	builder := flow.New(&out)
	for _, b := range w.blocks {
		switch {
		case b.table != nil:
			for _, cells := range b.table {
				builder.Row(cells)
			}
			builder.EndTable()
		case b.heading > 0:
			builder.Heading(b.heading, strings.ReplaceAll(joinLines(b.lines), "\t", " "))
		case b.listed:
			marker, text, _ := listMarker(joinLines(b.lines))
			if strings.Contains(bullets, marker) {
				marker = ""
			}
			builder.Item(b.depth, marker, text)
		default:
			builder.Paragraph(joinLines(b.lines))
		}
	}
	_ = builder.Close() // Only the Output could fail it.
	return strings.Join(out.pages, "\n\n")
}
