// Package onnxruntime runs models on the processor or a GPU with ONNX Runtime, loaded at run time.
package onnxruntime

import (
	"errors"
	"fmt"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/inference/onnx"
	"github.com/docmesh/docmesh/libs/native"
)

// Runtime implements inference.Runtime.
type Runtime struct{ cuda bool }

var load = sync.OnceValue(func() error {
	path, err := native.Find("lib/libonnxruntime.so")
	if err != nil {
		return err
	}
	ort.SetSharedLibraryPath(path)
	if err := ort.InitializeEnvironment(ort.WithLogLevelError()); err != nil {
		return fmt.Errorf("load ONNX Runtime from %s: %w", path, err)
	}
	return ort.DisableTelemetry()
})

// New runs models on the processor. It loads the library, once for the process.
func New() (Runtime, error) { return Runtime{}, load() }

// FastIntegers implements inference.Runtime. ONNX Runtime would fold the 8-bit weights back into floats.
func (Runtime) FastIntegers() bool { return false }

// Batch implements inference.Runtime.
func (Runtime) Batch() int { return 1 }

// Compile implements inference.Runtime.
func (r Runtime) Compile(model []byte, options inference.Options) (inference.Session, error) {
	graph, err := onnx.Parse(model)
	if err != nil {
		return nil, err
	}
	settings, err := ort.NewSessionOptions()
	if err != nil {
		return nil, fmt.Errorf("compile model: %w", err)
	}
	defer settings.Destroy() //nolint:errcheck // It fails only if destroyed twice.
	// The arena and the memory patterns grow with every new shape, and never shrink.
	if err := errors.Join(settings.SetIntraOpNumThreads(options.Threads), settings.SetInterOpNumThreads(1),
		settings.SetCpuMemArena(false), settings.SetMemPattern(false)); err != nil {
		return nil, fmt.Errorf("compile model: %w", err)
	}
	if r.cuda {
		if err := useCUDA(settings); err != nil {
			return nil, fmt.Errorf("use CUDA: %w", err)
		}
	}
	compiled, err := ort.NewDynamicAdvancedSessionWithONNXData(model, []string{graph.Input}, graph.Outputs, settings)
	if err != nil {
		return nil, fmt.Errorf("compile model: %w", err)
	}
	return &session{compiled: compiled, outputs: make([]ort.Value, len(graph.Outputs))}, nil
}

type session struct {
	compiled *ort.DynamicAdvancedSession
	outputs  []ort.Value
}

func (s *session) Run(input inference.Tensor) ([]inference.Tensor, error) {
	if err := s.releaseOutputs(); err != nil {
		return nil, err
	}
	if err := input.Check(); err != nil {
		return nil, err
	}
	value, err := newValue(input)
	if err != nil {
		return nil, fmt.Errorf("run model: %w", err)
	}
	if err := errors.Join(s.compiled.Run([]ort.Value{value}, s.outputs), value.Destroy()); err != nil {
		return nil, fmt.Errorf("run model: %w", err)
	}
	tensors := make([]inference.Tensor, len(s.outputs))
	for i, output := range s.outputs {
		floats, ok := output.(*ort.Tensor[float32])
		if !ok {
			return nil, fmt.Errorf("run model: output %d is not a tensor of floats", i)
		}
		tensors[i] = inference.Tensor{Shape: floats.GetShape(), Data: floats.GetData()}
	}
	return tensors, nil
}

func newValue(input inference.Tensor) (ort.Value, error) {
	if len(input.Bytes) > 0 {
		return ort.NewTensor(input.Shape, input.Bytes)
	}
	return ort.NewTensor(input.Shape, input.Data)
}

func (s *session) releaseOutputs() (err error) {
	for _, output := range s.outputs {
		if output != nil {
			err = errors.Join(err, output.Destroy())
		}
	}
	clear(s.outputs)
	return err
}

func (s *session) Close() error { return errors.Join(s.releaseOutputs(), s.compiled.Destroy()) }
