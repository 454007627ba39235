package pdfium_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/native"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/pdfium"
)

// The library loads once in a process, so the tests that need it are those of package pdf.
func TestMissingLibraryIsNoFaultOfTheFile(t *testing.T) {
	t.Setenv(native.DirVariable, t.TempDir())
	_, err := pdfium.Open(io.NewSectionReader(strings.NewReader("%PDF-1.7"), 0, 8))
	require.ErrorIs(t, err, format.ErrUnavailable)
	require.ErrorContains(t, err, "make runtime")
}
