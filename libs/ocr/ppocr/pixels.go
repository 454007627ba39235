package ppocr

import (
	"encoding/binary"
	"slices"

	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/inference/onnx"
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

// pixelBytes are red, green, blue and a tag, which the convolutions do not see.
const pixelBytes = 4

// takePixels makes a model take rows of pixels, in place of planes of blue, green and red that
// have the given mean and deviation.
func takePixels(model *onnx.Model, mean, deviation [3]float32) error {
	index := slices.IndexFunc(model.Nodes, func(node *onnx.Node) bool { return slices.Contains(node.Inputs, model.Input) })
	if index < 0 || model.Nodes[index].Operator != "Conv" {
		return errUnknownGraph
	}
	first := model.Nodes[index]
	weights, shape := model.Floats(first.Inputs[1])
	if len(shape) != 4 || shape[1] != 3 {
		return errUnknownGraph
	}
	taps := int(shape[2] * shape[3])
	reordered := make([]float32, len(weights)/3*pixelBytes)
	for i, weight := range weights {
		filter, plane := i/taps/3, i/taps%3
		reordered[(filter*pixelBytes+2-plane)*taps+i%taps] = weight / (255 * deviation[plane])
	}
	model.Input, model.InputShape, model.ByteInput = "pixels", []int64{-1, -1, -1, pixelBytes}, true
	model.Edit(func(node *onnx.Node) {
		if node != first {
			return
		}
		middle := onnx.SetConstant(model, "pixels/mean", []float32{255 * mean[2], 255 * mean[1], 255 * mean[0], 0}, 1, pixelBytes, 1, 1)
		model.Add("Transpose", "pixels/planes", model.AddFloats("pixels/floats", model.Input)).SetInts("perm", 0, 3, 1, 2)
		node.Inputs[0] = model.Add("Sub", "pixels/centred", "pixels/planes", middle).Output()
		node.Inputs[1] = onnx.SetConstant(model, "pixels/weights", reordered, shape[0], pixelBytes, shape[2], shape[3])
	})
	return nil
}

// canvas is a batch of equal pictures, as a model takes them.
type canvas struct {
	width, height int
	bytes         []byte
}

// reset makes count pictures of middle grey, which the models take as their own padding.
func (c *canvas) reset(count, width, height int) {
	size := count * width * height * pixelBytes
	c.width, c.height, c.bytes = width, height, slices.Grow(c.bytes[:0], size)[:size]
	for filled := copy(c.bytes, []byte{128, 128, 128, 0}); filled < size; {
		filled += copy(c.bytes[filled:], c.bytes[:filled])
	}
}

// paste puts the columns from..to of a picture on the canvas's picture number index, at column at.
func (c *canvas) paste(index, at int, picture *raster.Raster, from, to int, tag byte) {
	for y := range picture.Height {
		source := picture.Row(y)[from*picture.Step : to*picture.Step]
		row := c.bytes[((index*c.height+y)*c.width+at)*pixelBytes:][:(to-from)*pixelBytes]
		if picture.Step == 1 {
			for x, level := range source {
				binary.LittleEndian.PutUint32(row[x*pixelBytes:], uint32(level)*0x010101|uint32(tag)<<24)
			}
			continue
		}
		copy(row, source)
		for x := pixelBytes - 1; x < len(row); x += pixelBytes {
			row[x] = tag
		}
	}
}

func (c *canvas) tensor() inference.Tensor {
	count := len(c.bytes) / (c.width * c.height * pixelBytes)
	return inference.Tensor{Shape: []int64{int64(count), int64(c.height), int64(c.width), pixelBytes}, Bytes: c.bytes}
}
