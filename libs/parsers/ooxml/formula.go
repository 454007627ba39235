package ooxml

import (
	"strings"
	"unicode/utf8"

	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

// formula writes an equation on one line, so that x² does not read as x2, nor ½ as 12.
func formula(s *xmlscan.Scanner) string {
	var line strings.Builder
	// A delimiter's properties replace its round brackets.
	opening, separator, closing := "", "", ""
	switch s.Name() {
	case "d":
		opening, separator, closing = "(", "|", ")"
	case "rad":
		opening, closing = "√(", ")"
	case "nary":
		opening, separator = "∫", " "
	case "mr", "eqArr":
		separator, closing = " ", ";"
	}
	for name := range s.Children() {
		switch name {
		case "t":
			line.WriteString(s.Text())
		case "dPr", "naryPr":
			signs := map[string]*string{"begChr": &opening, "chr": &opening, "sepChr": &separator, "endChr": &closing}
			for property := range s.Children() {
				if sign := signs[property]; sign != nil {
					*sign = s.Attr("val")
				}
			}
		case "num":
			line.WriteString(operand("", formula(s)))
		case "den":
			line.WriteString(operand("/", formula(s)))
		case "sup":
			line.WriteString(operand("^", formula(s)))
		case "sub", "lim":
			line.WriteString(operand("_", formula(s)))
		case "e":
			if line.Len() > 0 {
				line.WriteString(separator)
			}
			line.WriteString(formula(s))
		case "del", "moveFrom":
		default:
			line.WriteString(formula(s))
		}
	}
	return opening + line.String() + closing
}

func operand(operator, text string) string {
	switch {
	case text == "":
		return ""
	case utf8.RuneCountInString(text) == 1 || strings.Trim(text, "0123456789") == "":
		return operator + text
	}
	return operator + "(" + text + ")"
}
