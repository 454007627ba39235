// Package parsertest runs formats in their own tests, through the real detection and limits.
package parsertest

import (
	"bytes"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/walk"
)

// File wraps bytes, with the default limits and no name.
func File(data []byte) format.File {
	return format.File{SectionReader: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), Limits: format.DefaultLimits()}
}

// Named is File for text that has a name.
func Named(name, text string) format.File {
	file := File([]byte(text))
	file.Name = name
	return file
}

// Parse reads a file that must be readable. Its members and pictures need their formats listed too.
func Parse(tb testing.TB, file format.File, formats ...format.Format) *document.Document {
	tb.Helper()
	doc, err := walk.Registry(formats).Parse(file)
	require.NoError(tb, err)
	return doc
}

// Refusal reads a file that must be refused, and returns the cause.
func Refusal(tb testing.TB, file format.File, formats ...format.Format) *fault.Error {
	tb.Helper()
	_, err := walk.Registry(formats).Parse(file)
	named := fault.From(err)
	require.NotNil(tb, named, "want a named refusal, got %v", err)
	return named
}

// Fuzz feeds mutations of the seeds straight to a format, where a panic is not taken for a corrupt file.
func Fuzz(f *testing.F, subject format.Format, seeds ...[]byte) {
	f.Helper()
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) { Survive(t, subject, data) })
}
