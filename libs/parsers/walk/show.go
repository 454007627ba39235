package walk

import (
	"slices"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// Show draws one page for people to look at. The raster is valid until yield returns.
func (r Registry) Show(file format.File, origin document.Origin, yield func(format.Raster) error) error {
	showing := slices.Clone(r)
	for i, candidate := range showing {
		if candidate.Show != nil {
			showing[i].Render = candidate.Show
		}
	}
	return showing.Render(file, []document.Scan{{Path: origin.Path, Index: origin.Index}}, func(drawn Drawn) error {
		if drawn.Failure != nil {
			return drawn.Failure
		}
		return yield(drawn.Raster)
	})
}
