package onnx

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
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
func (m *Model) Quantise(calibration Calibration) (count int) {
	known := map[string]levels{}
	m.Edit(func(node *Node) {
		if node.Operator != "Conv" {
			return
		}
		if seen, ok := calibration[m.Fingerprint(node)]; ok {
			wanted := seen.levels()
			if !slices.Equal(node.Ints("kernel_shape"), []int64{1, 1}) && slices.Min(seen.Low) < 0 {
				wanted = seen.centredLevels()
			}
			m.quantise(node, seen, m.toLevels(node.Inputs[0], wanted, known))
			count++
		}
	})
	return count
}

// levels is a value in 8 bits: for each channel, the size of one level and the level that stands for zero.
type levels struct {
	name       string
	step, zero []float32
	// origin is taken from every level, so that a convolution's padding stands for zero.
	origin uint8
}

// toLevels adds the nodes that map each channel of a value onto 0..255. It goes back past the
// nodes that only move values, so that they move bytes. A value keeps the first levels it was given.
func (m *Model) toLevels(name string, wanted levels, known map[string]levels) levels {
	if found, ok := known[name]; ok && found.origin == wanted.origin {
		return found
	}
	prefix := fmt.Sprint(name, "/", wanted.origin, "/")
	result := levels{name: prefix + "levels", origin: wanted.origin}
	switch source := *m.Producer(name); source.Operator {
	case "Resize":
		inner := m.toLevels(source.Inputs[0], wanted, known)
		result.step, result.zero = inner.step, inner.zero
		source.Inputs, source.Outputs = append([]string{inner.name}, source.Inputs[1:]...), []string{result.name}
		m.Nodes = append(m.Nodes, &source)
	case "Concat":
		// PP-OCR joins only equal numbers of channels.
		var parts []string
		size := len(wanted.step) / len(source.Inputs)
		for i, input := range source.Inputs {
			part := m.toLevels(input, levels{"", wanted.step[i*size:][:size], wanted.zero[i*size:][:size], wanted.origin}, known)
			parts, result.step, result.zero = append(parts, part.name), append(result.step, part.step...), append(result.zero, part.zero...)
		}
		m.Add("Concat", result.name, parts...).SetInt("axis", 1)
	default:
		result.step, result.zero = wanted.step, wanted.zero
		channels := int64(len(wanted.step))
		gain := make([]float32, channels)
		for channel, step := range wanted.step {
			gain[channel] = 1 / step
		}
		one, origin := SetConstant(m, prefix+"one", []float32{1}), SetConstant(m, prefix+"origin", []uint8{wanted.origin})
		scaled := m.Add("Mul", prefix+"scaled", name, SetConstant(m, prefix+"gain", gain, 1, channels, 1, 1)).Output()
		if slices.Max(wanted.zero) != 0 {
			scaled = m.Add("Add", prefix+"shifted", scaled, SetConstant(m, prefix+"zero", wanted.zero, 1, channels, 1, 1)).Output()
		}
		m.Add("QuantizeLinear", prefix+"bytes", scaled, one, origin)
		m.Add("DequantizeLinear", result.name, prefix+"bytes", one, origin)
	}
	known[name] = result
	return result
}

// quantise gives a convolution 8-bit weights, which with its bias undo the levels of its input.
func (m *Model) quantise(node *Node, seen Range, input levels) {
	weights, shape := m.Floats(node.Inputs[1])
	filters, channels := int(shape[0]), int(shape[1])
	filterSize := len(weights) / filters
	taps := filterSize / channels
	step, zero := input.step, input.zero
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

	name := node.Output() + "/"
	whole := m.AddFloats(name+"whole", SetConstant(m, name+"integers", integers, shape...))
	m.Add("Mul", name+"weights", whole, SetConstant(m, name+"scales", scales, shape[0], 1, 1, 1))
	node.Inputs = []string{input.name, name + "weights", SetConstant(m, name+"bias", bias, shape[0])}
}

// centredLevels have zero in the middle of every channel.
func (r Range) centredLevels() levels {
	even := Range{}
	for channel, high := range r.High {
		reach := max(high, -r.Low[channel])
		even.Low, even.High = append(even.Low, -reach), append(even.High, reach)
	}
	return levels{step: even.levels().step, zero: make([]float32, len(r.High)), origin: 128}
}

func (r Range) levels() (result levels) {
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
		result.step = append(result.step, float32(width/255))
		result.zero = append(result.zero, float32(math.Ceil(-low/width*255)))
	}
	return result
}

func (r Range) signed() bool { return slices.Min(r.Low) < rectified }
