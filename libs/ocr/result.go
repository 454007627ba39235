package ocr

import (
	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

// NewResult turns a picture whose lines run at angle upright, and gives each line the box of its region.
func NewResult(picture raster.Region, angle float64, lines []document.Line, regions []raster.Region) Result {
	page := picture.Upright(angle, regions)
	for i := range lines {
		lines[i].Box = page.Box(regions[i])
	}
	growth := page.Height/max(picture.Upright(angle, nil).Height, 1) - 1
	return Result{Lines: lines, Aspect: float32(page.Width / max(page.Height, 1)), Rotation: page.Correction(), Growth: float32(growth)}
}
