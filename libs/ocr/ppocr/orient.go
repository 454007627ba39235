package ppocr

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// The longest sampledLines are read to learn which way up the page is.
	sampledLines = 4
	// convincing is the confidence at which no other way up is tried.
	convincing = 0.95
	// level is the skew below which a page is left as it is.
	level = 0.15 * math.Pi / 180
)

// orient finds how many quarter turns clockwise from lines, as they lie, the upright page's
// rows run. If they need no turn, the lines of its sample keep their readings.
func (s *scan) orient(ctx context.Context, lines []*line, axis float64) (quarters int, err error) {
	sample := slices.DeleteFunc(slices.Clone(lines), (*line).isTall)
	slices.SortStableFunc(sample, func(a, b *line) int { return cmp.Compare(b.Width/b.Height, a.Width/a.Height) })
	// The very longest are often dotted rules.
	sample = sample[len(sample)/10:]
	sample = sample[:min(len(sample), sampledLines)]

	var cuts []cut
	var readings []reading
	best := -1.0
	for _, turn := range []int{0, 2} {
		var trial []cut
		for _, l := range sample {
			first := l.firstCut()
			trial = append(trial, cut{Region: first.Turned(turn), stretch: first.stretch})
		}
		read, err := s.recogniser.read(ctx, s.page, trial, s.recogniser.quick)
		if err != nil {
			return 0, err
		}
		var confidence, merit float64
		for _, r := range read {
			confidence, merit = confidence+r.confidence, merit+r.merit()
		}
		if merit > best {
			// A page as it was scanned has the benefit of the doubt.
			quarters, readings, cuts, best = turn, read, trial, merit*1.1
		}
		if confidence >= convincing*float64(len(read)) {
			break
		}
	}

	if quarters != 0 || math.Abs(axis) > math.Pi/4 {
		columns, err := s.inColumns(ctx, cuts, readings)
		if err != nil {
			return 0, err
		}
		if columns {
			quarters--
		}
	}
	if quarters == 0 {
		for i, l := range sample {
			l.reading = &readings[i]
		}
	}
	return quarters, nil
}

// inColumns tells a page set in columns from one of rows that lies on its side. The model reads
// both, but it reads a character stood upright better than one upside down.
func (s *scan) inColumns(ctx context.Context, lines []cut, readings []reading) (bool, error) {
	const enough = 16
	var cells []cut
	var characters []string
	for i, l := range lines {
		for _, c := range readings[i].characters {
			if r, _ := utf8.DecodeRuneInString(c.text); unicode.Is(unicode.Han, r) && len(characters) < enough {
				cell := l.Slice(c.place*l.Width-l.Height/2, c.place*l.Width+l.Height/2)
				cells = append(cells, cut{Region: cell.Turned(-1), stretch: 1}, cut{Region: cell.Turned(1), stretch: 1})
				characters = append(characters, c.text)
			}
		}
	}
	read, err := s.recogniser.read(ctx, s.page, cells, s.recogniser.quick)
	if err != nil {
		return false, err
	}
	lead := 0.0
	for i, want := range characters {
		if stood := read[2*i]; strings.Contains(stood.text, want) {
			lead += stood.confidence
		}
		if laid := read[2*i+1]; strings.Contains(laid.text, want) {
			lead -= laid.confidence
		}
	}
	return lead > float64(len(characters))/8, nil
}

// mainAxis is the direction, up to a half turn, in which most of the text runs.
func mainAxis(cores []core) float64 {
	var x, y float64
	for _, found := range cores {
		if found.elongation >= directional {
			sin, cos := math.Sincos(2 * found.axis)
			x, y = x+found.elongation*cos, y+found.elongation*sin
		}
	}
	rough := math.Atan2(y, x) / 2

	// The median is not swayed by a slanting stamp or watermark.
	type vote struct{ offset, weight float64 }
	var votes []vote
	total := 0.0
	for _, found := range cores {
		if offset := math.Remainder(found.axis-rough, math.Pi); found.elongation >= directional && math.Abs(offset) < math.Pi/4 {
			votes, total = append(votes, vote{offset, found.elongation}), total+found.elongation
		}
	}
	slices.SortFunc(votes, func(a, b vote) int { return cmp.Compare(a.offset, b.offset) })
	left := total / 2
	for _, v := range votes {
		if left -= v.weight; left <= 0 {
			rough += v.offset
			break
		}
	}
	// Of the two ends of a vertical axis, a column of characters runs towards the lower.
	if rough < -math.Pi/4 {
		rough += math.Pi
	}
	if skew := math.Remainder(rough, math.Pi/2); math.Abs(skew) < level {
		return rough - skew
	}
	return rough
}
