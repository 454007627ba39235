package e2e

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/ocr/engines"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/services/serve"
)

// The ONNX Runtime that tests install has no CUDA provider.
func TestOCRWillNotStartOnAGPUThatItCannotUse(t *testing.T) {
	config := setup(t).settings
	config.OCR.Engine.Runtime = engines.CUDA
	config.Reader.OCR = config.OCR.Engine
	ctx, cancel := context.WithTimeout(t.Context(), pipetest.Patience)
	defer cancel()

	require.ErrorContains(t, serve.Run(ctx, config, "ocr"), "ocr.runtime is cuda: no GPU can be used")
}
