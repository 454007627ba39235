// Package page gives fixed and flowing pages one geometry, in which labels are found and the
// text beside or below them is read.
package page

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fields/internal/value"
)

// A flowing page is laid out as on a typewriter, in units of the line height.
const (
	flowRow       = 1.3
	flowCharacter = 0.5
	flowColumn    = 8
	// flowGap is the run of spaces that separates the columns of plain text.
	flowGap = "   "
)

// crowd bounds the cells that one search for a neighbour looks at, which keeps a page linear.
const crowd = 200

// Page is a document's page as cells of text.
type Page struct {
	Number int
	// Cells and Hits are in reading order.
	Cells []Cell
	Hits  []Hit

	printed   Area
	landmarks []Hit
	byHeight  []*Cell
	lines     []Passage
	addressed []*address
}

// Cell is a line of a fixed page, or the text between tabs and line ends on a flowing one.
type Cell struct {
	// Text is in normal form, with plain spaces.
	Text string

	written string
	index   int
	area    Area
	box     document.Box
	hits    []Hit
	// taken counts the leading bytes that end a label begun in another cell.
	taken int
	// confidence is OCR's in the line, or 0.
	confidence float32
}

// Area is a rectangle whose two axes have the same unit.
type Area struct{ left, top, right, bottom float32 }

func (a Area) width() float32  { return a.right - a.left }
func (a Area) height() float32 { return a.bottom - a.top }
func (a Area) middle() float32 { return (a.top + a.bottom) / 2 }

func (a Area) join(b Area) Area {
	return Area{min(a.left, b.left), min(a.top, b.top), max(a.right, b.right), max(a.bottom, b.bottom)}
}

// overlap is the width that two areas share, or minus the gap between them.
func (a Area) overlap(b Area) float32 { return min(a.right, b.right) - max(a.left, b.left) }

// New lays out a page and finds the vocabulary's words on it.
func New(source *document.Page, words *Vocabulary) *Page {
	p := &Page{Number: source.Number}
	if len(source.Lines) > 0 {
		p.addLines(source)
	} else {
		p.addFlow(source.Text)
	}
	p.byHeight = make([]*Cell, len(p.Cells))
	for i := range p.Cells {
		p.byHeight[i], p.printed = &p.Cells[i], cmp.Or(p.printed, p.Cells[i].area).join(p.Cells[i].area)
	}
	slices.SortStableFunc(p.byHeight, func(a, b *Cell) int { return cmp.Compare(a.area.middle(), b.area.middle()) })
	p.findWords(words, source.Source == document.FromOCR)
	return p
}

func (p *Page) addLines(source *document.Page) {
	aspect := cmp.Or(source.Aspect, 1)
	p.Cells = make([]Cell, 0, len(source.Lines))
	for _, line := range source.Lines {
		p.add(line, Area{line.Box[0] * aspect, line.Box[1], line.Box[2] * aspect, line.Box[3]})
	}
}

func (p *Page) addFlow(text string) {
	var top float32
	for row := range strings.Lines(text) {
		var left float32
		if strings.Contains(row, "\t") {
			for cell := range strings.SplitSeq(row, "\t") {
				p.add(document.Line{Text: cell}, Area{left, top, left + flowColumn - 1, top + 1})
				left += flowColumn
			}
		} else {
			for run := range strings.SplitSeq(row, flowGap) {
				right := left + flowCharacter*width(run)
				p.add(document.Line{Text: run}, Area{left, top, right, top + 1})
				left = right + flowCharacter*float32(len(flowGap))
			}
		}
		top += flowRow
	}
}

func (p *Page) add(line document.Line, area Area) {
	if text := strings.TrimSpace(Normalize(line.Text)); text != "" {
		p.Cells = append(p.Cells, Cell{
			Text: text, written: strings.TrimSpace(line.Text), index: len(p.Cells), area: area, box: line.Box, confidence: line.Confidence,
		})
	}
}

// Normalize folds the forms of a character, such as full-width digits, into one, and drops invisible ones.
func Normalize(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= 0xAD && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, norm.NFKC.String(text))
}

func width(text string) float32 {
	var sum float32
	for _, r := range text {
		sum += runeWidth(r)
	}
	return sum
}

// runeWidth counts a Chinese character as two letters.
func runeWidth(r rune) float32 {
	if r >= 0x2E80 {
		return 2
	}
	return 1
}

