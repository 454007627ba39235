package sheet

import (
	"regexp"
	"strings"
)

// marginCode matches the codes in a page header: section, font, size, colour, style and variables.
var marginCode = regexp.MustCompile(`&(?:"[^"]*"|\d+|K[0-9A-Fa-f+-]{6}|.)`)

// Margin returns the fixed text of a sheet's page header or footer, its sections apart by tabs.
func Margin(coded string) string {
	return strings.TrimSpace(marginCode.ReplaceAllStringFunc(coded, func(code string) string {
		switch code {
		case "&&":
			return "&"
		case "&L", "&C", "&R":
			return "\t"
		}
		return ""
	}))
}
