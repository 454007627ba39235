package ppocr

import (
	"context"
	"slices"
)

const (
	// Print that is read the wrong way round is less confident than rightWayRound, or has
	// fewer characters than sparse for each step.
	rightWayRound = 0.9
	sparse        = 0.05
	// A reversed reading must leave no more than this share of the doubt.
	lessDoubt = 0.5
)

// reverse tries each doubtful line upside down and in a mirror. One that reads better upside
// down is turned: a receipt may lie either way on the glass. One that reads better in a mirror
// shows through from the back of the sheet, and is left out.
func (s *scan) reverse(ctx context.Context, lines []*line) ([]*line, error) {
	suspects := slices.DeleteFunc(slices.Clone(lines), func(l *line) bool {
		return l.Width < longLine*l.Height || l.reading.confidence >= rightWayRound && l.reading.density() >= sparse
	})
	var cuts []cut
	for _, l := range suspects {
		turned, mirrored := l.firstCut(), l.firstCut()
		turned.Region, mirrored.mirrored = l.Turned(2), true
		cuts = append(cuts, turned, mirrored)
	}
	readings, err := s.recogniser.read(ctx, s.page, cuts, s.recogniser.quick)
	if err != nil {
		return nil, err
	}
	behind := map[*line]bool{}
	for i, l := range suspects {
		switch turned, mirrored := readings[2*i], readings[2*i+1]; {
		case turned.outdoes(*l.reading) && turned.merit() >= mirrored.merit():
			l.Region, l.reading = l.Turned(2), &turned
		case mirrored.outdoes(*l.reading):
			behind[l] = true
		}
	}
	return slices.DeleteFunc(lines, func(l *line) bool { return behind[l] }), nil
}

// outdoes asks for several characters, since a few can be the same, or as good, either way round.
func (r reading) outdoes(other reading) bool {
	surer := 1-r.confidence < lessDoubt*(1-other.confidence) || other.density() < sparse
	return len(r.characters) >= 4 && r.confidence >= rightWayRound && surer && r.merit() > other.merit()
}
