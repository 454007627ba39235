package ppocr

import (
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/inference/onnx"
	"github.com/docmesh/docmesh/libs/inference/onnxruntime"
	"github.com/docmesh/docmesh/libs/ocr/ocrtest"
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

func TestPackCoversEachLineInOrder(t *testing.T) {
	const overlap = 64
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		widths, longest := make([]int, random.IntN(60)), 1+random.IntN(500)
		for i := range widths {
			widths[i] = (4 + random.IntN(longest)) * stepWidth
		}
		covered := make([]int, len(widths))
		for _, strip := range pack(widths, quickWidth, overlap) {
			require.LessOrEqual(t, len(strip), mostPieces)
			free := 0
			for _, p := range strip {
				require.Equal(t, []int{free, max(covered[p.line]-overlap, 0)}, []int{p.at, p.from})
				require.True(t, p.width() == widths[p.line] || p.width() >= 2*overlap)
				require.LessOrEqual(t, p.at+p.width(), quickWidth)
				covered[p.line], free = p.to, p.at+p.width()+spacing
			}
		}
		require.Equal(t, widths, covered)
	}
}

// letters are classes, and spell turns them into sure steps. A _ is a blank, and a ? an unsure one.
var letters = strings.Split("_0123456789abcdefx", "")

func spell(text string) (steps []step) {
	for letter := range strings.SplitSeq(text, "") {
		if class := slices.Index(letters, letter); class >= 0 {
			steps = append(steps, step{class, 1})
		} else {
			steps = append(steps, step{blank, 0.6})
		}
	}
	return steps
}

func TestSpliceNeitherDropsNorRepeatsAtTheSeam(t *testing.T) {
	for _, pieces := range [][2]string{
		{"a_" + "b_c_d__x", "x_c_d_e_" + "f"},
		{"a_" + "b_c_d_e_", "__c__de_" + "f"},
		{"a_" + "b_c__de_", "x_c_d_e_" + "f"},
	} {
		assert.Equal(t, "abcdef", decode(splice(spell(pieces[0]), spell(pieces[1]), 2), letters).text, pieces)
	}
}

func TestShakyNumbers(t *testing.T) {
	for text, shaky := range map[string]bool{
		"3_0_00": true, "5400_0": true, "22_?_00": true,
		"3__0__0__0": false, "1234567": false, "a?b": false, "1_?_a____2": false,
	} {
		assert.Equal(t, shaky, hasShakyNumber(spell(text), letters), text)
	}
}

func runOnce(t *testing.T, model *onnx.Model, input inference.Tensor) []float32 {
	t.Helper()
	runtime, err := onnxruntime.New()
	require.NoError(t, err)
	session, err := runtime.Compile(model.Bytes(), inference.Options{Threads: 1})
	require.NoError(t, err)
	defer session.Close()
	outputs, err := session.Run(input)
	require.NoError(t, err)
	return slices.Clone(outputs[0].Data)
}

func word(t *testing.T, text string, height int, paper, ink color.Color) *raster.Raster {
	t.Helper()
	sheet, pen := ocrtest.Sheet(128, height, paper), ocrtest.NewPen(t, 24)
	pen.Colour = ink
	pen.Write(sheet, 4, 25, text)
	return raster.From(sheet)
}

func TestNeighboursOnAStripAreKeptApart(t *testing.T) {
	g := loadGraphs(t)
	require.NoError(t, isolatePieces(g.body))
	g.body.Outputs = []string{g.features}
	// change is how far the features of one word move when its neighbour, which has the given tag, is another.
	change := func(tag byte) (squares float64) {
		var strips canvas
		strips.reset(2, 320, quickHeight)
		for i, neighbour := range []*raster.Raster{
			word(t, "lOOl IO", quickHeight, color.White, color.Black), word(t, "合同生效", quickHeight, color.Black, color.White),
		} {
			strips.paste(i, 0, word(t, "10 500.01", quickHeight, color.White, color.Black), 0, 128, 1)
			strips.paste(i, 128+spacing, neighbour, 0, 128, tag)
		}
		features := runOnce(t, g.body, strips.tensor())
		first, second := features[:len(features)/2], features[len(features)/2:]
		for i, feature := range first[:len(first)*128/320] {
			squares += float64((feature - second[i]) * (feature - second[i]))
		}
		return math.Sqrt(squares)
	}
	// One convolution still reaches across, from the outermost step of a piece to that of the next.
	apart, joined := change(2), change(1)
	assert.Less(t, apart, joined/10)
}

func TestTheRewrittenDetectorGivesWhatThePublishedOneDoes(t *testing.T) {
	picture := word(t, "Total 1,500", 64, color.RGBA{250, 230, 180, 255}, color.RGBA{20, 40, 160, 255})
	planes := inference.Tensor{Shape: []int64{1, 3, 64, 128}}
	for plane := range 3 {
		for i := 2 - plane; i < len(picture.Pix); i += 4 {
			planes.Data = append(planes.Data, (float32(picture.Pix[i])/255-detectorMean[plane])/detectorDeviation[plane])
		}
	}
	published, err := onnx.Parse(loadModels(t).Detector)
	require.NoError(t, err)
	want := runOnce(t, published, planes)
	require.Greater(t, slices.Max(want), float32(0.5))

	rewritten := loadGraphs(t).detector
	require.Equal(t, "DepthToSpace", rewritten.Producer(rewritten.Outputs[0]).Operator)
	assert.InDeltaSlice(t, want, runOnce(t, rewritten, alone(picture)), 0.001)
}
