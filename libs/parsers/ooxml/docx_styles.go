package ooxml

import (
	"cmp"
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

// paragraphFormat is what a paragraph, or a style, says about its place in the structure.
type paragraphFormat struct {
	// style is the paragraph's style, or the one that a style is based on.
	style string
	list  string
	// depth and outline count from 1, so that 0 is inherited.
	depth, outline                        int
	breakBefore, endsSection, markDeleted bool
}

func (f *paragraphFormat) read(s *xmlscan.Scanner) {
	for name := range s.Children() {
		switch name {
		case "pStyle":
			f.style = s.Attr("val")
		case "numPr":
			f.read(s)
		case "numId":
			f.list = s.Attr("val")
		case "ilvl":
			f.depth = s.IntAttr("val", 0) + 1
		case "outlineLvl":
			f.outline = s.IntAttr("val", 0) + 1
		case "pageBreakBefore":
			f.breakBefore = isOn(s, "val")
		case "sectPr":
			f.endsSection = true
			for property := range s.Children() {
				f.endsSection = f.endsSection && (property != "type" || s.Attr("val") != "continuous")
			}
		case "rPr":
			for property := range s.Children() {
				f.markDeleted = f.markDeleted || property == "del" || property == "moveFrom"
			}
		}
	}
}

func (w *word) readStyles(s *xmlscan.Scanner) {
	w.styles = map[string]*paragraphFormat{}
	for name := range s.Children() {
		if name != "style" || string(s.RawAttr("type")) == "table" {
			continue
		}
		style := &paragraphFormat{}
		w.styles[s.Attr("styleId")] = style
		for property := range s.Children() {
			switch property {
			case "name":
				style.outline = office.HeadingLevel(s.Attr("val"))
			case "basedOn":
				style.style = s.Attr("val")
			case "pPr":
				style.read(s)
			}
		}
	}
	delete(w.styles, "")
}

// role completes a paragraph's format from its styles, and counts it if it is numbered.
func (w *word) role(f paragraphFormat) office.Role {
	const longestAncestry, bodyText = 16, 10
	listStyle := ""
	for id, step := f.style, 0; w.styles[id] != nil && step < longestAncestry; id, step = w.styles[id].style, step+1 {
		style := w.styles[id]
		if f.list == "" {
			f.list, listStyle = style.list, id
		}
		f.depth, f.outline = cmp.Or(f.depth, style.depth), cmp.Or(f.outline, style.outline)
	}
	var role office.Role
	if list := w.numbering.instances[f.list]; list != nil {
		role = list.Next(cmp.Or(f.depth, list.definition.styleDepths[listStyle], 1) - 1)
	}
	if f.outline < bodyText {
		role.Heading = f.outline
	}
	return role
}

// numbering holds a document's lists. Paragraphs name an instance, and all instances of one
// definition count together.
type numbering struct {
	instances map[string]*listInstance
	fields    office.Autonumbers
}

type listDefinition struct {
	levels  office.List
	counter office.Counter
	// styleDepths holds the level, from 1, that a paragraph style is tied to.
	styleDepths map[string]int
	// borrows names the list style whose definition stands in for this one.
	borrows string
	// name is what LISTNUM fields call the list, in lower case.
	name string
}

type listInstance struct {
	office.Numbering
	definition *listDefinition
}

func (n *numbering) read(s *xmlscan.Scanner) {
	n.instances, n.fields.Named = map[string]*listInstance{}, map[string]*office.Numbering{}
	definitions, byStyle := map[string]*listDefinition{}, map[string]*listDefinition{}
	for name := range s.Children() {
		switch name {
		case "abstractNum":
			definition := &listDefinition{styleDepths: map[string]int{}}
			definitions[s.Attr("abstractNumId")] = definition
			for property := range s.Children() {
				switch depth := levelDepth(s); property {
				case "lvl":
					if style := readLevel(s, &definition.levels[depth]); style != "" {
						definition.styleDepths[style] = depth + 1
					}
				case "name":
					definition.name = strings.ToLower(s.Attr("val"))
				case "styleLink":
					byStyle[s.Attr("val")] = definition
				case "numStyleLink":
					definition.borrows = s.Attr("val")
				}
			}
		case "num":
			id, instance := s.Attr("numId"), &listInstance{}
			for property := range s.Children() {
				if property == "lvlOverride" {
					instance.override(s)
				} else if definition := definitions[s.Attr("val")]; property == "abstractNumId" && definition != nil {
					instance.definition = cmp.Or(byStyle[definition.borrows], definition)
					instance.Levels, instance.Counter = instance.definition.levels, &instance.definition.counter
					n.instances[id] = instance
					n.fields.Named[definition.name] = cmp.Or(n.fields.Named[definition.name], &instance.Numbering)
				}
			}
		}
	}
	delete(n.instances, "0")
	delete(n.fields.Named, "")
}

func (l *listInstance) override(s *xmlscan.Scanner) {
	depth := levelDepth(s)
	for name := range s.Children() {
		switch name {
		case "startOverride":
			l.StartAt(depth, s.IntAttr("val", 0))
		case "lvl":
			readLevel(s, &l.Levels[depth])
		}
	}
}

func levelDepth(s *xmlscan.Scanner) int {
	return min(max(s.IntAttr("ilvl", 0), 0), office.ListLevels-1)
}

// readLevel returns the paragraph style that the level is tied to.
func readLevel(s *xmlscan.Scanner, level *office.Level) (style string) {
	for name := range s.Descendants() {
		switch name {
		case "start":
			level.Start = s.IntAttr("val", 0)
		case "numFmt":
			level.Numerals = office.Numerals(s.Attr("val"))
		case "lvlText":
			level.Pattern = s.Attr("val")
		case "isLgl":
			level.Legal = isOn(s, "val")
		case "lvlRestart":
			level.Continues, level.RestartedBy = true, s.IntAttr("val", 0)
		case "pStyle":
			style = s.Attr("val")
		}
	}
	return style
}
