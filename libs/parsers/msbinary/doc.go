package msbinary

import (
	"cmp"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/ole"
)

// The characters that stand for something other than text.
const (
	pictureMark    = 0x01
	noteMark       = 0x02
	cellMark       = 0x07
	shapeMark      = 0x08
	pageMark       = 0x0C
	fieldBegin     = 0x13
	fieldSeparator = 0x14
	fieldEnd       = 0x15
	hardHyphen     = 0x1E
)

// word reads a Word document.
type word struct {
	*wordFile
	flow   *flow.Builder
	styles []paragraphFormat
	fonts  []office.SymbolFont
	lists  []*office.Numbering
	drawings
	// notes holds the footnotes, the endnotes and the comments that are not deleted, and
	// marks holds their numbers by the position of their references.
	notes   []note
	marks   map[int]string
	objects []string
	// unread bounds the characters left to read, since a damaged file can name one stretch many times.
	unread int

	autonumbers office.Autonumbers
}

type note struct {
	mark string
	span
}

type span struct{ start, end int }

// story is the state of one run of paragraphs.
type story struct {
	*word
	line      []byte
	tables    office.Tables
	fields    office.Fields
	formValue string
}

func readDocument(root *ole.Storage, b *flow.Builder) error {
	file, err := openWordFile(root)
	if err != nil {
		return err
	}
	w := &word{
		wordFile: file, flow: b, styles: readStyles(file.table(styleTable)), fonts: readFonts(file.table(fontTable)),
		lists: file.readLists(), marks: map[int]string{}, unread: 2 * len(file.text),
	}
	if file.isOld {
		w.readStory(span{0, len(file.text)})
		return nil
	}
	w.findNotes(footnoteReferences, 2, footnoteTexts, footnoteStory, office.Decimal)
	w.findNotes(endnoteReferences, 2, endnoteTexts, endnoteStory, office.LowerRoman)
	w.findNotes(commentReferences, 30, commentTexts, commentStory, office.NoNumerals)
	w.findDrawings()

	w.readMargins(0, 1, 4)
	w.readStory(span{0, file.storyStarts[bodyStory+1]})
	for _, n := range w.notes {
		b.Paragraph(flow.Labelled(n.mark, w.capture(n.span)))
	}
	w.readMargins(2, 3, 5)
	w.readUnanchoredTextBoxes()
	for _, name := range w.objects {
		root.Storage("ObjectPool").Storage(name).Attach(b, "object"+name)
	}
	if w.unread < 0 {
		return office.Damaged("its parts overlap")
	}
	return nil
}

// spanIn returns the stretch of a story that an entry of a plex stands for.
func (w *word) spanIn(story int, stretches plex, i int) span {
	start, limit := w.storyStarts[story], w.storyStarts[story+1]
	return span{start + stretches.position(i), min(start+stretches.position(i+1), limit)}
}

func (w *word) findNotes(referenceTable, entrySize, textTable, story int, numerals office.Numerals) {
	references, texts := newPlex(w.table(referenceTable), entrySize), newPlex(w.table(textTable), 0)
	count := 0
	for i := range min(references.size, texts.size) {
		position, mark := references.position(i), ""
		if position >= len(w.text) {
			continue
		}
		if format, _ := w.formatAt(position); format.deleted {
			continue
		}
		if w.text[position] == noteMark {
			count++
			mark = office.NoteMark(numerals.Format(count))
		}
		w.marks[position], w.notes = mark, append(w.notes, note{mark, w.spanIn(story, texts, i)})
	}
}

// readMargins reads some of the six headers and footers of each section, which follow six separators.
func (w *word) readMargins(kinds ...int) {
	const perSection = 6
	texts, written := newPlex(w.table(headerTexts), 0), office.Once{}
	for i := perSection; i < texts.size; i++ {
		if slices.Contains(kinds, i%perSection) {
			written.Write(w.flow, w.capture(w.spanIn(headerStory, texts, i)))
		}
	}
}

func (w *word) capture(of span) string {
	w.flow.Capture()
	w.readStory(of)
	return w.flow.Captured()
}

// formatAt also returns the position up to which the format holds.
func (w *word) formatAt(position int) (format characterFormat, end int) {
	own, in, end := w.runAt(w.characterRuns, position)
	format.font, format.location = -1, -1
	format.apply(own.properties)
	format.apply(in.changes)
	return format, max(end, position+1)
}

