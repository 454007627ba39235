// Package parsers reads a file of any supported format. Native code runs in the calling
// process, so programs call it through the workers of package reader.
package parsers

import (
	"github.com/docmesh/docmesh/libs/parsers/walk"
)

// registry has one line a format. Of two that accept a file, the earlier reads it.
var registry = walk.Registry{
	// Formats with a signature of their own.

	// Formats that are told apart by their text.
}

// Registry lists every supported format. Its Parse and Render read files.
func Registry() walk.Registry { return registry }
