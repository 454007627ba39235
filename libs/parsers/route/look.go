package route

import (
	"image"
	"math"
	"slices"

	"github.com/docmesh/docmesh/libs/layout"
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

// sighting measures the print that shows in a drawing, in ems.
type sighting struct {
	// Print is known where the text layer has characters in the same place.
	known, unknown float32
	// inSentences is the unknown print that stands in long lines, and area is what all of it covers.
	inSentences, area float32
	// shades counts a sample of the pixels by their shade.
	shades raster.Histogram
}

// isDiagram reports whether much of the drawing is one flat tint, which paper never is.
func (found *sighting) isDiagram() bool {
	const darkest, lightest = 16, 232
	total := 0
	for _, count := range found.shades {
		total += count
	}
	return 3*slices.Max(found.shades[darkest:lightest]) > total
}

// isPaper reports whether nearly all of the drawing is light.
func (found *sighting) isPaper() bool {
	const light = 180
	return found.shades.Quantile(0.1) >= light
}

func look(page Painter, area layout.Rect, longestSide float32) (*sighting, error) {
	const usualScale, smallestPage, mostPixels, glance, convincing = 110.0 / 72, 900, 4e6, 220, 100
	found := &sighting{}
	scale := min(max(usualScale, smallestPage/longestSide), float32(math.Sqrt(mostPixels/float64(area.Area()))))
	rest := pixels(area, scale)
	// A glance at the top settles most pictures of text.
	if top := rest; rest.Dy() > 2*glance {
		top.Max.Y, rest.Min.Y = top.Min.Y+glance, top.Min.Y+glance
		if err := found.add(page, top, scale); err != nil || found.inSentences >= convincing && found.known == 0 {
			return found, err
		}
	}
	return found, found.add(page, rest, scale)
}

func (found *sighting) add(page Painter, part image.Rectangle, scale float32) error {
	const sentenceLength, probes = 13, 8
	if part.Empty() {
		return nil
	}
	drawn, err := page.Paint(part, scale)
	if err != nil {
		return err
	}
	for i := 0; i < len(drawn.Pix); i += 13 {
		found.shades[drawn.Pix[i]]++
	}
	lines := linesOfPrint(drawn)
	if len(lines) == 0 {
		return nil
	}
	// The drawing has served, and now marks where the layer's characters are.
	clear(drawn.Pix)
	for _, glyph := range page.Glyphs() {
		box := pixels(glyph.Box, scale).Sub(part.Min).Intersect(drawn.Rect)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				drawn.Pix[y*drawn.Stride+x] = 1
			}
		}
	}
	for _, line := range lines {
		ems := float32(max(line.Dx(), line.Dy())) / float32(min(line.Dx(), line.Dy()))
		covered := 0
		for i := range probes {
			at := line.Min.Add(line.Size().Mul(2*i + 1).Div(2 * probes))
			covered += int(drawn.GrayAt(at.X, at.Y).Y)
		}
		if 2*covered >= probes {
			found.known += ems
			continue
		}
		found.unknown += ems
		found.area += float32(line.Dx()*line.Dy()) / (scale * scale)
		if ems >= sentenceLength {
			found.inSentences += ems
		}
	}
	return nil
}

func pixels(box layout.Rect, scale float32) image.Rectangle {
	return image.Rect(int(box.Left*scale), int(box.Top*scale), int(box.Right*scale), int(box.Bottom*scale))
}
