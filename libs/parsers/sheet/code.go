package sheet

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

type tokenKind int

const (
	literalToken tokenKind = iota
	// signToken is one of 0 # ? . , % / and ; outside quotes.
	signToken
	generalToken
	exponentToken
	// dateToken is a run of one letter, or a marker for the half of the day.
	dateToken
	// bracketToken is the content of square brackets.
	bracketToken
)

type token struct {
	kind tokenKind
	text string
}

func (t token) is(signs string) bool { return t.kind == signToken && strings.Contains(signs, t.text) }

const placeholders = "0#?"

var (
	generalCode = regexp.MustCompile(`^(?i:general|G/通用格式|G/標準|@)`)
	dateCode    = regexp.MustCompile(`^(?i:am/pm|a/p|上午/下午|y+|m+|d+|h+|s+|e+|g+|aaa+)`)
)

// tokenize splits a format code. What only pads a cell is left out.
func tokenize(code string) []token {
	var tokens []token
	for code != "" {
		_, size := utf8.DecodeRuneInString(code)
		_, nextSize := utf8.DecodeRuneInString(code[size:])
		next := token{literalToken, code[:size]}
		switch first := code[0]; {
		case first == '"' || first == '[':
			closing := `"`
			if first == '[' {
				closing, next.kind = "]", bracketToken
			}
			next.text, _, _ = strings.Cut(code[1:], closing)
			size = min(len(next.text)+2, len(code))
		case first == '\\' || first == '!':
			next.text, size = code[1:1+nextSize], 1+nextSize
		case first == '_' || first == '*':
			code = code[1+nextSize:]
			continue
		case strings.IndexByte(placeholders+".,%/;", first) >= 0:
			next.kind = signToken
		case first|' ' == 'e' && len(code) > 1 && (code[1] == '+' || code[1] == '-') && !strings.ContainsAny(code[2:min(3, len(code))], "mM"):
			next, size = token{exponentToken, code[:2]}, 2
		case generalCode.MatchString(code):
			next.kind, next.text = generalToken, generalCode.FindString(code)
			size = len(next.text)
		case dateCode.MatchString(code):
			next.kind, next.text = dateToken, dateCode.FindString(code)
			size = len(next.text)
		}
		tokens, code = append(tokens, next), code[size:]
	}
	return tokens
}
