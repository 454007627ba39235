package office

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

var (
	numberField = regexp.MustCompile(`(?i)^\s*(AUTONUM(?:LGL|OUT)?|LISTNUM)\b\s*(?:"([^"]*)"|([^\s\\]*))`)
	fieldSwitch = regexp.MustCompile(`\\([a-zA-Z*])\s*(?:"([^"]*)"|([^\s\\]*))`)

	switchNumerals = map[string]Numerals{"Arabic": Decimal, "alphabetic": LowerLetter, "ALPHABETIC": UpperLetter, "roman": LowerRoman, "ROMAN": UpperRoman}

	// These are built into Word.
	numberDefault  = listLike("1)", "a)", "i)", "(1)", "(a)", "(i)", "1.", "a.", "i.")
	outlineDefault = listLike("I.", "A.", "1.", "a)", "(1)", "(a)", "(i)", "(a)", "(i)")
	legalDefault   = legalList()
	builtInLists   = map[string]*List{"numberdefault": numberDefault, "outlinedefault": outlineDefault, "legaldefault": legalDefault}
)

// listLike makes a list from the first label of each level.
func listLike(labels ...string) *List {
	numerals := map[string]Numerals{"a": LowerLetter, "A": UpperLetter, "i": LowerRoman, "I": UpperRoman}
	var list List
	for depth, label := range labels {
		count := strings.Trim(label, "().")
		list[depth] = Level{Numerals: numerals[count], Pattern: strings.Replace(label, count, Placeholder(depth), 1), Start: 1}
	}
	return &list
}

func legalList() *List {
	var list List
	var pattern strings.Builder
	for depth := range list {
		pattern.WriteString(Placeholder(depth) + ".")
		list[depth] = Level{Pattern: pattern.String(), Start: 1}
	}
	return &list
}

// Autonumbers works out the fields AUTONUM, AUTONUMLGL, AUTONUMOUT and LISTNUM, whose numbers Word does not store.
type Autonumbers struct {
	// Named holds the document's lists by their names in lower case.
	Named map[string]*Numbering
	// The AUTONUM fields count together, and so do the built-in lists.
	outline, builtIn Counter
	// heading is the level of the last heading with an AUTONUM field.
	heading int
	// list and depth are those of the last number, which a LISTNUM field goes on from.
	list  *Numbering
	depth int
}

// Fill returns a paragraph's text with the numbers of the fields that ended in it. It takes every paragraph, in order.
func (a *Autonumbers) Fill(text []byte, fields *Fields, role Role) string {
	numbered := role.Label != ""
	if numbered {
		if role.list == nil {
			// Only the label is known, and no number is better than a wrong one.
			role.list = &Numbering{Counter: new(Counter)}
		}
		a.list, a.depth = role.list, role.Depth
	}
	var filled strings.Builder
	from := 0
	for _, field := range fields.numbers {
		at := min(max(field.at, from), len(text))
		filled.Write(text[from:at])
		from = at
		head, switches := numberField.FindStringSubmatch(string(field.code)), switchesOf(string(field.code))
		if kind := strings.ToUpper(head[1]); kind != "LISTNUM" {
			filled.WriteString(a.paragraphNumber(kind, switches, role.Heading))
			continue
		}
		filled.WriteString(a.listNumber(strings.ToLower(head[2]+head[3]), switches, role, numbered))
		numbered = true
	}
	fields.numbers = nil
	filled.Write(text[from:])
	return filled.String()
}

func switchesOf(code string) map[string]string {
	switches := map[string]string{}
	for _, match := range fieldSwitch.FindAllStringSubmatch(code, -1) {
		if name := strings.ToLower(match[1]); switches[name] == "" {
			switches[name] = match[2] + match[3]
		}
	}
	return switches
}

// paragraphNumber counts a heading at its level, and running text one below the heading before it.
func (a *Autonumbers) paragraphNumber(kind string, switches map[string]string, heading int) string {
	depth := clampDepth(cmp.Or(heading, a.heading+1) - 1)
	a.heading = cmp.Or(heading, a.heading)
	if kind == "AUTONUMOUT" && heading > 0 {
		return a.outline.Next(outlineDefault, depth).Label
	}
	list := *legalDefault
	level := &list[depth]
	level.Numerals = switchNumerals[switches["*"]]
	if level.Pattern = strings.TrimSuffix(level.Pattern, "."); kind != "AUTONUMLGL" {
		level.Pattern = Placeholder(depth)
	}
	number := a.outline.Next(&list, depth).Label
	if _, bare := switches["e"]; bare {
		return number
	}
	return number + cmp.Or(switches["s"], ".")
}

// listNumber goes a level deeper if it follows another number in its paragraph, unless it names its level.
func (a *Autonumbers) listNumber(name string, switches map[string]string, role Role, follows bool) string {
	var list *Numbering
	switch levels := builtInLists[name]; {
	case levels != nil:
		list = &Numbering{Levels: *levels, Counter: &a.builtIn}
	case role.Label != "":
		list = role.list
	default:
		list = cmp.Or(a.Named[name], a.list, &Numbering{Levels: *numberDefault, Counter: &a.builtIn})
	}
	switch level, err := strconv.Atoi(switches["l"]); {
	case err == nil:
		a.depth = level - 1
	case a.list == nil || a.list.Counter != list.Counter:
		a.depth = 0
	case follows:
		a.depth++
	}
	if start, err := strconv.Atoi(switches["s"]); err == nil {
		list.Counter.Restart(a.depth, start)
	}
	a.list = list
	return list.Next(a.depth).Label
}
