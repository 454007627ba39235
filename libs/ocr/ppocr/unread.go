package ppocr

import (
	"image"
	"math"
	"slices"

	"github.com/docmesh/docmesh/libs/ocr/raster"
)

// leastUnread glyphs in a line tell print from a signature, a logo or a dotted rule.
const leastUnread = 8

// unread estimates the characters of the illegible lines that are print, such as a script that
// the model lacks. What lies in the regions that were read does not count.
func unread(glyphs []image.Rectangle, illegible []*line, read []raster.Region) (characters int) {
	for _, l := range illegible {
		length := max(l.Width/l.Height, l.Height/l.Width)
		if length < leastUnread/2 {
			continue
		}
		count := 0
		for _, glyph := range glyphs {
			holds := holder(raster.RegionOf(glyph).Centre)
			if holds(l.Region) && !slices.ContainsFunc(read, holds) {
				count++
			}
		}
		// A character can be made of several glyphs, and is no narrower than half its height.
		if count >= leastUnread {
			characters += min(count, int(2*length))
		}
	}
	return characters
}

func holder(p raster.Point) func(raster.Region) bool {
	return func(r raster.Region) bool {
		at := r.Locate(p)
		return math.Abs(at.X) < r.Width/2 && math.Abs(at.Y) < r.Height/2
	}
}
