package ppocr

import (
	"slices"

	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

// normaliser maps the levels of blue, green and red to a model's input.
type normaliser [3][256]float32

func newNormaliser(mean, deviation [3]float32) *normaliser {
	var table normaliser
	for channel := range table {
		for level := range table[channel] {
			table[channel][level] = (float32(level)/255 - mean[channel]) / deviation[channel]
		}
	}
	return &table
}

// tensor is a picture as a batch of one, in planes of blue, green and red. It reuses buffer.
func (n *normaliser) tensor(buffer []float32, picture *raster.Raster) inference.Tensor {
	size := 3 * picture.Width * picture.Height
	planes := slices.Grow(buffer[:0], size)[:size]
	for channel := range n {
		table, offset := &n[channel], min(2-channel, picture.Channels()-1)
		for y := range picture.Height {
			from, to := picture.Row(y)[offset:], planes[(channel*picture.Height+y)*picture.Width:][:picture.Width]
			for x := range to {
				to[x] = table[from[x*picture.Step]]
			}
		}
	}
	return inference.Tensor{Shape: []int64{1, 3, int64(picture.Height), int64(picture.Width)}, Data: planes}
}
