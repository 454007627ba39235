package msbinary

import (
	"math"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/docmesh/docmesh/libs/parsers/office"
)

// The records of BIFF, Excel's stream format.
const (
	biffFormula      = 0x0006
	biffEnd          = 0x000A
	biffHeader       = 0x0014
	biffFooter       = 0x0015
	biffNote         = 0x001C
	biffDateSystem   = 0x0022
	biffPassword     = 0x002F
	biffContinue     = 0x003C
	biffCodePage     = 0x0042
	biffSheet        = 0x0085
	biffShortNumbers = 0x00BD
	biffRichLabel    = 0x00D6
	biffStyle        = 0x00E0
	biffDrawingGroup = 0x00EB
	biffDrawing      = 0x00EC
	biffStrings      = 0x00FC
	biffSharedLabel  = 0x00FD
	biffTextObject   = 0x01B6
	biffNumber       = 0x0203
	biffLabel        = 0x0204
	biffTruthOrError = 0x0205
	biffResult       = 0x0207
	biffShortNumber  = 0x027E
	biffFormat       = 0x041E
	biffBegin        = 0x0809
	biffChartText    = 0x100D
)

// biff is a position in a workbook's stream. A record's body may go on in Continue records.
type biff struct {
	kind       int
	body, rest office.Bytes
	// codePage is that of Excel 5 and 95, and is 0 for the Unicode of later versions.
	codePage office.CodePage
}

func (b *biff) next() bool {
	size := b.rest.U16(2)
	if len(b.rest) < 4+size {
		return false
	}
	b.kind, b.body, b.rest = b.rest.U16(0), b.rest[4:4+size], b.rest[4+size:]
	return true
}

// goOn moves to the record's next part, if it has one.
func (b *biff) goOn() bool { return b.rest.U16(0) == biffContinue && b.next() }

// appendWhole appends the record's body with all its parts.
func (b *biff) appendWhole(data []byte) []byte {
	for data = append(data, b.body...); b.goOn(); {
		data = append(data, b.body...)
	}
	return data
}

func (b *biff) skip(size int) {
	for size > len(b.body) {
		if size -= len(b.body); !b.goOn() {
			break
		}
	}
	b.body = b.body.From(size)
}

// number consumes an unsigned number of one, two or four bytes.
func (b *biff) number(size int) int {
	number := 0
	for i := range size {
		if len(b.body) == 0 {
			b.goOn()
		}
		number |= b.body.U8(0) << (8 * i)
		b.body = b.body.From(1)
	}
	return number
}

// appendString consumes a string whose length takes lengthSize bytes, without its formatting
// and its phonetic guide.
func (b *biff) appendString(text []byte, lengthSize int) []byte {
	const hasPhonetics, hasFormatting = 0x04, 0x08
	length := b.number(lengthSize)
	if b.codePage != 0 {
		return append(text, b.codePage.Decode(b.body.Slice(0, length))...)
	}
	flags, extra := b.number(1), 0
	if flags&hasFormatting != 0 {
		extra += 4 * b.number(2)
	}
	if flags&hasPhonetics != 0 {
		extra += b.number(4)
	}
	text = b.appendCharacters(text, length, flags)
	b.skip(extra)
	return text
}

// appendCharacters consumes characters. Each part of a record says anew whether they take one byte or two.
func (b *biff) appendCharacters(text []byte, length, flags int) []byte {
	var high rune
	for ; length > 0; length-- {
		for len(b.body) == 0 {
			if !b.goOn() {
				return text
			}
			flags = b.number(1)
		}
		r, width := rune(b.body[0]), 1+flags&1
		if width == 2 {
			r = rune(b.body.U16(0))
		}
		b.body = b.body.From(width)
		switch {
		case !utf16.IsSurrogate(r):
			text = utf8.AppendRune(text, r)
		case high == 0:
			high = r
		default:
			text, high = utf8.AppendRune(text, utf16.DecodeRune(high, r)), 0
		}
	}
	return text
}

// shortNumber decodes an RK value: a whole number or the high bits of a float, perhaps in hundredths.
func shortNumber(stored int) float64 {
	const inHundredths, isWhole = 1, 2
	value := math.Float64frombits(uint64(stored&^3) << 32)
	if stored&isWhole != 0 {
		value = float64(int32(stored) >> 2)
	}
	if stored&inHundredths != 0 {
		value /= 100
	}
	return value
}
