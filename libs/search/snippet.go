package search

import (
	"math/bits"
	"slices"
	"unicode/utf8"
)

// A snippet is measured in bytes, which gives about as much to read in Chinese as in English.
const (
	snippetBytes = 240
	// marginBytes is the least context on each side of the matches.
	marginBytes = 30
)

// Span counts code points. End is exclusive.
type Span struct{ Start, End int }

// Snippet is a piece of a page, unchanged.
type Snippet struct {
	Text string
	// Start is how many code points of the page come before Text.
	Start int
	// Matches lie within Text, in order and apart.
	Matches []Span
}

// match is where, in bytes, one of the query's phrases occurs.
type match struct{ start, end, phrase int }

// Snippet cuts out the first piece of a page that shows the most of the query's phrases.
func (a *Analyser) Snippet(query Query, text string) Snippet {
	tokens := a.tokenise(text)
	matches := query.find(tokens)
	from, to := densest(matches)
	margin := max(marginBytes, (snippetBytes-(to-from))/2)
	start := max(0, min(from-margin, len(text)-snippetBytes))
	end := min(len(text), max(to+margin, start+snippetBytes))

	// An edge that cuts the page moves inwards, to the edge of a term.
	first := slices.IndexFunc(tokens, func(t token) bool { return t.start >= start })
	if start > 0 {
		start = tokens[first].start
	}
	if end < len(text) {
		last := to
		for _, token := range tokens {
			if token.end <= end {
				last = max(last, token.end)
			}
		}
		end = last
	}

	snippet := Snippet{Text: text[start:end], Start: utf8.RuneCountInString(text[:start])}
	for _, m := range matches {
		if m.start < start || m.end > end {
			continue
		}
		span := Span{utf8.RuneCountInString(text[start:m.start]), utf8.RuneCountInString(text[start:m.end])}
		if last := len(snippet.Matches) - 1; last >= 0 && span.Start <= snippet.Matches[last].End {
			snippet.Matches[last].End = max(span.End, snippet.Matches[last].End)
		} else {
			snippet.Matches = append(snippet.Matches, span)
		}
	}
	return snippet
}

// find returns the matches in the order of their starts.
func (q Query) find(tokens []token) (matches []match) {
	for i := range tokens {
		for number, phrase := range q.phrases {
			if end := i + len(phrase); end <= len(tokens) && sameTerms(tokens[i:end], phrase) {
				matches = append(matches, match{tokens[i].start, tokens[end-1].end, number})
			}
		}
	}
	return matches
}

// densest returns the first stretch that fits a snippet and has the most different phrases. One match always fits.
func densest(matches []match) (from, to int) {
	most := 0
	for i, first := range matches {
		var seen uint64
		end := first.end
		for j, next := range matches[i:] {
			if j > 0 && next.end-first.start > snippetBytes-2*marginBytes {
				break
			}
			if seen&(1<<next.phrase) == 0 {
				seen, end = seen|1<<next.phrase, max(end, next.end)
			}
		}
		if count := bits.OnesCount64(seen); count > most {
			most, from, to = count, first.start, end
		}
	}
	return from, to
}
