package page

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fields/internal/value"
)

// Sender and Recipient stand in for the captions that the addresses of a letter go without.
var (
	Sender    = &Word{}
	Recipient = &Word{}
)

// How far down a page its parts reach, as a share of its height.
const (
	letterheadEnd = 0.13
	addressesEnd  = 0.4
	footerStart   = 0.85
	// flowPage is the height of a page of flowing text.
	flowPage = 25 * flowRow
)

const addressLines = 7

var (
	postcode = regexp.MustCompile(`(?:^|[,·•●|–*/-] ?)(?:[A-Z]{1,2}[- ])?(?:\d{4,5}|\d{4} ?[A-Z]{2}|\d{3} \d\d|\d{4}-\d{3}) ?\p{Lu}\pL|` + // mainland Europe
		`\pL,? [A-Z]{2},? \d{5}\b|, \pL[\pL ]+ \d{5}$|\b(?:NSW|VIC|QLD|TAS|[SW]A) \d{4}\b|` + // United States, Australia
		`\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z][A-Z\d]\b`) // Britain, Canada
	// wholeAddress is a name, a street with its number, and more, on one line.
	wholeAddress = regexp.MustCompile(`^(\pL[^:\d,]{2,60}?(?:, (?:Inc|LLC|Ltd|S\.[AL])\.?)?)(?:,| ?[·•●|]| [–*/-]) ?(?:\d[^:]{4,40}?|[^:\d,·•●|–]{3,40}\d[^:]{0,8}?)(?:,| ?[·•●|]| [–*/-]) ?`)
	reference    = regexp.MustCompile(`^[^\t]*(?:\d{6}|\w@\w|\t?:\s*\w*\d)|^(?i:(?:attn:? )?accounts payable|buchhaltung|comptabilité|crediteuren)`)
	salutation   = regexp.MustCompile(`^(?i:an|aan|to|herrn?|frau|firma|monsieur|madame|messrs\.?|exm[oa]\S* s\S*) ?:?$`)
	personal     = regexp.MustCompile(`^(?i:herrn?|frau|familie|z\. ?hd?|t\.a\.v|dhr|mevr|attn|attention|mrs?|ms|mme|monsieur|madame|sra?|sig)\b|^M\. `)
)

// address is a name with the lines that say where its bearer is.
type address struct {
	name Passage
	area Area
	// party is Sender, Recipient or a caption. It is nil where the layout leaves that open.
	party *Word
	// personal addresses greet someone, or stand under a return address.
	personal bool
}

// Party returns Sender or Recipient for an area that lies in the address of one.
func (p *Page) Party(area Area, captions Words) *Word {
	for _, a := range p.addresses(captions) {
		if a.area.overlap(area) > 0 && area.middle() > a.area.top && area.middle() < a.area.bottom {
			return a.party
		}
	}
	return nil
}

// NameOf returns the name in the topmost address of Sender or Recipient, or nil.
func (p *Page) NameOf(party *Word, captions Words) *Passage {
	for _, a := range p.addresses(captions) {
		if a.party == party {
			return &a.name
		}
	}
	return nil
}

// IsReference is true of a row that gives a number, with a known label or any other, a mail address or the accounts department.
func (p *Page) IsReference(row *Passage) bool {
	if hits := row.parts[0].cell.hits; row.Text == "" && len(hits) > 0 {
		row = p.Right(&hits[0])
	}
	return reference.MatchString(row.Text)
}

func (p *Page) addresses(captions Words) []*address {
	if p.addressed != nil {
		return p.addressed
	}
	p.addressed = []*address{}
	for i, c := range p.byHeight {
		atEdge := i < crowd && p.depth(c.area) < addressesEnd || len(p.byHeight)-i < crowd && p.inFooter(c)
		if !atEdge || !hasPostcode(c.Text) || slices.ContainsFunc(p.addressed, func(a *address) bool { return a.area.join(c.area) == a.area }) {
			continue
		}
		if a := p.addressAround(c, captions); a != nil {
			p.addressed = append(p.addressed, a)
		}
	}
	p.tellParties()
	return p.addressed
}

// tellParties goes by the habits of letters: the sender stands in the letterhead, the footer or a
// return address, and the recipient is the one other.
func (p *Page) tellParties() {
	open := func(a *address) bool { return a.party == nil }
	for _, a := range p.addressed {
		if twin := slices.IndexFunc(p.addressed, func(b *address) bool { return !open(b) && a.sameName(b) }); open(a) && twin >= 0 {
			a.party = p.addressed[twin].party
		} else if open(a) && a.personal {
			a.party = Recipient
		}
	}
	rest := slices.DeleteFunc(slices.Clone(p.addressed), func(a *address) bool { return !open(a) })
	has := func(party *Word) bool {
		return slices.ContainsFunc(p.addressed, func(a *address) bool { return a.party == party })
	}
	if len(rest) > 0 && (len(rest) == 1 || rest[0].name.Area().Above(rest[1].area)) {
		leftOver := len(rest) == 1 && len(p.addressed) > 1 && !has(Sender)
		onTop := p.depth(rest[0].area) < letterheadEnd && (len(rest) > 1 || !has(Sender) || p.InTop(rest[0].name.Area(), 1))
		if leftOver || onTop {
			rest[0].party, rest = Sender, rest[1:]
		}
	}
	if len(rest) == 1 && has(Sender) && !has(Recipient) {
		rest[0].party = Recipient
	}
}

