package rtf

import (
	"bytes"

	"github.com/docmesh/docmesh/libs/parsers/office"
)

type tokenKind int

const (
	endOfFile tokenKind = iota
	groupStart
	groupEnd
	// control is a control word, or a control symbol such as ~ or *.
	control
	// characters are in the code page of the font.
	characters
	binaryData
)

type token struct {
	kind tokenKind
	// data is the name of a control word, or the content.
	data []byte
	// number is a control word's parameter. It is 1 if there is none, which turns a switch on.
	number int
}

type lexer struct {
	rest    office.Bytes
	escaped [1]byte
}

var endsCharacters = [256]bool{'{': true, '}': true, '\\': true, '\r': true, '\n': true}

func (l *lexer) next() token {
	for len(l.rest) > 0 {
		switch l.rest[0] {
		case '\r', '\n':
			l.rest = l.rest[1:]
		case '{':
			return token{kind: groupStart, data: l.take(1)}
		case '}':
			return token{kind: groupEnd, data: l.take(1)}
		case '\\':
			l.rest = l.rest[1:]
			return l.control()
		default:
			end := 1
			for end < len(l.rest) && !endsCharacters[l.rest[end]] {
				end++
			}
			return token{kind: characters, data: l.take(end)}
		}
	}
	return token{}
}

func (l *lexer) control() token {
	const largest = 1 << 40
	end := 0
	for end < len(l.rest) && l.rest[end]|' ' >= 'a' && l.rest[end]|' ' <= 'z' {
		end++
	}
	if end == 0 {
		return l.symbol()
	}
	word := token{kind: control, data: l.take(end), number: 1}
	sign := 1
	if l.rest.U8(0) == '-' && isDigit(l.rest.U8(1)) {
		sign, l.rest = -1, l.rest[1:]
	}
	if isDigit(l.rest.U8(0)) {
		for word.number = 0; isDigit(l.rest.U8(0)); l.rest = l.rest[1:] {
			word.number = min(word.number*10+int(l.rest[0]-'0'), largest)
		}
		word.number *= sign
	}
	if l.rest.U8(0) == ' ' {
		l.rest = l.rest[1:]
	}
	if string(word.data) == "bin" {
		return token{kind: binaryData, data: l.take(word.number)}
	}
	return word
}

func (l *lexer) symbol() token {
	symbol := l.take(1)
	switch string(symbol) {
	case "'":
		high, low := nibbles[l.rest.U8(0)], nibbles[l.rest.U8(1)]
		if high < 0 || low < 0 {
			return token{kind: characters}
		}
		l.escaped[0], l.rest = byte(high)<<4|byte(low), l.rest[2:]
		return token{kind: characters, data: l.escaped[:]}
	case `\`, "{", "}":
		return token{kind: characters, data: symbol}
	}
	return token{kind: control, data: symbol}
}

func (l *lexer) take(size int) []byte {
	taken := l.rest.Slice(0, size)
	l.rest = l.rest[len(taken):]
	return taken
}

// group calls visit with each token up to the end of the open group, and with the depth of
// the groups inside.
func (l *lexer) group(visit func(t token, depth int)) {
	for depth := 0; ; {
		switch t := l.next(); {
		case t.kind == endOfFile, t.kind == groupEnd && depth == 0:
			return
		case t.kind == groupEnd:
			depth--
			visit(t, depth)
		case t.kind == groupStart:
			visit(t, depth)
			depth++
		default:
			visit(t, depth)
		}
	}
}

func (l *lexer) skipGroup() { l.group(func(token, int) {}) }

// data reads the rest of a group as hexadecimal or binary data, and passes its control words to visit.
func (l *lexer) data(visit func(word string)) office.Bytes {
	var data []byte
	half := false
	l.group(func(t token, depth int) {
		switch {
		case depth > 0:
		case t.kind == control:
			visit(string(t.data))
		case t.kind == binaryData:
			data, half = append(data, t.data...), false
		case t.kind == characters:
			for _, c := range t.data {
				if nibbles[c] < 0 {
					continue
				}
				if half = !half; half {
					data = append(data, byte(nibbles[c])<<4)
				} else {
					data[len(data)-1] |= byte(nibbles[c])
				}
			}
		}
	})
	return data
}

// nibbles holds the value of each hexadecimal digit, and -1 for other bytes.
var nibbles = func() (values [256]int8) {
	for c := range values {
		values[c] = int8(bytes.Index([]byte("0123456789abcdef"), bytes.ToLower([]byte{byte(c)})))
	}
	return values
}()

func isDigit(c int) bool { return c >= '0' && c <= '9' }