// upright is true of a caption whose characters stand one above the other.
func (c *Cell) upright() bool {
	return c.area.height() > 1.6*c.area.width() && c.box != document.Box{} && utf8.RuneCountInString(c.Text) > 1
}

func (c *Cell) lineHeight() float32 {
	if c.upright() {
		return c.area.width()
	}
	return c.area.height()
}

// isCharacter is true of one Chinese character, which is what spacing leaves of a word.
func (c *Cell) isCharacter() bool {
	r, size := utf8.DecodeRuneInString(c.Text)
	return size == len(c.Text) && value.IsHan(r)
}

// share returns where a stretch of the text starts and ends, as fractions of the cell's length.
// Long cells are paragraphs without a box, in which measuring would only cost time.
func (c *Cell) share(start, end int) (from, to float32) {
	if len(c.Text) > passageLength {
		return float32(start) / float32(len(c.Text)), float32(end) / float32(len(c.Text))
	}
	// Full-width punctuation is narrow in Text, and takes its room on the page all the same.
	printed, first, last := c.written, utf8.RuneCountInString(c.Text[:start]), utf8.RuneCountInString(c.Text[:end])
	if utf8.RuneCountInString(printed) != utf8.RuneCountInString(c.Text) {
		printed = c.Text
	}
	var whole float32
	count := 0
	for _, r := range printed {
		whole += runeWidth(r)
		if count++; count == first {
			from = whole
		}
		if count == last {
			to = whole
		}
	}
	return from / whole, to / whole
}

func (c *Cell) part(of Area, start, end int) Area {
	from, to := c.share(start, end)
	if c.upright() {
		return Area{of.left, of.top + from*of.height(), of.right, of.top + to*of.height()}
	}
	return Area{of.left + from*of.width(), of.top, of.left + to*of.width(), of.bottom}
}

// between returns the cells whose middle lies in a band of the page.
func (p *Page) between(top, bottom float32) []*Cell {
	first, _ := slices.BinarySearchFunc(p.byHeight, top, func(c *Cell, y float32) int { return cmp.Compare(c.area.middle(), y) })
	last := first
	for last < len(p.byHeight) && last-first < crowd && p.byHeight[last].area.middle() <= bottom {
		last++
	}
	return p.byHeight[first:last]
}

// rightOf returns the next cell of the row. Rows may slope a little, and what is printed into a
// form may sit half a line off its label.
func (p *Page) rightOf(from *Cell) *Cell {
	const slope = 0.015
	height, middle := from.lineHeight(), from.area.middle()
	offset := func(c *Cell) float32 { return max(c.area.middle()-middle, middle-c.area.middle()) }
	var best *Cell
	for _, c := range p.between(middle-1.5*height, middle+1.5*height) {
		gap := c.area.left - from.area.right
		reach := 0.3*(height+c.lineHeight()) + min(slope*max(gap, 0), 0.3*height)
		if gap < -height || c.area.left <= from.area.left || c.area.right <= from.area.right || offset(c) > reach || c.upright() {
			continue
		}
		stacked := best != nil && c.area.overlap(best.area) > 0.5*min(c.area.width(), best.area.width())
		if best == nil || stacked && offset(c) < offset(best) || !stacked && c.area.left < best.area.left {
			best = c
		}
	}
	return best
}

// under returns the nearest cell below an area that shares some of its width.
func (p *Page) under(area Area, lines float32) *Cell {
	var best *Cell
	for _, c := range p.between(area.bottom+0.1*area.height(), area.bottom+lines*area.height()) {
		if best != nil && c.area.middle() > best.area.bottom {
			break
		}
		if shared := c.area.overlap(area); shared > 0 && (best == nil || shared > best.area.overlap(area)) {
			best = c
		}
	}
	return best
}

// OnRight reports whether an area starts in the right half of what is printed on the page.
func (p *Page) OnRight(area Area) bool { return 2*area.left > p.printed.left+p.printed.right }

// InTop reports whether an area lies in the first rows of the page.
func (p *Page) InTop(area Area, rows int) bool {
	for i, c := range p.byHeight[:min(len(p.byHeight), rows*passageCells)] {
		if i == 0 || c.area.middle() > p.byHeight[i-1].area.bottom {
			rows--
		}
		if rows < 0 || c.area.middle() >= area.middle() {
			return rows >= 0
		}
	}
	return false
}
