package mail

import "strings"

// unwrap joins the lines that a sender broke only to fit a width, as RFC 3676 marks them: with a
// space at the end. With addedSpace, that space is no part of the text, as in Chinese.
func unwrap(text string, addedSpace bool) string {
	var (
		joined []byte
		// openDepth is the quote depth of a paragraph that goes on, or -1.
		openDepth = -1
	)
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		depth := len(line) - len(strings.TrimLeft(line, ">"))
		content := strings.TrimPrefix(line[depth:], " ")
		isSignature := content == "-- "
		if depth != openDepth || isSignature {
			joined = append(joined, '\n')
			if depth > 0 {
				joined = append(append(joined, line[:depth]...), ' ')
			}
		}
		if openDepth = -1; strings.HasSuffix(content, " ") && !isSignature {
			if openDepth = depth; addedSpace {
				content = content[:len(content)-1]
			}
		}
		joined = append(joined, content...)
	}
	return strings.TrimPrefix(string(joined), "\n")
}
