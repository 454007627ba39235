package ppocr

import (
	"math"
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
	result := reading{weakest: 1, steps: len(steps)}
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

// merit prefers, of two readings of the same print, the one with more that is sure.
func (r reading) merit() float64 {
	return r.confidence * r.confidence * math.Sqrt(float64(len(r.characters)))
}
