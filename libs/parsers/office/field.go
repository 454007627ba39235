package office

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Fields follows the nested fields of a Word text, in which a code precedes the result that is displayed.
type Fields struct {
	open []field
	// numbers are the closed fields that wait for Autonumbers.
	numbers []field
}

type field struct {
	code      []byte
	hasResult bool
	// at is where the field stands in its paragraph's text.
	at int
}

// Begin starts a field's code, at an offset in the paragraph's text.
func (f *Fields) Begin(at int) { f.open = append(f.open, field{at: at}) }

// Code returns where to add text while a field's code is open, and nil while text is displayed.
func (f *Fields) Code() *[]byte {
	for i := range slices.Backward(f.open) {
		if !f.open[i].hasResult {
			return &f.open[i].code
		}
	}
	return nil
}

// Separate ends the code and starts the result.
func (f *Fields) Separate() {
	if len(f.open) > 0 {
		f.open[len(f.open)-1].hasResult = true
	}
}

// End closes a field at an offset in the paragraph's text, and returns what it displays if it stores no result.
func (f *Fields) End(at int) string {
	if len(f.open) == 0 {
		return ""
	}
	last := f.open[len(f.open)-1]
	f.open = f.open[:len(f.open)-1]
	if at == last.at && numberField.Match(last.code) && f.Code() == nil {
		f.numbers = append(f.numbers, last)
	}
	if last.hasResult {
		return ""
	}
	return FieldDisplay(string(last.code))
}

// Bare takes a whole field that stores no result, as End does.
func (f *Fields) Bare(code string, at int) string {
	f.open = append(f.open, field{code: []byte(code), at: at})
	return f.End(at)
}

var (
	buttonField = regexp.MustCompile(`(?is)^\s*(?:MACRO|GOTO)BUTTON\s+\S+\s+(.*?)\s*$`)
	symbolField = regexp.MustCompile(`(?i)^\s*SYMBOL\s+(\w+)(?:.*\\f\s*"([^"]*)")?`)
	// Word writes a character with its reading above it, or inside a circle, as an overstrike.
	overstrikeField = regexp.MustCompile(`(?is)^\s*EQ\s.*\\o.*[,;]([^,;]*)\)\s*$`)
	fractionField   = regexp.MustCompile(`(?i)^\s*EQ\s+\\f\s*\(([^,;]*)[,;](.*)\)\s*$`)
)

// FieldDisplay returns the text of the few fields that display a part of their code.
func FieldDisplay(code string) string {
	if match := buttonField.FindStringSubmatch(code); match != nil {
		return match[1]
	}
	if match := overstrikeField.FindStringSubmatch(code); match != nil {
		return strings.TrimSpace(match[1])
	}
	if match := fractionField.FindStringSubmatch(code); match != nil {
		return match[1] + "/" + match[2]
	}
	if match := symbolField.FindStringSubmatch(code); match != nil {
		if character, err := strconv.ParseInt(match[1], 0, 32); err == nil {
			return string(SymbolFontNamed(match[2]).Sign(rune(character)))
		}
	}
	return ""
}
