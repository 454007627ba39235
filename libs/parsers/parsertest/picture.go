package parsertest

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"github.com/stretchr/testify/require"
)

// PNG is a picture of stripes, which a test can know again by its width.
func PNG(tb testing.TB, width, height int) []byte {
	tb.Helper()
	stripes := image.NewGray(image.Rect(0, 0, width, height))
	for i := range stripes.Pix {
		stripes.Pix[i] = uint8(255 * min(1, i%width/3%4))
	}
	var encoded bytes.Buffer
	require.NoError(tb, png.Encode(&encoded, stripes))
	return encoded.Bytes()
}
