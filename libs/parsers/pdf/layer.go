package pdf

import (
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"

	"github.com/docmesh/docmesh/libs/pdfium"
)

// layer is the verdict on a page's text layer.
type layer struct {
	// visible and hidden count characters. Hidden ones are what earlier OCR left behind a scan.
	visible, hidden int
	// garbled lists the fonts whose characters are not the ones that they draw.
	garbled []pdfium.Font
	// misread is set if the hidden text is too poor to keep.
	misread bool
}

// sample gathers what tells language from garbage, in the characters of one font.
type sample struct {
	font                                        pdfium.Font
	chars, broken, unmapped, accented, earliest int
	han, rareHan                                int
	// earliestSeen has a bit for each of the first seven codes after the space.
	earliestSeen uint8
	// unmappedSeen has a bit for each glyph without a character, by its number.
	unmappedSeen uint64
	// These count the lower-case letters of plain words, each word once.
	letters, commonLetters int
	wordsSeen              [16]uint64
	alphanumeric           int
}

func judgeLayer(p *pdfium.Page) layer {
	var (
		verdict layer
		samples []sample
		hidden  []rune
	)
	var end int
	for start := 0; start < len(p.Chars); start = end {
		if end = start + 1; p.Chars[start].Generated {
			continue
		}
		run := &p.Runs[p.Chars[start].Run]
		for current := p.Chars[start].Run; end < len(p.Chars); end++ {
			if next := &p.Chars[end]; !next.Generated && next.Run != current {
				if current = next.Run; p.Runs[current].Font != run.Font || p.Runs[current].Invisible != run.Invisible {
					break
				}
			}
		}
		at := slices.IndexFunc(samples, func(s sample) bool { return s.font == run.Font })
		if at < 0 {
			at, samples = len(samples), append(samples, sample{font: run.Font})
		}
		added := samples[at].add(p.Chars[start:end])
		if !run.Invisible {
			verdict.visible += added
			continue
		}
		verdict.hidden += added
		for _, char := range p.Chars[start:end] {
			hidden = append(hidden, char.Code)
		}
	}
	garbled := 0
	for i := range samples {
		if samples[i].isGarbled() {
			verdict.garbled, garbled = append(verdict.garbled, samples[i].font), garbled+samples[i].chars
		}
	}
	// A font of symbols in a formula or a list is no reason to recognise a page.
	if garbled > 0 && 2*garbled < verdict.visible+verdict.hidden && !spellsWords(p, verdict.garbled) {
		verdict.garbled = nil
	}
	verdict.misread = isMisread(string(hidden))
	return verdict
}

// spellsWords reports whether several different characters of the fonts stand in a row.
func spellsWords(p *pdfium.Page, fonts []pdfium.Font) bool {
	const fewestDifferent = 5
	var (
		last *pdfium.Char
		seen uint64
	)
	for i := range p.Chars {
		char := &p.Chars[i]
		if char.Generated || char.Code == ' ' {
			continue
		}
		run := &p.Runs[char.Run]
		if !slices.Contains(fonts, run.Font) {
			last = nil
			continue
		}
		if last == nil || math.Abs(float64((char.Y-last.Y)*run.DX-(char.X-last.X)*run.DY)) > 0.1*float64(run.Size) {
			seen = 0
		}
		identity := int(char.Code)
		// Characters that are all called unknown may still differ, unless they are as narrow as the dots of a leader.
		if char.Code == unicode.ReplacementChar && char.Box.Right-char.Box.Left > 0.4*run.Size {
			identity = i
		}
		if last, seen = char, seen|1<<(identity&63); bits.OnesCount64(seen) >= fewestDifferent {
			return true
		}
	}
	return false
}

// add takes consecutive characters, and returns how many of them are not spaces.
func (s *sample) add(chars []pdfium.Char) int {
	// The eight letters that make up over half of any language in the Latin alphabet.
	const common = 1<<('e'-'a') | 1<<('t'-'a') | 1<<0 | 1<<('o'-'a') | 1<<('i'-'a') | 1<<('n'-'a') | 1<<('s'-'a') | 1<<('r'-'a')
	var (
		letters, commonLetters int
		hash                   uint32
		coded                  bool
	)
	endWord := func() {
		slot := hash * 0x9E3779B1 >> 22
		if word, bit := &s.wordsSeen[slot/64], uint64(1)<<(slot%64); letters >= 3 && letters <= 20 && !coded && *word&bit == 0 {
			*word |= bit
			s.letters, s.commonLetters = s.letters+letters, s.commonLetters+commonLetters
		}
		letters, commonLetters, hash, coded = 0, 0, 0, false
	}
	count := 0
	for i := range chars {
		r := chars[i].Code
		if r == ' ' || chars[i].Generated {
			endWord()
			continue
		}
		count++
		if chars[i].Unmapped {
			s.unmapped++
			s.unmappedSeen |= 1 << (r & 63)
		}
		switch {
		case r >= 'a' && r <= 'z':
			letters, commonLetters, hash = letters+1, commonLetters+common>>(r-'a')&1, hash*31+uint32(r)
			s.alphanumeric++
		case r >= '0' && r <= '9':
			coded = true
			s.alphanumeric++
		case r >= 'A' && r <= 'Z':
			coded = coded || letters > 0
			s.alphanumeric++
		case r >= '!' && r <= '\'':
			s.earliest++
			s.earliestSeen |= 1 << (r - '!')
		case r < ' ' || r >= 0x7f:
			s.addOther(r)
		}
	}
	endWord()
	s.chars += count
	return count
}

