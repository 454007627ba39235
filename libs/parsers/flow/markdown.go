package flow

import "strings"

// inlineSyntax marks the bytes that can start Markdown anywhere in a line.
var inlineSyntax = [256]bool{
	'\\': true, '`': true, '*': true, '_': true, '[': true, ']': true, '<': true,
	'|': true, '~': true, '&': true, '#': true, '\n': true,
}

// appendEscaped appends text so that a Markdown reader shows it as it is, joining its lines
// with lineBreak.
func appendEscaped(markdown []byte, text, lineBreak string) []byte {
	first := true
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if !first {
			markdown = append(markdown, lineBreak...)
		}
		first = false
		if at := blockSyntax(line); at >= 0 {
			markdown = append(append(markdown, line[:at]...), '\\')
			line = line[at:]
		}
		markdown = appendInline(markdown, line, lineBreak)
	}
	return markdown
}

// appendInline is appendEscaped for places where no block can start, such as a table cell.
func appendInline(markdown []byte, text, lineBreak string) []byte {
	start := 0
	for i := range len(text) {
		if !inlineSyntax[text[i]] {
			continue
		}
		markdown = append(markdown, text[start:i]...)
		if text[i] == '\n' {
			markdown, start = append(markdown, lineBreak...), i+1
		} else {
			markdown, start = append(markdown, '\\'), i
		}
	}
	return append(markdown, text[start:]...)
}

// blockSyntax returns the position of the byte that would make line a list item, a quote or
// a rule, or -1.
func blockSyntax(line string) int {
	if strings.IndexByte("-+=>", line[0]) >= 0 {
		return 0
	}
	word := line
	if end := strings.IndexAny(line, " \t"); end >= 0 {
		word = line[:end]
	}
	if isListNumber(word) {
		return len(word) - 1
	}
	return -1
}

// isListNumber reports whether Markdown takes label for the number of an ordered list's item.
func isListNumber(label string) bool {
	const mostDigits = 9
	rest := strings.TrimLeft(label, "0123456789")
	return (rest == "." || rest == ")") && len(label) > 1 && len(label) <= mostDigits+1
}

func appendFenced(markdown []byte, code string) []byte {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += fence
	}
	return append(markdown, fence+"\n"+code+"\n"+fence+"\n"...)
}
