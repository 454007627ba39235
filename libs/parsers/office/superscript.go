package office

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

const (
	plainSigns  = "0123456789-−"
	raisedSigns = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻"
)

// Raise takes text[from:] for a superscript. An exponent or a footnote mark after a number
// must not read as more of its digits, so it gets raised ones: 10⁶.
func Raise(text []byte, from int) []byte {
	if from >= len(text) {
		return text
	}
	if last, _ := utf8.DecodeLastRune(text[:from]); (last < '0' || last > '9') && !slices.Contains([]rune(raisedSigns), last) {
		return text
	}
	rest := bytes.TrimLeft(text[from:], plainSigns)
	raised := bytes.Map(func(r rune) rune {
		return []rune(raisedSigns)[slices.Index([]rune(plainSigns), r)]
	}, text[from:len(text)-len(rest)])
	return slices.Replace(text, from, len(text)-len(rest), raised...)
}
