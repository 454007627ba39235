package reader

import (
	"bytes"
	"image/png"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/ocr/engines"
	"github.com/docmesh/docmesh/libs/ocr/ocrtest"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
)

func withRuntime(runtime string) func(*Config) {
	return func(c *Config) {
		c.Workers, c.MemoryBytes, c.OCR = 2, DefaultConfig().MemoryBytes, engines.DefaultConfig()
		c.OCR.Runtime, c.OCR.LineBatch, c.OCR.ModelsDir = runtime, 2, ocrtest.ModelsDir()
	}
}

// This is the GPU's path, graphs and batches included, on ONNX Runtime's CPU provider.
func TestWorkersShareOneModelProcess(t *testing.T) {
	t.Parallel()
	pool := setup(t, withRuntime(engines.ONNXRuntime))
	letter := func(lines []string, turn float64) string {
		var encoded bytes.Buffer
		require.NoError(t, png.Encode(&encoded, ocrtest.Turn(ocrtest.Letter(t, lines), turn)))
		return encoded.String()
	}
	english := letter(ocrtest.English, 0)
	doc, err := pool.Read(t.Context(), Input{Bytes: parsertest.Zip(t, "en.png", english, "zh.png", letter(ocrtest.Chinese, 180))})
	require.NoError(t, err)
	assert.Equal(t, ocrtest.English, strings.FieldsFunc(doc.Pages[0].Text, isNewline))
	assert.Equal(t, ocrtest.Chinese, strings.FieldsFunc(doc.Pages[1].Text, isNewline))
	first := pool.models.running.command.Process.Pid

	_, err = pool.Parse(t.Context(), do("crash"))
	require.True(t, fault.Is(err, fault.Crashed), err)
	require.NoError(t, pool.CheckOCR(t.Context()))
	require.Equal(t, first, pool.models.running.command.Process.Pid, "a file that ends its worker leaves the models alone")

	require.NoError(t, syscall.Kill(first, syscall.SIGKILL))
	awaitState(t, "Z", first)
	alone, err := pool.Read(t.Context(), Input{Bytes: []byte(english)})
	require.NoError(t, err, "a dead model process is replaced")
	assert.Equal(t, doc.Pages[0].Lines, alone.Pages[0].Lines, "the other pages in a batch change nothing")

	second := pool.models.running.command.Process.Pid
	pool.Close()
	awaitState(t, "gone", second)
}

func isNewline(r rune) bool { return r == '\n' }

func TestAGPUThatCannotBeUsedFailsTheCheck(t *testing.T) {
	t.Setenv("CUDA_VISIBLE_DEVICES", "-1")
	err := setup(t, withRuntime(engines.CUDA)).CheckOCR(t.Context())
	require.ErrorIs(t, err, format.ErrUnavailable)
	assert.ErrorContains(t, err, "ocr.runtime is cuda: no GPU can be used")
}
