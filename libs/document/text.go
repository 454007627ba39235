package document

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// Text is the text of all pages, with a blank line between them.
func (d *Document) Text() string {
	return d.join(func(page *Page) string { return page.Text }, false)
}

// Markdown is the whole document with its structure. A heading names each member where it starts.
func (d *Document) Markdown() string {
	return d.join(func(page *Page) string { return cmp.Or(page.Markdown, page.Text) }, true)
}

func (d *Document) join(content func(*Page) string, headings bool) string {
	var parts []string
	var member string
	for i := range d.Pages {
		page := &d.Pages[i]
		text := strings.ReplaceAll(content(page), PictureMark, "")
		if strings.TrimSpace(text) == "" {
			continue
		}
		if headings && page.Member != member && page.Member != "" {
			parts = append(parts, "# "+page.Member)
		}
		parts, member = append(parts, text), page.Member
	}
	return strings.Join(parts, "\n\n")
}

// Clean makes text fit to store: valid UTF-8, lines that end in "\n", and
// no control character, byte order mark, noncharacter or PictureMark.
func Clean(text string) string {
	if isClean(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r' || r == '\v' || r == '\f':
			return '\n'
		case unwanted(r):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func isClean(text string) bool {
	for _, r := range text {
		if unwanted(r) || r == utf8.RuneError {
			return false
		}
	}
	return true
}

func unwanted(r rune) bool {
	if r < 0x7F {
		return r < ' ' && r != '\n' && r != '\t'
	}
	return r < 0xA0 || r >= 0xFDD0 && (r <= 0xFDEF || r == 0xFEFF || r == 0xFFFC || r == 0xFFFE || r == 0xFFFF)
}
