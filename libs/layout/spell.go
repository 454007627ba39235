package layout

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// appendText spells out a line.
func (p piece) appendText(text []byte) []byte {
	start, plain, raised := len(text), true, false
	for i := range p.glyphs {
		glyph := &p.glyphs[i]
		r := glyph.Rune
		if i > 0 {
			last := &p.glyphs[i-1]
			if r == last.Rune && overstrikes(last, glyph, false) {
				continue
			}
			if mark := accent(last, glyph); mark != 0 {
				_, size := utf8.DecodeLastRune(text)
				text, plain = utf8.AppendRune(utf8.AppendRune(text[:len(text)-size], r), mark), false
				continue
			}
			if mark := accent(glyph, last); mark != 0 && (i+1 == len(p.glyphs) || accent(glyph, &p.glyphs[i+1]) == 0) {
				r = mark
			} else if p.spaced(i) {
				text, raised = append(text, ' '), false
			} else if raised = r >= '0' && r <= '9' && (raised && glyph.Size == last.Size || isRaised(last, glyph)); raised {
				r = []rune("⁰¹²³⁴⁵⁶⁷⁸⁹")[r-'0']
			}
		}
		if r < utf8.RuneSelf {
			text = append(text, byte(r))
			continue
		}
		plain = plain && (r < 0x300 || r >= 0x370) && r != 0x3099 && r != 0x309A
		text = appendNormal(text, r)
	}
	if !plain {
		text = append(text[:start], norm.NFC.String(string(text[start:]))...)
	}
	return text
}

// isRaised finds an exponent or a footnote mark after a number, which must not read as more of its digits.
func isRaised(last, next *Glyph) bool {
	return last.Rune >= '0' && last.Rune <= '9' && next.Size < 0.85*last.Size && next.Box.Bottom < last.Box.Bottom-0.25*last.Size
}

// spaced reports whether a space comes before the glyph at i.
func (p piece) spaced(i int) bool {
	last, next := &p.glyphs[i-1], &p.glyphs[i]
	if next.Space == Typed {
		// InDesign follows a Latin ligature with a space that takes no room.
		return i < 2 || last.Rune >= utf8.RuneSelf || p.glyphs[i-2].Box != last.Box || last.Box.Width() == 0 || next.Box.Left-last.Box.Right > wordGap/3*next.Size
	}
	if next.Space == NoSpace && next.Follows {
		return false
	}
	gap := next.Box.Left - last.Box.Right
	if Unspaced(last.Rune) || Unspaced(next.Rune) {
		// Characters may be spread evenly, but one gap in a tight line is meant.
		tight := func(i int) bool {
			return i < 1 || i >= len(p.glyphs) || p.glyphs[i].Box.Left-p.glyphs[i-1].Box.Right < gap/3
		}
		return gap > 0.42*next.Size && len(p.glyphs) > 3 && (i > 1 && tight(i-1) || i+1 < len(p.glyphs) && tight(i+1)) && !isWidePunctuation(last.Rune) && !isWidePunctuation(next.Rune)
	}
	if next.Direction == Slanted || isLeftward(next.Rune) {
		return next.Space == Inferred
	}
	return gap > wordGap*next.Size || next.Space == Inferred && gap > 0.02*next.Size
}

// isWidePunctuation reports whether r has room of its own, which fonts and typesetters vary.
func isWidePunctuation(r rune) bool { return r > 0x2000 && unicode.IsPunct(r) }

var combining = map[rune]rune{
	'`': 0x300, '´': 0x301, 'ˆ': 0x302, '˜': 0x303, '¯': 0x304, '˘': 0x306, '˙': 0x307,
	'¨': 0x308, '˚': 0x30A, '˝': 0x30B, 'ˇ': 0x30C, '¸': 0x327, '˛': 0x328,
}

// accent returns the combining form of mark if that is an accent drawn over letter, as TeX does.
func accent(mark, letter *Glyph) rune {
	if r := mark.Rune; r != '`' && (r < '¨' || r > '˝') {
		return 0
	}
	if x := mark.Box.centre(); x < letter.Box.Left || x > letter.Box.Right || !unicode.IsLetter(letter.Rune) {
		return 0
	}
	return combining[mark.Rune]
}

// standIns are characters that fonts name in place of the usual one, and that NFKC leaves alone:
// simplified radicals, and the bullets and boxes of the Symbol and Wingdings fonts.
var standIns = map[rune]rune{
	'⺁': '厂', '⺇': '几', '⺎': '兀', '⺏': '尣', '⺐': '尢', '⺒': '巳', '⺓': '幺', '⺠': '民', '⻁': '虎', '⻄': '西',
	'⻅': '见', '⻆': '角', '⻉': '贝', '⻋': '车', '⻑': '長', '⻒': '镸', '⻓': '长', '⻔': '门', '⻘': '青', '⻙': '韦',
	'⻚': '页', '⻛': '风', '⻜': '飞', '⻝': '食', '⻡': '首', '⻢': '马', '⻣': '骨', '⻤': '鬼', '⻥': '鱼', '⻦': '鸟',
	'⻧': '卤', '⻨': '麦', '⻩': '黄', '⻪': '黾', '⻫': '斉', '⻬': '齐', '⻭': '歯', '⻮': '齿', '⻯': '竜', '⻰': '龙',
	'⻱': '龜', '⻲': '亀',
	// NFKC gives the traditional form of this radical, which Chinese fonts draw as the simplified one.
	'⼾':    '户',
	0xF0B7: '•', 0xF0A7: '▪', 0xF0D8: '➢', 0xF0FC: '✓', 0xF076: '◆', 0xF075: '◆', 0xF06C: '●', 0xF06E: '■',
	0xF06F: '□', 0xF071: '□', 0xF0A8: '□', 0xF0A3: '□', 0xF0FE: '☑', 0xF052: '☑', 0xF0FD: '☒', 0xF078: '☒',
	0xAD: '-',
}

// appendNormal appends r as one would type it. Ligatures, radicals and vertical or
// compatibility forms are replaced; full-width forms and superscripts mean something, and stay.
func appendNormal(text []byte, r rune) []byte {
	switch {
	case r == 0xAD, r >= 0x2E80 && r < 0x2FE0, r >= 0xF000 && r < 0xFE00, r >= 0xFE70 && r < 0xFF00:
		if usual, ok := standIns[r]; ok {
			return utf8.AppendRune(text, usual)
		}
		return append(text, norm.NFKC.String(string(r))...)
	default:
		return utf8.AppendRune(text, r)
	}
}