func (a *address) sameName(b *address) bool {
	one, other := strings.ToLower(a.name.Text), strings.ToLower(b.name.Text)
	return strings.Contains(one, other) || strings.Contains(other, one)
}

func hasPostcode(text string) bool {
	return len(text) < passageLength && strings.ContainsFunc(text, value.IsDigit) && strings.ContainsFunc(text, unicode.IsUpper) && postcode.MatchString(text)
}

func (p *Page) flows() bool { return p.Cells[0].box == document.Box{} }

func (p *Page) depth(area Area) float32 {
	if p.flows() {
		return area.top / flowPage
	}
	return area.top
}

func (p *Page) inFooter(c *Cell) bool {
	if p.flows() {
		return c.index == len(p.Cells)-1
	}
	return c.area.top > footerStart
}

// addressAround reads the address whose postcode stands in a cell.
func (p *Page) addressAround(town *Cell, captions Words) *address {
	a := &address{area: town.area}
	// Commas also part the last line of a block.
	end, above := nameInLine(town), p.stacked(town, -1)
	if end > 0 && (town.Text[end] != ',' || above == nil || hasLabel(above)) {
		a.name.add("", town, 0, end)
		a.party = Sender
	} else if !p.readBlock(a, town) {
		return nil
	}
	if caption := p.Section(a.name.Area(), captions); caption != nil {
		a.party = caption
	} else if p.inFooter(town) {
		a.party = Sender
	}
	return a
}

// readBlock gathers the lines above and below a town. The topmost that can be a name is the name.
func (p *Page) readBlock(a *address, town *Cell) bool {
	var name *Cell
	lines := 1
	c := p.stacked(town, -1)
	for ; c != nil && lines < addressLines && nameInLine(c) == 0; c = p.stacked(c, -1) {
		if name != nil && hasPostcode(c.Text) { // the end of another address
			break
		}
		greets := salutation.MatchString(c.Text)
		a.personal = a.personal || greets || personal.MatchString(c.Text)
		if greets || hasLabel(c) && (name != nil || !value.HasNumber(c.Text)) {
			break
		}
		if lines++; isName(c) {
			name, a.area = c, town.area.join(c.area)
		}
	}
	// Two lines may as well be the head of a column and an article with its number.
	if name == nil || lines == addressLines || lines == 2 && value.IsDigit(rune(town.Text[0])) && !strings.Contains(town.Text, ",") {
		return false
	}
	a.personal = a.personal || c != nil && nameInLine(c) > 0 && c.lineHeight() < 0.9*name.lineHeight()
	a.name.add("", name, 0, len(name.Text))
	// A country, a telephone and a tax number may follow. Flowing text shows no gap where they end.
	more := addressLines
	if p.flows() {
		more = 2
	}
	for c = p.stacked(town, 1); c != nil && more > 0; c, more = p.stacked(c, 1), more-1 {
		a.area = a.area.join(c.area)
	}
	return true
}

// nameInLine measures the name in an address of one line. It is zero for any other line.
func nameInLine(c *Cell) int {
	if !hasPostcode(c.Text) {
		return 0
	}
	match := wholeAddress.FindStringSubmatchIndex(c.Text)
	if match == nil || !hasPostcode(c.Text[match[1]:]) {
		return 0
	}
	return match[3]
}

func isName(c *Cell) bool {
	return !strings.ContainsAny(c.Text, "0123456789:@") && !strings.Contains(c.Text, "www.") && !hasLabel(c)
}

func hasLabel(c *Cell) bool {
	return strings.HasSuffix(c.Text, ":") || slices.ContainsFunc(c.hits, func(h Hit) bool { return h.Closed() })
}

// stacked returns the line that is set directly above (-1) or below (1) a cell, flush or centred.
func (p *Page) stacked(from *Cell, way float32) *Cell {
	height, middle := from.area.height(), from.area.middle()
	near, far := middle+way*0.5*height, middle+way*3*height
	apart := func(a, b float32) float32 { return max(a-b, b-a) }
	var best *Cell
	for _, c := range p.between(min(near, far), max(near, far)) {
		left, right := c.area.left-from.area.left, c.area.right-from.area.right
		aligned := min(apart(left, 0), apart(right, 0), apart(left, -right)/2) < 0.6*height
		distance := apart(c.area.middle(), middle)
		if aligned && distance < height+c.area.height() && (best == nil || distance < apart(best.area.middle(), middle)) {
			best = c
		}
	}
	return best
}
