package ppocr

import (
	"errors"
	"slices"

	"github.com/docmesh/docmesh/libs/inference/onnx"
)

// rowsPerFeature is how many rows of a line end in one row of the backbone's features.
const rowsPerFeature = 16

// setHeight makes the recogniser take lines of another height. Only its last pooling depends on it.
func setHeight(model *onnx.Model, height int) error {
	index := slices.IndexFunc(model.Nodes, func(node *onnx.Node) bool { return node.Operator == "AveragePool" })
	if index < 0 || len(model.InputShape) != 4 {
		return errors.New("the recogniser is not PP-OCRv6")
	}
	rows := int64((height + rowsPerFeature - 1) / rowsPerFeature)
	model.Nodes[index].SetInts("kernel_shape", rows, 2).SetInts("strides", rows, poolStride)
	model.InputShape[2] = int64(height)
	return nil
}

const poolStride = 2