func (s *sample) addOther(r rune) {
	switch {
	case r >= 0x4E00 && r <= 0x9FFF:
		if s.han++; !commonHan()[r-0x4E00] {
			s.rareHan++
		}
	case r >= 0x3400 && r < 0x4DC0:
		s.han, s.rareHan = s.han+1, s.rareHan+1
	case unicode.IsSpace(r):
	case r < 0xA0, r >= 0xE000 && r < 0xF900, r >= 0xFFFD && r <= 0xFFFF, r >= 0xF0000:
		s.broken++
	case r < 0x250:
		s.accented++
	}
}

func (s *sample) isGarbled() bool {
	readable := 10*s.commonLetters >= 4*s.letters+s.letters/2
	switch {
	case s.chars == 0:
		return false
	case s.broken > 0 && s.broken <= s.unmapped && 2*s.unmapped < s.chars && bits.OnesCount64(s.unmappedSeen) == 1:
		// A font for formulas, with one symbol that it does not name.
		return false
	case 8*s.broken > s.chars:
		return true
	case 2*s.unmapped > s.chars:
		// Some old fonts name no characters, but keep them at their ASCII codes.
		return s.letters < 20 || !readable || 10*s.alphanumeric < 7*s.chars
	case s.letters >= 100 && !readable:
		return true
	case s.han >= 16 && 5*s.rareHan > 2*s.han:
		return true
	case s.chars >= 24 && 5*s.accented > 3*s.chars:
		// Two-byte or Cyrillic text, taken for Latin-1.
		return true
	default:
		// A subset numbers its glyphs from "!" on, in the order of first use.
		return s.chars >= 24 && 6*s.earliest > s.chars && bits.OnesCount8(s.earliestSeen) >= 6
	}
}

// commonHan marks the characters from U+4E00 on that Chinese and Japanese standards list
// as frequent. They are a third of the block, and nearly all of any real text.
var commonHan = sync.OnceValue(func() *[0x5200]bool {
	var common [0x5200]bool
	for _, level := range []struct {
		encoding    encoding.Encoding
		first, last byte
		lowestTrail byte
	}{
		{simplifiedchinese.GBK, 0xB0, 0xD7, 0xA1},
		{traditionalchinese.Big5, 0xA4, 0xC5, 0x40},
		{japanese.EUCJP, 0xB0, 0xCF, 0xA1},
	} {
		var codes []byte
		for lead := level.first; lead <= level.last; lead++ {
			for trail := level.lowestTrail; trail < 0xFF; trail++ {
				codes = append(codes, lead, trail)
			}
		}
		text, _ := level.encoding.NewDecoder().Bytes(codes) // Gaps in a table decode as U+FFFD.
		for _, r := range string(text) {
			if r >= 0x4E00 && r <= 0x9FFF {
				common[r-0x4E00] = true
			}
		}
	}
	return &common
})

// isMisread reports whether text has the marks of poor OCR: symbols and capitals inside words, and words without vowels.
func isMisread(text string) bool {
	words, odd := 0, 0
	for word := range strings.FieldsSeq(text) {
		word = strings.Trim(word, `.,;:!?()[]"'“”‘’«»*%-–—•`)
		// Formulas, addresses and numbers follow no rules of spelling.
		if len(word) < 3 || strings.ContainsAny(word, "=<>(@/") || !strings.ContainsFunc(word, unicode.IsLower) {
			continue
		}
		if words++; isOdd([]rune(word)) {
			odd++
		}
	}
	return odd >= 4 && 16*odd > words
}

func isOdd(word []rune) bool {
	vowels, small := 0, 0
	for i, r := range word {
		inside := i > 0 && i+1 < len(word) && unicode.IsLetter(word[i-1]) && unicode.IsLower(word[i+1])
		switch {
		case r > 0x2E80 && r != unicode.ReplacementChar:
			return false
		case strings.ContainsRune(`~^|\{}«»■¬¦�`, r), inside && strings.ContainsRune(`&*$£%!?;#"0158`, r):
			return true
		case unicode.IsUpper(r) && small > 1 && (i+1 == len(word) || unicode.IsUpper(word[i+1])):
			return true
		case unicode.IsLower(r):
			if small++; r > 'z' || strings.ContainsRune("aeiouy", r) {
				vowels++
			}
		}
	}
	return small == len(word) && small > 3 && vowels == 0
}
