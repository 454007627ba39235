package layout

import (
	"slices"
	"strings"
	"unicode"
)

const hyphens = "-‐\u00ad¬"

var (
	// A hyphen before one of these stands for a word that comes later: "pre- and post-war".
	conjunctions = []string{"and", "or", "to", "und", "oder", "bzw", "sowie", "et", "ou", "en", "of"}
	// These seldom begin a word without a hyphen.
	compoundHeads = []string{"self", "non", "well", "half", "cross", "third", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"}
)

// hyphenation rejoins words that a line end has split. It knows the page's hyphenated words,
// since those keep their hyphen at a line end too.
type hyphenation struct {
	page      []item
	compounds map[string]bool
}

// mend moves the rest of a split word up to its beginning, in the lines of one paragraph.
func (h *hyphenation) mend(lines []string) []string {
	mended := lines[:1]
	for _, next := range lines[1:] {
		last := &mended[len(mended)-1]
		if hyphen := lastRune(*last); strings.ContainsRune(hyphens, hyphen) {
			stem := strings.TrimSuffix(*last, string(hyphen))
			head := stem[strings.LastIndexByte(stem, ' ')+1:]
			tail, rest, _ := strings.Cut(next, " ")
			if unicode.IsLetter(lastRune(head)) && unicode.IsLetter(firstRune(tail)) && !slices.Contains(conjunctions, tail) && !wide(firstRune(tail)) {
				if h.isCompound(head, tail) {
					stem += "-"
				}
				if *last, next = stem+tail, rest; next == "" {
					continue
				}
			}
		}
		mended = append(mended, next)
	}
	return mended
}

func (h *hyphenation) isCompound(head, tail string) bool {
	if unicode.IsUpper(firstRune(tail)) != unicode.IsUpper(lastRune(head)) || strings.ContainsAny(head, "-/@") {
		return true
	}
	if h.compounds == nil {
		h.compounds = map[string]bool{}
		for i := range h.page {
			if text := h.page[i].text; strings.Contains(text, "-") {
				for word := range strings.SplitSeq(text, " ") {
					if strings.Contains(word, "-") {
						h.compounds[bare(word)] = true
					}
				}
			}
		}
	}
	return h.compounds[bare(head+"-"+tail)] || slices.Contains(compoundHeads, bare(head))
}

func bare(word string) string {
	return strings.ToLower(strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }))
}
