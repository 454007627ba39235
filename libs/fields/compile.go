package fields

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/docmesh/docmesh/libs/fields/internal/page"
	"github.com/docmesh/docmesh/libs/fields/internal/value"
)

var (
	fieldName = regexp.MustCompile(`^` + namePattern + `$`)

	conventions = map[string]value.Convention{
		"day_first": value.DayFirst, "month_first": value.MonthFirst, "year_first": value.YearFirst,
		"point": value.DecimalPoint, "comma": value.DecimalComma,
	}
	parties = map[string]*page.Word{"sender": page.Sender, "recipient": page.Recipient}
)

// compiler adds the content of one file to a set of rules.
type compiler struct {
	decoder
	rules *ruleSet
	// later holds what refers to fields and sections, which may be given further down.
	later []func()
}

func compile(file ruleFile) (*ruleSet, error) {
	c := &compiler{decoder: decoder{path: file.path}}
	root := c.root(file.content)
	if root == nil {
		return nil, c.err()
	}
	c.rules = &ruleSet{version: engineRevision, ignored: page.Words{}, captions: page.Words{}, sections: map[string]page.Words{}}
	for name, party := range parties {
		c.rules.sections[name] = page.Words{party: true}
	}
	c.entries(root, func(key, name *yaml.Node) {
		if key.Value == "extends" && !isNull(name) {
			c.extend(name)
		}
	})
	c.mapping(root, keys{
		"extends": func(*yaml.Node) {},
		"date_order": func(n *yaml.Node) {
			c.rules.conventions |= conventions[oneOf(&c.decoder, n, "day_first", "month_first", "year_first")]
		},
		"decimal_mark": func(n *yaml.Node) { c.rules.conventions |= conventions[oneOf(&c.decoder, n, "point", "comma")] },
		"ignore":       func(n *yaml.Node) { maps.Copy(c.rules.ignored, c.words(n, c.rules.words.Label)) },
		"sections":     func(n *yaml.Node) { c.entries(n, c.section) },
		"fields":       func(n *yaml.Node) { c.entries(n, c.field) },
		"hints":        func(n *yaml.Node) { c.checks(n, &c.rules.hints, true) },
		"checks":       func(n *yaml.Node) { c.checks(n, &c.rules.checks, false) },
	})
	for _, finish := range c.later {
		finish()
	}
	if len(c.rules.fields) == 0 && len(c.mistakes) == 0 {
		c.fail(root.Line, `there are no fields: give "fields" or "extends"`)
	}
	if err := c.err(); err != nil {
		return nil, err
	}
	c.rules.version = fmt.Sprintf("%.6x", sha256.Sum256(append([]byte(c.rules.version), file.content...)))
	return c.rules, nil
}

func (c *compiler) extend(node *yaml.Node) {
	name := oneOf(&c.decoder, node, shippedNames()...)
	content, ok := Shipped(name)
	if !ok {
		return
	}
	base, err := compile(ruleFile{name + ".yaml", content})
	if err != nil {
		c.fail(node.Line, "%v", err)
		return
	}
	c.rules = base
}

func (c *compiler) words(node *yaml.Node, add func(string) *page.Word) page.Words {
	words := page.Words{}
	c.list(node, func(item *yaml.Node) {
		text, ok := c.text(item)
		switch word := add(text); {
		case !ok:
		case word == nil:
			c.fail(item.Line, "%q has no letter or digit to look for", text)
		case strings.ContainsAny(strings.TrimRight(page.Normalize(text), ": "), ",;:_“”"):
			c.fail(item.Line, "%q holds punctuation that ends a label: write several as [one, two], with plain commas", text)
		default:
			words[word] = true
		}
	})
	return words
}

func (c *compiler) section(name, captions *yaml.Node) {
	words := c.words(captions, c.rules.words.Landmark)
	maps.Copy(c.rules.captions, words)
	if known := c.rules.sections[name.Value]; known != nil {
		maps.Copy(known, words) // the shipped steps hold this very set
		return
	}
	c.rules.sections[name.Value] = words
}

