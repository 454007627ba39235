package search

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Entry is a page as the index knows it.
type Entry struct {
	// Terms has a space before and after each term. A page has a phrase if the phrase's terms are a substring.
	Terms string
	// Keys are sorted. A page that matches a query has all of its keys; the reverse need not hold.
	Keys []int32
}

// Key is the index key of a term, or of a label that cannot be one since it has punctuation in it.
// Two may share a key, which costs a little time and never gives a wrong hit.
func Key(term string) int32 { return int32(xxhash.Sum64String(term)) }

// Entry analyses a page.
func (a *Analyser) Entry(text string) Entry {
	tokens := a.tokenise(text)
	keys := make([]int32, 0, 2*len(tokens))
	for i, token := range tokens {
		keys = append(keys, Key(token.term))
		if isPair(tokens, i) {
			keys = append(keys, pairKey(tokens, i))
		}
	}
	return Entry{Terms: joinTerms(tokens), Keys: sortedSet(keys)}
}

// phraseKeys leaves out the characters that a pair covers, which are on far more pages than the pair.
func phraseKeys(tokens []token) (keys []int32) {
	for i, token := range tokens {
		switch {
		case isPair(tokens, i):
			keys = append(keys, pairKey(tokens, i))
		case token.kind != pause && !isPair(tokens, i-1):
			keys = append(keys, Key(token.term))
		}
	}
	return keys
}

// isPair reports whether the token at i and the next are both characters.
func isPair(tokens []token, i int) bool {
	return i >= 0 && i+1 < len(tokens) && tokens[i].kind == character && tokens[i+1].kind == character
}

func pairKey(tokens []token, i int) int32 { return Key(tokens[i].term + tokens[i+1].term) }

func joinTerms(tokens []token) string {
	var terms strings.Builder
	terms.Grow(5 * len(tokens))
	terms.WriteByte(' ')
	for _, token := range tokens {
		terms.WriteString(token.term)
		terms.WriteByte(' ')
	}
	return terms.String()
}

func sortedSet(keys []int32) []int32 {
	slices.Sort(keys)
	return slices.Compact(keys)
}
