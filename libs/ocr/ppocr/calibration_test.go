package ppocr

import (
	"bytes"
	"encoding/json"
	"flag"
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goitalic"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"

	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/inference/onnx"
	"github.com/docmesh/docmesh/libs/inference/openvino"
	"github.com/docmesh/docmesh/libs/ocr/ocrtest"
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

var update = flag.Bool("update", false, "measure the models on drawn text and rewrite calibration.json")

func TestCalibrationCoversTheHeavyLayers(t *testing.T) {
	if *update {
		calibrationJSON = calibrate(t)
		require.NoError(t, os.WriteFile("calibration.json", calibrationJSON, 0o644))
	}
	g := loadGraphs(t)
	heavy := len(heavyLayers(g.detector)) + len(heavyLayers(g.body))

	layers, err := g.quantise()

	require.NoError(t, err)
	require.Equal(t, heavy, layers)
	require.Greater(t, layers, 30)
}

func loadGraphs(t *testing.T) *graphs {
	t.Helper()
	g, err := newGraphs(loadModels(t))
	require.NoError(t, err)
	return g
}

// heavyLayers leaves out depthwise convolutions, those on the picture itself, and the two tiny
// ones that follow each global mean.
func heavyLayers(model *onnx.Model) (layers []*onnx.Node) {
	const leastChannels = 12
	tiny := 0
	for _, node := range model.Nodes {
		switch {
		case isGlobalMean(node):
			tiny = 2
		case node.Operator != "Conv":
		case tiny > 0:
			tiny--
		case model.Shape(node.Inputs[1])[1] >= leastChannels:
			layers = append(layers, node)
		}
	}
	return layers
}

func calibrate(t *testing.T) []byte {
	t.Helper()
	g := loadGraphs(t)
	calibration := onnx.Calibration{}
	detector, body := observe(t, g.detector, calibration), observe(t, g.body, calibration)
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		page, lines := randomPage(t, random, g.classes)
		side := 32 * (8 + random.IntN(12))
		detector(alone(page.Sample(page.Bounds(), side, side)))
		for _, line := range lines {
			height := []int{quickHeight, carefulHeight}[random.IntN(2)]
			body(alone(cut{Region: line, stretch: 0.7 + 0.7*random.Float64()}.draw(page, height)))
		}
	}
	for _, seen := range calibration {
		for _, values := range [][]float32{seen.Low, seen.High, seen.Mean} {
			for i, value := range values {
				rounded, err := strconv.ParseFloat(strconv.FormatFloat(float64(value), 'g', 2, 32), 32)
				require.NoError(t, err)
				values[i] = float32(rounded)
			}
		}
	}
	data, err := json.Marshal(calibration)
	require.NoError(t, err)
	return append(bytes.ReplaceAll(data, []byte("},"), []byte("},\n")), '\n')
}

// alone is a batch of one picture.
func alone(picture *raster.Raster) inference.Tensor {
	var c canvas
	c.reset(1, picture.Width, picture.Height)
	c.paste(0, 0, picture, 0, picture.Width, 1)
	return c.tensor()
}

// observe returns a function that runs model and widens calibration by what its heavy layers are given.
func observe(t *testing.T, model *onnx.Model, calibration onnx.Calibration) func(inference.Tensor) {
	t.Helper()
	var ranges []onnx.Range
	model.Outputs = nil
	for i, layer := range heavyLayers(model) {
		channels := int(model.Shape(layer.Inputs[1])[1])
		ranges = append(ranges, onnx.Range{Low: make([]float32, channels), High: make([]float32, channels), Mean: make([]float32, channels)})
		calibration[model.Fingerprint(layer)] = ranges[i]
		for _, summary := range []string{"ReduceMin", "ReduceMax", "ReduceMean"} {
			name := summary + "/" + strconv.Itoa(i)
			model.Add(summary, name, layer.Inputs[0]).SetInts("axes", 0, 2, 3)
			model.Outputs = append(model.Outputs, name)
		}
	}
	runtime, err := openvino.New()
	require.NoError(t, err)
	session, err := runtime.Compile(model.Bytes(), inference.Options{Threads: 1, Exact: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, session.Close()) })
	var runs float32
	return func(input inference.Tensor) {
		runs++
		outputs, err := session.Run(input)
		require.NoError(t, err)
		for i, seen := range ranges {
			for channel := range seen.Low {
				seen.Low[channel] = min(seen.Low[channel], outputs[3*i].Data[channel])
				seen.High[channel] = max(seen.High[channel], outputs[3*i+1].Data[channel])
				seen.Mean[channel] += (outputs[3*i+2].Data[channel] - seen.Mean[channel]) / runs
			}
		}
	}
}

// randomPage draws random text in assorted fonts, colours and sizes, with rules and noise.
func randomPage(t *testing.T, random *rand.Rand, classes []string) (*raster.Raster, []raster.Region) {
	t.Helper()
	const side = 640
	shade := func(from, spread int) color.Color {
		base := from + random.IntN(spread)
		tint := func() uint8 { return uint8(min(max(base+int(random.NormFloat64()*25), 0), 255)) }
		return color.RGBA{tint(), tint(), tint(), 255}
	}
	paper, ink := color.Color(color.White), color.Color(color.Black)
	if random.IntN(3) > 0 {
		paper, ink = shade(180, 75), shade(0, 110)
	}
	if random.IntN(6) == 0 {
		paper, ink = ink, paper
	}
	page := ocrtest.Sheet(side, side, paper)
	var lines []raster.Region
	for y := 0; y < side-100; {
		size := 12 + random.IntN(36)
		pen, alphabet := ocrtest.NewPen(t, float64(size)), classes[1:]
		pen.Weight *= 2 * random.Float64()
		if random.IntN(2) == 0 {
			fonts := [][]byte{goregular.TTF, gobold.TTF, goitalic.TTF, gomono.TTF}
			pen = ocrtest.NewFontPen(t, fonts[random.IntN(len(fonts))], float64(size))
			alphabet = slices.Concat(classes[1:95], strings.Split(strings.Repeat("etaoin shrdlu 0123 ", 8), ""))
		}
		pen.Colour = ink
		y += size + random.IntN(size)
		left := random.IntN(100)
		right := left
		for end := min(left+size*(1+random.IntN(20)), side-size); right < end; {
			right = pen.Write(page, right, y, alphabet[random.IntN(len(alphabet))])
		}
		if random.IntN(5) == 0 {
			draw.Draw(page, image.Rect(0, y+size/5, side, y+size/5+2), image.NewUniform(ink), image.Point{}, draw.Src)
		}
		box := image.Rect(left, y-size*9/10, max(right, left+size), y+size/5).Inset(-random.IntN(size / 4))
		lines = append(lines, raster.RegionOf(box).Turned(2*(random.IntN(8)/7)))
	}
	noise := 20 * math.Pow(random.Float64(), 3)
	for i := range page.Pix {
		if i%4 != 3 {
			page.Pix[i] = uint8(min(max(float64(page.Pix[i])+random.NormFloat64()*noise, 0), 255))
		}
	}
	return raster.From(page), lines
}
