package fields

import (
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fields/internal/value"
)

const doubtSeveral = "the document gives several values"

// candidates returns what a finished search found, best first.
func (s *search) candidates(evidence *value.Evidence) []candidate {
	var all []candidate
	for _, found := range s.byStep {
		if len(found) == 0 {
			continue
		}
		for i := range found {
			found[i].Value = evidence.Settle(found[i].Value)
		}
		if step := found[0].step; len(s.stated) > 0 {
			all = append(all, step.shortlist(found)...)
		} else {
			all = append(all, step.apply(step.shortlist(found))...)
		}
	}
	for i := range all {
		all[i].rank.order = i
	}
	slices.SortFunc(all, func(a, b candidate) int { return a.rank.compare(b.rank) })
	if len(s.stated) == 0 {
		return all
	}

	for i, stated := range s.stated {
		s.stated[i].Value = evidence.Settle(stated.Value)
		if at := slices.IndexFunc(all, func(c candidate) bool { return stated.printedAs(c.Value) }); at >= 0 && stated.page == 0 {
			s.stated[i].page, s.stated[i].box = all[at].page, all[at].box
		}
	}
	return s.stated
}

// apply carries out the picks that do more than order the candidates.
func (s *step) apply(found []candidate) []candidate {
	best := found[0]
	equals := slices.DeleteFunc(slices.Clone(found), func(c candidate) bool { return !c.rank.ties(best.rank) })
	switch s.pick {
	case pickSecond:
		return equals[1:min(2, len(equals))]
	case pickOnly:
		found[0] = merge(equals, doubtSeveral)
	case pickSum:
		if len(equals) == keptCandidates || slices.ContainsFunc(equals, func(c candidate) bool { return len(c.Readings) > 1 }) {
			return nil
		}
		var total decimal.Decimal
		for _, c := range equals {
			total = total.Add(decimal.RequireFromString(c.text()))
			if c.page == best.page {
				best.box = document.Box{min(best.box[0], c.box[0]), min(best.box[1], c.box[1]), max(best.box[2], c.box[2]), max(best.box[3], c.box[3])}
			}
		}
		best.Readings = []value.Reading{{Text: written(total)}}
		return []candidate{best}
	default:
		// Which of several doubtful values comes first or last says nothing.
		if best.rank.doubt > 0 && !best.tentative() {
			found[0] = merge(slices.DeleteFunc(equals, candidate.tentative), doubtSeveral)
		}
	}
	return found
}

// written keeps the decimal places of a sum's terms.
func written(sum decimal.Decimal) string { return sum.StringFixed(-sum.Exponent()) }

// merge returns the first candidate, made ambiguous by those that disagree with it.
func merge(all []candidate, doubt string) candidate {
	merged := all[0]
	for _, c := range all[1:] {
		for _, reading := range c.Readings {
			if !merged.Means(reading.Text) {
				merged.Readings, merged.Doubt = append(slices.Clip(merged.Readings), reading), doubt
			}
		}
	}
	return merged
}

// tentative candidates count only where a hint bears them out.
func (c candidate) tentative() bool { return c.step != nil && (c.step.confirm || c.tabular) }

// option is one reading of a candidate, as a term of a hint.
type option struct {
	candidate
	number float64
	// place is the option's position among its field's.
	place int
	// displaces is true of a tentative option whose field has a firm one.
	displaces bool
}

func optionsOf(found []candidate) []option {
	var options []option
	_, hasFirm := firmest(found)
	for _, c := range found {
		for _, reading := range c.Readings {
			c.Readings = []value.Reading{reading}
			number := number(c.Value)
			if len(options) < keptCandidates && !slices.ContainsFunc(options, func(o option) bool { return o.number == number }) {
				options = append(options, option{c, number, len(options), hasFirm && c.tentative()})
			}
		}
	}
	return options
}