func (c *compiler) field(name, node *yaml.Node) {
	if !fieldName.MatchString(name.Value) {
		c.fail(name.Line, "a field's name has only letters, digits and _, and starts with a letter: rename %q", name.Value)
	}
	f := c.rules.field(name.Value)
	inherited := f != nil
	if !inherited {
		f = &field{name: name.Value, kind: kindText}
		c.rules.fields = append(c.rules.fields, f)
	}

	// The keys of a step may stand in the field itself, as its first step.
	own, known := c.step()
	hasOwn := false
	for key, read := range known {
		known[key] = func(n *yaml.Node) { hasOwn = true; read(n) }
	}
	var steps []*step
	var data []dataPath
	maps.Copy(known, keys{
		"type": func(n *yaml.Node) {
			given := oneOf(&c.decoder, n, kindText, kindIdentifier, kindDate, kindAmount, kindCurrency)
			if !inherited {
				f.kind = given
			} else if given != "" && given != f.kind {
				c.fail(n.Line, "%s is of type %s in the shipped rules: name a new field instead", f.name, f.kind)
			}
		},
		"required": func(n *yaml.Node) { f.required = c.flag(n) },
		"data":     func(n *yaml.Node) { c.list(n, func(item *yaml.Node) { data = append(data, c.dataPath(item)) }) },
		"find": func(n *yaml.Node) {
			c.list(n, func(item *yaml.Node) {
				s, known := c.step()
				before := len(c.mistakes)
				if c.mapping(item, known); len(c.mistakes) == before {
					c.later = append(c.later, func() { c.validate(f, s, item.Line) })
				}
				steps = append(steps, s)
			})
		},
	})
	before := len(c.mistakes)
	if c.mapping(node, known); hasOwn {
		steps = slices.Insert(steps, 0, own)
	}
	f.steps, f.data = append(steps, f.steps...), append(data, f.data...)
	switch {
	case len(c.mistakes) > before:
	case hasOwn:
		c.later = append(c.later, func() { c.validate(f, own, name.Line) })
	case len(f.steps)+len(f.data) == 0:
		c.fail(name.Line, `nothing says how to find %s: give labels, pattern, find or data, or "extends" for a shipped field`, f.name)
	}
}

func (c *compiler) step() (*step, keys) {
	s := &step{pick: pickFirst}
	landmarks := c.rules.words.Landmark
	return s, keys{
		"labels":  func(n *yaml.Node) { s.labels = c.words(n, c.rules.words.Label) },
		"pattern": func(n *yaml.Node) { s.pattern = c.pattern(n) },
		"unless":  func(n *yaml.Node) { s.unless = c.pattern(n) },
		"name_of": func(n *yaml.Node) { s.nameOf = parties[oneOf(&c.decoder, n, "sender", "recipient")] },
		"look": func(n *yaml.Node) {
			c.list(n, func(item *yaml.Node) {
				s.look = append(s.look, oneOf(&c.decoder, item, lookRight, lookBelow, lookAfter, lookBefore))
			})
		},
		"column":  func(n *yaml.Node) { s.column = c.count(n) },
		"of":      func(n *yaml.Node) { s.of, _ = c.text(n) },
		"section": func(n *yaml.Node) { c.later = append(c.later, func() { s.section = c.sectionsNamed(n) }) },
		"outside": func(n *yaml.Node) { c.later = append(c.later, func() { s.outside = c.sectionsNamed(n) }) },
		"above":   func(n *yaml.Node) { s.above = c.words(n, landmarks) },
		"under":   func(n *yaml.Node) { s.under = c.words(n, landmarks) },
		"without": func(n *yaml.Node) { s.without = c.words(n, landmarks) },
		"top":     func(n *yaml.Node) { s.top = c.count(n) },
		"side":    func(n *yaml.Node) { s.side = oneOf(&c.decoder, n, sideLeft, sideRight) },
		"confirm": func(n *yaml.Node) { s.confirm = c.flag(n) },
		"pick": func(n *yaml.Node) {
			s.pick = oneOf(&c.decoder, n, pickFirst, pickSecond, pickLast, pickLargest, pickCommonest, pickSum, pickOnly)
		},
	}
}

