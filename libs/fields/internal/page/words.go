package page

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/docmesh/docmesh/libs/fields/internal/value"
)

// Vocabulary holds the labels and landmarks of a set of rules. They are matched whatever their
// case, accents, spacing and punctuation. Where several start at one place the longest counts.
type Vocabulary struct{ root Word }

// Word is an entry of a Vocabulary, and the stem of the longer ones.
type Word struct {
	next            map[rune]*Word
	label, landmark bool
	// short words say too little to count in the middle of a phrase.
	short bool
}

// Words is a set of a Vocabulary's entries.
type Words map[*Word]bool

// Label adds a word that introduces a value. It returns nil if the text has nothing to match.
func (v *Vocabulary) Label(text string) *Word {
	word := v.add(text)
	if word != nil {
		word.label = true
		han := strings.Count(strings.Map(keepHan, text), "") - 1
		word.short = word.short || len(strings.Fields(text)) == 1 && han < 4
	}
	return word
}

// Landmark adds a word that tells which part of a page a value is in.
func (v *Vocabulary) Landmark(text string) *Word {
	word := v.add(text)
	if word != nil {
		word.landmark = true
	}
	return word
}

func (v *Vocabulary) add(text string) *Word {
	word := &v.root
	for _, r := range Normalize(text) {
		if !significant(r) {
			continue
		}
		if word.next == nil {
			word.next = map[rune]*Word{}
		}
		if r = value.Fold(r); word.next[r] == nil {
			word.next[r] = &Word{}
		}
		word = word.next[r]
	}
	if word == &v.root {
		return nil
	}
	return word
}

func keepHan(r rune) rune {
	if value.IsHan(r) {
		return r
	}
	return -1
}

