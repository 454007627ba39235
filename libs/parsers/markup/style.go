package markup

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/docmesh/docmesh/libs/parsers/office"
)

// ownStyle returns a property from an element's style attribute. Style sheets are not applied.
func ownStyle(element *html.Node, property string) string {
	for declaration := range strings.SplitSeq(attribute(element, "style"), ";") {
		if name, value, _ := strings.Cut(declaration, ":"); strings.EqualFold(strings.TrimSpace(name), property) {
			value, _, _ = strings.Cut(value, "!")
			return strings.ToLower(strings.TrimSpace(value))
		}
	}
	return ""
}

// isBlock reports whether its style puts an inline element on lines of its own.
func isBlock(element *html.Node) bool {
	switch ownStyle(element, "display") {
	case "block", "flex", "grid", "list-item", "table", "table-row":
		return true
	}
	return false
}

// isCell reports whether styles set an inline element beside its neighbours, with no space in the source.
func isCell(element *html.Node) bool {
	outer := strings.TrimPrefix(ownStyle(element.Parent, "display"), "inline-")
	return outer == "flex" || outer == "grid" || ownStyle(element, "display") == "table-cell"
}

// shownText returns the text of a node. Word and Outlook write a tick box or a bullet as one letter in a symbol font.
func shownText(text *html.Node) string {
	letter := strings.TrimSpace(text.Data)
	if _, size := utf8.DecodeRuneInString(letter); size == 0 || size < len(letter) {
		return text.Data
	}
	for element := range text.Ancestors() {
		if families := cmp.Or(ownStyle(element, "font-family"), attribute(element, "face")); families != "" {
			first, _, _ := strings.Cut(families, ",")
			return strings.Replace(text.Data, letter, office.SymbolFontNamed(strings.Trim(first, `"' `)).Signs(letter), 1)
		}
	}
	return text.Data
}