// follow moves to the front the best candidates, if there are any, for which the hint holds.
func (k *check) follow(found candidates) {
	terms := append(slices.Clone(k.left), term{negative: !k.right[0].negative, factors: k.right[0].factors})
	result := k.fields[len(terms)-1]
	found[result] = slices.DeleteFunc(found[result], func(c candidate) bool { return c.tabular })
	options := make([][]option, len(terms))
	for i, f := range k.fields {
		options[i] = optionsOf(found[f])
	}
	const halfCent = 0.004
	tolerance := k.tolerance.InexactFloat64() + halfCent
	results := options[len(terms)-1]

	var best []option
	var bestCost []int
	trial := make([]option, len(terms))
	var try func(i int, balance float64)
	try = func(i int, balance float64) {
		if i == len(terms) {
			if cost, ok := costOf(trial, results, math.Abs(balance) > halfCent); ok && (best == nil || slices.Compare(cost, bestCost) < 0) {
				best, bestCost = slices.Clone(trial), cost
			}
			return
		}
		for j := range options[i] {
			next := balance + options[i][j].number
			if terms[i].negative {
				next = balance - options[i][j].number
			}
			if i < len(terms)-1 || math.Abs(next) <= tolerance {
				trial[i] = options[i][j]
				try(i+1, next)
			}
		}
	}
	if try(0, 0); best == nil {
		k.dropContradicted(found)
	}
	for i, chosen := range best {
		chosen.step = nil
		found[k.fields[i]] = []candidate{chosen.candidate}
	}
}

// dropContradicted forgets the terms that are likeliest to be at fault when a sum does not come
// out: one that is doubtful anyway, and one that repeats the result.
func (k *check) dropContradicted(found candidates) {
	var firsts []candidate
	for _, f := range k.fields {
		first, ok := firmest(found[f])
		if !ok {
			return
		}
		firsts = append(firsts, first)
	}
	result := firsts[len(firsts)-1]
	for i, term := range firsts[:len(firsts)-1] {
		if term.step != nil && (term.rank.doubt > 0 || term.Means(result.text())) {
			delete(found, k.fields[i])
		}
	}
}

func firmest(found []candidate) (candidate, bool) {
	at := slices.IndexFunc(found, func(c candidate) bool { return !c.tentative() })
	if at < 0 {
		return candidate{}, false
	}
	return found[at], true
}

// costOf ranks a set of terms that add up, the result last. It refuses those that could do so by chance.
func costOf(terms, results []option, inexact bool) ([]int, bool) {
	result, likeliest := terms[len(terms)-1], results[0]
	var places, unlabelled, tentative, displacing, zeros int
	for i, term := range terms {
		places += term.place
		if term.tentative() {
			tentative++
			// The tolerance lets the result itself pass for a term.
			if inexact && i < len(terms)-1 && term.number == result.number {
				return nil, false
			}
			if term.step.labels == nil && term.step.pattern == nil {
				unlabelled++
				// A small amount turns up anywhere, as a price or as change.
				if 2*math.Abs(term.number) < math.Abs(result.number) {
					return nil, false
				}
			}
		}
		if term.displaces {
			displacing++
		}
		if term.number == 0 {
			zeros++
		}
	}
	overrules := result.place > 0 && !likeliest.tentative() && len(likeliest.Readings) == 1 && result.rank != likeliest.rank
	// A "Total" that the other terms are then added to was only the subtotal.
	if terms[0].number == likeliest.number && !terms[1].tentative() && zeros == 0 && !inexact {
		overrules = false
	}
	// One labelled term is enough where it leads exactly to the largest amount of all.
	largest := !slices.ContainsFunc(results, func(o option) bool { return math.Abs(o.number) > math.Abs(result.number) })
	if unlabelled > 2 || unlabelled == 2 && (!largest || inexact || zeros > 0) {
		return nil, false
	}
	if unlabelled > 0 && displacing > 1 || overrules && (zeros > 0 || tentative > 0) || zeros > 0 && result.tentative() {
		return nil, false
	}
	cost := []int{result.place, unlabelled, 0, places}
	if inexact {
		cost[2] = 1
	}
	return cost, true
}
