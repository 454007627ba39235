package layout

import "unicode"

// Direction is the way in which text runs, in clockwise quarter turns.
type Direction uint8

// The directions of text. Slanted is any other, as in a watermark.
const (
	Rightward Direction = iota
	Down
	Leftward
	Up
	Slanted
)

// Space says what a file has before a glyph.
type Space uint8

// An Inferred space is a guess from a gap, which Chinese and Japanese do without.
const (
	NoSpace Space = iota
	Inferred
	Typed
)

// Glyph is a visible character.
type Glyph struct {
	// Box spans the advance, and the font's height.
	Box       Rect
	Size      float32
	Rune      rune
	Direction Direction
	Space     Space
	Bold      bool
	// Follows is set if one operation drew this glyph and the one before.
	Follows bool
}

// DirectionOf returns the direction of a baseline that advances by dx and dy. A slight slope,
// as in the text layer of a skewed scan, does not count.
func DirectionOf(dx, dy float32) Direction {
	const steepest = 0.18
	switch {
	case abs(dy) <= steepest*dx:
		return Rightward
	case abs(dx) <= steepest*dy:
		return Down
	case abs(dy) <= -steepest*dx:
		return Leftward
	case abs(dx) <= -steepest*dy:
		return Up
	default:
		return Slanted
	}
}

// Turned is the direction once the page has had clockwise quarter turns.
func (d Direction) Turned(turns int) Direction {
	if d == Slanted {
		return d
	}
	return (d + Direction(turns&3)) & 3
}

// Advance estimates the width of a character, in ems, where the font is not at hand.
func Advance(r rune) float32 {
	if wide(r) {
		return 1
	}
	return 0.5
}

// AppendFitted sets lines whose characters have no places of their own, such as the value
// of a form field, inside box and no larger than size.
func AppendFitted(glyphs []Glyph, lines []string, box Rect, size float32) []Glyph {
	pitch := min(box.Height()/float32(len(lines)), 1.3*size)
	size = pitch / 1.3
	top := box.Top
	if box.Height() < 3*pitch {
		top = box.middle() - pitch*float32(len(lines))/2
	}
	for _, line := range lines {
		em := min(size, 2*box.Width()/float32(length(line)))
		x, space, follows := box.Left, Typed, false
		for _, r := range line {
			if unicode.IsSpace(r) {
				if space != Typed {
					x, space = x+em/2, Typed
				}
				continue
			}
			place := Rect{x, top + 0.1*pitch, x + em*Advance(r), top + 0.9*pitch}
			glyphs = append(glyphs, Glyph{Box: place, Size: size, Rune: r, Space: space, Follows: follows})
			x, space, follows = place.Right, NoSpace, true
		}
		top += pitch
	}
	return glyphs
}
