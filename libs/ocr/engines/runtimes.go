package engines

import (
	"fmt"
	"net"
	"runtime"

	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/inference/batching"
	"github.com/docmesh/docmesh/libs/inference/onnxruntime"
	"github.com/docmesh/docmesh/libs/inference/openvino"
)

const (
	gpuBatch  = 16
	mostBatch = 256
)

func (c Config) runtime() string {
	switch {
	case c.Runtime != Auto:
		return c.Runtime
	case runtime.GOARCH == "amd64":
		return OpenVINO
	default:
		return ONNXRuntime
	}
}

func (c Config) batch() int {
	if c.LineBatch == 0 && c.Runtime == CUDA {
		return gpuBatch
	}
	return max(c.LineBatch, 1)
}

// Shared reports whether the engines leave their models to one process, which calls Serve.
func (c Config) Shared() bool { return c.Engine == PPOCR && c.batch() > 1 }

func (c Config) backend() (inference.Runtime, error) {
	if c.Shared() {
		return batching.Dial(c.Socket)
	}
	return c.localBackend()
}

func (c Config) localBackend() (inference.Runtime, error) {
	switch c.runtime() {
	case OpenVINO:
		return openvino.New()
	case CUDA:
		return onnxruntime.NewCUDA()
	default:
		return onnxruntime.New()
	}
}

// Serve runs the models of the engines that are opened with the same settings, until the process
// ends. Once health returns an error, the process should be replaced.
func Serve(config Config) (health func() error, err error) {
	backend, err := config.localBackend()
	if err != nil {
		return nil, fmt.Errorf("ocr.runtime is %s: %w", config.Runtime, err)
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: config.Socket})
	if err != nil {
		return nil, fmt.Errorf("share the OCR models: %w", err)
	}
	shared, ended := batching.New(backend, config.batch()), make(chan error, 1)
	go func() { ended <- shared.Serve(listener) }()
	return func() error {
		select {
		case err := <-ended:
			return err
		default:
			return shared.Err()
		}
	}, nil
}
