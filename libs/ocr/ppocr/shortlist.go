package ppocr

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// shortlist settles most steps from about a thousand classes: the blank, alphabets, digits and
// signs. Scoring all the classes would add a third to the cost of a line.
type shortlist struct {
	classes []int
	// spread is the deviation of all the scores that a feature vector of length 1 gives.
	spread float64
}

// A step is settled if the best class of the shortlist stands this many deviations above the
// mean of all classes. A Chinese character can beat a higher blank than a letter, so a line that
// may hold one, having a step below foreign, is held to more.
const (
	foreign      = 7.0
	settled      = 9.5
	settledMixed = 11.5
)

func isShortlisted(r rune) bool {
	return unicode.In(r, unicode.Latin, unicode.Greek, unicode.Digit, unicode.Punct, unicode.Sc, unicode.Space) ||
		r <= unicode.MaxLatin1 || strings.ContainsRune("□■☐☑☒✓√○●→←≤≥℃™～＋＝", r)
}

// newShortlist picks its columns from the full projection. The scores that they give are less
// the mean of all classes.
func newShortlist(classes []string, matrix, bias []float32) (list shortlist, shortMatrix, shortBias []float32) {
	for class, text := range classes {
		if r, _ := utf8.DecodeRuneInString(text); class == blank || isShortlisted(r) {
			list.classes = append(list.classes, class)
		}
	}
	pick := func(to, row []float32) (picked []float32, variance float64) {
		var sum, squares float64
		for _, value := range row {
			sum, squares = sum+float64(value), squares+float64(value*value)
		}
		mean := sum / float64(len(row))
		for _, class := range list.classes {
			to = append(to, row[class]-float32(mean))
		}
		return to, squares/float64(len(row)) - mean*mean
	}
	for row := range slices.Chunk(matrix, len(classes)) {
		var variance float64
		shortMatrix, variance = pick(shortMatrix, row)
		list.spread += variance * float64(len(classes)) / float64(len(matrix))
	}
	list.spread = math.Sqrt(list.spread)
	shortBias, _ = pick(nil, bias)
	return list, shortMatrix, shortBias
}

// settle gives each step its best class of the shortlist, and queues the steps that need all classes.
func (l shortlist) settle(features, scores []float32, open *queue) []step {
	count := len(scores) / len(l.classes)
	size := len(features) / count
	steps := make([]step, count)
	standing := make([]float64, count)
	for i := range steps {
		row := scores[i*len(l.classes):][:len(l.classes)]
		best := 0
		for n, score := range row {
			if score > row[best] {
				best = n
			}
		}
		var total, squares float64
		for _, score := range row {
			if behind := score - row[best]; behind > -10 {
				total += math.Exp(float64(behind))
			}
		}
		for _, feature := range features[i*size:][:size] {
			squares += float64(feature * feature)
		}
		steps[i] = step{l.classes[best], float32(1 / total)}
		standing[i] = float64(row[best]) / (l.spread * math.Sqrt(squares))
	}
	needed := settled
	if slices.Min(standing) < foreign {
		needed = settledMixed
	}
	for i := range steps {
		if standing[i] < needed {
			open.steps, open.features = append(open.steps, &steps[i]), append(open.features, features[i*size:][:size]...)
		}
	}
	return steps
}
