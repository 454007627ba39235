package fields

import (
	"slices"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fields/internal/page"
	"github.com/docmesh/docmesh/libs/fields/internal/value"
)

const doubtMembers = "the file holds several documents: submit them one by one"

// findings are the chosen candidates of one document.
type findings map[*field]candidate

// candidates holds each field's candidates, best first.
type candidates map[*field][]candidate

func (r *ruleSet) extract(doc *document.Document) Result {
	fields := map[string]document.Field{}
	for f, c := range r.findInMembers(doc) {
		found := document.Field{Page: c.page, Box: c.box}
		if len(c.Readings) == 1 {
			found.Value = c.text()
		} else {
			found.Ambiguous = c.Doubt
			for _, reading := range c.Readings {
				found.Candidates = append(found.Candidates, reading.Text)
			}
		}
		fields[f.name] = found
	}
	return Result{Fields: fields, Version: r.version, Rejection: r.rejection(fields)}
}

// findInMembers takes all fields from the member that has the most, such as the invoice attached
// to a mail. Values of different members never mix.
func (r *ruleSet) findInMembers(doc *document.Document) findings {
	var members [][]document.Page
	for start, end := 0, 0; start < len(doc.Pages); start = end {
		for end < len(doc.Pages) && doc.Pages[end].Member == doc.Pages[start].Member {
			end++
		}
		members = append(members, doc.Pages[start:end])
	}
	stated := candidates{}
	for _, f := range r.fields {
		stated[f] = f.stated(doc.Data)
	}
	if len(members) <= 1 {
		return r.find(doc.Pages, stated)
	}

	shares, owner := r.shareOut(stated, members)
	if owner >= 0 {
		return r.find(members[owner], stated)
	}
	all := make([]findings, len(members))
	for i, pages := range members {
		all[i] = r.find(pages, shares[i])
	}
	slices.SortStableFunc(all, func(a, b findings) int { return len(b) - len(a) })
	best := all[0]
	for f, c := range best {
		rivals := []candidate{c}
		for _, other := range all[1:] {
			if rival, ok := other[f]; ok && 3*len(other) > 2*len(best) && len(rivals) < keptCandidates {
				rivals = append(rivals, rival)
			}
		}
		best[f] = merge(rivals, doubtMembers)
	}
	return best
}

// shareOut gives each member the stated values that it prints, since data does not say where it
// came from. The owner is the file itself if it prints the most and its members are mere enclosures.
func (r *ruleSet) shareOut(stated candidates, members [][]document.Page) (shares []candidates, owner int) {
	shares, owner = make([]candidates, len(members)), -1
	if !slices.ContainsFunc(r.fields, func(f *field) bool { return len(stated[f]) > 0 }) {
		return shares, owner
	}
	most := 0
	for i, pages := range members {
		shares[i] = candidates{}
		for f, found := range r.gather(pages, stated, value.NewEvidence(r.conventions, nil)) {
			for _, c := range found {
				if c.step == nil && c.page >= pages[0].Number && c.page <= pages[len(pages)-1].Number {
					shares[i][f] = append(shares[i][f], c)
				}
			}
		}
		if len(shares[i]) > len(shares[most]) {
			most = i
		}
	}
	if members[most][0].Member == "" && len(shares[most]) > 0 {
		owner = most
	}
	return shares, owner
}

func (r *ruleSet) gather(pages []document.Page, stated candidates, evidence *value.Evidence) candidates {
	searches := make([]*search, len(r.fields))
	for i, f := range r.fields {
		searches[i] = newSearch(r, f, slices.Clone(stated[f]))
	}
	isFirst := true
	for i := range pages {
		p := page.New(&pages[i], &r.words)
		for _, s := range searches {
			s.visit(p, isFirst)
		}
		isFirst = isFirst && len(p.Cells) == 0
	}
	found := candidates{}
	for _, s := range searches {
		found[s.field] = s.candidates(evidence)
	}
	return found
}

func (r *ruleSet) find(pages []document.Page, stated candidates) findings {
	evidence := value.NewEvidence(r.conventions, pages)
	found := r.gather(pages, stated, evidence)
	for _, hint := range r.hints {
		hint.follow(found)
	}
	chosen := findings{}
	for f := range found {
		if c, ok := firmest(found[f]); ok {
			chosen[f] = c
		}
	}
	for _, f := range r.fields {
		if len(stated[f]) == 0 {
			r.takeCurrency(f, chosen, evidence)
		}
	}
	return chosen
}

// takeCurrency carries out the steps with "of", which need the amounts to be chosen.
func (r *ruleSet) takeCurrency(f *field, chosen findings, evidence *value.Evidence) {
	for i, s := range f.steps {
		if current, ok := chosen[f]; ok && current.rank.step < i {
			return
		}
		amount := chosen[r.field(s.of)]
		if currency, ok := value.CurrencyOf(amount.Value); ok {
			amount.Value = evidence.Settle(currency)
			chosen[f] = amount
			return
		}
	}
}
