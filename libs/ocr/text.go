package ocr

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// JoinWords puts one space between words, but none between Chinese or Japanese characters.
func JoinWords(words []string) string {
	var line strings.Builder
	var last rune
	for _, word := range words {
		first, _ := utf8.DecodeRuneInString(word)
		if line.Len() > 0 && (!Unspaced(last) || !Unspaced(first)) {
			line.WriteByte(' ')
		}
		line.WriteString(word)
		last, _ = utf8.DecodeLastRuneInString(word)
	}
	return line.String()
}

// Unspaced reports whether r belongs to a script that is written without spaces, or to its punctuation.
func Unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) ||
		r >= 0x3000 && r <= 0x303F || r >= 0xFF00 && r <= 0xFF65
}
