package ppocr

import (
	"context"
)

const (
	// Every line is first read quickHeight rows high, and those in doubt again at carefulHeight.
	quickHeight   = 32
	carefulHeight = 48

	// stepWidth columns of a line give one step of the reading.
	stepWidth = 8

	// A reading is in doubt if a character is less likely than doubtful, or it is denser than crowded.
	doubtful = 0.6
	crowded  = 0.7
	// Lines are stretched or squeezed towards quickDensity, and for a second look to carefulDensity.
	quickDensity   = 0.56
	carefulDensity = 0.42
	minStretch     = 0.8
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
func (l *line) secondCuts() (cuts []cut) {
	read := l.reading
	doubted := len(read.characters) == 0 || read.weakest < doubtful || read.density() > crowded
	again := l.firstCut(1)
	if !l.isTall() {
		again.Height = max(l.Height, (l.Height+l.detectedHeight)/2)
	}
	natural := again.Width / again.Height * carefulHeight
	again.stretch = max(float64(read.symbols*stepWidth)/carefulDensity/natural, 0.8)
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

// glance gives a first reading to each line that has none.
func (s *scan) glance(ctx context.Context, lines []*line, stretch float64) error {
	var cuts []cut
	var owners []*line
	for _, l := range lines {
		if l.reading == nil {
			cuts, owners = append(cuts, l.firstCut(stretch)), append(owners, l)
		}
	}
	return s.improve(ctx, cuts, owners, quickHeight)
}

// review takes a second look at the lines in doubt.
func (s *scan) review(ctx context.Context, lines []*line) error {
	var cuts []cut
	var owners []*line
	for _, l := range lines {
		for _, second := range l.secondCuts() {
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
		density += read.density() / float64(len(readings))
	}
	return min(max(density/quickDensity, minStretch), maxStretch)
}
