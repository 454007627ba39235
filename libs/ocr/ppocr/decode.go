package ppocr

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/docmesh/docmesh/libs/ocr"
)

// blank is the class of a step that starts no character.
const blank = 0

// step is the likeliest class at one position along a line.
type step struct {
	class       int
	probability float32
}

func likeliest(probabilities []float32) step {
	var best step
	for class := 0; class < len(probabilities) && best.probability <= 0.5; class++ {
		if probabilities[class] > best.probability {
			best = step{class, probabilities[class]}
		}
	}
	return best
}

// reading is what the recogniser made of a line.
type reading struct {
	text string
	// characters leaves the spaces out.
	characters []character
	// confidence is the mean probability of the characters, and weakest that of the least sure letter or digit.
	confidence, weakest float64
	// symbols counts the characters and the spaces, and steps the places that there were for them.
	symbols, steps int
	// shakyNumber is true if a number may have lost a digit or its point.
	shakyNumber bool
}

// density near 1 means that there was no room for every character.
func (r reading) density() float64 { return float64(r.symbols) / float64(r.steps) }

type character struct {
	text string
	// place is its middle, as a fraction of the line's width.
	place float64
}

// decode collapses repeats and drops blanks.
func decode(steps []step, classes []string) reading {
	var text strings.Builder
	result := reading{weakest: 1, steps: len(steps), shakyNumber: hasShakyNumber(steps, classes)}
	for end := 0; end < len(steps); {
		start, class, probability := end, steps[end].class, 0.0
		for ; end < len(steps) && steps[end].class == class; end++ {
			probability = max(probability, float64(steps[end].probability))
		}
		if class == blank {
			continue
		}
		text.WriteString(classes[class])
		result.symbols++
		if strings.TrimSpace(classes[class]) == "" {
			continue
		}
		result.characters = append(result.characters, character{classes[class], float64(start+end) / 2 / float64(len(steps))})
		result.confidence += probability
		if r, _ := utf8.DecodeRuneInString(classes[class]); unicode.IsLetter(r) || unicode.IsDigit(r) {
			result.weakest = min(result.weakest, probability)
		}
	}
	result.text = ocr.JoinWords(strings.Fields(text.String()))
	result.confidence /= float64(max(len(result.characters), 1))
	return result
}

// hasShakyNumber looks for the two slips that leave a reading confident. Equal digits need a
// blank step between them, so they run together where a digit has no more than two steps.
// And a faint decimal point shows only as a doubt about a step between two digits.
func hasShakyNumber(steps []step, classes []string) bool {
	const (
		// Digits this many steps apart may be of one number.
		reach = 5
		sure  = 0.8
	)
	// The last digit was at step last, and ended a run of tight digits with or without a repeat.
	last, tight, repeat := -reach-1, 0, false
	for i, here := range steps {
		if text := classes[here.class]; len(text) != 1 || text[0] < '0' || text[0] > '9' {
			continue
		}
		apart := i - last
		same := apart <= reach && steps[last].class == here.class
		switch {
		case apart <= reach && !same && slices.ContainsFunc(steps[last+1:i], func(between step) bool { return between.probability < sure }):
			return true
		case apart > 2:
			tight, repeat = 1, false
		case same && apart == 1:
			repeat = true
		default:
			tight, repeat = tight+1, repeat || same
		}
		if last = i; repeat && tight >= 3 {
			return true
		}
	}
	return false
}

// merit prefers, of two readings of the same print, the one with more that is sure.
func (r reading) merit() float64 {
	return r.confidence * r.confidence * math.Sqrt(float64(len(r.characters)))
}
