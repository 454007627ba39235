package ppocr

import (
	"math"
	"slices"

	"github.com/docmesh/docmesh/libs/inference/onnx"
)

// isolatePieces lets the body read a strip as if each piece on it were alone. The tag of a column's
// first pixel numbers its piece from 1, and is 0 between pieces. The model has three ways to
// look along a line, and each is stopped at the ends of a piece.
func isolatePieces(m *onnx.Model) error {
	integers := func(name string, values ...int64) string {
		return onnx.SetConstant(m, name, values, int64(len(values)))
	}
	scalar := func(name string, value float32) string { return onnx.SetConstant(m, name, []float32{value}) }
	transpose := func(output, input string, order ...int64) string {
		return m.Add("Transpose", output, input).SetInts("perm", order...).Output()
	}
	// tags is batch × 1 × 1 × columns, for features that are stride pixels apart. inside is 1 on a piece.
	tags := func(name string, stride int64) (tags, inside string) {
		m.Add("Slice", name+"/bytes", m.Input, integers(name+"/from", 0, 0, pixelBytes-1), integers(name+"/to", 1, math.MaxInt32, pixelBytes),
			integers(name+"/axes", 1, 2, 3), integers(name+"/stride", 1, stride, 1))
		tags = transpose(name, m.AddFloats(name+"/floats", name+"/bytes"), 0, 1, 3, 2)
		return tags, m.Add("Min", name+"/inside", tags, scalar("one", 1)).Output()
	}
	same := func(name, a, b string) string { return m.AddFloats(name, m.Add("Equal", name+"/equal", a, b).Output()) }

	layers := m.Nodes
	m.Nodes = nil
	columns, inside := tags("column_tags", stepWidth/2)
	steps, stepsInside := tags("step_tags", stepWidth)
	numbers := make([]float32, mostPieces)
	for i := range numbers {
		numbers[i] = float32(i + 1)
	}
	// members is batch × 1 × pieces × columns.
	members := same("members", columns, onnx.SetConstant(m, "numbers", numbers, 1, 1, mostPieces, 1))
	m.Add("ReduceSum", "members/count", members).SetInts("axes", 3)
	m.Add("Max", "members/divisor", "members/count", scalar("one", 1))
	averager := m.Add("Div", "averager", members, "members/divisor").Output()
	spreader := transpose("spreader", members, 0, 1, 3, 2)
	m.Add("Sub", "strangers", same("together", steps, transpose("step_tags/down", steps, 0, 1, 3, 2)), scalar("one", 1))
	unheard := m.Add("Mul", "unheard", "strangers", scalar("far", 1e4)).Output()
	m.Nodes = append(m.Nodes, layers...)

	var means, gates int
	m.Edit(func(node *onnx.Node) {
		name := node.Output() + "/"
		switch {
		case node.Operator == "AveragePool":
			inside = stepsInside
		case node.Operator == "Conv" && len(m.Shape(node.Inputs[1])) == 4 && m.Shape(node.Inputs[1])[1] == 1:
			// A depthwise convolution finds zeros beyond a piece, as it would beyond a line.
			node.Inputs[0] = m.Add("Mul", name+"inside", node.Inputs[0], inside).Output()
		case isGlobalMean(node):
			// The gates that weigh the channels come from the mean of each piece, and go back to its columns.
			m.Add("MatMul", name+"rows", averager, transpose(name+"pixels", node.Inputs[0], 0, 2, 3, 1))
			node.Become("Transpose", m.Add("ReduceMean", name+"pieces", name+"rows").SetInts("axes", 1).Output()).SetInts("perm", 0, 3, 1, 2)
			means++
		case node.Operator == "Mul" && m.Producer(node.Inputs[1]).Operator == "HardSigmoid":
			m.Add("MatMul", name+"spread", spreader, transpose(name+"pieces", node.Inputs[1], 0, 2, 3, 1))
			node.Inputs[1] = transpose(name+"gates", name+"spread", 0, 3, 1, 2)
			gates++
		case node.Operator == "Softmax":
			// A step attends to its own piece alone.
			node.Inputs[0] = m.Add("Add", name+"own", node.Inputs[0], unheard).Output()
		}
	})
	if means != gates {
		return errUnknownGraph
	}
	return nil
}

func isGlobalMean(node *onnx.Node) bool {
	return node.Operator == "GlobalAveragePool" || node.Operator == "ReduceMean" && slices.Equal(node.Ints("axes"), []int64{2, 3})
}
