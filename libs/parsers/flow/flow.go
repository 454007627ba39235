// Package flow builds the pages of formats that have no fixed layout.
package flow

import (
	"strings"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

const (
	// pageBytes is the amount of text after which the next block starts a new page.
	pageBytes = 32 << 10
	// blockBytes is the length past which one block is cut, so that no page is unbounded.
	blockBytes = 96 << 10

	deepestHeading = 6
)

// Builder turns blocks into pages of text and Markdown. It keeps the first error of its
// Output and then ignores further blocks: check Err in long loops, and end with Close.
type Builder struct {
	out   format.Output
	err   error
	pages int

	text, markdown []byte
	table          table
	// indents holds the Markdown column at which the content of each open list level starts.
	indents []int

	// captured holds the text of the open captures, each beginning at an offset in captures.
	captured []byte
	captures []int

	pictures    map[string]format.Opener
	pictureSeen int
}

// New returns a Builder that reports its pages to out.
func New(out format.Output) *Builder {
	return &Builder{out: out, pictures: map[string]format.Opener{}}
}

// Heading adds a heading; level 1 is the highest.
func (b *Builder) Heading(level int, text string) {
	if text = b.admit(text); text == "" {
		return
	}
	b.beginBlock()
	b.addLine(text)
	b.markdown = append(b.markdown, "######"[:min(max(level, 1), deepestHeading)]...)
	b.markdown = append(b.markdown, ' ')
	b.markdown = append(appendEscaped(b.markdown, text, " "), '\n')
}

// Paragraph adds running text, whose line breaks and tabs are kept.
func (b *Builder) Paragraph(text string) {
	if text = b.admit(text); text != "" {
		b.addParagraph(text)
	}
}

// Code adds text whose spacing matters.
func (b *Builder) Code(text string) {
	if text = b.admit(text); text == "" {
		return
	}
	b.beginBlock()
	b.addLine(text)
	b.markdown = appendFenced(b.markdown, text)
}

// Item adds a list item at a depth from 0. The label is its number as displayed, such as
// "1." or "第一条", and is empty for a bullet.
func (b *Builder) Item(depth int, label, text string) {
	if label == "" && strings.TrimSpace(text) == "" {
		return
	}
	shown, marker := label, label
	if label == "" {
		shown, marker = "•", "-"
	}
	line := b.admit(shown + " " + strings.TrimSpace(text))
	if line == "" {
		return
	}
	body := line
	if label == "" || isListNumber(label) {
		body = strings.TrimPrefix(line, shown)
	} else {
		marker = "-"
	}

	if len(b.indents) == 0 {
		b.beginBlock()
	}
	b.indents = b.indents[:min(max(depth, 0), len(b.indents))]
	indent := 0
	if len(b.indents) > 0 {
		indent = b.indents[len(b.indents)-1]
	}
	b.indents = append(b.indents, indent+len(marker)+1)

	b.addLine(line)
	b.markdown = append(b.markdown, strings.Repeat(" ", indent)...)
	b.markdown = append(append(b.markdown, marker...), ' ')
	b.markdown = append(appendEscaped(b.markdown, body, "<br>"), '\n')
}

// Capture diverts the blocks that follow, until Captured, into plain text. It is how a table
// cell or a footnote gathers its own paragraphs, lists and tables. Captures nest.
func (b *Builder) Capture() {
	b.captures = append(b.captures, len(b.captured))
}

// Captured ends the innermost capture and returns its text, one block a line.
func (b *Builder) Captured() string {
	last := len(b.captures) - 1
	start := b.captures[last]
	text := string(b.captured[start:max(start, len(b.captured)-1)])
	b.captured, b.captures = b.captured[:start], b.captures[:last]
	return text
}

// Break ends the page, unless it is empty or a capture is open.
func (b *Builder) Break() {
	if len(b.text) > 0 && len(b.captures) == 0 {
		b.EndPage()
	}
}

// EndPage ends the page even if it is empty, so that slide 3 is page 3.
func (b *Builder) EndPage() {
	b.EndTable()
	if b.err == nil {
		b.err = b.out.Page(document.Page{Text: withoutLastBreak(b.text), Markdown: withoutLastBreak(b.markdown)})
	}
	b.pages++
	b.text, b.markdown, b.indents = b.text[:0], b.markdown[:0], b.indents[:0]
}

// Err returns the first error of the Output.
func (b *Builder) Err() error { return b.err }

// Close ends the last page. A flow without any text has one empty page.
func (b *Builder) Close() error {
	if len(b.text) > 0 || b.pages == 0 {
		b.EndPage()
	}
	return b.err
}

// admit returns a block's text ready for the page, or "" if the block is blank or has been
// dealt with: captured, or so long that it was added in pieces.
func (b *Builder) admit(text string) string {
	text = trimBlock(clean(text))
	switch {
	case text == "" || b.err != nil:
		return ""
	case len(b.captures) > 0:
		b.captured = append(append(b.captured, text...), '\n')
		return ""
	case len(text) > blockBytes:
		b.addPieces(text)
		return ""
	}
	return b.place(text)
}

// place makes room for text and offers its pictures. They belong to the next page that the
// Output receives, so the page cannot be cut between here and the text's arrival on it.
func (b *Builder) place(text string) string {
	if len(b.text) >= pageBytes {
		b.EndPage()
	}
	return trimBlock(b.offerPictures(text))
}

func (b *Builder) addPieces(text string) {
	for text != "" && b.err == nil {
		end := cutPoint(text)
		if piece := b.place(text[:end]); piece != "" {
			b.addParagraph(piece)
		}
		text = text[end:]
	}
}

func (b *Builder) addParagraph(text string) {
	b.beginBlock()
	b.addLine(text)
	b.markdown = append(appendEscaped(b.markdown, text, "  \n"), '\n')
}

func (b *Builder) addLine(text string) {
	b.text = append(append(b.text, text...), '\n')
}

// beginBlock closes an open table or list and leaves the blank line that Markdown needs.
func (b *Builder) beginBlock() {
	b.EndTable()
	b.indents = b.indents[:0]
	if len(b.markdown) > 0 {
		b.markdown = append(b.markdown, '\n')
	}
}

func withoutLastBreak(lines []byte) string {
	return string(lines[:max(0, len(lines)-1)])
}
