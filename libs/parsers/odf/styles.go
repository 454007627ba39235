package odf

import (
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/sheet"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

type styles struct {
	named      map[styleName]style
	masters    map[string]*master
	allMasters []*master
	written    office.Once
	// symbolFonts holds those among the fonts that styles refer to by name.
	symbolFonts map[string]office.SymbolFont
}

type styleName struct{ family, name string }

// style is what the style of a paragraph, a sheet or a span says about the text.
type style struct {
	title, breakBefore, unnumbered bool
	master                         string
	raised                         bool
	font                           office.SymbolFont
}

// master holds the text that a master page repeats, by its place.
type master [places][]string

type place int

const (
	header place = iota
	footer
	shapes
	places
)

func newStyles() styles {
	return styles{named: map[styleName]style{}, masters: map[string]*master{}, written: office.Once{}, symbolFonts: map[string]office.SymbolFont{}}
}

func (t *styles) style(family, name string) style { return t.named[styleName{family, name}] }

func (t *styles) readFonts(s *xmlscan.Scanner) {
	for range s.Children() {
		t.symbolFonts[s.Attr("name")] = office.SymbolFontNamed(strings.Trim(s.Attr("font-family"), "'"))
	}
}

func (r *reader) readStyles(s *xmlscan.Scanner) {
	for element := range s.Children() {
		name, family := s.Attr("name"), s.Attr("family")
		switch {
		case element == "list-style":
			r.listStyles[name] = readListStyle(s)
		case element == "outline-style":
			r.outline = readListStyle(s)
		case family == "text":
			var own style
			for range s.Children() {
				// The position is "super", "sub", or a percentage that is negative below the line.
				position := s.Attr("text-position")
				own.raised = strings.HasPrefix(position, "super") || position != "" && position[0] >= '1' && position[0] <= '9'
				own.font = r.symbolFonts[s.Attr("font-name")]
			}
			r.named[styleName{family, name}] = own
		case family == "paragraph" || family == "table":
			own := r.style(family, s.Attr("parent-style-name"))
			own.title, own.master = own.title || name == "Title", s.Attr("master-page-name")
			if list := s.RawAttr("list-style-name"); list != nil {
				own.unnumbered = string(list) != "Outline"
			}
			for range s.Children() {
				own.breakBefore = own.breakBefore || s.Attr("break-before") == "page"
			}
			r.named[styleName{family, name}] = own
		}
	}
}

func (r *reader) readMaster(s *xmlscan.Scanner) {
	m := &master{}
	r.masters[s.Attr("name")], r.allMasters = m, append(r.allMasters, m)
	r.inMaster = true
	for name := range s.Children() {
		at := shapes
		switch class := s.Attr("class"); {
		case s.Attr("display") == "false" || class != "" && class != "header" && class != "footer" || name == "notes":
			continue
		case strings.HasPrefix(name, "header"):
			at = header
		case strings.HasPrefix(name, "footer"):
			at = footer
		case name == "frame":
			// The pictures of a slide master are decoration.
			for content := range s.Children() {
				if content == "text-box" {
					m[at] = append(m[at], r.capture(s))
				}
			}
			continue
		}
		m[at] = append(m[at], sheet.WithoutPageWords(r.capture(s)))
	}
	r.inMaster = false
}

func (r *reader) writeMargins(used []*master, at place) {
	for _, m := range used {
		if m == nil {
			continue
		}
		for _, text := range m[at] {
			r.written.Write(r.flow, text)
		}
	}
}
