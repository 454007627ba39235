package fields

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fields/internal/page"
	"github.com/docmesh/docmesh/libs/fields/internal/value"
)

// keptCandidates bounds what one step remembers, whatever the length of the document.
const keptCandidates = 40

// candidate is a value that a field might have.
type candidate struct {
	value.Value
	page int
	box  document.Box
	rank rank
	// step is nil for a value from the file's data.
	step    *step
	tabular bool
}

// rank orders a field's candidates; the least is the best.
type rank struct {
	// tier rises with each step that has no labels, so that a doubtful value beside a label gives
	// way to other labels and to nothing weaker.
	tier, doubt, step, distance, order int
}

func (r rank) compare(other rank) int {
	return cmp.Or(r.tier-other.tier, r.doubt-other.doubt, r.step-other.step, r.distance-other.distance, r.order-other.order)
}

// ties reports whether only the order in the document tells two ranks apart.
func (r rank) ties(other rank) bool {
	other.order = r.order
	return r == other
}

func (c candidate) text() string { return c.Readings[0].Text }

// number is precise enough to compare candidates, and is never reported.
func number(v value.Value) float64 {
	n, _ := strconv.ParseFloat(v.Readings[0].Text, 64)
	return n
}

func magnitude(v value.Value) float64 { return math.Abs(number(v)) }

// printedAs reports whether a stated value is the one on the page, where a credit note may turn its sign.
func (c candidate) printedAs(v value.Value) bool { return v.Means(c.text()) || v.Means("-"+c.text()) }

// search gathers the candidates of one field, page by page.
type search struct {
	*field
	rules *ruleSet
	// stated values come from the file's data. The pages then only tell where they are printed.
	stated []candidate
	// thorough searches keep looking after a good candidate, because a hint may prefer another.
	thorough bool
	byStep   [][]candidate
	seen     int
	best     *rank
}

func newSearch(rules *ruleSet, f *field, stated []candidate) *search {
	hinted := slices.ContainsFunc(rules.hints, func(k *check) bool { return slices.Contains(k.fields, f) })
	return &search{field: f, rules: rules, stated: stated, thorough: hinted && len(stated) == 0 || len(stated) > 1, byStep: make([][]candidate, len(f.steps)+1)}
}

func (s *search) ranks(yield func(*step, rank) bool) {
	tier := 0
	for i, step := range s.steps {
		if step.labels == nil {
			tier++
		}
		if !yield(step, rank{tier: tier, step: i}) {
			return
		}
	}
}

func (s *search) visit(p *page.Page, isFirst bool) {
	if len(s.stated) > 0 && !slices.ContainsFunc(s.stated, func(c candidate) bool { return c.page == 0 }) {
		return
	}
	for step, base := range s.ranks {
		base.order = s.seen
		if !s.thorough && s.best != nil && s.best.compare(base) < 0 && (step.pick == pickFirst || !s.best.ties(base)) {
			continue
		}
		if step.of != "" || (step.top > 0 || step.nameOf != nil) && !isFirst {
			continue
		}
		switch where, ok := s.rules.regionOf(step, p, isFirst); {
		case !ok:
		case step.labels != nil:
			s.besideLabels(p, step, base, where)
		case step.nameOf != nil:
			s.inAddress(p, step, base, where)
		default:
			s.anywhere(p, step, base, where)
		}
	}
	if len(s.stated) > 0 && (s.best == nil || s.thorough) {
		s.findPrinted(p)
	}
}

// region tells whether a step may take what stands in an area.
type region func(page.Area) bool

func (r *ruleSet) regionOf(s *step, p *page.Page, isFirst bool) (region, bool) {
	floor, hasFloor := p.Landmark(s.above)
	ceiling, hasCeiling := p.Landmark(s.under)
	_, barred := p.Landmark(s.without)
	return func(area page.Area) bool {
		if hasFloor && !area.Above(floor) || hasCeiling && !ceiling.Above(area) || s.top > 0 && !p.InTop(area, s.top) {
			return false
		}
		if s.side != "" && p.OnRight(area) != (s.side == sideRight) {
			return false
		}
		if s.section == nil && s.outside == nil {
			return true
		}
		caption := p.Section(area, r.captions)
		if caption == nil && isFirst {
			caption = p.Party(area, r.captions)
		}
		holds := func(section page.Words) bool { return section[caption] }
		return (s.section == nil || slices.ContainsFunc(s.section, holds)) && !slices.ContainsFunc(s.outside, holds)
	}, hasFloor == (s.above != nil) && hasCeiling == (s.under != nil) && !barred
}

