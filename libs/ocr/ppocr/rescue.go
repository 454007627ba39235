package ppocr

import (
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/docmesh/docmesh/libs/ocr/raster"
)

const (
	// A row of leastGlyphs that no line covers is read, and kept if it comes out as sure as rescued.
	leastGlyphs = 4
	rescued     = 0.9
	// leastPrint is the height, in pixels, below which nothing can be read.
	leastPrint = 7
)

// rescue reads the rows of glyphs that lie outside the lines found. The detector sees the page at
// one scale, and can miss print much smaller or larger than the rest.
func (s *scan) rescue(ctx context.Context, found []*line, angle float64) ([]*line, error) {
	covered := boundsOf(regionsOf(found), angle)
	var left []image.Rectangle
	for _, glyph := range s.glyphs {
		if box := boundsAt(raster.RegionOf(glyph), angle); !slices.ContainsFunc(covered, box.Overlaps) {
			left = append(left, box)
		}
	}
	var regions []raster.Region
	for _, row := range rows(left) {
		if row.glyphs < leastGlyphs || row.Dy() < leastPrint || row.Dx() < 2*row.Dy() || slices.ContainsFunc(covered, row.Overlaps) {
			continue
		}
		region := raster.RegionOf(row.Rectangle)
		// Thin letters are not among the glyphs, so one may lie beyond either end.
		region = raster.Region{Centre: region.Centre.Turned(angle), Width: region.Width + 1.5*region.Height, Height: 1.4 * region.Height, Angle: angle}
		regions = append(regions, region)
	}
	lines := s.fit(regions)
	if err := s.glance(ctx, lines); err != nil {
		return nil, err
	}
	lines = slices.DeleteFunc(lines, func(l *line) bool { return l.reading.confidence < rescued || len(l.reading.characters) < 2 })
	return lines, s.review(ctx, lines)
}

func boundsOf(regions []raster.Region, angle float64) []image.Rectangle {
	boxes := make([]image.Rectangle, len(regions))
	for i, region := range regions {
		boxes[i] = boundsAt(region, angle)
	}
	return boxes
}

// boundsAt is the rectangle around a region, on axes at angle.
func boundsAt(region raster.Region, angle float64) image.Rectangle {
	centre, span := region.Centre.Turned(-angle), region.Span(angle)
	return image.Rect(int(centre.X-span.X), int(centre.Y-span.Y), int(centre.X+span.X), int(centre.Y+span.Y))
}

type row struct {
	image.Rectangle
	glyphs int
}

// rows chains glyphs of like size that stand side by side.
func rows(glyphs []image.Rectangle) (ended []row) {
	slices.SortStableFunc(glyphs, func(a, b image.Rectangle) int { return cmp.Compare(a.Min.X, b.Min.X) })
	var open []row
	for _, glyph := range glyphs {
		open = slices.DeleteFunc(open, func(r row) bool {
			behind := 2*(glyph.Min.X-r.Max.X) > 3*r.Dy()
			if behind {
				ended = append(ended, r)
			}
			return behind
		})
		at := slices.IndexFunc(open, func(r row) bool {
			shared := min(r.Max.Y, glyph.Max.Y) - max(r.Min.Y, glyph.Min.Y)
			return 3*shared >= 2*min(r.Dy(), glyph.Dy()) && max(r.Dy(), glyph.Dy()) <= 3*min(r.Dy(), glyph.Dy())
		})
		if at < 0 {
			open = append(open, row{glyph, 1})
		} else {
			open[at] = row{open[at].Union(glyph), open[at].glyphs + 1}
		}
	}
	return append(ended, open...)
}
