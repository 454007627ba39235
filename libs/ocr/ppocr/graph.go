package ppocr

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/inference/onnx"
	"github.com/docmesh/docmesh/libs/ocr/models"
)

// calibrationJSON is written by `go test -run TestCalibration -update`.
//
//go:embed calibration.json
var calibrationJSON []byte

// graphs are the published models, rewritten for speed.
type graphs struct {
	detector *onnx.Model
	// body turns a line of any height into features, one vector for each step along it.
	body *onnx.Model
	// classes are the blank, the dictionary and the space.
	classes []string
	// The last projection of the body scores the classes: features × matrix + bias.
	features     string
	matrix, bias []float32
}

var errUnknownGraph = errors.New("the models are not laid out like PP-OCRv6: use the published ones")

// The detector's normalisation, for blue, green and red.
var detectorMean, detectorDeviation = [3]float32{0.485, 0.456, 0.406}, [3]float32{0.229, 0.224, 0.225}

func newGraphs(set *models.Set) (*graphs, error) {
	g := &graphs{}
	var err error
	if g.detector, err = onnx.Parse(set.Detector); err != nil {
		return nil, fmt.Errorf("detector: %w", err)
	}
	if g.body, err = onnx.Parse(set.Recogniser); err != nil {
		return nil, fmt.Errorf("recogniser: %w", err)
	}
	dictionary := set.Dictionary
	if dictionary == nil {
		dictionary = strings.Split(strings.TrimSuffix(g.body.Metadata["character"], "\n"), "\n")
	}
	g.classes = slices.Concat([]string{""}, dictionary, []string{" "})
	g.detector.Simplify()
	g.body.Simplify()
	flattenEnlargements(g.detector)
	if err := cmp.Or(
		takePixels(g.detector, detectorMean, detectorDeviation),
		takePixels(g.body, [3]float32{0.5, 0.5, 0.5}, [3]float32{0.5, 0.5, 0.5}),
		g.freeHeight(),
	); err != nil {
		return nil, err
	}
	return g, g.findProjection()
}

// freeHeight lets the body take lines of any height. Only its last pooling assumes 48 rows,
// and the model was trained on lines of 32 as well.
func (g *graphs) freeHeight() error {
	index := slices.IndexFunc(g.body.Nodes, func(node *onnx.Node) bool { return node.Operator == "AveragePool" })
	if index < 0 {
		return errUnknownGraph
	}
	pool := g.body.Nodes[index]
	mean := &onnx.Node{Operator: "ReduceMean", Inputs: pool.Inputs, Outputs: []string{"one_row"}}
	pool.SetInts("kernel_shape", 1, 2).SetInts("strides", 1, 2).Inputs = mean.Outputs
	g.body.Nodes = slices.Insert(g.body.Nodes, index, mean.SetInts("axes", 2))
	return nil
}

func (g *graphs) findProjection() error {
	var projection *onnx.Node
	var bias []float32
	for _, node := range g.body.Nodes {
		switch {
		case node.Operator == "MatMul":
			projection, bias = node, nil
		case node.Operator == "Add" && bias == nil:
			bias, _ = g.body.Floats(node.Inputs[1])
		}
	}
	if projection == nil {
		return errUnknownGraph
	}
	matrix, shape := g.body.Floats(projection.Inputs[1])
	if len(shape) != 2 || len(bias) != int(shape[1]) {
		return errUnknownGraph
	}
	if classes := len(bias); classes != len(g.classes) {
		return fmt.Errorf("the recogniser has %d classes but its dictionary gives %d: use files that belong together", classes, len(g.classes))
	}
	g.features, g.matrix, g.bias = projection.Inputs[0], matrix, bias
	return nil
}

// splitHead ends the body with its features and the scores of a shortlist. The projection onto
// all the thousands of classes becomes a model of its own, which gives their probabilities.
func (g *graphs) splitHead() (head *onnx.Model, list shortlist) {
	head = onnx.New(11, "steps", -1, int64(len(g.matrix)/len(g.bias)))
	project(head, "scores", "steps", g.matrix, g.bias)
	head.Outputs = []string{head.Add("Softmax", "probabilities", "scores").SetInt("axis", 1).Output()}

	list, matrix, bias := newShortlist(g.classes, g.matrix, g.bias)
	project(g.body, "shortlist", g.features, matrix, bias)
	g.body.Outputs = []string{g.features, "shortlist"}
	return head, list
}

// pickInBody ends the body with the likeliest class of each step and its probability, so that
// two numbers for a step leave a GPU, and not one for every class.
func (g *graphs) pickInBody() {
	m := g.body
	project(m, "scores", g.features, g.matrix, g.bias)
	m.Add("Softmax", "probabilities", "scores").SetInt("axis", 2)
	m.Add("ArgMax", "likeliest", "probabilities").SetInt("axis", 2)
	m.Outputs = []string{m.AddFloats("class", "likeliest"), m.Add("ReduceMax", "probability", "probabilities").SetInts("axes", 2).Output()}
}

// project adds output = input × matrix + bias.
func project(model *onnx.Model, output, input string, matrix, bias []float32) {
	columns := int64(len(bias))
	model.Add("MatMul", output+"/product", input, onnx.SetConstant(model, output+"/matrix", matrix, int64(len(matrix))/columns, columns))
	model.Add("Add", output, output+"/product", onnx.SetConstant(model, output+"/bias", bias, columns))
}

// quantise makes the heavy layers 8-bit, if they have the weights that were calibrated.
func (g *graphs) quantise() (layers int, err error) {
	var calibration onnx.Calibration
	if err := json.Unmarshal(calibrationJSON, &calibration); err != nil {
		return 0, fmt.Errorf("read calibration: %w", err)
	}
	return g.detector.Quantise(calibration) + g.body.Quantise(calibration), nil
}