// admits tells whether a value counts, given the words in front of its passage.
func (s *step) admits(lead string, passage *page.Passage, found reading) bool {
	return s.unless == nil || !s.unless.MatchString(lead+passage.Text[:min(found.start+found.Length, len(passage.Text))])
}

func (s *search) inAddress(p *page.Page, step *step, base rank, where region) {
	name := p.NameOf(step.nameOf, s.rules.captions)
	if name == nil || !where(name.Area()) {
		return
	}
	if found, ok := cleanText(name, 0, len(name.Text)); ok && step.admits("", name, found) {
		s.add(p, step, base, found, name.Place(found.start, found.start+found.Length))
	}
}

func (s *search) besideLabels(p *page.Page, step *step, base rank, where region) {
	for i := range p.Hits {
		label := &p.Hits[i]
		if !step.labels[label.Word] || !where(label.Area) {
			continue
		}
		passage, readings := step.at(s.kind, p, label)
		for _, found := range readings {
			if step.unless == nil || step.admits(label.Lead(), passage, found) {
				s.add(p, step, base, found, passage.Place(found.start, found.start+found.Length))
			}
		}
	}
}

// at reads a label's value from the first direction that has a whole one, or else part of one.
func (s *step) at(k kind, p *page.Page, label *page.Hit) (fallback *page.Passage, partial []reading) {
	for turn, look := range s.look {
		passage, readings := s.toward(look, k, p, label)
		for i := range readings {
			if readings[i].distance += turn; !label.Opens && (look == lookRight || look == lookBelow) {
				readings[i].doubtful = true
			}
		}
		if len(readings) > 0 && !readings[0].partial {
			return passage, readings
		} else if partial == nil {
			fallback, partial = passage, readings
		}
	}
	return fallback, partial
}

func (s *step) toward(look direction, k kind, p *page.Page, label *page.Hit) (*page.Passage, []reading) {
	switch {
	case look == lookAfter:
		passage := p.After(label)
		for found := range k.matches(s.pattern, passage, 0) {
			return passage, []reading{found}
		}
	case look == lookBefore:
		passage := p.Before(label)
		found := slices.Collect(k.matches(s.pattern, passage, 0))
		return passage, found[max(len(found)-1, 0):]
	case !label.Counts() && !s.confirm:
	case look == lookRight:
		// Any word can start a sentence, so only a colon or a gap makes the rest of it a value.
		if k != kindText || label.Closed() || s.pattern != nil && label.IsChinese() {
			passage := p.Right(label)
			return passage, s.beside(k, passage)
		}
	case label.Opens && label.Heads() && !startsWithNumber(p.Right(label).Text):
		rows := p.Below(label)
		// An address may start with references, such as a customer number.
		for k == kindText && s.pattern != nil && len(rows) > 0 && p.IsReference(rows[0]) {
			rows = rows[1:]
		}
		return s.inBlock(k, rows)
	}
	return nil, nil
}

func (s *step) inBlock(k kind, rows []*page.Passage) (*page.Passage, []reading) {
	if len(rows) == 0 {
		return nil, nil
	}
	found := s.beside(k, rows[0])
	if k != kindAmount || len(found) == 0 {
		return rows[0], found
	}
	column := found[:1]
	for _, row := range rows[1:] {
		next := s.beside(k, row)
		if len(next) == 0 || number(next[0].Value)*number(found[0].Value) < 0 { // what is taken off is no part of the sum
			break
		}
		column = append(column, next[0])
	}
	return sumUp(rows, column)
}

// sumUp reads the amounts under a label as one. That is the last if it adds up the others, as at the
// foot of a table of tax rates. Otherwise the first and the sum of all may be terms of a hint.
func sumUp(rows []*page.Passage, column []reading) (*page.Passage, []reading) {
	var sum, last decimal.Decimal
	for i := range column {
		column[i].doubtful, column[i].distance, column[i].tabular = true, 0, false
		last = decimal.RequireFromString(column[i].Readings[0].Text)
		sum = sum.Add(last)
	}
	foot := len(column) - 1
	if foot == 0 || foot > 1 && sum.Equal(last.Add(last)) {
		return rows[foot], column[foot:]
	}
	column[0].tabular = true
	all := column[0]
	all.Readings = []value.Reading{{Text: written(sum)}}
	return rows[0], []reading{column[0], all}
}

