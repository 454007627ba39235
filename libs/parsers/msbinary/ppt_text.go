package msbinary

import (
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/office"
)

// The kinds of text block.
const (
	titleText       = 0
	bodyText        = 1
	otherText       = 4
	centreTitleText = 6
	halfBodyText    = 7
	quarterBodyText = 8
)

// textBlock is the text of one shape.
type textBlock struct {
	kind   int
	text   []uint16
	styles office.Bytes
}

// addTextRecord starts a new block, or completes the last.
func addTextRecord(blocks []*textBlock, r record) []*textBlock {
	if r.kind == pptTextHeader {
		return append(blocks, &textBlock{kind: r.body.U32(0)})
	}
	if len(blocks) == 0 {
		return nil
	}
	switch block := blocks[len(blocks)-1]; r.kind {
	case pptWideText:
		for at := 0; at < len(r.body); at += 2 {
			block.text = append(block.text, uint16(r.body.U16(at)))
		}
	case pptNarrowText:
		for _, c := range r.body {
			block.text = append(block.text, uint16(c))
		}
	case pptTextStyles:
		block.styles = r.body
	case pptSlideNumber, pptDate, pptGenericDate, pptHeaderField, pptFooterField, pptFormattedDate:
		// An asterisk stands for the field.
		if at := r.body.U32(0); at < len(block.text) {
			block.text[at] = 0
		}
	}
	return blocks
}

func (t *textBlock) write(b *flow.Builder, fonts []office.SymbolFont) {
	t.replaceSigns(fonts)
	usual := office.Role{Listed: t.kind == bodyText || t.kind == halfBodyText || t.kind == quarterBodyText}
	if t.kind == titleText || t.kind == centreTitleText {
		usual.Heading = 1
	}
	role, styles, styled := usual, t.styles, 0
	for start := 0; start < len(t.text); {
		end := len(t.text)
		if length := slices.Index(t.text[start:], '\r'); length >= 0 {
			end = start + length
		}
		for styled <= start && len(styles) > 0 {
			styled += styles.U32(0)
			role, styles = paragraphStyle(styles, usual)
		}
		role.Write(b, strings.ReplaceAll(string(utf16.Decode(t.text[start:end])), "\x00", ""))
		start = end + 1
	}
}

// paragraphStyle reads a TextPFRun, whose mask says which of its fields are there.
func paragraphStyle(data office.Bytes, usual office.Role) (role office.Role, rest office.Bytes) {
	const hasBullet, tabStops = 1, 1 << 20
	role, mask, rest := usual, data.U32(6), data.From(10)
	role.Depth = data.U16(4)
	if mask&hasBullet != 0 {
		role.Listed = rest.U16(0)&hasBullet != 0
	}
	for _, field := range []struct{ mask, size int }{
		{0xF, 2}, {1 << 7, 2}, {1 << 4, 2}, {1 << 6, 2}, {1 << 5, 4}, {1 << 11, 2}, {1 << 12, 2}, {1 << 13, 2},
		{1 << 14, 2}, {1 << 8, 2}, {1 << 10, 2}, {1 << 15, 2}, {tabStops, 2}, {1 << 16, 2}, {7 << 17, 2}, {1 << 21, 2},
	} {
		if mask&field.mask == 0 {
			continue
		}
		if field.mask == tabStops {
			field.size += 4 * rest.U16(0)
		}
		rest = rest.From(field.size)
	}
	return role, rest
}

// replaceSigns reads the TextCFRuns, which follow the paragraphs' runs, for the characters of symbol fonts.
func (t *textBlock) replaceSigns(fonts []office.SymbolFont) {
	const symbolFontMask = 1 << 23
	rest := t.styles
	for styled := 0; styled <= len(t.text) && len(rest) > 0; {
		styled += rest.U32(0)
		_, rest = paragraphStyle(rest, office.Role{})
	}
	for text := t.text; len(text) > 0 && len(rest) > 0; {
		length, mask, font := min(rest.U32(0), len(text)), rest.U32(4), len(fonts)
		rest = rest.From(8)
		for _, field := range []struct{ mask, size int }{
			{0xFFFF, 2}, {1 << 16, 2}, {1 << 21, 2}, {1 << 22, 2}, {symbolFontMask, 2}, {1 << 17, 2}, {1 << 18, 4}, {1 << 19, 2},
		} {
			if mask&field.mask == symbolFontMask {
				font = rest.U16(0)
			}
			rest = rest.From(field.size * min(mask&field.mask, 1))
		}
		for i, unit := range text[:length] {
			if font < len(fonts) {
				text[i] = uint16(fonts[font].MovedSign(rune(unit)))
			}
		}
		text = text[length:]
	}
}
