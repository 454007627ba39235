package onnx

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"slices"
)

// Range is what each channel of a convolution's input was seen to span, and its mean.
type Range struct {
	Low  []float32 `json:"low"`
	High []float32 `json:"high"`
	Mean []float32 `json:"mean"`
}

// Calibration holds ranges by the Fingerprint of their convolution, so it never applies to other weights.
type Calibration map[string]Range

const (
	// Without VNNI, x86 adds pairs of products in 16 bits, and saturates. Rectified inputs are
	// mostly near level 0 and leave room for full weights; the others lie around level 128.
	weightLimit       = 90
	sparseWeightLimit = 127
	// evenness moves each channel's scale from the layer's widest (0) to its own (1). Between
	// the two, a channel that calibration left quiet still has room.
	evenness = 0.7
	// rectified is the floor of a ReLU or a GELU: a channel above it needs room only upwards.
	rectified = -0.2
)

// Fingerprint identifies a convolution by its weights.
func (m *Model) Fingerprint(convolution *Node) string {
	tensor := m.constants[convolution.Inputs[1]]
	sum := sha256.Sum256(slices.Concat(tensor.get(tensorRaw), tensor.get(tensorFloats)))
	return hex.EncodeToString(sum[:8])
}

// Quantise makes 8-bit each convolution that calibration covers, and returns how many there were.
// One that pads an input with negative values is left alone, since level 0 would not stand for zero.
func (m *Model) Quantise(calibration Calibration) (count int) {
	nodes := m.Nodes
	m.Nodes = nil
	for _, node := range nodes {
		if node.Operator == "Conv" {
			seen, ok := calibration[m.Fingerprint(node)]
			if pointwise := slices.Equal(node.Ints("kernel_shape"), []int64{1, 1}); ok && (pointwise || slices.Min(seen.Low) >= 0) {
				m.quantise(node, seen)
				count++
			}
		}
		m.Nodes = append(m.Nodes, node)
	}
	return count
}

// quantise maps each input channel onto 0..255, and folds the inverse into the weights and the bias.
func (m *Model) quantise(node *Node, seen Range) {
	weights, shape := m.Floats(node.Inputs[1])
	filters, channels := int(shape[0]), int(shape[1])
	filterSize := len(weights) / filters
	taps := filterSize / channels
	step, zero := seen.steps()
	limit := float32(weightLimit)
	if !seen.signed() {
		limit = sparseWeightLimit
	}

	bias := make([]float32, filters)
	if len(node.Inputs) > 2 {
		bias, _ = m.Floats(node.Inputs[2])
	}
	integers, scales := make([]int8, len(weights)), make([]float32, filters)
	for filter := range filters {
		row := weights[filter*filterSize:][:filterSize]
		largest := float32(math.SmallestNonzeroFloat32 * 1e20)
		for i := range row {
			row[i] *= step[i/taps]
			largest = max(largest, row[i], -row[i])
		}
		scales[filter] = largest / limit
		for i, weight := range row {
			rounded := float32(math.RoundToEven(float64(weight / scales[filter])))
			integers[filter*filterSize+i] = int8(rounded)
			// The bias also takes back what the rounding adds on average.
			channel := i / taps
			bias[filter] += (weight-rounded*scales[filter])*seen.Mean[channel]/step[channel] - rounded*scales[filter]*zero[channel]
		}
	}
	for channel := range step {
		step[channel] = 1 / step[channel]
	}

	name := node.Outputs[0] + "/"
	one, origin := SetConstant(m, name+"one", []float32{1}), SetConstant(m, name+"origin", []uint8{0})
	m.Add("Mul", name+"scaled", node.Inputs[0], SetConstant(m, name+"gain", step, 1, shape[1], 1, 1))
	m.Add("Add", name+"shifted", name+"scaled", SetConstant(m, name+"zero", zero, 1, shape[1], 1, 1))
	m.Add("QuantizeLinear", name+"bytes", name+"shifted", one, origin)
	m.Add("DequantizeLinear", name+"input", name+"bytes", one, origin)
	m.Add("Cast", name+"whole", SetConstant(m, name+"integers", integers, shape...)).SetInt("to", typeFloat)
	m.Add("Mul", name+"weights", name+"whole", SetConstant(m, name+"scales", scales, shape[0], 1, 1, 1))
	node.Inputs = []string{name + "input", name + "weights", SetConstant(m, name+"bias", bias, shape[0])}
}

// steps gives, for each channel, the size of one level and the level that stands for zero.
func (r Range) steps() (step, zero []float32) {
	var widest float64
	signed := r.signed()
	for channel, high := range r.High {
		widest = max(widest, float64(high-r.Low[channel]))
	}
	for channel, high := range r.High {
		low := float64(r.Low[channel])
		seen := max(float64(high)-low, widest/100)
		width := math.Pow(seen, evenness) * math.Pow(widest, 1-evenness)
		if signed {
			low -= (width - seen) / 2
		}
		step = append(step, float32(width/255))
		zero = append(zero, float32(math.Ceil(-low/width*255)))
	}
	return step, zero
}

func (r Range) signed() bool { return slices.Min(r.Low) < rectified }
