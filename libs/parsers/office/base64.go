package office

import (
	"encoding/base64"
	"io"
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/format"
)

// Base64 opens a file that HTML or XML holds as text, with any white space and padding.
func Base64(data string) format.Opener {
	return func() (io.ReadCloser, error) {
		bare := strings.TrimRight(strings.Join(strings.Fields(data), ""), "=")
		return io.NopCloser(base64.NewDecoder(base64.RawStdEncoding, strings.NewReader(bare))), nil
	}
}