// validate finds the keys that make no sense together, which would otherwise do nothing in silence.
func (c *compiler) validate(f *field, s *step, line int) {
	labelled, source := s.labels != nil, c.rules.field(s.of)
	inProse := slices.Contains(s.look, lookAfter) || slices.Contains(s.look, lookBefore)
	for _, rule := range []struct {
		broken bool
		advice string
	}{
		{!labelled && s.pattern == nil && s.nameOf == nil && f.kind.reader() == nil, "give labels or a pattern"},
		{s.nameOf != nil && (f.kind != kindText || labelled || s.pattern != nil), "name_of needs type: text, and no labels or pattern"},
		{!labelled && s.look != nil, "look needs labels"},
		{inProse && s.pattern == nil && f.kind.reader() == nil, "look: after and look: before need a pattern"},
		{s.column > 0 && (!labelled || s.pattern != nil || f.kind != kindAmount), "column needs type: amount, labels and no pattern"},
		{(s.pick == pickLargest || s.pick == pickSum) && f.kind != kindAmount, "pick: " + string(s.pick) + " needs type: amount"},
		{s.of != "" && (f.kind != kindCurrency || labelled || s.pattern != nil), "of needs type: currency, and no labels or pattern"},
		{s.of != "" && (source == nil || source.kind != kindAmount), "of must name a field of type amount"},
	} {
		if rule.broken {
			c.fail(line, "%s: %s", f.name, rule.advice)
		}
	}
	if labelled && s.look == nil {
		s.look = []direction{lookRight, lookBelow}
	}
}

func (c *compiler) sectionsNamed(node *yaml.Node) []page.Words {
	var sections []page.Words
	c.list(node, func(name *yaml.Node) {
		words, ok := c.rules.sections[name.Value]
		if !ok {
			c.fail(name.Line, `there is no section %q under "sections"`, name.Value)
		}
		sections = append(sections, words)
	})
	return sections
}

func (c *compiler) pattern(node *yaml.Node) *regexp.Regexp {
	text, ok := c.text(node)
	if !ok {
		return nil
	}
	pattern, err := regexp.Compile(asPageText(text))
	if err != nil {
		c.fail(node.Line, "%v", err)
	}
	return pattern
}

// asPageText lets the full-width characters of a pattern match the page, where they are folded.
func asPageText(pattern string) string {
	var folded strings.Builder
	for _, r := range pattern {
		if plain := page.Normalize(string(r)); plain != string(r) {
			folded.WriteString(strings.ReplaceAll(regexp.QuoteMeta(plain), "-", `\-`))
		} else {
			folded.WriteRune(r)
		}
	}
	return folded.String()
}

func (c *compiler) dataPath(node *yaml.Node) dataPath {
	text, ok := c.text(node)
	path, valid := parseDataPath(text)
	if ok && !valid {
		c.fail(node.Line, "%q is no path: write names without prefixes, as in Seller/ID or ID[@schemeID=VA]", text)
	}
	return path
}

func (c *compiler) checks(node *yaml.Node, into *[]*check, hint bool) {
	c.list(node, func(item *yaml.Node) {
		k, rule := &check{}, item
		if item.Kind == yaml.MappingNode {
			rule = nil
			c.mapping(item, keys{
				"rule":    func(n *yaml.Node) { rule = n },
				"message": func(n *yaml.Node) { k.message, _ = c.text(n) },
				"tolerance": func(n *yaml.Node) {
					if err := k.tolerance.UnmarshalText([]byte(n.Value)); err != nil || k.tolerance.IsNegative() {
						c.fail(n.Line, "want a number such as 0.01, not %q", n.Value)
					}
				},
			})
		}
		if rule == nil {
			c.fail(item.Line, `give a rule, such as "rule: subtotal + tax = total"`)
			return
		}
		text, ok := c.text(rule)
		if !ok {
			return
		}
		*into = append(*into, k)
		c.later = append(c.later, func() {
			if err := k.parse(text, c.rules); err != nil {
				c.fail(rule.Line, "%v", err)
			} else if hint && !k.isSum() {
				c.fail(rule.Line, "a hint adds or subtracts two or three amount fields to give another, as in subtotal + tax = total")
			}
		})
	})
}
