// Package plain reads text, Markdown and delimited tables.
package plain

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/parsers/charset"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// pageBytes is the size of the pages that text is cut into.
const pageBytes = 32 << 10

// Text reads any text, so it comes last in a registry.
var Text = format.Format{
	Name:    "txt",
	MIME:    []string{"text/plain"},
	Accepts: func(file format.File) bool { return charset.Head(file) != "" },
	Parse:   parseText,
}

// Markdown is kept as it was written, in both forms of the result.
var Markdown = format.Format{
	Name: "md",
	MIME: []string{"text/plain"},
	Accepts: func(file format.File) bool {
		if file.HasExtension(".md", ".markdown") {
			return Text.Accepts(file)
		}
		return !file.HasExtension(".txt", ".csv", ".tsv") && markdownStart.MatchString(charset.Head(file))
	},
	Parse: parseText,
}

var markdownStart = regexp.MustCompile(`\A\s*#{1,6} \S.*\n\s*\n`)

func parseText(file format.File, out format.Output) error {
	text, err := charset.Read(file, "")
	if err != nil {
		return err
	}
	// A form feed ends a page of a printed report.
	for rest := range strings.SplitSeq(text, "\f") {
		for rest = document.Clean(rest); rest != ""; {
			end := format.Break(rest, pageBytes)
			if page := strings.TrimLeft(strings.TrimRightFunc(rest[:end], unicode.IsSpace), "\n"); page != "" {
				if err := out.Page(document.Page{Text: page}); err != nil {
					return err
				}
			}
			rest = rest[end:]
		}
	}
	return nil
}
