// Package inference is the little that docmesh asks of a neural network runtime.
package inference

import "fmt"

// Runtime compiles ONNX models.
type Runtime interface {
	// Compile prepares a model with one input. The model's bytes are not kept.
	Compile(model []byte, options Options) (Session, error)
	// FastIntegers reports whether the runtime runs 8-bit layers faster than float ones.
	FastIntegers() bool
	// Batch is the most inputs that are worth giving to one run. A runtime that takes more than
	// one wants models of one fixed shape with small outputs, and fills their batches itself.
	Batch() int
}

// Options tune one session.
type Options struct {
	Threads int
	// Exact forbids floats narrower than 32 bits, which a runtime may otherwise use where they are faster.
	Exact bool
}

// Session runs one model, for one goroutine at a time.
type Session interface {
	// Run returns the model's outputs in order. They are valid until the next Run or Close.
	Run(input Tensor) ([]Tensor, error)
	Close() error
}

// Tensor is a dense array in row-major order. Its first dimension is the batch.
type Tensor struct {
	Shape []int64
	Data  []float32
	// Bytes stands in for Data as the input of a model that takes bytes.
	Bytes []byte
}

// Check reports whether the values fill the shape.
func (t Tensor) Check() error {
	count := len(t.Data) + len(t.Bytes)
	if count == 0 || count != Size(t.Shape) || len(t.Data) > 0 && len(t.Bytes) > 0 {
		return fmt.Errorf("run model: %d values do not fill the shape %v", count, t.Shape)
	}
	return nil
}

// Size is the number of elements in a shape.
func Size(shape []int64) int {
	size := 1
	for _, dimension := range shape {
		size *= int(dimension)
	}
	return size
}
