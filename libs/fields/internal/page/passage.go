package page

import (
	"math"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fields/internal/value"
)

const (
	// passageLength is how far from its label, in bytes, a value is looked for.
	passageLength = 600
	passageCells  = 12
)

// Passage is text gathered from one or more cells, which remembers where each part stands.
type Passage struct {
	// Text has a tab between the cells of a row.
	Text string
	// Own counts the leading bytes that share the label's cell.
	Own int

	parts   []part
	amounts []Amount
}

// Amount is a sum of money at an offset of a passage.
type Amount struct {
	value.Value
	Start int
}

// Amounts reads a passage once for all the fields that look for any amount.
func (s *Passage) Amounts() []Amount {
	if s.amounts == nil {
		s.amounts = []Amount{}
		for at, v := range value.Reader(value.Amount).All(s.Text) {
			s.amounts = append(s.amounts, Amount{v, at})
		}
	}
	return s.amounts
}

// part is the stretch of a cell from start to end, which stands at offset in the passage.
type part struct {
	cell               *Cell
	start, end, offset int
}

func (s *Passage) add(joint string, c *Cell, start, end int) {
	if len(s.parts) > 0 {
		s.Text += joint
	}
	s.parts = append(s.parts, part{c, start, end, len(s.Text)})
	s.Text += c.Text[start:end]
}

// Lines returns each cell as a passage. A word that is spaced out across a row is one passage.
func (p *Page) Lines() []Passage {
	if p.lines != nil {
		return p.lines
	}
	p.lines = make([]Passage, 0, len(p.Cells))
	joined := map[*Cell]bool{}
	for i := range p.Cells {
		c := &p.Cells[i]
		if joined[c] {
			continue
		}
		var s Passage
		s.add("", c, 0, len(c.Text))
		for c.isCharacter() && len(s.parts) < passageCells {
			if c = p.rightOf(c); c == nil || !c.isCharacter() {
				break
			}
			s.add("", c, 0, len(c.Text))
			joined[c] = true
		}
		p.lines = append(p.lines, s)
	}
	return p.lines
}

// Area is where the passage's first cell stands.
func (s *Passage) Area() Area { return s.parts[0].cell.area }

// Right returns the rest of a label's row, up to the next label.
func (p *Page) Right(label *Hit) *Passage {
	if label.right == nil {
		s := p.row(label.cell, label.end)
		s.Own, label.right = s.parts[0].end-s.parts[0].start, s
	}
	return label.right
}

// Below returns the first rows of the block under a label.
func (p *Page) Below(label *Hit) []*Passage {
	const rows, linesDown = 6, 2.6
	if label.below != nil {
		return label.below
	}
	for c := p.under(label.cell.area, linesDown); c != nil && len(label.below) < rows; c = p.under(c.area, linesDown) {
		label.below = append(label.below, p.row(c, 0))
	}
	return label.below
}

func (p *Page) row(c *Cell, start int) *Passage {
	s := &Passage{}
	for ; c != nil && len(s.parts) < passageCells && len(s.Text) < passageLength; c, start = p.rightOf(c), 0 {
		end, whole := c.untilLabel(start)
		if s.add("\t", c, start, end); !whole {
			break
		}
		if rest := p.restOfName(c); rest != nil {
			s.add("", rest, 0, len(rest.Text))
		}
	}
	return s
}

var nameEnd = regexp.MustCompile(`^[\p{Han}()]{0,12}(?:[司心厂店院所部行社]|合伙\))$`)

// restOfName returns the short line in which a Chinese name ends that was too long for its box.
func (p *Page) restOfName(c *Cell) *Cell {
	const fullLine = 32
	if last, _ := utf8.DecodeLastRuneInString(c.Text); !value.IsHan(last) || p.flows() || width(c.Text) < fullLine {
		return nil
	}
	rest := p.under(c.area, 1.2)
	if rest == nil || len(rest.hits) > 0 || rest.area.left < c.area.left-c.area.height()/2 || !nameEnd.MatchString(rest.Text) {
		return nil
	}
	return rest
}

