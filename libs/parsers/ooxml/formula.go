package ooxml

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

// formula writes an equation on one line, so that x² does not read as x2, nor ½ as 12.
func formula(s *xmlscan.Scanner) string {
	var line strings.Builder
	// A delimiter's properties replace its round brackets.
	opening, separator, closing := "", "", ""
	bar := "/"
	switch s.Name() {
	case "d":
		opening, separator, closing = "(", "|", ")"
	case "rad":
		opening, closing = "√(", ")"
	case "nary":
		opening, separator = "∫", " "
	case "func":
		separator = " "
	case "acc":
		closing = "\u0302" // A hat, unless the properties name another accent.
	case "mr", "eqArr":
		separator, closing = " ", ";"
	}
	// afterStructure is set when the line ends in a fraction, a power or a function.
	afterStructure := false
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
			line.WriteString(operand(bar, formula(s)))
		case "fPr":
			// The two numbers of a binomial coefficient are stacked, not divided. This is how Word types them.
			for property := range s.Children() {
				if property == "type" && s.Attr("val") == "noBar" {
					bar = "¦"
				}
			}
		case "sup":
			line.WriteString(operand("^", formula(s)))
		case "sub", "lim":
			line.WriteString(operand("_", formula(s)))
		case "e":
			if line.Len() > 0 {
				line.WriteString(separator)
			}
			line.WriteString(formula(s))
		case "deg":
			if degree := formula(s); degree != "" {
				opening = "root(" + degree + ", "
			}
		case "accPr":
			for property := range s.Children() {
				if property == "chr" {
					closing = s.Attr("val")
				}
			}
		case "del", "moveFrom":
		default:
			// Two and a half must not read as 21/2.
			piece, isStructure := formula(s), slices.Contains(structures, name)
			if (isStructure || afterStructure) && runTogether(line.String(), piece, afterStructure) {
				line.WriteByte(' ')
			}
			line.WriteString(piece)
			afterStructure = isStructure || afterStructure && piece == ""
		}
	}
	return opening + line.String() + closing
}

// structures are the elements that may start or end with a bare operand.
var structures = []string{"f", "func", "sSup", "sSub", "sSubSup"}

// runTogether reports whether two pieces would read as one number or name. A factor may stand before a power, as in 2x^3.
func runTogether(before, after string, afterStructure bool) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	return (unicode.IsDigit(last) || unicode.IsLetter(last)) && (unicode.IsDigit(first) || afterStructure && unicode.IsLetter(first))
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
