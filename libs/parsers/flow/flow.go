// Package flow builds the pages of formats that have no fixed layout.
package flow

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

const (
	// pageBytes is the amount of text after which the next block starts a new page.
	pageBytes      = 32 << 10
	deepestHeading = 6
)

// LongestBlock bounds the text that a parser gathers before the Output can count it: one
// paragraph, cell or note.
const LongestBlock = 64 << 20

// ErrLongBlock refuses a file that passes LongestBlock.
var ErrLongBlock = fault.New(fault.TooLarge, "the file has a paragraph, a cell or an XML value of more than %d bytes; split it", LongestBlock)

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
}

// New returns a Builder that reports its pages to out.
func New(out format.Output) *Builder {
	return &Builder{out: out}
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
	if text = b.admit(text); text == "" {
		return
	}
	b.beginBlock()
	b.addLine(text)
	b.markdown = append(appendEscaped(b.markdown, text, "  \n"), '\n')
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
	line := b.admit(Labelled(shown, text))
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

// Labelled puts a list or clause number before its text. Chinese punctuation needs no space after it.
func Labelled(label, text string) string {
	last, _ := utf8.DecodeLastRuneInString(label)
	if label == "" || last >= '、' && unicode.IsPunct(last) {
		return label + strings.TrimSpace(text)
	}
	return label + " " + strings.TrimSpace(text)
}

// Picture offers an inline picture for OCR, and returns the marks to put at its place in
// the text of a later block.
func (b *Builder) Picture(open format.Opener) (marks string) {
	if b.err == nil {
		marks, b.err = b.out.Picture(open)
	}
	return marks
}

// Attachment ends the page and adds the pages of an embedded file.
func (b *Builder) Attachment(name string, open format.Opener) {
	if b.Break(); b.err == nil {
		b.err = b.out.Attachment(name, open)
	}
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

// admit makes room for a block and returns its text, or "" if it is blank or was captured.
func (b *Builder) admit(text string) string {
	// The first line keeps its indentation.
	text = strings.TrimLeft(strings.TrimRightFunc(withLineFeeds(text), unicode.IsSpace), "\n")
	switch {
	case text == "" || b.err != nil:
		return ""
	case len(b.captured) > LongestBlock:
		b.err = ErrLongBlock
		return ""
	case len(b.captures) > 0:
		b.captured = append(append(b.captured, text...), '\n')
		return ""
	case len(b.text) >= pageBytes:
		b.EndPage()
	}
	return text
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

var otherLineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\v", "\n", "\f", "\n")

func withLineFeeds(text string) string {
	for i := range len(text) {
		if c := text[i]; c >= '\v' && c <= '\r' {
			return otherLineBreaks.Replace(text)
		}
	}
	return text
}
