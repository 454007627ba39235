package flow

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/docmesh/docmesh/libs/document"
)

// clean leaves valid UTF-8 whose only control characters are tabs and line feeds, and in
// which nothing can be taken for a picture's mark.
func clean(text string) string {
	const firstByteOfMark = 0xEF
	suspect, ascii := false, true
	for i := range len(text) {
		switch c := text[i]; {
		case c >= utf8.RuneSelf:
			ascii = false
			suspect = suspect || c == firstByteOfMark && strings.HasPrefix(text[i:], document.PictureMark)
		case c < ' ' && c != '\t' && c != '\n':
			suspect = true
		}
	}
	if !suspect && (ascii || utf8.ValidString(text)) {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r', r == '\v', r == '\f':
			return '\n'
		case r < ' ' && r != '\t' && r != '\n', string(r) == document.PictureMark:
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// trimBlock keeps the indentation of the first line.
func trimBlock(text string) string {
	return strings.TrimLeft(strings.TrimRightFunc(text, unicode.IsSpace), "\n")
}

// cutPoint returns where the first piece of a long text ends: after a line, a sentence or a
// word if one ends late enough, and never inside a character or a picture's token.
func cutPoint(text string) int {
	if len(text) <= pageBytes {
		return len(text)
	}
	window := text[pageBytes:min(len(text), blockBytes)]
	for _, boundary := range []string{"\n", "。", " ", tokenEnd} {
		if i := strings.Index(window, boundary); i >= 0 {
			return pageBytes + i + len(boundary)
		}
	}
	end := pageBytes + len(window)
	if i := strings.Index(window, tokenStart); i >= 0 {
		end = pageBytes + i
	}
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}
