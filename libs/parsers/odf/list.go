package odf

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

// lists counts the items of a document's lists.
type lists struct {
	listStyles map[string]*office.List
	// outline numbers the headings that stand in no list.
	outline  *office.List
	headings office.Counter
	open     openList
	// A list may continue one with a given id, or the latest of its style.
	byID, byStyle map[string]*office.Counter
}

type openList struct {
	style   *office.List
	counter *office.Counter
	depth   int
}

func newLists() lists {
	return lists{listStyles: map[string]*office.List{}, byID: map[string]*office.Counter{}, byStyle: map[string]*office.Counter{}}
}

var (
	// numeralsByFirst finds numerals by the first of the samples that name them.
	numeralsByFirst = map[string]office.Numerals{
		"": office.NoNumerals, "a": office.LowerLetter, "A": office.UpperLetter, "i": office.LowerRoman, "I": office.UpperRoman,
		"一": office.Chinese, "壹": office.ChineseLegal, "①": office.Circled, "甲": "ideographTraditional",
		"子": "ideographZodiac", "１": "decimalFullWidth", "01": "decimalZero", "1st": "ordinal", "One": "cardinalText", "First": "ordinalText",
	}
	closedPlaceholder = regexp.MustCompile(`(%\d)%`)
)

func readListStyle(s *xmlscan.Scanner) *office.List {
	list := bullets()
	for name := range s.Children() {
		depth := s.IntAttr("level", 1) - 1
		if depth < 0 || depth >= len(list) || name != "list-level-style-number" && name != "outline-level-style" {
			continue
		}
		var counts []string
		for shown := max(0, depth+1-s.IntAttr("display-levels", 1)); shown <= depth; shown++ {
			if shown == depth || list[shown].Numerals != office.NoNumerals {
				counts = append(counts, office.Placeholder(shown))
			}
		}
		first, _, _ := strings.Cut(s.Attr("num-format"), ",")
		pattern := closedPlaceholder.ReplaceAllString(s.Attr("num-list-format"), "$1")
		if first == "" || pattern == "" || depth == len(list)-1 {
			pattern = s.Attr("num-prefix") + strings.Join(counts, ".") + s.Attr("num-suffix")
		}
		list[depth] = office.Level{Numerals: cmp.Or(numeralsByFirst[first], office.Decimal), Pattern: pattern, Start: s.IntAttr("start-value", 1)}
	}
	return list
}

func bullets() *office.List {
	list := &office.List{}
	for i := range list {
		list[i].Numerals = office.Bullet
	}
	return list
}

var unstyled = bullets()

func (r *reader) readList(s *xmlscan.Scanner) {
	outer, styleName := r.open, s.Attr("style-name")
	r.open = openList{cmp.Or(r.listStyles[styleName], outer.style, unstyled), outer.counter, outer.depth + 1}
	if outer.style == nil {
		r.open.depth, r.open.counter = 0, r.byID[s.Attr("continue-list")]
		if r.open.counter == nil && s.Attr("continue-numbering") == "true" {
			r.open.counter = r.byStyle[styleName]
		}
		r.open.counter = cmp.Or(r.open.counter, &office.Counter{})
		r.byStyle[styleName] = r.open.counter
		if id := s.Attr("id"); id != "" {
			r.byID[id] = r.open.counter
		}
	}
	for name := range s.Children() {
		r.readItem(s, name == "list-item")
	}
	r.open = outer
}

func (r *reader) readNumberedParagraph(s *xmlscan.Scanner) {
	outer, id := r.open, s.Attr("list-id")
	r.byID[id] = cmp.Or(r.byID[id], &office.Counter{})
	r.open = openList{cmp.Or(r.listStyles[s.Attr("style-name")], unstyled), r.byID[id], s.IntAttr("level", 1) - 1}
	r.readItem(s, true)
	r.open = outer
}

// readItem counts an item only if it starts with text: one that starts with a list only sets its depth.
func (r *reader) readItem(s *xmlscan.Scanner, counts bool) {
	if start := s.IntAttr("start-value", -1); start >= 0 {
		r.open.counter.Restart(r.open.depth, start)
	}
	for name := range s.Children() {
		if counts && (name == "p" || name == "h") {
			r.role = r.open.counter.Next(r.open.style, r.open.depth)
		}
		counts = counts && (name == "number" || name == "soft-page-break")
		r.readBlock(s, name)
	}
}
