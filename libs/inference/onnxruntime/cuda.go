package onnxruntime

import (
	"errors"
	"fmt"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/inference/onnx"
)

// NewCUDA runs models on the first visible GPU. It fails unless a convolution runs there.
func NewCUDA() (Runtime, error) {
	r := Runtime{cuda: true}
	if err := load(); err != nil {
		return r, err
	}
	if err := r.probe(); err != nil {
		return r, fmt.Errorf("no GPU can be used; it needs the GPU build of ONNX Runtime, CUDA 12, cuDNN 9, and an NVIDIA card with its driver: %w", err)
	}
	return r, nil
}

// probe makes cuDNN load its own libraries, which it does only when it is first used.
func (r Runtime) probe() error {
	model := onnx.New(11, "input", 1, 1, 1, 1)
	model.Add("Conv", "output", model.Input, onnx.SetConstant(model, "weight", []float32{1}, 1, 1, 1, 1))
	model.Outputs = []string{"output"}
	session, err := r.Compile(model.Bytes(), inference.Options{Threads: 1})
	if err != nil {
		return err
	}
	_, err = session.Run(inference.Tensor{Shape: model.InputShape, Data: []float32{1}})
	return errors.Join(err, session.Close())
}

func useCUDA(settings *ort.SessionOptions) error {
	provider, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	defer provider.Destroy() //nolint:errcheck // It fails only if destroyed twice.
	if err := provider.Update(map[string]string{
		// Naming the device makes ONNX Runtime count them, and say what is wrong with the driver.
		"device_id": "0",
		// The default times each algorithm, so that two replicas could choose, and round, differently.
		"cudnn_conv_algo_search": "HEURISTIC",
		// The shapes are fixed, so the first run shows all the memory that is needed.
		"arena_extend_strategy": "kSameAsRequested",
	}); err != nil {
		return err
	}
	return settings.AppendExecutionProviderCUDA(provider)
}
