package layout

import (
	"cmp"
	"slices"
	"unicode"

	"github.com/docmesh/docmesh/libs/document"
)

// Sheet is a page as a file draws it, in any one unit.
type Sheet struct {
	Width, Height float32
	// Glyphs are in the order of drawing.
	Glyphs []Glyph
	// Rules are the level and plumb lines.
	Rules []Rect
}

// Shows reports whether any of a box is on the page.
func (s *Sheet) Shows(box Rect) bool {
	return box.Right >= 0 && box.Bottom >= 0 && box.Left <= s.Width && box.Top <= s.Height
}

// Gaps, in ems.
const (
	wordGap = 0.18
	// A gap past cellGap ends a line, or past typedGap if it holds spaces.
	cellGap  = 0.95
	typedGap = 1.4
	// Figures in a table stand closer.
	numberGap = 0.55
	// Chinese spreads the characters of a short label as far as this.
	spreadGap = 2.3
	// Pieces that were drawn apart are one line if they are this close.
	pieceGap = 0.5
)

// piece is a run of glyphs on one baseline. Their boxes, and its own, are seen along its direction.
type piece struct {
	Rect
	glyphs []Glyph
	// drawn is its place in the order of drawing, from 1.
	drawn int
}

// Page sets the glyphs, which it changes, into lines, and puts those in reading order.
func (s *Sheet) Page() document.Page {
	if len(s.Glyphs) == 0 {
		return document.Page{Aspect: s.Width / s.Height}
	}
	g := newGrid(s.Rules, s.Glyphs[len(s.Glyphs)/2].Size)
	markVertical(s.Glyphs)
	for i := range s.Glyphs {
		if glyph := &s.Glyphs[i]; glyph.Direction != Rightward {
			glyph.Box = glyph.Box.along(glyph.Direction)
		}
	}
	pieces := weave(split(nil, s.Glyphs, g), g)

	// All lines share one string.
	text := make([]byte, 0, len(s.Glyphs)*5/4)
	ends := make([]int, len(pieces))
	for i, p := range pieces {
		text = p.appendText(text)
		ends[i] = len(text)
	}
	all, start := string(text), 0
	items := make([]item, len(pieces))
	for i, p := range pieces {
		first, middle, last := &p.glyphs[0], &p.glyphs[len(p.glyphs)/2], &p.glyphs[len(p.glyphs)-1]
		it := &items[i]
		it.Rect, it.text, start = p.along((4-first.Direction)%4), all[start:ends[i]], ends[i]
		it.size = max(min(first.Size, middle.Size), min(max(first.Size, middle.Size), last.Size))
		it.drawn = p.drawn
		it.bold = first.Bold && middle.Bold && last.Bold
		if it.slanted = first.Direction == Slanted; it.slanted {
			it.Rect = first.Box.Union(last.Box)
		}
		it.line = document.Line{Text: it.text, Box: it.Fractions(s.Width, s.Height)}
	}
	const headingRatio = 1.15
	return arrange(items, g, s.Width/s.Height, headingRatio)
}

// markVertical finds upright characters that are set one below the other.
func markVertical(glyphs []Glyph) {
	beside := func(i int) bool {
		return i > 0 && i < len(glyphs) && level(glyphs[i-1].Box, glyphs[i].Box) && abs(glyphs[i].Box.Left-glyphs[i-1].Box.Right) < glyphs[i].Size
	}
	for i := 1; i < len(glyphs); i++ {
		above, below := &glyphs[i-1], &glyphs[i]
		if !wide(above.Rune) && !wide(below.Rune) && above.Direction != Down || below.Direction != Rightward || above.Direction > Down {
			continue
		}
		if drop := below.Box.middle() - above.Box.middle(); drop > 0.5*above.Size && drop < 1.45*above.Size &&
			abs(below.Box.centre()-above.Box.centre()) < 0.4*above.Size && !beside(i-1) && !beside(i+1) {
			above.Direction, below.Direction = Down, Down
		}
	}
}

// split cuts glyphs wherever one does not carry on from the one before, and appends the pieces.
func split(pieces []piece, glyphs []Glyph, g grid) []piece {
	var end int
	for start := 0; start < len(glyphs); start = end {
		box := glyphs[start].Box
		top, bottom := box.Top, box.Bottom
		for end = start + 1; end < len(glyphs); end++ {
			last, next := &glyphs[end-1], &glyphs[end]
			gap := next.Box.Left - last.Box.Right
			// Nearly every glyph passes this first test.
			if (next.Box.Top != last.Box.Top || next.Direction != last.Direction || gap > 0.3*next.Size || gap < -0.3*next.Size) &&
				!carriesOn(glyphs[start:end], next, g) {
				break
			}
			top, bottom = top+next.Box.Top, bottom+next.Box.Bottom
			if next.Box.Right > box.Right {
				box.Right = next.Box.Right
			}
		}
		// The mean is not thrown by a drop capital or a superscript.
		box.Top, box.Bottom = top/float32(end-start), bottom/float32(end-start)
		pieces = append(pieces, piece{box, glyphs[start:end], len(pieces) + 1})
	}
	return pieces
}

