package ooxml

import (
	"strconv"
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

// mostColumns bounds the empty cells that a merged cell stands for.
const mostColumns = 64

// word reads a Word document.
type word struct {
	*reader
	styles    map[string]*paragraphFormat
	numbering numbering
	// notes holds the number of each footnote and endnote that the text refers to.
	notes      map[note]string
	noteCounts map[string]int
	comments   map[string]bool
	// contentTypes goes by part name and by extension. It is read when first needed.
	contentTypes map[string]string
	*story
}

// story is the state of one run of paragraphs: the body, a cell, a note or a text box.
type story struct {
	part   *part
	text   []byte
	fields office.Fields
	// formValue is what the open check box or drop-down field shows.
	formValue string
	// breakAfter is set by a page break in the middle of the open paragraph.
	breakAfter bool
}

type note struct{ kind, id string }

func readDocument(r *reader, main *part) {
	w := &word{reader: r, notes: map[note]string{}, noteCounts: map[string]int{}, comments: map[string]bool{}}
	r.textBox = w.readStory
	r.scanIfThere(main.related("styles"), w.readStyles)
	r.scanIfThere(main.related("numbering"), w.numbering.read)

	w.readMargins(main.all("header"))
	r.scan(main.name, func(s *xmlscan.Scanner) { w.readStory(s, main) })
	r.scanOnce(main.related("footnotes"), w.readNotes)
	r.scanOnce(main.related("endnotes"), w.readNotes)
	r.scanOnce(main.related("comments"), func(s *xmlscan.Scanner, p *part) {
		for range s.Children() {
			if w.comments[s.Attr("id")] {
				w.readStory(s, p)
			}
		}
	})
	w.readMargins(main.all("footer"))
}

func (w *word) readMargins(names []string) {
	written := office.Once{}
	for _, name := range names {
		w.scanOnce(name, func(s *xmlscan.Scanner, p *part) { written.Write(w.flow, w.capture(s, p)) })
	}
}

// readNotes leaves out the separators, and the notes whose reference was deleted.
func (w *word) readNotes(s *xmlscan.Scanner, p *part) {
	for kind := range s.Children() {
		if mark, referred := w.notes[note{kind, s.Attr("id")}]; referred {
			w.flow.Paragraph(flow.Labelled(mark, w.capture(s, p)))
		}
	}
}

func (w *word) capture(s *xmlscan.Scanner, p *part) string {
	w.flow.Capture()
	w.readStory(s, p)
	return w.flow.Captured()
}

func (w *word) readStory(s *xmlscan.Scanner, p *part) {
	outer := w.story
	w.story = &story{part: p}
	w.readContent(s)
	w.flow.Paragraph(string(w.text))
	w.story = outer
}

// readContent reads blocks and runs alike, since the elements that wrap them are the same.
func (w *word) readContent(s *xmlscan.Scanner) {
	for name := range s.Children() {
		w.readElement(s, name)
	}
}

func (w *word) readElement(s *xmlscan.Scanner, name string) {
	switch name {
	case "p":
		w.readParagraph(s)
	case "r":
		w.readRun(s)
	case "tbl":
		w.flow.EndTable()
		w.readContent(s)
	case "tr":
		w.readRow(s)
	case "oMath":
		w.add(formula(s))
	case "oMathPara":
		// Word sets each of these equations on a line of its own.
		var lines []string
		for range s.Children() {
			lines = append(lines, formula(s))
		}
		w.add(strings.TrimSpace(strings.Join(lines, "\n")))
	case "fldSimple":
		w.fields.Begin(len(w.text))
		w.add(s.Attr("instr"))
		w.fields.Separate()
		w.readContent(s)
		w.fields.End(len(w.text))
	case "altChunk":
		if chunk := w.part.target(s, "id"); chunk != "" && w.firstVisit(chunk) {
			w.readChunk(chunk)
		}
	case "AlternateContent":
		alternative(s, func() { w.readContent(s) })
	case "del", "moveFrom", "rt", "sdtPr", "sdtEndPr", "sectPr", "tblPr", "tblGrid", "tcPr", "background":
	default:
		w.readContent(s)
	}
}

func (w *word) readParagraph(s *xmlscan.Scanner) {
	own := paragraphFormat{}
	for name := range s.Children() {
		if name == "pPr" {
			own.read(s)
			if own.breakBefore {
				w.flow.Break()
			}
		} else {
			w.readElement(s, name)
		}
	}
	// Without its mark, a paragraph runs on into the next.
	if own.markDeleted {
		return
	}
	role := w.role(own)
	role.Write(w.flow, w.numbering.fields.Fill(w.text, &w.fields, role))
	w.text = w.text[:0]
	if w.breakAfter || own.endsSection {
		w.flow.Break()
	}
	// A field whose end is missing must not hide the rest of the document.
	if w.breakAfter = false; w.fields.Code() != nil {
		w.fields = office.Fields{}
	}
	s.Stop(w.flow.Err())
}

func (w *word) readRow(s *xmlscan.Scanner) {
	var cells []string
	deleted := false
	var read func()
	read = func() {
		for name := range s.Children() {
			switch {
			case deleted:
			case name == "trPr":
				for property := range s.Children() {
					deleted = deleted || property == "del"
					if property == "gridBefore" {
						cells = padded(cells, s.IntAttr("val", 0))
					}
				}
			case name == "tc":
				cells = w.appendCell(cells, s)
			case name != "del" && name != "moveFrom":
				read()
			}
		}
	}
	read()
	w.flow.Row(cells)
}

func (w *word) appendCell(cells []string, s *xmlscan.Scanner) []string {
	outer, span, deleted := w.story, 1, false
	w.story = &story{part: outer.part}
	w.flow.Capture()
	for name := range s.Children() {
		if name == "tcPr" {
			for property := range s.Children() {
				deleted = deleted || property == "cellDel"
				if property == "gridSpan" {
					span = s.IntAttr("val", 1)
				}
			}
		} else if !deleted {
			w.readElement(s, name)
		}
	}
	w.flow.Paragraph(string(w.text))
	w.story = outer
	return padded(append(cells, w.flow.Captured()), span-1)
}

func padded(cells []string, empty int) []string {
	return append(cells, make([]string, min(max(empty, 0), mostColumns))...)
}

func (w *word) readRun(s *xmlscan.Scanner) {
	var (
		font   office.SymbolFont
		raised bool
	)
	for name := range s.Children() {
		switch name {
		case "rPr":
			for property := range s.Children() {
				switch property {
				case "rFonts":
					font = office.SymbolFontNamed(string(s.RawAttr("ascii")))
				case "vertAlign":
					raised = isSuperscript(s)
				}
			}
		case "t":
			from := len(w.text)
			// A form field that stores its result needs no other.
			if w.formValue = ""; font == 0 && w.fields.Code() == nil {
				w.text = s.AppendText(w.text)
			} else {
				w.add(font.Signs(s.Text()))
			}
			if raised {
				w.text = office.Raise(w.text, from)
			}
		case "instrText":
			if code := w.fields.Code(); code != nil {
				*code = s.AppendText(*code)
			}
		case "tab", "ptab":
			w.add("\t")
		case "br", "cr":
			if s.Attr("type") == "page" {
				w.breakPage()
			}
			w.add("\n")
		case "lastRenderedPageBreak":
			w.breakPage()
		case "noBreakHyphen":
			w.add("-")
		case "sym", "symEx":
			if code, err := strconv.ParseInt(s.Attr("char"), 16, 32); err == nil {
				w.add(string(office.SymbolFontNamed(s.Attr("font")).Sign(rune(code))))
			}
		case "fldChar":
			w.readFieldMark(s)
		case "footnoteReference", "endnoteReference":
			w.referToNote(s, strings.TrimSuffix(name, "Reference"))
		case "commentReference":
			w.comments[s.Attr("id")] = true
		case "drawing", "pict", "object":
			w.add(w.readDrawing(s, w.part))
		case "ruby":
			w.readContent(s)
		case "AlternateContent":
			alternative(s, func() { w.readRun(s) })
		}
	}
}

func (w *word) add(text string) {
	if code := w.fields.Code(); code != nil {
		*code = append(*code, text...)
	} else {
		w.text = append(w.text, text...)
	}
}

// breakPage keeps a paragraph whole, on the page where it starts.
func (w *word) breakPage() {
	if len(w.text) == 0 {
		w.flow.Break()
	} else {
		w.breakAfter = true
	}
}

func (w *word) referToNote(s *xmlscan.Scanner, kind string) {
	mark := ""
	if !isSet(s, "customMarkFollows") {
		w.noteCounts[kind]++
		numerals := office.Decimal
		if kind == "endnote" {
			numerals = office.LowerRoman
		}
		mark = office.NoteMark(numerals.Format(w.noteCounts[kind]))
	}
	w.notes[note{kind, s.Attr("id")}] = mark
	w.add(mark)
}

func (w *word) readFieldMark(s *xmlscan.Scanner) {
	switch s.Attr("fldCharType") {
	case "begin":
		w.fields.Begin(len(w.text))
		w.formValue = formValue(s)
	case "separate":
		w.fields.Separate()
	case "end":
		w.add(w.fields.End(len(w.text)) + w.formValue)
		w.formValue = ""
	}
}

// formValue reads the state of a check box or the choice of a drop-down list.
func formValue(s *xmlscan.Scanner) string {
	var (
		entries        []string
		chosen         int
		isBox, decided bool
	)
	for name := range s.Descendants() {
		switch name {
		case "checkBox":
			isBox = true
		case "listEntry":
			entries = append(entries, s.Attr("val"))
		case "checked", "result", "default":
			if !decided {
				chosen, decided = s.IntAttr("val", 0), name != "default"
				if isBox && isOn(s, "val") {
					chosen = 1
				}
			}
		}
	}
	if isBox {
		return office.CheckBox(chosen != 0)
	}
	return office.Choice(entries, chosen)
}
