package ppocr

import (
	"slices"

	"github.com/docmesh/docmesh/libs/inference/onnx"
)

// flattenEnlargements rewrites the two transposed convolutions that end the detector, each of which
// makes four pixels of one. As pointwise convolutions that keep the new pixels side by side in
// their channels, they give the same values several times faster.
func flattenEnlargements(m *onnx.Model) {
	last := m.Nodes[max(len(m.Nodes)-4, 0):]
	var operators []string
	for _, node := range last {
		operators = append(operators, node.Operator)
	}
	if !slices.Equal(operators, []string{"ConvTranspose", "Relu", "ConvTranspose", "Sigmoid"}) || !doubles(m, last[0]) || !doubles(m, last[2]) {
		return
	}
	flatten(m, last[0], 1)
	flatten(m, last[2], 2)
	m.Outputs = []string{m.Add("DepthToSpace", "likelihood", last[3].Output()).SetInt("blocksize", 4).Output()}
}

func doubles(m *onnx.Model, node *onnx.Node) bool {
	two, shape := []int64{2, 2}, m.Shape(node.Inputs[1])
	return len(node.Inputs) == 3 && len(shape) == 4 && slices.Equal(shape[2:], two) && slices.Equal(node.Ints("strides"), two)
}

// flatten rewrites a transposed convolution whose input holds side by side pixels in its channels, row by row.
func flatten(m *onnx.Model, node *onnx.Node, side int) {
	weights, shape := m.Floats(node.Inputs[1])
	bias, _ := m.Floats(node.Inputs[2])
	inputs, outputs, pixels := int(shape[0]), int(shape[1]), side*side
	flat := make([]float32, 4*pixels*outputs*pixels*inputs)
	for pixel := range pixels {
		for i, weight := range weights {
			input, output := i/4/outputs, i/4%outputs
			y, x := 2*(pixel/side)+i/2%2, 2*(pixel%side)+i%2
			flat[(((y*2*side+x)*outputs+output)*pixels+pixel)*inputs+input] = weight
		}
	}
	filters := int64(4 * pixels * outputs)
	node.Become("Conv", node.Inputs[0],
		onnx.SetConstant(m, node.Output()+"/flat", flat, filters, int64(pixels*inputs), 1, 1),
		onnx.SetConstant(m, node.Output()+"/repeated", slices.Repeat(bias, 4*pixels), filters),
	).SetInts("kernel_shape", 1, 1)
}