func significant(r rune) bool { return r == '#' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// Hit is a word found on a page.
type Hit struct {
	Word *Word
	// Opens is true where the word starts a phrase, as "Date" does not in "Due Date".
	Opens bool
	Area  Area

	// The word starts at start in its first cell and ends at end in cell.
	first, cell *Cell
	start, end  int
	// right and below are kept for the many steps that share a label.
	right *Passage
	below []*Passage
}

// Counts is false for a short word in the middle of a phrase.
func (h *Hit) Counts() bool { return h.Opens || !h.Word.short }

// Closed is true of a word that a colon or the end of its cell follows, after any remark in brackets.
func (h *Hit) Closed() bool {
	rest := h.cell.Text[h.end:]
	rest = rest[:min(len(rest), passageLength)]
	for {
		rest = strings.TrimLeft(rest, " .)*°")
		remark := Remark(rest)
		if remark == 0 {
			return rest == "" || rest[0] == ':' || rest[0] == ';'
		}
		rest = rest[remark:]
	}
}

// IsChinese is true of a word that needs no space or colon to end it.
func (h *Hit) IsChinese() bool {
	last, _ := utf8.DecodeLastRuneInString(h.cell.Text[:h.end])
	return value.IsHan(last)
}

// Heads is true of a word with nothing after it in its cell but punctuation, remarks and a currency.
func (h *Hit) Heads() bool {
	rest := h.cell.Text[h.end:]
	rest = strings.TrimLeft(rest[:min(len(rest), passageLength)], " .:)*#°")
	rest = strings.Trim(rest[max(Remark(rest), Twin(rest)):], " :")
	if rest == "" || len(rest) > len("euros") {
		return rest == ""
	}
	currency, _ := value.Currency(rest)
	return currency.Length == len(rest) && !value.HasNumber(rest)
}

// Lead returns the start of the sentence that a word stands in, as far as its cell holds it.
func (h *Hit) Lead() string {
	lead := h.first.Text[min(h.first.cut(h.start-passageLength), h.start):h.start]
	for _, stop := range []string{". ", "。", ";"} {
		if at := strings.LastIndex(lead, stop); at >= 0 {
			lead = lead[at+len(stop):]
		}
	}
	if h.first != h.cell {
		return lead
	}
	return h.cell.Text[h.start-len(lead) : h.end]
}

// StandsAlone reports whether a stretch of text is not part of a longer word or number.
func StandsAlone(text string, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	return !value.IsLetter(before) && !value.IsDigit(before) && !value.IsLetter(after) && !value.IsDigit(after)
}

// Remark measures the short bracket at the start of text, such as "(EUR)" or "(盖章)".
func Remark(text string) int {
	const longest = 60
	if !strings.HasPrefix(text, "(") {
		return 0
	}
	return strings.IndexByte(text[:min(len(text), longest)], ')') + 1
}

var twin = regexp.MustCompile(`^/ ?\pL[\pL .'°#-]{1,40}(?:[:\t]|$)`)

// Twin measures a label's second name at the start of text, as in "Datum / Date:".
func Twin(text string) int {
	if !strings.HasPrefix(text, "/") {
		return 0
	}
	return len(twin.FindString(text))
}

func (p *Page) findWords(words *Vocabulary, recognised bool) {
	for i := range p.Cells {
		c := &p.Cells[i]
		firstHit, inWord := len(p.Hits), false
		if recognised && c.taken == 0 {
			if label := misread(&words.root, c); label.Word != nil {
				p.Hits, c.taken = append(p.Hits, label), label.end
				_, landmark := p.longest(&words.root, c, 0)
				p.addLandmark(landmark)
			}
		}
		for at, r := range c.Text {
			startsWord := !inWord || !value.IsLetter(r)
			inWord = value.IsLetter(r) || r == '_' && inWord
			if !startsWord || at < c.taken || words.root.next[value.Fold(r)] == nil {
				continue
			}
			label, landmark := p.longest(&words.root, c, at)
			if p.addLandmark(landmark); label.Word == nil {
				continue
			}
			label.cell.taken = label.end
			// In "Total incl. 6% GST 28.00" the second word is part of the first one's phrase.
			label.Opens = label.Opens && (len(p.Hits) == firstHit || label.Closed() || c.valueBetween(&p.Hits[len(p.Hits)-1], at))
			p.Hits = append(p.Hits, label)
		}
		c.hits = p.Hits[firstHit:len(p.Hits):len(p.Hits)]
	}
}

func (p *Page) addLandmark(hit Hit) {
	if hit.Word != nil {
		p.landmarks = append(p.landmarks, hit)
	}
}

func (c *Cell) valueBetween(previous *Hit, at int) bool {
	if previous.cell != c {
		return false
	}
	between := c.Text[previous.end:at]
	return strings.ContainsAny(between, ":/|") || strings.ContainsFunc(between, value.IsDigit) && !strings.Contains(between, "%")
}

// longest returns the longest label and the longest landmark that start at a place.
func (p *Page) longest(root *Word, first *Cell, start int) (label, landmark Hit) {
	var walk func(word *Word, c *Cell, from int, area Area)
	walk = func(word *Word, c *Cell, from int, area Area) {
		skipped := 0
		for offset, r := range c.Text[from:] {
			if !significant(r) {
				if skipped++; skipped > 12 || strings.ContainsRune(":;,_。", r) {
					return
				}
				continue
			}
			if word, skipped = word.next[value.Fold(r)], 0; word == nil {
				return
			}
			end := from + offset + utf8.RuneLen(r)
			if !word.label && !word.landmark || value.IsLetter(r) && continuesWord(c.Text[end:]) {
				continue
			}
			hit := Hit{Word: word, Opens: opensPhrase(first.Text[:start]), first: first, start: start, cell: c, end: end}
			if hit.Area = c.part(c.area, from, end); c != first {
				hit.Area = hit.Area.join(area)
			}
			// A cell ends one label at most, or its value would count twice.
			if word.label && (c == first || c.taken == 0) {
				label = hit
			}
			if word.landmark {
				landmark = hit
			}
		}
		if len(word.next) == 0 || skipped > 0 {
			return
		}
		if c == first {
			area = c.area
		}
		for _, next := range p.continuations(c, c == first && start > 0) {
			if next != nil {
				walk(word, next, 0, area.join(c.area))
			}
		}
	}
	walk(root, first, start, Area{})
	return label, landmark
}

// continuations returns the cells in which a word that reaches the end of c may go on: Chinese
// labels are spaced out across or down the page, and a sentence wraps to the next line.
func (p *Page) continuations(c *Cell, inSentence bool) [2]*Cell {
	last, _ := utf8.DecodeLastRuneInString(c.Text)
	switch {
	case c.isCharacter():
		return [2]*Cell{p.under(c.area, 3), p.rightOf(c)}
	case value.IsHan(last) && len(c.Text) <= len("名 称 名"):
		return [2]*Cell{p.rightOf(c)}
	case inSentence && len(c.Text) > 60 && c.index+1 < len(p.Cells):
		return [2]*Cell{&p.Cells[c.index+1]}
	default:
		return [2]*Cell{}
	}
}

func continuesWord(rest string) bool {
	if len(rest) > 1 && rest[0] == '_' {
		rest = rest[1:]
	}
	next, _ := utf8.DecodeRuneInString(rest)
	return value.IsLetter(next)
}

func opensPhrase(before string) bool {
	previous, _ := utf8.DecodeLastRuneInString(strings.TrimRight(before, " .-'’*"))
	return !unicode.IsLetter(previous) || strings.HasSuffix(before, "  ") || strings.HasSuffix(before, "- ")
}

// Section returns the caption, out of captions, that heads the block in which an area lies.
func (p *Page) Section(area Area, captions Words) *Word {
	const linesDown, linesAcross, besideAcross = 9, 9, 24
	var nearest *Word
	var least float32
	for i := range p.landmarks[:min(len(p.landmarks), crowd)] {
		caption := &p.landmarks[i]
		if !captions[caption.Word] || !caption.Opens || !caption.isCaption() {
			continue
		}
		line := min(area.height(), caption.cell.lineHeight()) + 1e-6
		// A caption beside its block is centred on it, and so starts below the block's first line.
		above, across := (caption.Area.top-area.middle())/line, (area.left-caption.Area.right)/line
		down := max(0, area.middle()-caption.Area.bottom) / line
		beside := caption.Area.height() > 2*line && caption.Area.height() > caption.Area.width()
		if above > 0 && (!beside || above > 2) || down > linesDown || across > besideAcross || across > linesAcross && !beside || area.right < caption.Area.left {
			continue
		}
		if distance := down + max(across, 0)/4; nearest == nil || distance < least {
			nearest, least = caption.Word, distance
		}
	}
	return nearest
}

// isCaption tells a caption from the same word in a phrase such as "Customer number".
func (h *Hit) isCaption() bool {
	next, _ := utf8.DecodeRuneInString(h.cell.Text[h.end:])
	return h.Closed() || next == '/' || value.IsHan(next) && width(h.cell.Text) <= 12
}

// Landmark returns the topmost place of any of the words.
func (p *Page) Landmark(words Words) (area Area, found bool) {
	for _, hit := range p.landmarks {
		if words != nil && words[hit.Word] && (!found || hit.Area.top < area.top) {
			area, found = hit.Area, true
		}
	}
	return area, found
}

// Above reports whether a lies on a higher row than b.
func (a Area) Above(b Area) bool { return a.middle() < b.top }
