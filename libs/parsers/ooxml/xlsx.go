package ooxml

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/sheet"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

// workbook streams an Excel workbook. Only its shared strings are held in memory.
type workbook struct {
	*reader
	styles  sheet.Styles
	strings sheet.Strings
	row     sheet.Row
	// value, formula and shown are reused from cell to cell.
	value, formula, shown []byte
}

func readWorkbook(r *reader, main *part) {
	type tab struct{ title, part string }
	var tabs []tab
	w := &workbook{reader: r}
	r.scan(main.name, func(s *xmlscan.Scanner) {
		for name := range s.Descendants() {
			switch name {
			case "workbookPr":
				w.styles.From1904 = w.styles.From1904 || isSet(s, "date1904")
			case "sheet":
				// The sheets of old macro modules refer to no part.
				if s.PrefixedAttr("id") != "" {
					tabs = append(tabs, tab{s.Attr("name"), main.target(s, "id")})
				}
			}
		}
	})
	r.scanIfThere(main.related("styles"), w.readStyles)
	r.scanIfThere(main.related("sharedStrings"), func(s *xmlscan.Scanner) {
		for range s.Children() {
			w.value = appendString(w.value[:0], s)
			if w.strings.Add(w.value); w.strings.Size() > r.limits.TextBytes {
				s.Stop(format.PastLimit("has more than %d bytes of text", r.limits.TextBytes, "text_bytes"))
			}
		}
	})
	for _, tab := range tabs {
		r.flow.Break()
		r.flow.Heading(1, string(unescaped([]byte(tab.title))))
		w.readSheet(r.openPart(tab.part))
	}
	// Pictures inside cells belong to the workbook, in WPS's way and in Excel's.
	for _, name := range append(main.all("cellImage"), main.all("richValueRel")...) {
		for _, picture := range r.openPart(name).all("image") {
			r.flow.Paragraph(r.picture(picture))
		}
	}
}

func (w *workbook) readStyles(s *xmlscan.Scanner) {
	for name := range s.Children() {
		switch name {
		case "numFmts":
			for range s.Children() {
				w.styles.Define(s.IntAttr("numFmtId", 0), s.Attr("formatCode"))
			}
		case "cellXfs":
			for range s.Children() {
				w.styles.Add(s.IntAttr("numFmtId", 0))
			}
		}
	}
}

func (w *workbook) readSheet(p *part) {
	w.scan(p.name, func(s *xmlscan.Scanner) {
		for name := range s.Children() {
			switch name {
			case "sheetData":
				for range s.Children() {
					w.readRow(s)
				}
			case "headerFooter":
				written := office.Once{}
				for range s.Children() {
					written.Write(w.flow, sheet.Margin(s.Text()))
				}
			}
		}
	})
	w.scanOnce(p.related("drawing"), w.readDrawingPart)
	w.scanOnce(p.related("comments"), w.readComments)
	w.scanOnce(p.related("threadedComment"), func(s *xmlscan.Scanner, _ *part) {
		for name := range s.Descendants() {
			if name == "text" {
				w.flow.Paragraph(s.Text())
			}
		}
	})
	for _, name := range p.all("vmlDrawing") {
		w.readControls(name)
	}
	for _, object := range append(p.all("oleObject"), p.all("package")...) {
		w.embed(object)
	}
}

func (w *workbook) readRow(s *xmlscan.Scanner) {
	column := -1
	for name := range s.Children() {
		if name == "c" {
			column = columnOf(s.RawAttr("r"), column+1)
			w.row.Set(column, w.readCell(s))
		}
	}
	w.row.Write(w.flow, 1)
	s.Stop(w.flow.Err())
}

// columnOf reads the letters of a reference such as AB12.
func columnOf(reference []byte, otherwise int) int {
	const mostLetters = 3
	column := 0
	for i, c := range reference {
		if c |= 'a' - 'A'; c < 'a' || c > 'z' || i == mostLetters {
			break
		}
		column = column*26 + int(c-'a') + 1
	}
	if column == 0 {
		return otherwise
	}
	return column - 1
}

