package batching_test

import (
	"errors"
	"net"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/inference/batching"
	"github.com/docmesh/docmesh/libs/inference/onnx"
	"github.com/docmesh/docmesh/libs/inference/onnxruntime"
)

var options = inference.Options{Threads: 1}

// negater takes batches of pairs.
func negater(batch int64) []byte {
	model := onnx.New(11, "in", batch, 2)
	model.ByteInput = true
	model.Outputs = []string{model.Add("Neg", "out", model.AddFloats("floats", "in")).Output()}
	return model.Bytes()
}

func pairs(values ...byte) inference.Tensor {
	return inference.Tensor{Shape: []int64{int64(len(values) / 2), 2}, Bytes: values}
}

// watched is ONNX Runtime, with a hook before each run.
type watched struct {
	inference.Runtime
	before func() error
}

type watchedSession struct {
	inference.Session
	*watched
}

func (w *watched) Compile(model []byte, options inference.Options) (inference.Session, error) {
	session, err := w.Runtime.Compile(model, options)
	return watchedSession{session, w}, err
}

func (s watchedSession) Run(input inference.Tensor) ([]inference.Tensor, error) {
	if err := s.before(); err != nil {
		return nil, err
	}
	return s.Session.Run(input)
}

func setup(t *testing.T) (*batching.Runtime, *watched) {
	t.Helper()
	inner, err := onnxruntime.New()
	require.NoError(t, err)
	hooks := &watched{Runtime: inner, before: func() error { return nil }}
	runtime := batching.New(hooks, 4)
	t.Cleanup(func() { require.NoError(t, runtime.Close()) })
	return runtime, hooks
}

func TestCallersWhoWaitShareARun(t *testing.T) {
	runtime, hooks := setup(t)
	synctest.Test(t, func(t *testing.T) {
		var runs atomic.Int32
		hooks.before = func() error { runs.Add(1); time.Sleep(time.Second); return nil }
		var callers sync.WaitGroup
		sessions := make([]inference.Session, 9)
		for i := range sessions {
			var err error
			sessions[i], err = runtime.Compile(negater(4), options)
			require.NoError(t, err)
		}
		require.EqualValues(t, 1, runs.Swap(0), "equal models are warmed up once")
		for i, session := range sessions {
			callers.Go(func() {
				outputs, err := session.Run(pairs(byte(i), 100))
				assert.NoError(t, err)
				assert.Equal(t, []inference.Tensor{{Shape: []int64{1, 2}, Data: []float32{-float32(i), -100}}}, outputs)
			})
			synctest.Wait()
		}
		callers.Wait()
		assert.EqualValues(t, 3, runs.Load(), "the first goes at once, and the other eight in fours")
		assert.NoError(t, runtime.Err())
	})
}

func TestAStuckOrFailedRunSpoilsTheRuntime(t *testing.T) {
	runtime, hooks := setup(t)
	session, err := runtime.Compile(negater(4), options)
	require.NoError(t, err)
	synctest.Test(t, func(t *testing.T) {
		lost := errors.New("the card is gone")
		hooks.before = func() error { time.Sleep(time.Hour); return lost }
		time.AfterFunc(30*time.Minute, func() { assert.ErrorContains(t, runtime.Err(), "does not end") })
		_, err := session.Run(pairs(1, 2))
		require.ErrorIs(t, err, lost)
		require.ErrorIs(t, runtime.Err(), lost)
	})
}

func TestRemote(t *testing.T) {
	runtime, _ := setup(t)
	socket := filepath.Join(t.TempDir(), "models")
	_, err := batching.Dial(socket)
	require.ErrorContains(t, err, "reach the model process")
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	require.NoError(t, err)
	var serving sync.WaitGroup
	serving.Go(func() { assert.ErrorIs(t, runtime.Serve(listener), net.ErrClosed) })
	defer serving.Wait()
	defer listener.Close()

	remote, err := batching.Dial(socket)
	require.NoError(t, err)
	assert.Equal(t, 4, remote.Batch())
	_, err = remote.Compile(negater(-1), options)
	require.ErrorContains(t, err, "fixed shape")
	session, err := remote.Compile(negater(2), options)
	require.NoError(t, err)
	defer session.Close()

	outputs, err := session.Run(pairs(1, 2, 3, 4, 5, 6))
	require.NoError(t, err)
	assert.Equal(t, []inference.Tensor{{Shape: []int64{3, 2}, Data: []float32{-1, -2, -3, -4, -5, -6}}}, outputs)

	_, err = session.Run(inference.Tensor{Shape: []int64{1, 3}, Bytes: []byte{1, 2, 3}})
	require.ErrorContains(t, err, "shape")
	assert.NoError(t, runtime.Err(), "one caller's mistake spoils nothing for the others")
}
