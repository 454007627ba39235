package ooxml

import (
	"cmp"
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

// readDrawing writes the text boxes, tables, charts and diagrams inside the current element,
// and returns what stands for its pictures.
func (r *reader) readDrawing(s *xmlscan.Scanner, p *part) string {
	var pictures strings.Builder
	for name := range s.Descendants() {
		switch name {
		case "AlternateContent":
			alternative(s, func() { pictures.WriteString(r.readDrawing(s, p)) })
		case "blip":
			pictures.WriteString(r.picture(p.target(s, "embed")))
		case "imagedata":
			pictures.WriteString(r.picture(cmp.Or(p.target(s, "id"), p.target(s, "relid"))))
		case "txbxContent":
			if r.textBox != nil {
				r.textBox(s, p)
			}
		case "txBody":
			r.readText(s, office.Role{})
		case "textpath":
			r.flow.Paragraph(s.Attr("string"))
		case "tbl":
			r.readTable(s)
		case "chart":
			r.scanOnce(p.target(s, "id"), r.readChart)
		case "relIds":
			r.scanOnce(p.target(s, "dm"), r.readDiagram)
		case "OLEObject", "objectEmbed", "oleObj":
			r.embed(p.target(s, "id"))
		case "buBlip", "custGeom":
			s.Skip()
		}
	}
	return pictures.String()
}

// readDrawingPart is readDrawing for places where pictures stand by themselves.
func (r *reader) readDrawingPart(s *xmlscan.Scanner, p *part) {
	r.flow.Paragraph(r.readDrawing(s, p))
}

// readDiagram writes the nodes of a SmartArt diagram.
func (r *reader) readDiagram(s *xmlscan.Scanner, _ *part) {
	for name := range s.Descendants() {
		if name == "t" {
			r.readText(s, office.Role{})
		}
	}
}

func (r *reader) readTable(s *xmlscan.Scanner) {
	r.flow.EndTable()
	for range s.Children() {
		var cells []string
		for name := range s.Children() {
			if name == "tc" {
				cells = append(cells, r.plainText(s, "txBody"))
			}
		}
		r.flow.Row(cells)
	}
}

// plainText returns the text bodies of that name inside the current element.
func (r *reader) plainText(s *xmlscan.Scanner, body string) string {
	r.flow.Capture()
	for name := range s.Descendants() {
		if name == body {
			r.readText(s, office.Role{})
		}
	}
	return r.flow.Captured()
}

// readText writes the paragraphs of a text body, which have the usual role unless they say otherwise.
func (r *reader) readText(s *xmlscan.Scanner, usual office.Role) {
	var (
		list    office.List
		counter office.Counter
	)
	for name := range s.Children() {
		if name != "p" {
			continue
		}
		role, numbers := usual, office.Level{}
		var (
			text    []byte
			symbols office.SymbolFont
			raised  bool
		)
		for element := range s.Descendants() {
			switch element {
			case "pPr":
				role.Depth = min(max(s.IntAttr("lvl", 0), 0), office.ListLevels-1)
			case "buNone":
				role.Listed = false
			case "buChar", "buBlip":
				role.Listed = true
			case "buAutoNum":
				numbers = autoNumbers(s.Attr("type"), role.Depth, s.IntAttr("startAt", 1))
			case "sym":
				symbols = office.SymbolFontNamed(s.Attr("typeface"))
			case "r":
				raised = false
			case "rPr":
				raised = s.IntAttr("baseline", 0) > 0
			case "t":
				from := len(text)
				if text = append(text, strings.Map(symbols.MovedSign, s.Text())...); raised {
					text = office.Raise(text, from)
				}
			case "br":
				text = append(text, '\n')
			case "oMath":
				text = append(text, formula(s)...)
			case "Fallback":
				s.Skip()
			}
		}
		if len(text) == 0 {
			continue
		}
		// Any other kind of paragraph at the same depth ends a run of numbers.
		if numbers != list[role.Depth] {
			list[role.Depth] = numbers
			counter.Restart(role.Depth, numbers.Start)
		}
		if counted := counter.Next(&list, role.Depth); counted.Listed {
			role.Listed, role.Label = true, counted.Label
		}
		role.Write(r.flow, string(text))
	}
}

// autoNumbers reads a scheme's name, such as alphaLcParenR.
func autoNumbers(scheme string, depth, start int) office.Level {
	level := office.Level{Numerals: office.Decimal, Pattern: office.Placeholder(depth), Start: start}
	for prefix, numerals := range map[string]office.Numerals{
		"alphaLc": office.LowerLetter, "alphaUc": office.UpperLetter, "romanLc": office.LowerRoman,
		"romanUc": office.UpperRoman, "circleNum": office.Circled, "ea1": office.Chinese,
	} {
		if strings.HasPrefix(scheme, prefix) {
			level.Numerals = numerals
		}
	}
	switch {
	case strings.HasSuffix(scheme, "ParenBoth"):
		level.Pattern = "(" + level.Pattern + ")"
	case strings.HasSuffix(scheme, "ParenR"):
		level.Pattern += ")"
	case strings.HasSuffix(scheme, "Period"):
		level.Pattern += "."
	}
	return level
}
