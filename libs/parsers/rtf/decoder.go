package rtf

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/docmesh/docmesh/libs/parsers/office"
)

const (
	// defaultFont stands for the font that the document names as its default.
	defaultFont = -1
	// noFont leaves the document's own code page in force.
	noFont = -2
)

// decoder turns the bytes and the Unicode escapes of a document into text.
type decoder struct {
	codePage    office.CodePage
	fonts       map[int]font
	defaultFont int
	// encoded waits for the rest of its characters, which may span escapes and lines.
	encoded []byte
	// toSkip counts the bytes that still repeat a Unicode escape for old programs.
	toSkip    int
	surrogate rune
}

type font struct {
	codePage office.CodePage
	symbols  office.SymbolFont
}

type characterState struct {
	font int
	// script says which of a run's fonts applies, and wideFont is the one for double-byte characters.
	script         script
	wideFont       int
	fallbackLength int
}

type script int

const (
	unstated script = iota
	singleByte
	doubleByte
)

func newDecoder() decoder { return decoder{codePage: office.Western, fonts: map[int]font{}} }

func (d *decoder) fontControl(t token, c *characterState) (known bool) {
	switch string(t.data) {
	case "f", "af":
		if c.script == doubleByte {
			c.wideFont = t.number
		}
		if len(t.data) == len("f") {
			c.font = t.number
		}
	case "loch", "hich":
		c.script = singleByte
	case "dbch":
		c.script = doubleByte
	case "uc":
		c.fallbackLength = max(t.number, 0)
	case "deff":
		d.defaultFont = t.number
	case "ansicpg":
		d.codePage = office.CodePage(t.number)
	case "mac":
		d.codePage = 10000
	case "pc":
		d.codePage = 437
	case "pca":
		d.codePage = 850
	default:
		return false
	}
	return true
}

func (d *decoder) readFonts(l *lexer) {
	var (
		number int
		own    font
	)
	l.group(func(t token, depth int) {
		switch {
		case t.kind == characters && depth <= 1:
			name, _, _ := strings.Cut(string(t.data), ";")
			own.symbols = cmp.Or(own.symbols, office.SymbolFontNamed(strings.TrimSpace(name)))
		case t.kind != control:
			return
		case string(t.data) == "f":
			number, own = t.number, font{}
		case string(t.data) == "fcharset":
			own.codePage = office.CharsetCodePage(t.number)
		case string(t.data) == "cpg":
			own.codePage = office.CodePage(t.number)
		default:
			return
		}
		d.fonts[number] = own
	})
}

func (d *decoder) addEncoded(data []byte) {
	skipped := min(d.toSkip, len(data))
	if d.toSkip -= skipped; skipped < len(data) {
		d.surrogate = 0
	}
	d.encoded = append(d.encoded, data[skipped:]...)
}

func (d *decoder) fontOf(c *characterState) font {
	if c.font == defaultFont {
		return d.fonts[d.defaultFont]
	}
	return d.fonts[c.font]
}

// decode empties the bytes that wait.
func (d *decoder) decode(c *characterState) string {
	encoded, own := d.encoded, d.fontOf(c)
	d.encoded = d.encoded[:0]
	switch {
	case own.symbols != 0 && c.script != doubleByte:
		return own.symbols.Signs(office.Latin1.Decode(encoded))
	case !slices.ContainsFunc(encoded, func(c byte) bool { return c >= utf8.RuneSelf }):
		return string(encoded)
	case c.script == doubleByte && isDoubleByte(d.fonts[c.wideFont].codePage):
		return d.fonts[c.wideFont].codePage.Decode(encoded)
	case own.codePage == office.Western && c.script != singleByte && isDoubleByte(d.codePage):
		// Chinese programs also write Chinese under a Western font.
		if text := d.codePage.Decode(encoded); !strings.ContainsRune(text, utf8.RuneError) && inPairs(encoded) {
			return text
		}
	}
	return cmp.Or(own.codePage, d.codePage).Decode(encoded)
}

func isDoubleByte(codePage office.CodePage) bool { return codePage >= 932 && codePage <= 950 }

// inPairs reports whether two bytes outside ASCII follow each other, which is rare in Western text.
func inPairs(encoded []byte) bool {
	first := slices.IndexFunc(encoded, func(c byte) bool { return c >= utf8.RuneSelf })
	return office.Bytes(encoded).U8(first+1) >= utf8.RuneSelf
}

// unicode returns the character of an escape, or "" for the first half of a pair.
func (d *decoder) unicode(code int, c *characterState) string {
	r, first := rune(code), d.surrogate
	if code < 0 {
		r = rune(uint16(code))
	}
	d.toSkip, d.surrogate = c.fallbackLength, 0
	const firstLowHalf = 0xDC00
	switch {
	case utf16.IsSurrogate(r) && r < firstLowHalf:
		d.surrogate = r
		return ""
	case utf16.IsSurrogate(r):
		r = utf16.DecodeRune(first, r)
	}
	return string(d.fontOf(c).symbols.Sign(r))
}
