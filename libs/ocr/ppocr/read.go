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

	// A first look gives each stroke strokeColumns columns, which suits letters and Chinese alike,
	// within the stretches that the model reads well.
	strokeColumns = 10
	minStretch    = 0.8
	maxStretch    = 1.6

	// A reading is in doubt if a character is less likely than doubtful, or it is denser than crowded.
	doubtful = 0.6
	crowded  = 0.7
	// A second look is stretched towards carefulDensity, or for a shaky number by roomier.
	carefulDensity = 0.42
	roomier        = 1.35
	// laterLook is the benefit of the doubt that a second look has over the first.
	laterLook = 1.02

	// A line less confident than legible is taken for a picture or a smudge.
	legible = 0.5
	// tall is the height over width from which a line may run up or down the page.
	tall = 1.5
)

func (l *line) isTall() bool { return l.Height >= tall*l.Width }

// firstCut takes a tall line for a column of characters, which the model reads lying on its side.
func (l *line) firstCut() cut {
	if l.isTall() {
		return cut{Region: l.Turned(1), stretch: 1}
	}
	least := minStretch
	if l.Width < longLine*l.Height || l.strokes == 0 {
		least = 1
	}
	return cut{Region: l.Region, stretch: min(max(strokeColumns*l.strokes/quickHeight, least), maxStretch)}
}

func (l *line) isLegible() bool { return l.reading.confidence >= legible }

func (l *line) doubted() bool {
	return len(l.reading.characters) == 0 || l.reading.weakest < doubtful || l.reading.density() > crowded
}

// widerCuts give a number more room, if nothing else about its line is in doubt.
func (l *line) widerCuts() []cut {
	if !l.reading.shakyNumber || l.doubted() {
		return nil
	}
	wider := l.firstCut()
	wider.stretch *= roomier
	return []cut{wider}
}

// carefulCuts are the other ways of drawing a line that are worth their cost, given its first reading.
func (l *line) carefulCuts() (cuts []cut) {
	read, again := l.reading, l.firstCut()
	if !l.isTall() {
		again.Height = max(l.Height, (l.Height+l.detectedHeight)/2)
	}
	natural := again.Width / again.Height * carefulHeight
	again.stretch = max(float64(read.symbols*stepWidth)/carefulDensity/natural, minStretch)
	if read.shakyNumber {
		again.stretch = max(again.stretch, 1)
	}
	if l.doubted() {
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
func (s *scan) glance(ctx context.Context, lines []*line) error {
	return s.improve(ctx, lines, s.recogniser.quick, func(l *line) []cut {
		if l.reading != nil {
			return nil
		}
		return []cut{l.firstCut()}
	})
}

// review takes a second look at the lines in doubt.
func (s *scan) review(ctx context.Context, lines []*line) error {
	if err := s.improve(ctx, lines, s.recogniser.quick, (*line).widerCuts); err != nil {
		return err
	}
	return s.improve(ctx, lines, s.recogniser.careful, (*line).carefulCuts)
}

// improve reads the cuts of each line, and gives the line a reading unless it has a better one.
func (s *scan) improve(ctx context.Context, lines []*line, with look, cutsOf func(*line) []cut) error {
	var cuts []cut
	var owners []*line
	for _, l := range lines {
		for _, c := range cutsOf(l) {
			cuts, owners = append(cuts, c), append(owners, l)
		}
	}
	readings, err := s.recogniser.read(ctx, s.page, cuts, with)
	for i := range readings {
		if l := owners[i]; l.reading == nil || readings[i].merit()*laterLook > l.reading.merit() {
			l.reading = &readings[i]
		}
	}
	return err
}
