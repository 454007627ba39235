package inference_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/inference"
	"github.com/docmesh/docmesh/libs/inference/onnx"
	"github.com/docmesh/docmesh/libs/inference/onnxruntime"
	"github.com/docmesh/docmesh/libs/inference/openvino"
)

// mixer gives a+2b+1 and a-b at each position of two channels a and b.
func mixer(t *testing.T) *onnx.Model {
	t.Helper()
	model := onnx.New(11, "in", -1, 2, 1, -1)
	weights, bias := onnx.SetConstant(model, "w", []float32{1, 2, 1, -1}, 2, 2, 1, 1), onnx.SetConstant(model, "b", []float32{1, 0}, 2)
	model.Add("Conv", "mixed", "in", weights, bias).SetInts("kernel_shape", 1, 1)
	model.Add("Neg", "negated", "in")
	model.Outputs = []string{"mixed", "negated"}
	parsed, err := onnx.Parse(model.Bytes())
	require.NoError(t, err)
	return parsed
}

func TestRuntimes(t *testing.T) {
	vino, err := openvino.New()
	require.NoError(t, err)
	ort, err := onnxruntime.New()
	require.NoError(t, err)
	options := inference.Options{Threads: 1, Exact: true}
	batch := inference.Tensor{Shape: []int64{2, 2, 1, 1}, Data: []float32{3, 0.5, -2, 0.25}}
	mixed := []float32{5, 2.5, -0.5, -2.25}

	for name, runtime := range map[string]inference.Runtime{"OpenVINO": vino, "ONNX Runtime": ort} {
		compile := func(t *testing.T, model *onnx.Model) inference.Session {
			t.Helper()
			session, err := runtime.Compile(model.Bytes(), options)
			require.NoError(t, err)
			t.Cleanup(func() { require.NoError(t, session.Close()) })
			return session
		}
		t.Run(name+" runs batches and changing shapes", func(t *testing.T) {
			session := compile(t, mixer(t))
			outputs, err := session.Run(batch)
			require.NoError(t, err)
			require.Equal(t, inference.Tensor{Shape: batch.Shape, Data: mixed}, outputs[0])
			require.Equal(t, []float32{-3, -0.5, 2, -0.25}, outputs[1].Data)

			outputs, err = session.Run(inference.Tensor{Shape: []int64{1, 2, 1, 2}, Data: batch.Data})
			require.NoError(t, err)
			require.Equal(t, []float32{0, 2, 5, 0.25}, outputs[0].Data)
		})
		t.Run(name+" runs a quantised layer nearly as the float one", func(t *testing.T) {
			model := mixer(t)
			seen := onnx.Range{Low: []float32{-4, 0}, High: []float32{4, 1}, Mean: []float32{0, 0.5}}
			require.Zero(t, model.Quantise(onnx.Calibration{"other weights": seen}))
			require.Equal(t, 1, model.Quantise(onnx.Calibration{model.Fingerprint(model.Nodes[0]): seen}))
			outputs, err := compile(t, model).Run(batch)
			require.NoError(t, err)
			require.InDeltaSlice(t, mixed, outputs[0].Data, 0.05)
			require.NotEqual(t, mixed, outputs[0].Data)
		})
		t.Run(name+" refuses bad models and inputs", func(t *testing.T) {
			_, err := runtime.Compile([]byte("not a model"), options)
			require.Error(t, err)
			session := compile(t, mixer(t))
			for _, shape := range [][]int64{{1, 4, 1, 1}, {9, 2, 1, 1}} {
				_, err = session.Run(inference.Tensor{Shape: shape, Data: batch.Data})
				require.ErrorContains(t, err, "run model")
			}
		})
	}
}
