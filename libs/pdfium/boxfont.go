package pdfium

import "encoding/binary"

// boxFont returns a TrueType font in which every character is a box.
// The top of fonts.c says what it is for.
func boxFont() []byte {
	const em, left, right, top, ascent, descent = 1000, 50, 400, 700, 880, -120
	tables := []struct {
		tag   string
		words []int16
	}{
		// One map, of format 13, from U+0000 to U+10FFFF to glyph 1.
		{"cmap", []int16{0, 1, 3, 10, 0, 12, 13, 0, 0, 28, 0, 0, 0, 1, 0, 0, 0x10, -1, 0, 1}},
		// One contour of four points on the curve, as steps in x and then in y.
		{"glyf", []int16{1, left, 0, right, top, 3, 0, 0x0101, 0x0101, left, 0, right - left, 0, 0, top, 0, -top, 0}},
		{"head", []int16{1, 0, 1, 0, 0, 0, 0x5F0F, 0x3CF5, 3, em, 0, 0, 0, 0, 0, 0, 0, 0, left, 0, right, top, 0, 8, 2, 0, 0, 0}},
		{"hhea", []int16{1, 0, ascent, descent, 0, em, left, em - right, right, 1, 0, 0, 0, 0, 0, 0, 0, 1}},
		{"hmtx", []int16{em, 0, left, 0}},
		{"loca", []int16{0, 0, 18, 0}},
		{"maxp", []int16{1, 0, 2, 4, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0}},
	}
	const headerBytes, entryBytes = 12, 16
	order := binary.BigEndian
	font := []byte{0, 1, 0, 0, 0, byte(len(tables)), 0, 64, 0, 2, 0, 48}
	var body []byte
	for _, table := range tables {
		// FreeType does not look at the checksum.
		font = order.AppendUint32(append(font, table.tag...), 0)
		font = order.AppendUint32(font, uint32(headerBytes+entryBytes*len(tables)+len(body)))
		font = order.AppendUint32(font, uint32(2*len(table.words)))
		for _, word := range table.words {
			body = order.AppendUint16(body, uint16(word))
		}
	}
	return append(font, body...)
}
