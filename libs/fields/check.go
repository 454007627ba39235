package fields

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
)

const namePattern = `\pL[\pL\d_]*`

var (
	token = regexp.MustCompile(namePattern + `|\d{4}-\d\d-\d\d|\d+(?:\.\d+)?|"[^"]*"|'[^']*'|[<>!=]=|\S`)

	// comparisons holds the outcomes of a three-way comparison that each operator accepts.
	comparisons = map[string][]int{"=": {0}, "==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}
)

// check compares two sums of products, or two dates or texts.
type check struct {
	text, message string
	tolerance     decimal.Decimal

	left, right []term
	accepts     []int
	kind        kind
	// fields are the ones that the check names, in order.
	fields []*field
}

type term struct {
	negative bool
	factors  []operand
}

// operand is a field or a literal.
type operand struct {
	field   *field
	literal string
}

func (k *check) parse(text string, rules *ruleSet) error {
	k.text = text
	tokens := token.FindAllString(text, -1)
	at := slices.IndexFunc(tokens, func(t string) bool { return comparisons[t] != nil })
	if at < 0 {
		return errors.New("a rule compares two sides with one of = != < <= > >=")
	}
	k.accepts = comparisons[tokens[at]]
	var err error
	if k.left, err = k.parseSide(tokens[:at], rules); err != nil {
		return err
	}
	if k.right, err = k.parseSide(tokens[at+1:], rules); err != nil {
		return err
	}
	if len(k.fields) == 0 {
		return errors.New("the rule names no field")
	}
	if k.kind != kindAmount && len(tokens) > len([]string{"left", "=", "right"}) {
		return errors.New("only amounts can be added, subtracted or multiplied")
	}
	return nil
}

func (k *check) parseSide(tokens []string, rules *ruleSet) ([]term, error) {
	if len(tokens) == 0 || tokens[0] != "-" {
		tokens = append([]string{"+"}, tokens...)
	}
	var terms []term
	for pair := range slices.Chunk(tokens, 2) {
		switch operator := pair[0]; {
		case operator != "+" && operator != "-" && operator != "*":
			return nil, fmt.Errorf("want +, - or * before %q", operator)
		case len(pair) < 2:
			return nil, errors.New("a side of the rule ends without a field or a value")
		case operator != "*":
			terms = append(terms, term{negative: operator == "-"})
		}
		factor, err := k.parseOperand(pair[1], rules)
		if err != nil {
			return nil, err
		}
		terms[len(terms)-1].factors = append(terms[len(terms)-1].factors, factor)
	}
	return terms, nil
}

func (k *check) parseOperand(text string, rules *ruleSet) (operand, error) {
	found, kind := operand{literal: text}, kindText
	_, notDate := time.Parse(time.DateOnly, text)
	_, notNumber := decimal.NewFromString(text)
	switch found.field = rules.field(text); {
	case found.field != nil:
		if !slices.Contains(k.fields, found.field) {
			k.fields = append(k.fields, found.field)
		}
		if kind = found.field.kind; kind == "" {
			return found, nil // its type is a mistake that is reported already
		}
		if kind != kindAmount && kind != kindDate {
			kind = kindText
		}
	case notDate == nil:
		kind = kindDate
	case notNumber == nil:
		kind = kindAmount
	case len(text) > 1 && (text[0] == '"' || text[0] == '\''):
		found.literal = text[1 : len(text)-1]
	default:
		return found, fmt.Errorf(`%q is no field, number, date or "quoted text"`, text)
	}
	if k.kind != "" && k.kind != kind {
		return found, fmt.Errorf("%s is of type %s, and the rest of the rule of type %s", text, kind, k.kind)
	}
	k.kind = kind
	return found, nil
}

// isSum reports whether the check has the form of a hint.
func (k *check) isSum() bool {
	terms := append(slices.Clone(k.left), k.right...)
	plain := !slices.ContainsFunc(terms, func(t term) bool { return len(t.factors) > 1 })
	return plain && k.kind == kindAmount && slices.Equal(k.accepts, comparisons["="]) &&
		len(k.right) == 1 && len(k.fields) == len(terms) && len(terms) >= 3 && len(terms) <= 4
}

// failure says why a check rejects the fields. A check on a field that was not found rejects nothing.
func (k *check) failure(found map[string]document.Field) string {
	if slices.ContainsFunc(k.fields, func(f *field) bool { _, ok := found[f.name]; return !ok }) {
		return ""
	}
	for _, f := range k.fields {
		if why := found[f.name].Ambiguous; why != "" {
			return fmt.Sprintf("%q cannot be checked because %s is ambiguous (%s)", k.text, f.name, why)
		}
	}
	var order int
	if k.kind != kindAmount {
		order = strings.Compare(k.left[0].factors[0].text(found), k.right[0].factors[0].text(found))
	} else if difference := sum(k.left, found).Sub(sum(k.right, found)); difference.Abs().GreaterThan(k.tolerance) {
		order = difference.Sign()
	}
	switch {
	case slices.Contains(k.accepts, order):
		return ""
	case k.message != "":
		return k.message
	default:
		return fmt.Sprintf("%q does not hold", k.text)
	}
}

func (o operand) text(found map[string]document.Field) string {
	if o.field != nil {
		return found[o.field.name].Value
	}
	return o.literal
}

func sum(terms []term, found map[string]document.Field) decimal.Decimal {
	var total decimal.Decimal
	for _, t := range terms {
		product := decimal.NewFromInt(1)
		for _, factor := range t.factors {
			product = product.Mul(decimal.RequireFromString(factor.text(found)))
		}
		if t.negative {
			product = product.Neg()
		}
		total = total.Add(product)
	}
	return total
}

// rejection names every broken rule, and no value: the message is logged.
func (r *ruleSet) rejection(found map[string]document.Field) *fault.Error {
	var reasons []string
	for _, f := range r.fields {
		switch got, ok := found[f.name]; {
		case !f.required:
		case !ok:
			reasons = append(reasons, "required field "+f.name+" was not found")
		case got.Ambiguous != "":
			reasons = append(reasons, fmt.Sprintf("required field %s is ambiguous (%s)", f.name, got.Ambiguous))
		}
	}
	for _, k := range r.checks {
		if reason := k.failure(found); reason != "" {
			reasons = append(reasons, reason)
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	return fault.New(fault.RuleFailed, "%s", strings.Join(reasons, "; "))
}
