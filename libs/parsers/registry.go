// Package parsers reads a file of any supported format. Native code runs in the calling
// process, so programs call it through the workers of package reader.
package parsers

import (
	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/walk"
)

// registry has one line a format. Of two that accept a file, the earlier reads it.
var registry = walk.Registry{
	// Formats with a signature of their own.

	// Formats that are told apart by their text.
}

// Parse reads a file and its members, as walk.Registry.Parse describes.
func Parse(file format.File) (*document.Document, error) {
	return registry.Parse(file)
}

// Render draws scans for OCR, as walk.Registry.Render describes.
func Render(file format.File, scans []document.Scan, yield func(walk.Drawn) error) error {
	return registry.Render(file, scans, yield)
}
