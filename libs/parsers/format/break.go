package format

import (
	"strings"
	"unicode/utf8"
)

// Break returns the length of the first piece when text is cut into pieces of at most limit
// bytes. It prefers the end of a paragraph, then of a line, a sentence, a word and a character.
func Break(text string, limit int) int {
	if len(text) <= limit {
		return len(text)
	}
	for _, separator := range []string{"\n\n", "\n", "。", " "} {
		if at := strings.LastIndex(text[:limit], separator); at >= limit/2 {
			return at + len(separator)
		}
	}
	end := limit
	for end > limit-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}
