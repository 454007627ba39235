package walk

import (
	"strings"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

const labelBytes = 1024

// label makes a name or a title fit to store.
func label(text string) string {
	text = strings.TrimSpace(document.Clean(text))
	if len(text) > labelBytes {
		return text[:format.Break(text, labelBytes)] + "…"
	}
	return text
}

// bounded cuts a long page into several. A page with a fixed layout keeps its number, and so stays whole.
func bounded(page document.Page) []document.Page {
	if len(page.Text) <= format.PageBytes || page.Aspect > 0 {
		return []document.Page{page}
	}
	var pieces []document.Page
	for text, scans := page.Text, page.Scans; text != ""; {
		end := format.Break(text, format.PageBytes)
		piece := document.Page{Source: page.Source, Text: strings.TrimSuffix(text[:end], "\n")}
		if marks := strings.Count(piece.Text, document.PictureMark); marks > 0 {
			piece.Scans, scans = scans[:marks:marks], scans[marks:]
		}
		pieces, text = append(pieces, piece), text[end:]
	}
	return pieces
}
