package ofd

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/docmesh/docmesh/libs/layout"
)

type placedText struct {
	text string
	box  layout.Rect
}

// The standard escapes white space, which XML would not keep.
var unescaper = strings.NewReplacer(`\0020`, " ", `\0009`, " ", `\000A`, " ", `\000D`, " ", `\000a`, " ", `\000d`, " ")

// quarterTurns holds the unit vector of each clockwise quarter turn.
var quarterTurns = [4][2]float32{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}

// addText places the characters of an object, whose boundary on the page is given.
func (p *page) addText(o *object, place matrix, boundary layout.Rect) {
	const ascent, descent = 0.85, 0.2
	glyphs := &p.Sheet.Glyphs
	if o.hidden {
		glyphs = &p.hidden
	}
	first := len(*glyphs)
	turn, flow := quarterTurns[o.turn/90&3], quarterTurns[o.flow/90&3]
	shape := matrix{turn[0], turn[1], -turn[1], turn[0]}.then(place)
	along, across := shape.scales()
	direction := layout.DirectionOf(shape[0], shape[1])
	var x, y float32
	position := 0
	for _, code := range o.codes {
		text := code.text
		if strings.Contains(text, "\n") {
			text = strings.TrimSpace(text) // The XML was indented.
		}
		runes := []rune(unescaper.Replace(text))
		deltaX, deltaY := o.steps(code.deltaX, position, len(runes)), o.steps(code.deltaY, position, len(runes))
		position += len(runes)
		x, y = number(code.x, x), number(code.y, y)
		follows, letters := false, letterWidths(runes, deltaX, o.size)
		for i, r := range runes {
			width := layout.Advance(r) * o.size * o.stretch
			dx, dy := nth(deltaX, i), nth(deltaY, i)
			if len(deltaX)+len(deltaY) == 0 {
				dx, dy = flow[0]*width, flow[1]*o.size
			}
			shape[4], shape[5] = place.point(x, y)
			x, y = x+dx, y+dy
			if unicode.IsSpace(r) {
				p.space = layout.Typed
			}
			if unicode.IsSpace(r) || unicode.IsControl(r) || o.size*across <= 0 {
				continue
			}
			// The font is not at hand, but the step to the next letter, or to the boundary, is its width.
			step := dx*turn[0] + dy*turn[1]
			if i == len(runes)-1 && direction == layout.Rightward {
				step = (boundary.Right - shape[4]) / along
			}
			roomy := step > 1.1*o.size
			if letters != nil && r >= 'a' && r <= 'z' && step > letters[r-'a']+0.2*o.size {
				width, roomy = letters[r-'a'], true
			} else if !layout.Unspaced(r) && step > 0.15*o.size && step < 1.05*o.size {
				width = step
			}
			if box := shape.rect(layout.Rect{Top: -ascent * o.size, Right: width, Bottom: descent * o.size}); p.Shows(box) {
				*glyphs = append(*glyphs, layout.Glyph{
					Box: box, Size: o.size * across, Rune: r, Direction: direction, Space: p.space, Bold: o.bold, Follows: follows,
				})
			}
			if p.space, follows = layout.NoSpace, true; roomy && i+1 < len(runes) {
				p.space = layout.Inferred
			}
		}
	}
	if added := (*glyphs)[first:]; len(added) > 0 && p.wanted[o.id] != nil {
		var text strings.Builder
		box := added[0].Box
		for i, glyph := range added {
			if i > 0 && glyph.Space == layout.Typed {
				text.WriteByte(' ')
			}
			text.WriteRune(glyph.Rune)
			box = box.Union(glyph.Box)
		}
		p.texts[o.id] = placedText{text.String(), box}
	}
}

// steps reads the steps from glyph to glyph, and returns those from character to character,
// for count characters from position on.
func (o *object) steps(deltas string, position, count int) []float32 {
	if o.clusters == nil {
		return numbers(deltas, count)
	}
	const mostGlyphsPerChar = 4
	var steps []float32
	for rest := numbers(deltas, mostGlyphsPerChar*count); len(rest) > 0 && len(steps) < count; {
		c := cmp.Or(o.clusters[position+len(steps)], cluster{1, 1})
		glyphs, sum := min(c.glyphs, len(rest)), float32(0)
		for _, step := range rest[:glyphs] {
			sum += step
		}
		steps, rest = append(steps, slices.Repeat([]float32{sum / float32(c.chars)}, min(c.chars, count))...), rest[glyphs:]
	}
	return steps
}

// letterWidths estimates the widths of a to z, for text that has gaps in place of spaces. It is
// nil for any other. A letter is no wider than its shortest step, nor than in a broad font.
func letterWidths(runes []rune, steps []float32, size float32) []float32 {
	if len(steps) < 4 || slices.Contains(runes, ' ') || !slices.ContainsFunc(runes, unicode.IsLower) {
		return nil
	}
	narrowest := size
	for _, step := range steps {
		if step > 0 {
			narrowest = min(narrowest, step)
		}
	}
	widths := make([]float32, 'z'-'a'+1)
	for i := range widths {
		ems := float32(0.55)
		if r := rune('a' + i); strings.ContainsRune("fijlrt", r) {
			ems = 0.33
		} else if strings.ContainsRune("acesz", r) {
			ems = 0.46
		} else if r == 'm' || r == 'w' {
			ems = 0.85
		}
		// In a font of fixed width, the narrowest step is the width of all.
		widths[i] = max(ems*size, narrowest)
	}
	for i, r := range runes[:min(len(runes), len(steps))] {
		if r >= 'a' && r <= 'z' && steps[i] >= narrowest {
			widths[r-'a'] = min(widths[r-'a'], steps[i])
		}
	}
	return widths
}

// nth repeats the last of a list that is too short.
func nth(deltas []float32, i int) float32 {
	if len(deltas) == 0 {
		return 0
	}
	return deltas[min(i, len(deltas)-1)]
}

// countStandIns counts the characters that only stand in for glyphs of an embedded font.
func countStandIns(glyphs []layout.Glyph) int {
	standIns := 0
	for _, glyph := range glyphs {
		if r := glyph.Rune; r == '¤' || r == unicode.ReplacementChar || r >= 0xE000 && r < 0xF000 {
			standIns++
		}
	}
	return standIns
}
