// Package value reads dates, amounts and currencies as people write them.
// Its input is text in Unicode normal form NFKC.
package value

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Value is a stretch of text and what it can mean.
type Value struct {
	// Readings has several entries while Doubt says why.
	Readings []Reading
	Doubt    string
	// Length counts the bytes that were read.
	Length int
	// Sign is the currency written with an amount.
	Sign string
	// Bare marks text that is a value only where one is expected, such as 12 or 20240528.
	Bare bool
}

// Reading is a value in its standard form, and the convention under which the text means that.
type Reading struct {
	Text  string
	Under Convention
}

// Convention is a habit of writing dates or numbers. Conventions combine as a set.
type Convention uint8

// The conventions that change what a text means.
const (
	DayFirst Convention = 1 << iota
	MonthFirst
	YearFirst
	DecimalPoint
	DecimalComma

	dateOrders   = DayFirst | MonthFirst | YearFirst
	decimalMarks = DecimalPoint | DecimalComma
)

// Reader reads a value from the start of text.
type Reader func(text string) (Value, bool)

// Of returns a value with one reading.
func Of(text string, length int) Value {
	return Value{Readings: []Reading{{Text: text}}, Length: length}
}

// Means reports whether text is one of the readings. Trailing zeros of a decimal do not count.
func (v Value) Means(text string) bool {
	return slices.ContainsFunc(v.Readings, func(r Reading) bool { return shortest(r.Text) == shortest(text) })
}

func shortest(text string) string {
	if !strings.Contains(text, ".") {
		return text
	}
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}

// Narrow keeps the readings that follow one of the conventions, unless none does.
func (v Value) Narrow(to Convention) Value {
	return v.keep(func(r Reading) bool { return r.Under&to != 0 })
}

func (v Value) keep(wanted func(Reading) bool) Value {
	if len(v.Readings) > 1 && slices.ContainsFunc(v.Readings, wanted) {
		v.Readings = slices.DeleteFunc(slices.Clone(v.Readings), func(r Reading) bool { return !wanted(r) })
	}
	return v
}

// All yields the values in text with their offsets, leaving out bare ones.
func (read Reader) All(text string) iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		for at := 0; at < len(text); {
			if text[at] <= ' ' {
				at++
				continue
			}
			if v, ok := read(text[at:]); ok && !v.Bare {
				if !yield(at, v) {
					return
				}
				at += v.Length
				continue
			}
			at += TokenLength(text[at:])
		}
	}
}

// TokenLength measures the word, the number with its inner marks, or the one other character at the start of text.
func TokenLength(text string) int {
	c := cursor{text: text}
	switch {
	case c.digits() != "":
		for c.markBeforeDigit(".,/-:") {
			c.at++
			c.digits()
		}
	case c.word() != "":
	case c.numerals() != "":
	default:
		c.next()
	}
	return c.at
}

// HasNumber is false for text that cannot hold a date or an amount.
func HasNumber(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return IsDigit(r) || isNumeral(r) })
}

// IsLetter reports whether r belongs to a script that puts spaces between words.
func IsLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z'
	}
	return r < 0x2000 && unicode.IsLetter(r)
}

// IsHan reports whether r is a Chinese character.
func IsHan(r rune) bool { return r >= 0x2E80 && unicode.Is(unicode.Han, r) }

// IsDigit reports whether r is an ASCII digit.
func IsDigit(r rune) bool { return '0' <= r && r <= '9' }

// Fold returns r in lower case and without accents, which OCR and typists drop.
func Fold(r rune) rune {
	if r >= 0x2E80 {
		return r
	}
	if r >= utf8.RuneSelf && r < 0x2000 {
		if parts := norm.NFD.PropertiesString(string(r)).Decomposition(); len(parts) > 0 {
			r, _ = utf8.DecodeRune(parts)
		}
	}
	return unicode.ToLower(r)
}

// lookUp finds a word among folded keys.
func lookUp[V any](table map[string]V, word string) (V, bool) {
	key := make([]byte, 0, 32)
	for _, r := range word {
		key = utf8.AppendRune(key, Fold(r))
	}
	found, ok := table[string(key)]
	return found, ok
}

type cursor struct {
	text string
	at   int
}

func (c *cursor) rest() string { return c.text[c.at:] }

func (c *cursor) peek() rune {
	if c.at < len(c.text) && c.text[c.at] < utf8.RuneSelf {
		return rune(c.text[c.at])
	}
	r, _ := utf8.DecodeRuneInString(c.rest())
	return r
}

func (c *cursor) next() rune {
	r, size := utf8.DecodeRuneInString(c.rest())
	c.at += size
	return r
}

// longestRun keeps the cost of one attempt to read a value independent of the text's length.
const longestRun = 96

func (c *cursor) while(belongs func(rune) bool) string {
	start := c.at
	for offset, r := range c.rest() {
		if offset >= longestRun || !belongs(r) {
			c.at += offset
			return c.text[start:c.at]
		}
	}
	c.at = len(c.text)
	return c.text[start:]
}

func (c *cursor) digits() string { return c.while(IsDigit) }
func (c *cursor) word() string   { return c.while(IsLetter) }

func (c *cursor) skip(set string) string {
	return c.while(func(r rune) bool { return strings.ContainsRune(set, r) })
}

// take passes the first option that the text goes on with.
func (c *cursor) take(options ...string) bool {
	for _, option := range options {
		if strings.HasPrefix(c.rest(), option) {
			c.at += len(option)
			return true
		}
	}
	return false
}

// takeWord passes the next word if it is one of the options.
func (c *cursor) takeWord(options ...string) bool {
	ahead := *c
	word := ahead.word()
	if !slices.ContainsFunc(options, func(option string) bool { return strings.EqualFold(option, word) }) {
		return false
	}
	*c = ahead
	return true
}

func (c *cursor) markBeforeDigit(marks string) bool {
	rest := c.rest()
	return len(rest) > 1 && strings.IndexByte(marks, rest[0]) >= 0 && IsDigit(rune(rest[1]))
}
