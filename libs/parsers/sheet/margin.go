package sheet

import (
	"regexp"
	"strings"
)

// marginCode matches the codes in a page header: section, font, size, colour, style and variables.
var marginCode = regexp.MustCompile(`&(?:"[^"]*"|\d+|K[0-9A-Fa-f+-]{6}|.)`)

// Margin returns the fixed text of a sheet's page header or footer, its sections apart by tabs.
func Margin(coded string) string {
	return WithoutPageWords(strings.TrimSpace(marginCode.ReplaceAllStringFunc(coded, func(code string) string {
		switch code {
		case "&&":
			return "&"
		case "&L", "&C", "&R":
			return "\t"
		}
		return ""
	})))
}

var onlyPageWords = regexp.MustCompile(`^(?:Page|of|[第页共，,/\s-])*$`)

// WithoutPageWords empties a header or a footer that has only the words around a page number,
// as every new spreadsheet's has.
func WithoutPageWords(text string) string {
	if onlyPageWords.MatchString(text) {
		return ""
	}
	return text
}
