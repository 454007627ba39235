// Package openvino runs models on the processor with OpenVINO, loaded at run time.
package openvino

/*
#cgo LDFLAGS: -ldl
#include <stdlib.h>
#include "bridge.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/native"
)

// Runtime implements inference.Runtime.
type Runtime struct{}

var load = sync.OnceValue(func() error {
	path, err := native.Find("lib/libopenvino_c.so")
	if err != nil {
		return err
	}
	library := C.CString(path)
	defer C.free(unsafe.Pointer(library))
	return check("load OpenVINO", C.bridge_open(library))
})

// New loads the library, once for the process.
func New() (Runtime, error) { return Runtime{}, load() }

// Precision is the float type of sessions that need not be exact.
func Precision() string {
	if cpu.X86.HasAVX512BF16 {
		return "bf16"
	}
	return "f32"
}

// FastIntegers implements inference.Runtime.
func (Runtime) FastIntegers() bool { return cpu.X86.HasAVX2 }

// Batch implements inference.Runtime.
func (Runtime) Batch() int { return 1 }

// Compile implements inference.Runtime.
func (Runtime) Compile(model []byte, options inference.Options) (inference.Session, error) {
	floats := Precision()
	if options.Exact {
		floats = "f32"
	}
	threads, precision := C.CString(strconv.Itoa(options.Threads)), C.CString(floats)
	defer C.free(unsafe.Pointer(threads))
	defer C.free(unsafe.Pointer(precision))

	s := &session{handles: &C.session{}}
	bytes := (*C.char)(unsafe.Pointer(unsafe.SliceData(model)))
	if err := check("compile model", C.bridge_compile(bytes, C.size_t(len(model)), threads, precision, s.handles)); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

type session struct {
	handles *C.session
	// largest is the size of the largest input so far.
	largest int
}

func (s *session) Run(input inference.Tensor) ([]inference.Tensor, error) {
	if s.handles.request == nil {
		return nil, errors.New("run model: the session is closed")
	}
	if err := input.Check(); err != nil {
		return nil, err
	}
	// The request remembers the input's address, but reads it only during this call.
	outputs := make([]C.output, s.handles.outputs)
	shape, data, bytes := (*C.int64_t)(unsafe.SliceData(input.Shape)), unsafe.Pointer(unsafe.SliceData(input.Data)), len(input.Bytes) > 0
	if bytes {
		data = unsafe.Pointer(unsafe.SliceData(input.Bytes))
	}
	message := C.bridge_run(s.handles, C.int64_t(len(input.Shape)), shape, data, C.bool(bytes), unsafe.SliceData(outputs))
	if err := check("run model", message); err != nil {
		return nil, err
	}
	if size := inference.Size(input.Shape); size > s.largest {
		// The buffers that a larger input outgrew would otherwise stay with the process.
		s.largest = size
		C.bridge_trim()
	}
	tensors := make([]inference.Tensor, len(outputs))
	for i := range outputs {
		shape := unsafe.Slice((*int64)(&outputs[i].shape[0]), outputs[i].rank)
		tensors[i] = inference.Tensor{Shape: shape, Data: unsafe.Slice((*float32)(outputs[i].data), inference.Size(shape))}
	}
	return tensors, nil
}

func (s *session) Close() error {
	C.bridge_close(s.handles)
	return nil
}

func check(operation string, message *C.char) error {
	if message == nil {
		return nil
	}
	defer C.free(unsafe.Pointer(message))
	return fmt.Errorf("%s: %s", operation, strings.Join(strings.Fields(C.GoString(message)), " "))
}
