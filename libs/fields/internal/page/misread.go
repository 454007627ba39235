package page

import (
	"strings"
	"unicode/utf8"

	"github.com/docmesh/docmesh/libs/fields/internal/value"
)

// A label of this width still says enough when one of its characters is wrong.
const misreadWidth, misreadLength = 8, 60

// sure is a confidence that a line with one doubtful character does not reach.
const sure = 0.995

// misread returns the label that OCR turned into a cell's leading words by losing, adding or
// changing one character. It finds none where two labels are equally near.
func misread(root *Word, c *Cell) Hit {
	end := strings.IndexFunc(c.Text, func(r rune) bool { return r == ':' || r == '(' || value.IsDigit(r) })
	if end < 0 {
		end = len(c.Text)
	}
	end = len(strings.TrimRightFunc(c.Text[:end], func(r rune) bool { return !significant(r) }))
	if end > misreadLength || strings.Contains(c.Text[:end], "_") {
		return Hit{}
	}
	key := strings.Map(func(r rune) rune {
		if !significant(r) {
			return -1
		}
		return value.Fold(r)
	}, c.Text[:end])
	if width(key) < misreadWidth || root.spell(key) != nil {
		return Hit{}
	}

	near, changed := Words{}, Words{}
	for word := root; word != nil; {
		r, size := utf8.DecodeRuneInString(key)
		near[word.spell(key[size:])] = true
		for _, next := range word.next {
			other := next.spell(key[size:])
			near[next.spell(key)], near[other], changed[other] = true, true, true
		}
		word, key = word.next[r], key[size:]
	}
	delete(near, nil)
	for word := range near {
		// A character that OCR is sure of makes another word: 订单编号 is no misread 账单编号.
		if len(near) == 1 && (!changed[word] || c.confidence < sure) {
			return Hit{Word: word, Opens: true, Area: c.part(c.area, 0, end), first: c, cell: c, end: end}
		}
	}
	return Hit{}
}

// spell returns the label that goes on from a stem with exactly these folded characters.
func (w *Word) spell(key string) *Word {
	for _, r := range key {
		if w = w.next[r]; w == nil {
			return nil
		}
	}
	if !w.label {
		return nil
	}
	return w
}
