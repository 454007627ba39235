package pdf

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"github.com/docmesh/docmesh/libs/layout"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/route"
	"github.com/docmesh/docmesh/libs/pdfium"
)

// glyphBuffers spares each file the largest allocation of a page.
var glyphBuffers = sync.Pool{New: func() any { return new([]layout.Glyph) }}

// reader goes through the pages of one document.
type reader struct {
	doc    *pdfium.Document
	limits format.Limits
	glyphs *[]layout.Glyph
}

func (r *reader) release() {
	if r.glyphs != nil {
		glyphBuffers.Put(r.glyphs)
	}
}

// page is the reader's open page.
type page struct {
	*pdfium.Page
	*reader
	frame
	annotations []pdfium.Annotation
	layer       layer
}

func (r *reader) page(index int) (*page, error) {
	opened, err := r.doc.Page(index)
	if err != nil {
		return nil, named(err)
	}
	if r.glyphs == nil {
		r.glyphs, _ = glyphBuffers.Get().(*[]layout.Glyph)
	}
	p := &page{Page: opened, reader: r, frame: newFrame(opened.Box, opened.Turns), annotations: opened.Annotations()}
	p.layer = judgeLayer(opened)
	p.frame = newFrame(opened.Box, p.uprightTurns())
	return p, nil
}

// frame maps the PDF's space to the upright page, in points from its top left corner.
type frame struct {
	box           pdfium.Rect
	turns         int
	width, height float32
}

func newFrame(box pdfium.Rect, turns int) frame {
	f := frame{box: box, turns: turns & 3, width: max(box.Right-box.Left, 1), height: max(box.Top-box.Bottom, 1)}
	if turns&1 == 1 {
		f.width, f.height = f.height, f.width
	}
	return f
}

func (f *frame) place(r pdfium.Rect) layout.Rect {
	b := &f.box
	switch f.turns {
	case 0:
		return layout.Rect{Left: r.Left - b.Left, Top: b.Top - r.Top, Right: r.Right - b.Left, Bottom: b.Top - r.Bottom}
	case 1:
		return layout.Rect{Left: r.Bottom - b.Bottom, Top: r.Left - b.Left, Right: r.Top - b.Bottom, Bottom: r.Right - b.Left}
	case 2:
		return layout.Rect{Left: b.Right - r.Right, Top: r.Bottom - b.Bottom, Right: b.Right - r.Left, Bottom: r.Top - b.Bottom}
	default:
		return layout.Rect{Left: b.Top - r.Top, Top: b.Right - r.Right, Right: b.Top - r.Bottom, Bottom: b.Right - r.Left}
	}
}

func (f *frame) bounds() layout.Rect { return layout.Rect{Right: f.width, Bottom: f.height} }

func (f *frame) direction(run *pdfium.Run) layout.Direction {
	// The y axis of a PDF points up.
	return layout.DirectionOf(run.DX, -run.DY).Turned(f.turns)
}

// uprightTurns is the page's own rotation, unless most of its text would then run another way.
func (p *page) uprightTurns() int {
	// A stamp up the margin says nothing of which way up the scan under it is.
	if p.layer.visible < route.LongestStamp && p.layer.hidden == 0 && slices.ContainsFunc(p.Shapes, func(s pdfium.Shape) bool {
		return s.Kind == pdfium.Picture && p.place(s.Box).Area() > route.ScanShare*p.bounds().Area()
	}) {
		return p.Turns
	}
	var counts [layout.Slanted + 1]int
	for i := range p.Runs {
		counts[p.direction(&p.Runs[i])] += int(p.Runs[i].Length)
	}
	for direction := layout.Down; direction <= layout.Up; direction++ {
		if 3*counts[direction] > 2*(p.layer.visible+p.layer.hidden) {
			return p.Turns + 4 - int(direction)
		}
	}
	return p.Turns
}

