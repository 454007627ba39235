package ooxml

import (
	"slices"
	"strconv"
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/sheet"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

// readChart writes a chart's titles, and its data as a table with one row a series.
func (r *reader) readChart(s *xmlscan.Scanner, p *part) {
	var categories []string
	r.flow.EndTable()
	for name := range s.Descendants() {
		switch name {
		case "rich":
			r.readText(s, office.Role{})
		case "strRef", "txData":
			r.flow.Paragraph(strings.Join(chartPoints(s), " "))
		case "strDim", "numDim":
			r.flow.Row(chartPoints(s))
		case "ser":
			categories = r.readSeries(s, categories)
		case "userShapes":
			r.scanOnce(p.target(s, "id"), r.readDrawingPart)
		}
	}
}

// readSeries writes its categories only if they differ from those above, and returns them.
func (r *reader) readSeries(s *xmlscan.Scanner, above []string) []string {
	var title, labels string
	for name := range s.Children() {
		switch name {
		case "tx":
			title = strings.Join(chartPoints(s), " ")
		case "dLbls":
			labels = r.plainText(s, "rich")
		case "cat", "xVal":
			if categories := chartPoints(s); !slices.Equal(categories, above) {
				above = categories
				r.flow.Row(append([]string{""}, categories...))
			}
		case "val", "yVal", "bubbleSize":
			r.flow.Row(append([]string{title}, chartPoints(s)...))
		}
	}
	r.flow.Paragraph(labels)
	return above
}

// chartPoints returns the values that a chart keeps a copy of, as displayed.
func chartPoints(s *xmlscan.Scanner) []string {
	const widestGap = 256
	var (
		points  []string
		numbers *sheet.Format
	)
	for name := range s.Descendants() {
		switch name {
		case "formatCode":
			numbers = sheet.Parse(s.Text())
		case "pt", "v":
			at := min(max(s.IntAttr("idx", len(points)), 0), len(points)+widestGap)
			text := strings.TrimSpace(s.Text())
			if value, err := strconv.ParseFloat(text, 64); err == nil && numbers != nil {
				text = string(numbers.Append(nil, value, false))
			}
			for len(points) <= at {
				points = append(points, "")
			}
			// The levels of a category, innermost first, share a position.
			points[at] = strings.TrimSpace(flow.Labelled(text, points[at]))
		case "extLst":
			s.Skip()
		}
	}
	return points
}
