package ofd

import (
	"strings"

	"github.com/docmesh/docmesh/libs/layout"
	"github.com/docmesh/docmesh/libs/parsers/route"
)

// segment is a step of a path. Its points are on the page, and the last is where it ends.
type segment struct {
	// operator is M to move, L for a line, Q and B for curves, and C to close.
	operator byte
	points   [6]float32
}

// outline is a filled path that may be letters.
type outline struct {
	box      layout.Rect
	segments []segment
}

// operands is how many numbers each operator takes.
var operands = map[string]int{"M": 2, "S": 2, "L": 2, "Q": 4, "B": 6, "A": 7, "C": 0}

func (p *page) addPath(o *object, place matrix) {
	var (
		path       outline
		edges      []layout.Rect
		at, origin layout.Rect
	)
	for fields := strings.Fields(o.outline); len(fields) > 0; {
		count, known := operands[fields[0]]
		s := segment{operator: fields[0][0]}
		if fields = fields[1:]; !known || count > len(fields) {
			continue
		}
		values := fields[:count]
		switch fields = fields[count:]; s.operator {
		case 'S':
			s.operator = 'M'
		case 'A':
			// Letters have no arcs, so the chord will do.
			s.operator, values = 'L', values[5:]
		}
		end := origin
		for i := 0; i < len(values); i += 2 {
			x, y := place.point(number(values[i], 0), number(values[i+1], 0))
			s.points[i], s.points[i+1], end = x, y, layout.Rect{Left: x, Top: y, Right: x, Bottom: y}
			if len(path.segments) == 0 {
				path.box = end
			}
			path.box = path.box.Union(end)
		}
		if edge := at.Union(end); s.operator == 'M' {
			origin = end
		} else if (s.operator == 'L' || s.operator == 'C') && min(edge.Width(), edge.Height()) < 1 {
			edges = append(edges, edge)
		}
		at, path.segments = end, append(path.segments, s)
	}
	switch {
	case o.filled && route.MayBeLetters(len(path.segments)):
		p.outlines = append(p.outlines, path)
	case o.filled && min(path.box.Width(), path.box.Height()) < 3:
		p.Rules = append(p.Rules, path.box)
	case o.stroked:
		p.Rules = append(p.Rules, edges...)
	}
}