// sheet lists the page's text and rules. With knownOnly, it leaves out what OCR reads better.
// It is valid until the next call.
func (p *page) sheet(knownOnly bool) *layout.Sheet {
	sheet := &layout.Sheet{Width: p.width, Height: p.height, Glyphs: slices.Grow((*p.glyphs)[:0], len(p.Chars))}
	var (
		run       *pdfium.Run
		space     layout.Space
		direction layout.Direction
		skip      bool
	)
	current, last := int32(-1), int32(-1)
	for i := 0; i < len(p.Chars); i++ {
		char := &p.Chars[i]
		r := char.Code
		if char.Generated {
			space = max(space, layout.Inferred)
			continue
		}
		if char.Run != current {
			current, run = char.Run, &p.Runs[char.Run]
			direction, skip = p.direction(run), knownOnly && (run.Invisible || slices.Contains(p.layer.garbled, run.Font))
		}
		if r <= ' ' || r >= 0x7f {
			if utf16.IsSurrogate(r) && i+1 < len(p.Chars) && utf16.IsSurrogate(p.Chars[i+1].Code) {
				i++
				r = utf16.DecodeRune(r, p.Chars[i].Code)
			}
			if named, ok := ligature(p.Chars, i); ok {
				r = named
			}
			if r == ' ' || unicode.IsSpace(r) {
				space = layout.Typed
				continue
			}
			if unicode.IsControl(r) || r == '\u200b' || r == '\ufeff' || r >= 0xfffe && r <= 0xffff {
				continue
			}
		}
		box, size := measure(char, run)
		if placed := p.place(box); !skip && size > 0 && sheet.Shows(placed) {
			sheet.Glyphs = append(sheet.Glyphs, layout.Glyph{
				Box: placed, Size: size, Rune: r, Direction: direction, Space: space, Bold: run.Bold, Follows: last == current,
			})
			space, last = layout.NoSpace, current
		}
	}
	for _, annotation := range p.annotations {
		sheet.Glyphs = p.appendValue(sheet.Glyphs, annotation)
	}
	for _, shape := range p.Shapes {
		if shape.Kind == pdfium.Linework {
			sheet.Rules = append(sheet.Rules, p.place(shape.Box))
		}
	}
	*p.glyphs = sheet.Glyphs
	return sheet
}

// ligature names a glyph inside a word that has a control code for its character. Old TeX fonts
// keep their ligatures at known codes; any other is marked as unknown, and not dropped.
func ligature(chars []pdfium.Char, i int) (rune, bool) {
	char := &chars[i]
	inWord := func(i int) bool {
		return i >= 0 && i < len(chars) && chars[i].Run == char.Run && chars[i].Code >= 'a' && chars[i].Code <= 'z'
	}
	if code := char.Code &^ 0x10; char.Unmapped && code >= 0x0B && code <= 0x0F {
		return 'ﬀ' + code - 0x0B, inWord(i-1) || inWord(i+1)
	}
	return unicode.ReplacementChar, char.Code == 0 && inWord(i-1) && inWord(i+1)
}

// measure gives every character of a line the same height, since fonts state theirs loosely.
func measure(char *pdfium.Char, run *pdfium.Run) (pdfium.Rect, float32) {
	const ascent, descent = 0.85, 0.2
	box, size := char.Box, run.Size
	low, high, baseline, up := &box.Bottom, &box.Top, char.Y, run.DX
	if run.DY > 0.7 || run.DY < -0.7 {
		low, high, baseline, up = &box.Left, &box.Right, char.X, -run.DY
	}
	if extent := *high - *low; extent > 5*size || extent > 0 && extent < size/16 {
		// The size of a Type 3 font is in units of its own.
		size = extent
	}
	if up > 0 {
		*low, *high = baseline-descent*size, baseline+ascent*size
	} else {
		*low, *high = baseline-ascent*size, baseline+descent*size
	}
	return box, size
}

// addStamps adds the wording of stamps and signatures. Like a watermark, it lies across the
// text, and so is set apart from it. With undrawnOnly, it leaves out those that OCR sees.
func (p *page) addStamps(sheet *layout.Sheet, undrawnOnly bool) {
	first := len(sheet.Glyphs)
	for _, annotation := range p.annotations {
		if annotation.Stamp && (annotation.Field || !undrawnOnly) {
			annotation.Text = p.Wording(annotation)
			sheet.Glyphs = p.appendValue(sheet.Glyphs, annotation)
		}
	}
	for i := first; i < len(sheet.Glyphs); i++ {
		sheet.Glyphs[i].Direction = layout.Slanted
	}
}

// appendValue sets the text of a field or note in its box.
func (p *page) appendValue(glyphs []layout.Glyph, annotation pdfium.Annotation) []layout.Glyph {
	text := annotation.Text
	if annotation.Ticked {
		text = "☑"
	}
	if text == "" {
		return glyphs
	}
	r := annotation.Box
	box := p.place(pdfium.Rect{Left: min(r.Left, r.Right), Bottom: min(r.Bottom, r.Top), Right: max(r.Left, r.Right), Top: max(r.Bottom, r.Top)})
	// A field without a size is one that a script keeps its notes in.
	if box.Intersect(p.bounds()).Area() == 0 {
		return glyphs
	}
	const usualSize = 10
	return layout.AppendFitted(glyphs, strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' }), box, usualSize)
}
