package ppocr

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/ocr"
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

const (
	// widthStep keeps the shapes few, because a runtime prepares and keeps kernels for each.
	widthStep = 32
	// blank is the class of a step that starts no character.
	blank = 0
)

var recogniserInput = newNormaliser([3]float32{0.5, 0.5, 0.5}, [3]float32{0.5, 0.5, 0.5})

// recogniser reads pictures of single lines, all of one height.
type recogniser struct {
	session inference.Session
	height  int
	// classes are the blank, the dictionary and the space.
	classes []string
	input   []float32
}

// reading is what a recogniser made of a line.
type reading struct {
	text string
	// confidence is the mean probability of the characters, and weakest the least of any step.
	confidence, weakest float64
	// places are the middles of the characters, as fractions of the line's width.
	places []float64
}

// merit prefers, of two readings of the same pixels, the one with more that is sure.
func (r reading) merit() float64 {
	return math.Pow(r.confidence, 4) * math.Sqrt(float64(len(r.places)))
}

// hanShare is the share of the characters that are Chinese or Japanese.
func (r reading) hanShare() float64 {
	count := 0
	for _, character := range r.text {
		if ocr.Unspaced(character) {
			count++
		}
	}
	return float64(count) / float64(max(utf8.RuneCountInString(r.text), 1))
}

// crop draws a line for this recogniser, its width multiplied by stretch.
func (r *recogniser) crop(page *raster.Raster, line raster.Region, stretch float64) *raster.Raster {
	return page.Sample(line, roundUp(line.Width/line.Height*float64(r.height)*stretch-widthStep/4, widthStep), r.height)
}

func (r *recogniser) read(line *raster.Raster) (reading, error) {
	r.input = recogniserInput.planes(r.input[:0], line)
	outputs, err := r.session.Run(inference.Tensor{Shape: []int64{1, 3, int64(line.Height), int64(line.Width)}, Data: r.input})
	if err != nil {
		return reading{}, fmt.Errorf("recognise line: %w", err)
	}
	probabilities := outputs[0]
	if classes := probabilities.Shape[len(probabilities.Shape)-1]; int(classes) != len(r.classes) {
		return reading{}, fmt.Errorf("recognise line: the model has %d classes but its dictionary gives %d: use files that belong together",
			classes, len(r.classes))
	}
	steps := make([]step, len(probabilities.Data)/len(r.classes))
	for i := range steps {
		steps[i] = likeliest(probabilities.Data[i*len(r.classes):][:len(r.classes)])
	}
	return decode(steps, r.classes), nil
}

// step is the likeliest class at one position along a line.
type step struct {
	class       int
	probability float32
}

func likeliest(probabilities []float32) step {
	best := step{len(probabilities) - 1, probabilities[len(probabilities)-1]}
	for class := 0; class < len(probabilities) && best.probability <= 0.5; class++ {
		if probabilities[class] > best.probability {
			best = step{class, probabilities[class]}
		}
	}
	return best
}

// decode collapses repeats and drops blanks.
func decode(steps []step, classes []string) reading {
	var text strings.Builder
	result := reading{weakest: 1}
	for start, end := 0, 0; start < len(steps); start = end {
		class, probability := steps[start].class, float32(0)
		for end = start; end < len(steps) && steps[end].class == class; end++ {
			probability = max(probability, steps[end].probability)
		}
		if class == blank {
			continue
		}
		text.WriteString(classes[class])
		if classes[class] != " " {
			result.confidence += float64(probability)
			result.weakest = min(result.weakest, float64(probability))
			result.places = append(result.places, float64(start+end)/2/float64(len(steps)))
		}
	}
	result.text = ocr.JoinWords(strings.Fields(text.String()))
	result.confidence /= float64(max(len(result.places), 1))
	return result
}