func carriesOn(line []Glyph, next *Glyph, g grid) bool {
	last := &line[len(line)-1]
	if next.Direction != last.Direction {
		return false
	}
	em := max(last.Size, next.Size)
	if next.Direction == Slanted {
		return abs(next.Box.centre()-last.Box.centre())+abs(next.Box.middle()-last.Box.middle()) < 2.5*em
	}
	if shared := last.Box.Intersect(next.Box).Height(); 2*shared < min(last.Box.Height(), next.Box.Height()) && !level(line[0].Box, next.Box) {
		return false
	}
	gap := next.Box.Left - last.Box.Right
	if gap < 0 {
		// Accents, ligatures and scripts that run leftwards step back.
		return next.Box.Left > last.Box.Left-0.6*em || isLeftward(last.Rune) && next.Box.Right > last.Box.Left-typedGap*em
	}
	if gap > 0.3*em && next.Direction == Rightward && g.divides(last.Box.Right, next.Box.Left, next.Box.middle()) {
		return false
	}
	switch {
	case next.Follows && len(line) < 4 && Unspaced(last.Rune) && Unspaced(next.Rune) && (len(line) == 1 || last.Box.Left-line[len(line)-2].Box.Right > em/2):
		return gap < spreadGap*em
	case !next.Follows && unicode.IsDigit(last.Rune) && unicode.IsDigit(next.Rune):
		return gap < numberGap*em
	case next.Space == Typed && next.Follows:
		return gap < typedGap*em
	default:
		return gap < cellGap*min(em, 1.5*next.Size)
	}
}

func isLeftward(r rune) bool {
	return r >= 0x590 && r < 0x900 || r >= 0xFB1D && r < 0xFE00 || r >= 0xFE70 && r < 0xFF00
}

// weave joins the pieces of a line that were drawn out of order or more than once.
func weave(pieces []piece, g grid) []piece {
	slices.SortFunc(pieces, func(a, b piece) int {
		return cmp.Or(int(a.glyphs[0].Direction)-int(b.glyphs[0].Direction), cmp.Compare(a.middle(), b.middle()))
	})
	woven := make([]piece, 0, len(pieces))
	var end int
	for start := 0; start < len(pieces); start = end {
		first := pieces[start]
		direction := first.glyphs[0].Direction
		end = start + 1
		for end < len(pieces) && direction != Slanted && pieces[end].glyphs[0].Direction == direction &&
			pieces[end].middle()-first.middle() < 0.3*min(first.Height(), pieces[end].Height()) {
			end++
		}
		row := pieces[start:end]
		slices.SortStableFunc(row, func(a, b piece) int { return cmp.Compare(a.Left, b.Left) })
		var to int
		for from := 0; from < len(row); from = to {
			right := row[from].Right
			for to = from + 1; to < len(row) && row[to].Left < right+pieceGap*row[to].glyphs[0].Size; to++ {
				right = max(right, row[to].Right)
			}
			if glyphs := interleave(row[from:to]); glyphs != nil {
				first := len(woven)
				woven = split(woven, glyphs, g)
				for i := range woven[first:] {
					woven[first+i].drawn = row[from].drawn
				}
			} else {
				woven = append(woven, row[from:to]...)
			}
		}
	}
	return woven
}

// interleave orders the glyphs of several pieces by place, and drops those that are struck
// again to look bold. It returns nil if different texts lie on top of each other.
func interleave(pieces []piece) []Glyph {
	if len(pieces) == 1 {
		return nil
	}
	type strike struct {
		Glyph
		piece int
	}
	var strikes []strike
	for i, p := range pieces {
		if isLeftward(p.glyphs[len(p.glyphs)/2].Rune) {
			return nil
		}
		// What came before a piece in the file says nothing of what comes before it here.
		first := len(strikes)
		for _, glyph := range p.glyphs {
			strikes = append(strikes, strike{glyph, i})
		}
		strikes[first].Space, strikes[first].Follows = NoSpace, false
	}
	slices.SortStableFunc(strikes, func(a, b strike) int { return cmp.Compare(a.Box.Left, b.Box.Left) })
	kept, collisions, lastPiece := append(make([]Glyph, 0, len(strikes)), strikes[0].Glyph), 0, strikes[0].piece
	for _, struck := range strikes[1:] {
		last, next := &kept[len(kept)-1], struck.Glyph
		// The letters of a ligature such as "fi" share a place.
		inLigature := len(kept) > 1 && struck.piece != lastPiece && kept[len(kept)-2].Box == last.Box
		switch {
		case overstrikes(last, &next, struck.piece != lastPiece), inLigature && overstrikes(&kept[len(kept)-2], &next, true):
			last.Bold = true
			continue
		case combining[next.Rune] != 0 || combining[last.Rune] != 0:
			next.Space, next.Follows = NoSpace, false
		case next.Box.Left != last.Box.Left && 2*(last.Box.Right-next.Box.Left) > max(last.Box.Width(), next.Box.Width()):
			collisions++
		case next.Box.Left-last.Box.Right < wordGap/2*next.Size && !next.Follows:
			next.Space = NoSpace
		case next.Box.Left == last.Box.Left && !next.Follows:
			collisions++
		}
		kept, lastPiece = append(kept, next), struck.piece
	}
	if collisions > 0 {
		return nil
	}
	return kept
}

// overstrikes tells a second strike of a glyph from the second letter of a ligature such as "ff".
func overstrikes(last, next *Glyph, drawnApart bool) bool {
	shift := abs(next.Box.Left - last.Box.Left)
	return next.Rune == last.Rune && shift < 0.12*next.Size && 2*shift < next.Box.Width() && (drawnApart || shift > 0 || !next.Follows || wide(next.Rune))
}
