package markup

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// line gathers inline text, with white space collapsed as a browser does.
type line struct {
	text []byte
	// gap is the white space seen since the last character: none, a space, or one with a line break.
	gap byte
}

func (l *line) write(text string) {
	for _, r := range text {
		switch r {
		case '\n', '\r':
			l.gap = '\n'
		case ' ', '\t', '\f':
			l.gap = cmp.Or(l.gap, ' ')
		case '\u00ad':
		default:
			l.closeGap(r)
			if r == '\u00a0' {
				r = ' '
			}
			l.text = utf8.AppendRune(l.text, r)
		}
	}
}

// closeGap adds the space before next. A line break in the source between Chinese characters is none.
func (l *line) closeGap(next rune) {
	if l.gap != 0 && len(l.text) > 0 {
		last, _ := utf8.DecodeLastRune(l.text)
		if last != '\n' && (l.gap != '\n' || !isWide(last) || !isWide(next)) {
			l.text = append(l.text, ' ')
		}
	}
	l.gap = 0
}

func isWide(r rune) bool {
	return r >= '\u3000' && r <= '\u30ff' || r >= '\uff00' && r <= '\uffef' || unicode.Is(unicode.Han, r)
}

// verbatim adds text whose white space is kept.
func (l *line) verbatim(text string) {
	if text != "\n" {
		l.closeGap(' ')
	}
	l.text, l.gap = append(l.text, text...), 0
}

func (l *line) take() string {
	text := string(l.text)
	l.text, l.gap = l.text[:0], 0
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return text
}
