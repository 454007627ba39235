package office

import (
	"cmp"
	"strconv"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/ianaindex"
)

// CodePage is Windows' number for an encoding. An unknown one reads as Western European.
type CodePage int

// Code pages that the formats name themselves.
const (
	Western CodePage = 1252
	Latin1  CodePage = 28591
)

var codePageNames = map[CodePage]string{
	437: "IBM437", 850: "IBM850", 852: "IBM852", 866: "IBM866", 932: "Shift_JIS", 936: "GB18030",
	949: "EUC-KR", 950: "Big5", 1200: "UTF-16LE", 10000: "macintosh", 10001: "Shift_JIS", 10002: "Big5",
	10008: "GB18030", 20936: "GB18030", Latin1: "ISO-8859-1", 32768: "macintosh", 54936: "GB18030", 65001: "UTF-8",
}

var charsetCodePages = map[int]CodePage{
	0: Western, 77: 10000, 78: 10001, 80: 10008, 81: 10002, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254,
	163: 1258, 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850,
}

// CharsetCodePage returns the code page of a font's character set, or 0 if it implies none.
func CharsetCodePage(charset int) CodePage { return charsetCodePages[charset] }

// Encoding returns the code page's encoding.
func (c CodePage) Encoding() encoding.Encoding {
	if c == Western {
		return charmap.Windows1252
	}
	found, _ := ianaindex.IANA.Encoding(cmp.Or(codePageNames[c], "windows-"+strconv.Itoa(int(c))))
	if found == nil {
		return charmap.Windows1252
	}
	return found
}

// Decode turns bytes into text.
func (c CodePage) Decode(encoded []byte) string {
	text, _ := c.Encoding().NewDecoder().Bytes(encoded) // decoders replace what they cannot read
	return string(text)
}

// LanguageCodePage returns the code page that Windows uses for a locale.
func LanguageCodePage(locale int) CodePage {
	const primaryLanguage, taiwan, hongKong = 0x3FF, 0x0404, 0x0C04
	if locale == taiwan || locale == hongKong {
		return 950
	}
	return cmp.Or(languageCodePages[locale&primaryLanguage], Western)
}

var languageCodePages = map[int]CodePage{
	0x01: 1256, 0x02: 1251, 0x04: 936, 0x05: 1250, 0x08: 1253, 0x0D: 1255, 0x0E: 1250, 0x11: 932, 0x12: 949, 0x15: 1250,
	0x18: 1250, 0x19: 1251, 0x1B: 1250, 0x1E: 874, 0x1F: 1254, 0x22: 1251, 0x23: 1251, 0x24: 1250,
}
