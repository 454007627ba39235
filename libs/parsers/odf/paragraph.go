package odf

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

func (r *reader) readParagraph(s *xmlscan.Scanner) {
	role := r.role
	r.role = office.Role{}
	style := r.style("paragraph", s.Attr("style-name"))
	switch {
	case s.Name() == "h":
		role.Heading = s.IntAttr("outline-level", 1)
		if r.open.style == nil && r.outline != nil && !style.unnumbered && s.Attr("is-list-header") != "true" {
			role.Label = r.headings.Next(r.outline, role.Heading-1).Label
		}
	case r.inTitle || style.title:
		role.Heading = 1
	}
	if style.breakBefore {
		r.flow.Break()
	}

	start := len(r.text)
	r.readInline(s, start, 0)
	if text := string(r.text[start:]); text != "" || !r.deleting && role.Label != "" {
		role.Write(r.flow, text)
	}
	r.text = r.text[:start]
	if r.breakAfter {
		r.breakAfter = false
		r.flow.Break()
	}
	s.Stop(r.flow.Err())
}

// readInline adds to the text of the paragraph that begins at start.
func (r *reader) readInline(s *xmlscan.Scanner, start int, font office.SymbolFont) {
	const mostSpaces = 256
	for name := range s.Content() {
		if name == "change-start" || name == "change-end" {
			r.markChange(s)
			continue
		}
		if len(r.text) > flow.LongestBlock {
			s.Stop(flow.ErrLongBlock)
		}
		if r.deleting && name != "span" && name != "a" {
			continue
		}
		switch name {
		case xmlscan.Characters:
			if font == 0 {
				r.addCollapsed(s.Chars(), start)
			} else {
				r.addCollapsed(bytes.Map(font.Sign, s.Chars()), start)
			}
		case "span":
			own, from := r.style("text", s.Attr("style-name")), len(r.text)
			if r.readInline(s, start, own.font); own.raised && from > start {
				r.text = office.Raise(r.text, from)
			}
		case "s":
			r.text = append(r.text, bytes.Repeat([]byte{' '}, min(max(s.IntAttr("c", 1), 0), mostSpaces))...)
		case "tab":
			r.add("\t")
		case "line-break":
			r.add("\n")
		case "soft-page-break":
			if r.breakAfter = len(r.text) > start; !r.breakAfter {
				r.flow.Break()
			}
		case "note":
			r.add(r.readNote(s))
		case "annotation":
			r.notes = append(r.notes, r.capture(s))
		case "frame":
			r.add(r.readFrame(s))
		case "control":
			r.add(r.controls[s.Attr("control")])
		case "fieldmark":
			r.add(formValue(s))
		case "custom-shape", "g", "rect", "ellipse", "circle", "line", "connector", "caption", "polygon", "polyline", "path":
			r.apart(func() { r.readBlocks(s) })
		case "page-number", "page-count", "sheet-name", "title", "date", "time":
			// In a master page, these hold samples and not the values. On a slide, they may hold a prompt such as <number>.
			if text := s.Text(); !r.inMaster && !strings.HasPrefix(text, "<") {
				r.addCollapsed([]byte(text), start)
			}
		case "ruby-text", "number", "script", "event-listeners":
		default:
			r.readInline(s, start, font)
		}
	}
}

func (r *reader) add(text string) { r.text = append(r.text, text...) }

// addCollapsed takes a run of white space in the XML for one space, as the standard says.
func (r *reader) addCollapsed(chars []byte, start int) {
	for _, c := range chars {
		if c > ' ' {
			r.text = append(r.text, c)
		} else if len(r.text) > start && r.text[len(r.text)-1] != ' ' {
			r.text = append(r.text, ' ')
		}
	}
}

func (r *reader) readNote(s *xmlscan.Scanner) (mark string) {
	for name := range s.Children() {
		if name == "note-citation" {
			mark = office.NoteMark(s.Text())
		} else {
			r.notes = append(r.notes, flow.Labelled(mark, r.capture(s)))
		}
	}
	return mark
}

// formValue reads a check box or a drop-down field that came from a Word document.
func formValue(s *xmlscan.Scanner) string {
	var entries []string
	chosen := 0
	shown := map[string]string{"vnd.oasis.opendocument.field.FORMCHECKBOX": office.CheckBox(false)}[s.Attr("type")]
	for range s.Children() {
		switch s.Attr("name") {
		case "Checkbox_Checked":
			shown = office.CheckBox(s.Attr("value") == "true")
		case "Dropdown_ListEntry":
			entries = append(entries, s.Attr("value"))
		case "Dropdown_Selected":
			chosen = s.IntAttr("value", 0)
		}
	}
	return cmp.Or(shown, office.Choice(entries, chosen))
}
