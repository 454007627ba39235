package layout

import (
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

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