// untilLabel returns where the text from start gives way to another label, or grows too long.
func (c *Cell) untilLabel(start int) (end int, whole bool) {
	end = c.cut(start + passageLength)
	for i := c.firstHitFrom(start); i < len(c.hits) && c.hits[i].start < end; i++ {
		hit := &c.hits[i]
		colon := strings.HasPrefix(strings.TrimLeft(hit.cell.Text[hit.end:], " ."), ":")
		if hit.start == 0 && hit.Closed() || colon && strings.ContainsFunc(c.Text[start:hit.start], isContent) {
			return hit.start, false
		}
	}
	return end, end == len(c.Text)
}

// isContent tells a label that has had its value, or its blank, from one that runs on into the next.
func isContent(r rune) bool { return r == ':' || r == '_' || value.IsDigit(r) }

func (c *Cell) firstHitFrom(start int) int {
	low, high := 0, len(c.hits)
	for low < high {
		if middle := (low + high) / 2; c.hits[middle].start < start {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// cut moves an offset into the text and onto the start of a character.
func (c *Cell) cut(at int) int {
	at = max(0, min(at, len(c.Text)))
	for at < len(c.Text) && !utf8.RuneStart(c.Text[at]) {
		at++
	}
	return at
}

// After returns the prose that follows a label, through the ends of lines.
func (p *Page) After(label *Hit) *Passage {
	s := &Passage{}
	for i, start := label.cell.index, label.end; i < len(p.Cells) && len(s.Text) < passageLength; i, start = i+1, 0 {
		c := &p.Cells[i]
		s.add(joint(s.Text, c.Text), c, start, c.cut(start+passageLength-len(s.Text)))
	}
	return s
}

// Before returns the prose that leads up to a label.
func (p *Page) Before(label *Hit) *Passage {
	const reach = 100
	s := &Passage{}
	c := label.first
	if label.start < reach && c.index > 0 {
		previous := &p.Cells[c.index-1]
		s.add("", previous, previous.cut(len(previous.Text)-reach), len(previous.Text))
	}
	s.add(joint(s.Text, c.Text), c, min(c.cut(label.start-reach), label.start), label.start)
	return s
}

// joint is nothing where a Chinese sentence wraps.
func joint(before, after string) string {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	if value.IsHan(last) && value.IsHan(first) {
		return ""
	}
	return " "
}

// Place is where a stretch of a passage stands.
type Place struct {
	// Box is zero on a flowing page.
	Box  document.Box
	Area Area
	// Spot is the same for stretches that start at the same character of the page.
	Spot [2]int
}

// Place locates the text from start to end.
func (s *Passage) Place(start, end int) Place {
	var place Place
	var box Area
	found := false
	for _, part := range s.parts {
		from, to := max(part.start, start-part.offset+part.start), min(part.end, end-part.offset+part.start)
		if from >= to {
			continue
		}
		c := part.cell
		area, partBox := c.part(c.area, from, to), c.part(Area{c.box[0], c.box[1], c.box[2], c.box[3]}, from, to)
		if !found {
			place.Area, place.Spot, box, found = area, [2]int{c.index, from}, partBox, true
		}
		place.Area, box = place.Area.join(area), box.join(partBox)
	}
	for i, side := range [4]float32{box.left, box.top, box.right, box.bottom} {
		place.Box[i] = float32(math.Round(float64(side)*1e4) / 1e4)
	}
	return place
}

// AsWritten gives text from the passage its Chinese punctuation back, which is part of a name.
func (s *Passage) AsWritten(text string) string {
	const fullWidth = 0xFEE0
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf || !unicode.IsPunct(r) || !strings.ContainsFunc(text, value.IsHan) {
			return r
		}
		for _, part := range s.parts {
			if written := part.cell.written; len(written) <= passageLength*4 && strings.ContainsRune(written, r+fullWidth) && !strings.ContainsRune(written, r) {
				return r + fullWidth
			}
		}
		return r
	}, text)
}