func (w *word) readStory(of span) {
	s := &story{word: w, tables: office.Tables{Flow: w.flow}}
	of.end = min(of.end, len(w.text))
	w.unread -= max(of.end-of.start, 0)
	for position := of.start; position < of.end && w.unread >= 0 && w.flow.Err() == nil; {
		format, end := w.formatAt(position)
		var font office.SymbolFont
		if format.font >= 0 && format.font < len(w.fonts) {
			font = w.fonts[format.font]
		}
		end = min(end, of.end)
		if format.raised {
			// A superscript is read apart from the marks in it, which may end the line.
			if at := slices.IndexFunc(w.text[position:end], func(c uint16) bool { return c < ' ' }); at >= 0 {
				end = position + max(at, 1)
			}
		}
		from := len(s.line)
		for ; position < end; position++ {
			r := rune(w.text[position])
			switch {
			case r < ' ' && r != '\t':
				s.readMark(position, format)
				continue
			case format.deleted:
				continue
			case format.symbol != 0:
				r = format.symbol
			case utf16.IsSurrogate(r) && position+1 < of.end:
				position++
				r = utf16.DecodeRune(r, rune(w.text[position]))
			}
			target := s.target()
			*target = utf8.AppendRune(*target, font.Sign(r))
		}
		if format.raised {
			s.line = office.Raise(s.line, from)
		}
	}
	s.tables.Enter(0)
	w.flow.Paragraph(string(s.line))
}

// target returns where text goes: to the paragraph, or to the code of a field.
func (s *story) target() *[]byte { return cmp.Or(s.fields.Code(), &s.line) }

func (s *story) add(text string) {
	target := s.target()
	*target = append(*target, text...)
}

func (s *story) readMark(position int, format characterFormat) {
	mark := s.text[position]
	if format.deleted {
		if mark == shapeMark {
			s.readShapes(position, false)
		}
		if mark != cellMark && mark != '\r' {
			return
		}
	}
	switch mark {
	case '\r', cellMark, pageMark:
		s.endParagraph(position, format.deleted)
	case '\v', 0x0E:
		s.add("\n")
	case hardHyphen:
		s.add("-")
	case noteMark:
		s.add(s.marks[position])
	case fieldBegin:
		s.fields.Begin(len(s.line))
	case fieldSeparator:
		s.fields.Separate()
		if name := "_" + strconv.Itoa(format.location); format.isObject && !slices.Contains(s.objects, name) {
			s.objects = append(s.objects, name)
		}
	case fieldEnd:
		s.add(s.fields.End(len(s.line)) + s.formValue)
		s.formValue = ""
	case pictureMark:
		stored := s.data.Slice(format.location, s.data.U32(format.location))
		if format.hasData {
			s.formValue = formValue(stored.From(stored.U16(4)))
		} else if s.fields.Code() == nil {
			s.add(s.inlinePicture(stored))
		}
	case shapeMark:
		s.add(s.readShapes(position, true))
	}
}

func (s *story) endParagraph(position int, deleted bool) {
	mark := s.text[position]
	own, in, _ := s.runAt(s.paragraphRuns, position)
	var format paragraphFormat
	if own.style < len(s.styles) {
		format = s.styles[own.style]
	}
	format.apply(own.properties, s.data)
	format.apply(in.changes, s.data)
	if mark == cellMark {
		format.tableDepth, format.endsCell = 1, true
	}
	if s.isOld && mark == cellMark {
		// Without its properties, the end of a row looks like an empty cell.
		format.endsRow = position > 0 && s.text[position-1] == cellMark
	}

	switch {
	case format.endsRow:
		s.tables.EndRow(format.tableDepth, format.edges())
		return
	case deleted && !format.endsCell:
		// Without its mark, a paragraph runs on into the next.
		return
	}
	s.tables.Enter(format.tableDepth)
	if format.breakBefore {
		s.flow.Break()
	}
	var role office.Role
	// A page break inside a paragraph is no item of its own.
	if isItem := !deleted && (mark != pageMark || len(s.line) > 0); isItem && format.list >= 1 && format.list <= len(s.lists) && s.lists[format.list-1] != nil {
		role = s.lists[format.list-1].Next(format.listDepth)
	}
	role.Heading = format.heading
	role.Write(s.flow, s.autonumbers.Fill(s.line, &s.fields, role))
	s.line = s.line[:0]
	if format.endsCell {
		s.tables.EndCell()
	}
	if mark == pageMark {
		s.flow.Break()
	}
	// A field whose end is missing must not hide the rest of the document.
	if s.fields.Code() != nil {
		s.fields = office.Fields{}
	}
}
