// Package batching lets many callers, in one process or several, share the models of one runtime.
// Inputs that wait at the same time are run together.
package batching

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/inference/onnx"
)

// stuckAfter is far longer than any run takes.
const stuckAfter = time.Minute

// Runtime implements inference.Runtime for concurrent callers. It takes models of bytes with one
// fixed shape, and runs them in no other: a GPU plans its convolutions again at each change of
// shape, and may then round differently. Its sessions take batches of any size.
type Runtime struct {
	inference.Runtime
	batch int

	compiling sync.Mutex
	models    sync.Map // *model by modelID
}

type modelID = [sha256.Size]byte

// New shares inner, whose callers should send batches of up to batch inputs.
func New(inner inference.Runtime, batch int) *Runtime {
	return &Runtime{Runtime: inner, batch: batch}
}

// Batch implements inference.Runtime.
func (r *Runtime) Batch() int { return r.batch }

// Compile implements inference.Runtime. Equal models are compiled, and warmed up, once.
func (r *Runtime) Compile(bytes []byte, options inference.Options) (inference.Session, error) {
	r.compiling.Lock()
	defer r.compiling.Unlock()
	id := sha256.Sum256(bytes)
	if known, ok := r.models.Load(id); ok {
		return known.(*model), nil
	}
	graph, err := onnx.Parse(bytes)
	if err != nil {
		return nil, err
	}
	if !graph.ByteInput || len(graph.InputShape) == 0 || slices.Min(graph.InputShape) < 1 {
		return nil, fmt.Errorf("compile model: only bytes of a fixed shape can be batched, and its shape is %v", graph.InputShape)
	}
	m := &model{input: inference.Tensor{Shape: graph.InputShape, Bytes: make([]byte, inference.Size(graph.InputShape))}}
	if m.session, err = r.Runtime.Compile(bytes, options); err != nil {
		return nil, err
	}
	if _, err := m.session.Run(m.input); err != nil {
		return nil, errors.Join(err, m.session.Close())
	}
	r.models.Store(id, m)
	return m, nil
}

// Err says why the runtime should be replaced: a run has failed, which leaves a GPU unusable to
// this process, or seems never to end.
func (r *Runtime) Err() (err error) {
	for _, m := range r.models.Range {
		err = errors.Join(err, m.(*model).err())
	}
	return err
}

// Close frees the models. No run may be in progress.
func (r *Runtime) Close() (err error) {
	for _, m := range r.models.Range {
		err = errors.Join(err, m.(*model).session.Close())
	}
	r.models.Clear()
	return err
}