// startsWithNumber is true of the row of a label whose value, of whatever kind, is not below it.
func startsWithNumber(row string) bool {
	_, ok := value.Amount(row[pastFiller(row):])
	return ok
}

func (s *search) anywhere(p *page.Page, step *step, base rank, where region) {
	var claimed map[[2]int]bool
	for i := range p.Lines() {
		passage := &p.Lines()[i]
		if step.top > 0 && !p.InTop(passage.Area(), step.top) {
			continue
		}
		for found := range s.kind.matches(step.pattern, passage, 0) {
			if claimed == nil && !step.confirm && s.kind != kindCurrency {
				claimed = s.claimed(p)
			}
			if place := passage.Place(found.start, found.start+found.Length); !claimed[place.Spot] && where(place.Area) && step.admits("", passage, found) {
				s.add(p, step, base, found, place)
			}
		}
	}
}

// claimed returns the spots of the values that ignored labels introduce.
func (s *search) claimed(p *page.Page) map[[2]int]bool {
	spots := map[[2]int]bool{}
	plain := &step{look: []direction{lookRight, lookBelow}}
	for i := range p.Hits {
		if label := p.Hits[i]; s.rules.ignored[label.Word] {
			label.Opens = true
			passage, readings := plain.at(s.kind, p, &label)
			for _, found := range readings {
				spots[passage.Place(found.start, found.start+found.Length).Spot] = true
			}
		}
	}
	return spots
}

// findPrinted looks for stated values that no label points to.
func (s *search) findPrinted(p *page.Page) {
	last := rank{tier: len(s.steps) + 1, step: len(s.steps)}
	printed := &step{pick: pickFirst}
	for i := range p.Lines() {
		passage := &p.Lines()[i]
		var readings []reading
		if s.kind.reader() != nil {
			readings = slices.Collect(s.kind.matches(nil, passage, 0))
		}
		for _, stated := range s.stated {
			text := page.Normalize(stated.text())
			if at := strings.Index(passage.Text, text); at >= 0 && s.kind != kindAmount && page.StandsAlone(passage.Text, at, at+len(text)) {
				readings = append(readings, reading{Value: value.Of(stated.text(), len(text)), start: at})
			}
		}
		for _, found := range readings {
			s.add(p, printed, last, found, passage.Place(found.start, found.start+found.Length))
		}
	}
}

func (s *search) add(p *page.Page, step *step, base rank, found reading, place page.Place) {
	if len(s.stated) > 0 && !slices.ContainsFunc(s.stated, func(c candidate) bool { return c.printedAs(found.Value) }) {
		return
	}
	c := candidate{Value: found.Value, page: p.Number, box: place.Box, rank: base, step: step, tabular: found.tabular}
	c.rank.distance, c.rank.order = found.distance, s.seen
	if s.seen++; found.doubtful {
		c.rank.doubt = 1
	}
	decides := !c.tentative() && step.pick != pickSecond || len(s.stated) > 0
	if decides && (s.best == nil || c.rank.compare(*s.best) < 0) {
		s.best = &c.rank
	}
	if s.byStep[base.step] = append(s.byStep[base.step], c); len(s.byStep[base.step]) >= 4*keptCandidates {
		s.byStep[base.step] = step.shortlist(s.byStep[base.step])
	}
}

// shortlist puts a step's best candidates first and drops the rest.
func (s *step) shortlist(found []candidate) []candidate {
	counts := map[string]int{}
	for _, c := range found {
		counts[c.text()]++
	}
	slices.SortStableFunc(found, func(a, b candidate) int {
		switch {
		case !a.rank.ties(b.rank):
		case s.pick == pickLast:
			return b.rank.compare(a.rank)
		case s.pick == pickLargest:
			return cmp.Compare(magnitude(b.Value), magnitude(a.Value))
		case s.pick == pickCommonest:
			return counts[b.text()] - counts[a.text()]
		}
		return a.rank.compare(b.rank)
	})
	if s.pick == pickOnly { // a value on every page must not crowd out the one that differs
		found = slices.CompactFunc(found, func(a, b candidate) bool { return slices.Equal(a.Readings, b.Readings) })
	}
	return found[:min(len(found), keptCandidates)]
}
