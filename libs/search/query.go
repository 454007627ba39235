package search

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// The limits of a query.
const (
	MaxQueryLength = 256
	MaxPhrases     = 32
)

// Query is phrases that must all be on one page. A word is a phrase of one term.
type Query struct {
	phrases [][]token
	// whole is all the phrases in a row, as they were typed.
	whole []token
}

var plainQuotes = strings.NewReplacer("“", `"`, "”", `"`, "＂", `"`, "「", `"`, "」", `"`)

// Parse reads what a user typed. Spaces and quotes are its only syntax, and an open quote runs to the end.
// Its errors are for that user, and do not repeat the text.
func Parse(text string) (Query, error) {
	if utf8.RuneCountInString(text) > MaxQueryLength {
		return Query{}, fmt.Errorf("the query is longer than %d characters: search for a part of it", MaxQueryLength)
	}
	var (
		analyser Analyser
		query    Query
	)
	for i, piece := range strings.Split(plainQuotes.Replace(text), `"`) {
		if quoted := i%2 == 1; quoted {
			query.add(analyser.tokenise(piece))
			continue
		}
		for field := range strings.FieldsSeq(piece) {
			tokens, from := analyser.tokenise(field), 0
			for at, token := range tokens {
				if token.kind == pause {
					query.add(tokens[from:at])
					from = at + 1
				}
			}
			query.add(tokens[from:])
		}
	}
	switch {
	case len(query.phrases) == 0:
		return Query{}, errors.New("the query has nothing to search for: give a word, a number or a Chinese character")
	case len(query.phrases) > MaxPhrases:
		return Query{}, fmt.Errorf("the query has more than %d words: use fewer, or put them in quotes", MaxPhrases)
	}
	query.whole = analyser.tokenise(text)
	return query, nil
}

func (q *Query) add(phrase []token) {
	known := slices.ContainsFunc(q.phrases, func(other []token) bool { return sameTerms(phrase, other) })
	if len(phrase) > 0 && !known {
		q.phrases = append(q.phrases, phrase)
	}
}

func sameTerms(a, b []token) bool {
	return slices.EqualFunc(a, b, func(a, b token) bool { return a.term == b.term })
}

// Keys returns keys that every matching page has.
func (q Query) Keys() (keys []int32) {
	for _, phrase := range q.phrases {
		keys = append(keys, phraseKeys(phrase)...)
	}
	return sortedSet(keys)
}

// Required returns the strings that a page's Entry.Terms must all contain.
func (q Query) Required() (needles []string) {
	for _, phrase := range q.phrases {
		needles = append(needles, joinTerms(phrase))
	}
	return needles
}

// Counted returns the strings whose occurrences Score wants: those required, and the query as one phrase,
// so that a page with the words in a row comes before one where they are scattered.
func (q Query) Counted() []string {
	if len(q.phrases) == 1 {
		return q.Required()
	}
	return append(q.Required(), joinTerms(q.whole))
}

// Score rates a page from how often each of Query.Counted occurs in its Entry.Terms, and from their size in bytes.
// It is BM25's term frequency part, with the usual constants.
func Score(counts []int32, size int) (score float32) {
	const saturation, lengthWeight, usualSize = 1.2, 0.75, 2500
	damping := saturation * (1 - lengthWeight + lengthWeight*float32(size)/usualSize)
	for _, count := range counts {
		score += float32(count) * (saturation + 1) / (float32(count) + damping)
	}
	return score
}
