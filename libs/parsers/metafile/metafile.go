// Package metafile reads the text and the bitmaps in Windows metafiles (EMF and WMF), which is
// how Office stores pasted tables, diagrams and many scans.
package metafile

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/office"
)

// largest bounds the memory that one metafile takes.
const largest = 128 << 20

// Inline returns a metafile's text, with the marks of its bitmaps. One in which neither is
// found is offered as a picture, so that it is listed as unread.
func Inline(b *flow.Builder, open format.Opener) string {
	data, err := readAll(open)
	if err != nil || len(data) > largest {
		return b.Picture(open)
	}
	c := canvas{flow: b}
	switch {
	case bytes.Contains(data, []byte("MathType")):
		// An equation is drawn font by font, not in the order in which it is read.
	case string(data.Slice(40, 4)) == " EMF":
		c.playEMF(data)
	default:
		c.playWMF(data)
	}
	if !c.found {
		return b.Picture(data.Opener())
	}
	// The space keeps the last word from joining the text that follows the picture.
	return c.text.String() + " "
}

// Bitmap serves a device-independent bitmap as a BMP file.
func Bitmap(dib office.Bytes) format.Opener {
	const fileHeader, plainHeader, bitFields = 14, 40, 3
	colours := dib.U32(32)
	if depth := dib.U16(14); colours == 0 && depth <= 8 {
		colours = 1 << depth
	}
	if dib.U32(0) == plainHeader && dib.U32(16) == bitFields {
		colours += 3 // the masks stand where a palette would
	}
	header := binary.LittleEndian.AppendUint64([]byte("BM"), uint64(fileHeader+len(dib)))
	header = binary.LittleEndian.AppendUint32(header, uint32(fileHeader+dib.U32(0)+4*colours))
	return func() (io.ReadCloser, error) {
		return io.NopCloser(io.MultiReader(bytes.NewReader(header), bytes.NewReader(dib))), nil
	}
}

func readAll(open format.Opener) (office.Bytes, error) {
	source, err := open()
	if err != nil {
		return nil, err
	}
	defer source.Close()
	return io.ReadAll(io.LimitReader(source, largest+1))
}

// canvas joins the strings that a metafile draws into lines.
type canvas struct {
	flow  *flow.Builder
	text  strings.Builder
	found bool
	// pen is where a string without a position of its own starts, and end is where the last one ended.
	pen, end point
}

type point struct{ x, y int }

// draw adds a string whose width is 0 if the file does not give it.
func (c *canvas) draw(at point, width int, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if at == (point{}) {
		at = c.pen
	}
	character := width / utf8.RuneCountInString(text)
	switch gap := at.x - c.end.x; {
	case !c.found:
	case max(at.y-c.end.y, c.end.y-at.y) > character:
		c.text.WriteByte('\n')
	case max(gap, -gap) > 2*character:
		c.text.WriteByte('\t')
	case gap > character/4:
		c.text.WriteByte(' ')
	}
	c.text.WriteString(text)
	c.found, c.end = true, point{at.x + width, at.y}
}

func (c *canvas) bitmap(dib office.Bytes) {
	// A record that only fills a rectangle has no bitmap, and patterns are small.
	const smallestSide = 32
	hasHeader := slices.Contains([]int{40, 108, 124}, dib.U32(0))
	if height := dib.I32(8); hasHeader && dib.I32(4) >= smallestSide && max(height, -height) >= smallestSide {
		c.text.WriteString(c.flow.Picture(Bitmap(dib)))
		c.found = true
	}
}

func (c *canvas) playEMF(data office.Bytes) {
	const (
		moveTo, bitBlt, stretchBlt, stretchDIBits, textOut = 27, 76, 77, 81, 84
		glyphIndexes, twoAdvances                          = 0x10, 0x2000
	)
	for size := data.U32(4); size >= 8; size = data.U32(4) {
		record := data.Slice(0, size)
		data = data.From(size)
		switch record.U32(0) {
		case moveTo:
			c.pen = point{record.I32(8), record.I32(12)}
		case bitBlt, stretchBlt:
			c.bitmap(record.From(record.U32(84)))
		case stretchDIBits:
			c.bitmap(record.From(record.U32(48)))
		case textOut:
			text, options := record.Slice(record.U32(48), 2*record.U32(44)), record.U32(52)
			if options&glyphIndexes != 0 {
				continue
			}
			advances, width := record.Slice(record.U32(72), 2*len(text)), 0
			if options&twoAdvances != 0 {
				advances = record.Slice(record.U32(72), 4*len(text))
			}
			for at := 0; at < len(advances); at += 4 {
				width += advances.I32(at)
			}
			c.draw(point{record.I32(36), record.I32(40)}, width, text.UTF16())
		}
	}
}

func (c *canvas) playWMF(data office.Bytes) {
	const (
		placeableKey, placeableHeader, header = 0x9AC6CDD7, 22, 18
		moveTo, createFont, textOut           = 0x0214, 0x02FB, 0x0521
		bitBlt, extTextOut                    = 0x0940, 0x0A32
		stretchBlt, stretchDIB                = 0x0B41, 0x0F43
		hasRectangle                          = 0x06
	)
	if data.U32(0) == placeableKey {
		data = data.From(placeableHeader)
	}
	if data.U16(2) != header/2 {
		return
	}
	codePage := office.Western
	for data = data.From(header); data.U32(0) >= 3; data = data.From(2 * data.U32(0)) {
		switch record := data.Slice(6, 2*data.U32(0)-6); data.U16(4) {
		case moveTo:
			c.pen = point{record.I16(2), record.I16(0)}
		case createFont:
			// Fonts for the Latin letters come and go between those of the document's script.
			if script := office.CharsetCodePage(record.U8(13)); script != 0 && script != office.Western {
				codePage = script
			}
		case textOut:
			position := record.From(2 + (record.U16(0)+1)&^1)
			c.draw(point{position.I16(2), position.I16(0)}, 0, codePage.Decode(record.Slice(2, record.U16(0))))
		case extTextOut:
			length, rest, width := record.U16(4), record.From(8), 0
			if record.U16(6)&hasRectangle != 0 {
				rest = rest.From(8)
			}
			for advances := rest.From((length + 1) &^ 1); len(advances) > 0; advances = advances.From(2) {
				width += advances.I16(0)
			}
			c.draw(point{record.I16(2), record.I16(0)}, width, codePage.Decode(rest.Slice(0, length)))
		case bitBlt:
			c.bitmap(record.From(16))
		case stretchBlt:
			c.bitmap(record.From(20))
		case stretchDIB:
			c.bitmap(record.From(22))
		}
	}
}
