// Package search turns pages and queries into terms, ranks matches and cuts snippets.
//
// A page is indexed as its terms in order, in which a phrase is a substring, and as a set of keys
// that narrows down the pages to look at. Neither has a limit, as tsvector's size and positions do.
// Any change to the terms or keys needs a migration that queues every page again.
package search

import (
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

type kind uint8

const (
	separator kind = iota
	word
	number
	// character is one character of a script that is written without spaces.
	character
	// pause is the end of a clause between two characters, which keeps 中国 from matching 其中。国家.
	pause
)

// token is a term, and the bytes of the text that it came from.
type token struct {
	term       string
	kind       kind
	start, end int
}

const (
	maxStems = 50_000
	// maxStemmed is longer than any English word.
	maxStemmed = 45
)

// Analyser remembers the stems of the words it has seen. The zero value is ready, for one goroutine.
type Analyser struct {
	stems map[string]string
}

// scanner collects the tokens of one text.
type scanner struct {
	*Analyser
	tokens []token
	// open is the word or number that is being read, and letters are its folded bytes.
	open    token
	letters []byte
	paused  bool
}

func (a *Analyser) tokenise(text string) []token {
	s := scanner{Analyser: a, tokens: make([]token, 0, len(text)/4)}
	var end int
	for start := 0; start < len(text); start = end {
		r, size := utf8.DecodeRuneInString(text[start:])
		end = start + size
		switch {
		case r == ',' && s.open.kind == number && startsWithThousands(text[end:]):
		case r < utf8.RuneSelf:
			s.add(r, start, end)
		case isCommonHan(r):
			s.addCharacter(text[start:end], start, end)
		case unicode.Is(unicode.Cf, r) || unicode.Is(unicode.Variation_Selector, r):
		default:
			// What ™ or ① stands for is no part of its neighbour.
			apart := !unicode.In(r, unicode.L, unicode.M, unicode.Nd)
			if apart {
				s.close()
			}
			for _, plain := range norm.NFKD.String(text[start:end]) {
				s.add(plain, start, end)
			}
			if apart {
				s.close()
			}
		}
	}
	s.close()
	return s.tokens
}

func isCommonHan(r rune) bool { return r >= 0x4E00 && r <= 0x9FFF }

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

// startsWithThousands reports whether text starts with exactly three digits.
func startsWithThousands(text string) bool {
	digits := 0
	for digits < min(len(text), 4) && isDigit(text[digits]) {
		digits++
	}
	return digits == 3
}

func kindOf(r rune) kind {
	switch {
	case unicode.IsDigit(r):
		return number
	case r == ',' || r == ';' || r == '!' || r == '?' || r == '。' || r == '、':
		return pause
	case r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
		return character
	case unicode.IsLetter(r) || r >= utf8.RuneSelf && unicode.IsMark(r):
		return word
	default:
		return separator
	}
}

// add takes a decomposed rune. Letters and digits make separate terms, so that B1024, B-1024 and B 1024 are alike.
func (s *scanner) add(r rune, start, end int) {
	if isAccent := r >= 0x300 && r <= 0x36F; isAccent {
		s.open.end = end
		return
	}
	switch kind := kindOf(r); kind {
	case word, number:
		if s.open.kind != kind {
			s.close()
			s.open = token{kind: kind, start: start}
		}
		s.open.end, s.letters = end, utf8.AppendRune(s.letters, unicode.ToLower(r))
	case character:
		s.addCharacter(string(r), start, end)
	default:
		s.close()
		s.paused = s.paused || kind == pause
	}
}

func (s *scanner) addCharacter(term string, start, end int) {
	s.close()
	if last := len(s.tokens) - 1; s.paused && last >= 0 && s.tokens[last].kind == character {
		s.tokens = append(s.tokens, token{".", pause, start, start})
	}
	s.tokens, s.paused = append(s.tokens, token{term, character, start, end}), false
}

// close ends the open word or number, if there is one.
func (s *scanner) close() {
	if len(s.letters) == 0 {
		return
	}
	if s.open.kind == word && len(s.letters) <= maxStemmed {
		s.open.term = s.stem(s.letters)
	} else {
		s.open.term = string(s.letters)
	}
	s.tokens = append(s.tokens, s.open)
	s.open, s.letters = token{}, s.letters[:0]
}

func (a *Analyser) stem(letters []byte) string {
	if stem, known := a.stems[string(letters)]; known {
		return stem
	}
	if a.stems == nil || len(a.stems) >= maxStems {
		a.stems = map[string]string{}
	}
	whole := string(letters)
	env := snowballstem.NewEnv(whole)
	english.Stem(env)
	a.stems[whole] = env.Current()
	return env.Current()
}
