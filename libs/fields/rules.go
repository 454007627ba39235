package fields

import (
	"regexp"

	"github.com/docmesh/docmesh/libs/fields/internal/page"
	"github.com/docmesh/docmesh/libs/fields/internal/value"
)

// engineRevision is part of every version. Raise it when the same rules can give other values.
const engineRevision = "2"

// ruleSet is a compiled rule file. It never changes once it is compiled.
type ruleSet struct {
	version     string
	conventions value.Convention
	fields      []*field
	// hints choose among candidates; checks reject a document.
	hints, checks []*check

	words page.Vocabulary
	// ignored labels introduce values that belong to no field.
	ignored  page.Words
	sections map[string]page.Words
	captions page.Words
}

type field struct {
	name     string
	kind     kind
	required bool
	data     []dataPath
	// steps are in order of trust.
	steps []*step
}

// kind is a field's type.
type kind string

const (
	kindText       kind = "text"
	kindIdentifier kind = "identifier"
	kindDate       kind = "date"
	kindAmount     kind = "amount"
	kindCurrency   kind = "currency"
)

// step is one way of finding a field's value.
type step struct {
	labels  page.Words
	look    []direction
	pattern *regexp.Regexp
	// unless drops a match by the words that lead up to it.
	unless *regexp.Regexp
	// column counts the amounts of a row from 1.
	column int
	// of names the amount whose currency is the value.
	of string
	// nameOf is the party whose address starts with the value.
	nameOf *page.Word

	section, outside      []page.Words
	above, under, without page.Words
	// top limits the search to the first rows of the first page.
	top int
	// side limits it to one half of the page.
	side side

	pick pick
	// confirm admits a candidate only where a hint bears it out.
	confirm bool
}

// direction tells where a value stands, seen from its label.
type direction string

const (
	lookRight  direction = "right"
	lookBelow  direction = "below"
	lookAfter  direction = "after"
	lookBefore direction = "before"
)

type side string

const (
	sideLeft  side = "left"
	sideRight side = "right"
)

// pick chooses among the equally good candidates of one step.
type pick string

const (
	pickFirst     pick = "first"
	pickSecond    pick = "second"
	pickLast      pick = "last"
	pickLargest   pick = "largest"
	pickCommonest pick = "commonest"
	pickSum       pick = "sum"
	pickOnly      pick = "only"
)

func (r *ruleSet) field(name string) *field {
	for _, f := range r.fields {
		if f.name == name {
			return f
		}
	}
	return nil
}
