package odf

import (
	"cmp"

	"github.com/docmesh/docmesh/libs/parsers/sheet"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

// mostColumns is the width of the widest sheet.
const mostColumns = 16384

// readTable reads a table or a sheet. The drawings that are tied to a sheet's cells follow it.
func (r *reader) readTable(s *xmlscan.Scanner, isSheet bool) {
	r.flow.EndTable()
	r.apart(func() { r.readRows(s, &sheet.Row{}, isSheet) })
}

func (r *reader) readRows(s *xmlscan.Scanner, row *sheet.Row, isSheet bool) {
	for name := range s.Children() {
		switch name {
		case "table-row":
			times, column := s.IntAttr("number-rows-repeated", 1), 0
			for range s.Children() {
				next := column + max(s.IntAttr("number-columns-repeated", 1), 1)
				text := []byte(r.readCell(s, isSheet))
				for ; len(text) > 0 && column < min(next, mostColumns); column++ {
					row.Set(column, text)
				}
				column = next
			}
			row.IsFrame = column == 1 && !isSheet
			row.Write(r.flow, max(times, 1))
			s.Stop(r.flow.Err())
		case "table-header-rows", "table-rows", "table-row-group":
			r.readRows(s, row, isSheet)
		case "shapes":
			r.notes = append(r.notes, r.capture(s))
		case "forms":
			r.readForms(s)
		}
	}
}

// readCell returns the paragraphs that a cell displays, or its value if it was saved without them.
func (r *reader) readCell(s *xmlscan.Scanner, isSheet bool) string {
	var value string
	if s.RawAttr("value-type") != nil {
		value = cmp.Or(s.Attr("value"), s.Attr("string-value"), s.Attr("date-value"), s.Attr("time-value"), s.Attr("boolean-value"))
	}
	r.flow.Capture()
	for name := range s.Children() {
		if name == "p" {
			value = ""
		} else if isSheet {
			r.flow.Capture()
			r.readBlock(s, name)
			r.notes = append(r.notes, r.flow.Captured())
			continue
		}
		r.readBlock(s, name)
	}
	return cmp.Or(r.flow.Captured(), value)
}