// readCell returns a cell's text, which is valid until the next call.
func (w *workbook) readCell(s *xmlscan.Scanner) []byte {
	var kind [len("inlineStr")]byte
	kindLength, style := copy(kind[:], s.RawAttr("t")), s.IntAttr("s", 0)
	w.value, w.formula = w.value[:0], w.formula[:0]
	for name := range s.Children() {
		switch name {
		case "v":
			w.value = s.AppendText(w.value)
		case "f":
			w.formula = s.AppendText(append(w.formula, '='))
		case "is":
			w.value, kindLength = appendString(w.value[:0], s), copy(kind[:], "inlineStr")
		}
	}
	if len(w.value) == 0 {
		// Programs that cannot calculate leave a formula without its result.
		if len(w.formula) > 1 && string(kind[:kindLength]) != "str" {
			return w.formula
		}
		return nil
	}

	switch string(kind[:kindLength]) {
	case "s":
		index, err := strconv.Atoi(string(bytes.TrimSpace(w.value)))
		text, found := w.strings.Get(index)
		if err != nil || !found {
			s.Stop(office.Damaged("a cell's text is missing"))
		}
		return w.styles.Text(style, text)
	case "inlineStr":
		return w.styles.Text(style, w.value)
	case "str":
		return w.styles.Text(style, unescaped(w.value))
	case "b":
		return []byte(sheet.Truth(w.value[0] == '1' || w.value[0] == 't'))
	case "d":
		for _, layout := range []string{"2006-01-02T15:04:05", time.RFC3339, time.DateOnly} {
			if moment, err := time.Parse(layout, string(w.value)); err == nil {
				return w.number(style, w.styles.Serial(moment))
			}
		}
	case "", "n":
		if number, err := strconv.ParseFloat(string(w.value), 64); err == nil {
			return w.number(style, number)
		}
	}
	return unescaped(w.value)
}

func (w *workbook) number(style int, value float64) []byte {
	w.shown = w.styles.Append(w.shown[:0], style, value)
	return w.shown
}

// appendString reads plain or rich text into an empty buffer, without its phonetic runs.
func appendString(text []byte, s *xmlscan.Scanner) []byte {
	raised := false
	for name := range s.Descendants() {
		switch name {
		case "vertAlign":
			raised = isSuperscript(s)
		case "t":
			from := len(text)
			if text = s.AppendText(text); raised {
				text, raised = office.Raise(text, from), false
			}
		case "rPh":
			s.Skip()
		}
	}
	return unescaped(text)
}

var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// unescaped restores the characters that XML cannot hold.
func unescaped(text []byte) []byte {
	if !bytes.Contains(text, []byte("_x")) {
		return text
	}
	return escapedCharacter.ReplaceAllFunc(text, func(escape []byte) []byte {
		code, _ := strconv.ParseUint(string(escape[2:6]), 16, 16)
		return []byte(string(rune(code)))
	})
}

// readComments leaves out the copies of threaded comments, which are there for old programs.
func (w *workbook) readComments(s *xmlscan.Scanner, _ *part) {
	var isCopy []bool
	for name := range s.Descendants() {
		switch name {
		case "author":
			isCopy = append(isCopy, strings.HasPrefix(s.Text(), "tc={"))
		case "comment":
			if author := s.IntAttr("authorId", 0); author < 0 || author >= len(isCopy) || !isCopy[author] {
				w.flow.Paragraph(s.Attr("ref") + ": " + string(appendString(nil, s)))
			}
		}
	}
}

// readControls writes the labels of check boxes and other form controls, with their state.
// Excel writes this part as loose HTML, so one that does not parse is no sign of damage.
func (w *workbook) readControls(name string) {
	_ = w.pkg.Scan(name, func(s *xmlscan.Scanner) {
		label := ""
		for element := range s.Descendants() {
			switch element {
			case "textbox":
				label = strings.Join(strings.Fields(s.Text()), " ")
			case "ClientData":
				kind, checked := s.Attr("ObjectType"), false
				for property := range s.Children() {
					checked = checked || property == "Checked" && s.Text() != "0"
				}
				if kind == "Checkbox" || kind == "Radio" {
					label = office.CheckBox(checked) + " " + label
				}
				if kind != "Note" {
					w.flow.Paragraph(label)
				}
				label = ""
			}
		}
	})
}
