package office

import (
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/flow"
)

// ListLevels is the most levels that a list has in any format.
const ListLevels = 10

// Level says how one level of a list shows its numbers.
type Level struct {
	Numerals Numerals
	// Pattern is the label, with %1 to %9 for the counts of the levels, as in "第%1条" or "%1.%2".
	Pattern string
	Start   int
	// Legal shows the counts of all levels in Arabic figures.
	Legal bool
	// Continues keeps the count going after an item of a higher level, unless that is
	// one of the first RestartedBy levels.
	Continues   bool
	RestartedBy int
}

// List is the definition of a list.
type List [ListLevels]Level

// Counter counts the items of a list. Several definitions may share one.
type Counter struct {
	counts  [ListLevels]int
	running [ListLevels]bool
}

// Restart makes count the number of the next item at depth.
func (c *Counter) Restart(depth, count int) {
	depth = clampDepth(depth)
	c.counts[depth], c.running[depth] = count-1, true
}

// Next counts an item and returns its role.
func (c *Counter) Next(list *List, depth int) Role {
	depth = clampDepth(depth)
	for i, level := range list {
		switch {
		case i > depth:
			c.running[i] = c.running[i] && level.Continues && depth >= level.RestartedBy
		case !c.running[i]:
			c.counts[i], c.running[i] = level.Start, true
		case i == depth:
			c.counts[i]++
		}
	}
	level := list[depth]
	if level.Numerals == Bullet {
		return Role{Listed: true, Depth: depth}
	}
	var label strings.Builder
	for i := 0; i < len(level.Pattern); i++ {
		of := Bytes(level.Pattern).U8(i+1) - '1'
		if level.Pattern[i] != '%' || of < 0 || of >= ListLevels {
			label.WriteByte(level.Pattern[i])
			continue
		}
		numerals := list[of].Numerals
		if level.Legal && numerals != "decimalZero" {
			numerals = Decimal
		}
		label.WriteString(numerals.Format(c.counts[of]))
		i++
	}
	shown := strings.TrimSpace(label.String())
	return Role{Listed: shown != "", Depth: depth, Label: shown}
}

// Numbering is one use of a list in a Word document. All uses of a list share its Counter.
type Numbering struct {
	Levels   List
	Counter  *Counter
	restarts [ListLevels]bool
}

// StartAt makes the first item of this use at depth start a new count.
func (n *Numbering) StartAt(depth, count int) {
	depth = clampDepth(depth)
	n.Levels[depth].Start, n.restarts[depth] = count, true
}

// Next counts an item and returns its role.
func (n *Numbering) Next(depth int) Role {
	if depth = clampDepth(depth); n.restarts[depth] {
		n.restarts[depth] = false
		n.Counter.Restart(depth, n.Levels[depth].Start)
	}
	role := n.Counter.Next(&n.Levels, depth)
	role.list = n
	return role
}

// Placeholder stands for the count at depth in a Level's Pattern.
func Placeholder(depth int) string { return "%" + string(rune('1'+depth)) }

func clampDepth(depth int) int { return min(max(depth, 0), ListLevels-1) }

// Role is what a paragraph is in the structure of its document. The zero Role is running text.
type Role struct {
	// Heading is the outline level, from 1.
	Heading int
	Listed  bool
	Depth   int
	// Label is the number as displayed, and is empty for a bullet.
	Label string
	list  *Numbering
}

// Write adds a paragraph in this role.
func (r Role) Write(b *flow.Builder, text string) {
	// A soft hyphen shows only at the end of a line, and would split its word for a search.
	text = strings.ReplaceAll(text, "\u00ad", "")
	switch {
	case r.Heading > 0:
		b.Heading(r.Heading, flow.Labelled(r.Label, text))
	case r.Listed:
		b.Item(r.Depth, r.Label, text)
	default:
		b.Paragraph(text)
	}
}

// HeadingLevel returns the outline level that a built-in style's name implies, or 0.
func HeadingLevel(styleName string) int {
	name := strings.ToLower(styleName)
	if name == "title" {
		return 1
	}
	if level, ok := strings.CutPrefix(name, "heading "); ok && len(level) == 1 && level[0] >= '1' && level[0] <= '9' {
		return int(level[0] - '0')
	}
	return 0
}

// Once writes each distinct text a single time. Every section repeats its headers and footers.
type Once map[string]bool

// Write adds text as a paragraph unless it was added before.
func (o Once) Write(b *flow.Builder, text string) {
	if !o[text] {
		o[text] = true
		b.Paragraph(text)
	}
}

// NoteMark is how a footnote's number stands in the text, and before the note.
func NoteMark(number string) string { return "[" + number + "]" }
