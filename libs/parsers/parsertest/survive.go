package parsertest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/walk"
)

// Survive requires that a format reads data or names why not. A panic is not taken for a corrupt file.
func Survive(t *testing.T, subject format.Format, data []byte) {
	t.Helper()
	var panicked any
	watched := subject
	watched.Parse = func(file format.File, out format.Output) error {
		defer func() { panicked = recover() }()
		return subject.Parse(file, out)
	}
	file := File(data)
	file.Limits.Expansion, file.Limits.TextBytes = 16<<20, 4<<20
	doc, err := walk.Registry{watched}.Parse(file)
	require.Nil(t, panicked)
	if err != nil {
		require.NotNil(t, fault.From(err), "unnamed error: %v", err)
		return
	}
	require.NotEmpty(t, doc.Pages)
}
