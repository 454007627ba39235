package ppocr

import (
	"context"
)

const (
	// Every line is first read quickHeight rows high, and those in doubt again at carefulHeight.
	quickHeight   = 32
	carefulHeight = 48

	// A reading is in doubt if a character is less likely than doubtful, or it is denser than crowded.
	doubtful = 0.6
	crowded  = 0.72
	// Lines are stretched or squeezed towards quickDensity, and for a second look to carefulDensity.
	quickDensity   = 0.56
	carefulDensity = 0.42
	minStretch     = 0.9
	maxStretch     = 1.6

	// A line less confident than legible is taken for a picture or a smudge.
	legible = 0.5
	// tall is the height over width from which a line may run up or down the page.
	tall = 1.5
)

func (l *line) isTall() bool { return l.Height >= tall*l.Width }

// firstCut takes a tall line for a column of characters, which the model reads lying on its side.
func (l *line) firstCut(stretch float64) cut {
	if l.isTall() {
		return cut{Region: l.Turned(1), stretch: 1}
	}
	if l.Width < longLine*l.Height {
		stretch = max(stretch, 1)
	}
	return cut{Region: l.Region, stretch: stretch}
}

// secondCuts are the other ways of drawing a line that are worth their cost, given its first reading.
func (l *line) secondCuts(first cut) (cuts []cut) {
	read := l.reading
	doubted := len(read.characters) == 0 || read.weakest < doubtful || read.density > crowded
	again := cut{Region: first.Region}
	// The height grows by half, and the width with it unless the characters need less.
	again.stretch = max(first.stretch*read.density/carefulDensity*quickHeight/carefulHeight, 0.8)
	if !l.isTall() {
		again.Height = max(l.Height, (l.Height+l.detectedHeight)/2)
		again.stretch *= again.Height / l.Height
	}
	if doubted {
		cuts = append(cuts, again)
	}
	if l.sealed {
		again.withoutRed = true
		cuts = append(cuts, again)
	}
	if l.isTall() && (read.confidence < convincing || len(read.characters) < 2) {
		cuts = append(cuts, cut{Region: l.Turned(-1), stretch: 1}, cut{Region: l.Region, stretch: 1})
	}
	return cuts
}

// read gives each line its best reading. Those that have one had it from a cut without stretch.
func (s *scan) read(ctx context.Context, lines []*line, stretch float64) error {
	firsts := make([]cut, len(lines))
	var cuts []cut
	var owners []*line
	for i, l := range lines {
		if firsts[i] = l.firstCut(1); l.reading == nil {
			firsts[i] = l.firstCut(stretch)
			cuts, owners = append(cuts, firsts[i]), append(owners, l)
		}
	}
	if err := s.improve(ctx, cuts, owners, quickHeight); err != nil {
		return err
	}
	cuts, owners = nil, nil
	for i, l := range lines {
		for _, second := range l.secondCuts(firsts[i]) {
			cuts, owners = append(cuts, second), append(owners, l)
		}
	}
	return s.improve(ctx, cuts, owners, carefulHeight)
}

// improve reads each cut, and gives the reading to its owner unless that has a better one.
func (s *scan) improve(ctx context.Context, cuts []cut, owners []*line, height int) error {
	readings, err := s.recogniser.read(ctx, s.page, cuts, height)
	for i := range readings {
		if l := owners[i]; l.reading == nil || readings[i].merit() > l.reading.merit() {
			l.reading = &readings[i]
		}
	}
	return err
}

// fittingStretch is the stretch at which lines like those read would have room for their characters and no more.
func fittingStretch(readings []reading) float64 {
	density := 0.0
	for _, read := range readings {
		density += read.density / float64(len(readings))
	}
	return min(max(density/quickDensity, minStretch), maxStretch)
}
