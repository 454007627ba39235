// Package route decides whether a page with a fixed layout needs OCR, and at what resolution.
// Lengths are in points on the upright page, and scales in pixels to the point.
package route

import (
	"image"
	"math"
	"slices"

	"github.com/docmesh/docmesh/libs/layout"
	"github.com/docmesh/docmesh/libs/parsers/picture"
)

const (
	// ScanShare of a page covered by pictures makes it a scan.
	ScanShare = 0.45
	// LongestStamp is the most characters that a header, a page number and a stamp come to.
	LongestStamp = 200

	// Pictures under this share of the page are logos and illustrations, and are not looked at,
	// unless they have the shape of a pasted paragraph: as wide as a column, and a few lines high.
	pictureShare                              = 0.15
	passageWidth, passageHeight, passageRatio = 0.35, 24, 2.5
	// An outlined letter has from a few segments to a few dozen.
	fewestSegments, usualSegments = 7, 24
	// It takes this many outlined letters for a page with a text layer to be looked at.
	fewestOutlines = 60
	// fewestEms of print are a few words.
	fewestEms = 8

	drawnScale  = 200.0 / 72
	scanScale   = 300.0 / 72
	finestScale = 420.0 / 72
	// A small drawn page gets fewestPixels, and a scan past finestScale keeps usualPixels.
	fewestPixels, usualPixels = 1e6, 9e6
)

// Survey sums up what a page shows. Set its fields, then add what is drawn besides text.
type Survey struct {
	Width, Height float32
	// Visible and Hidden count the characters of the text layer. Earlier OCR leaves hidden ones.
	Visible, Hidden int

	// pictures is the share of the page that they cover, and density the scale of the finest.
	pictures, density float32
	// largest is the share of the largest picture, or of the strips of one.
	largest, strips float32
	last            layout.Rect
	// outlines is how many letters the paths could be, and marks how many pictures there are.
	outlines, marks int
	// plain is set by a simple shape, and area surrounds all that may be text.
	plain bool
	// passage is set by a picture with the shape of a paragraph.
	passage bool
	// row is the latest run of paths side by side, and lettered is set once one has the shape of a line of print.
	row        layout.Rect
	rowLetters int
	lettered   bool
	area       layout.Rect
}

func (s *Survey) bounds() layout.Rect { return layout.Rect{Right: s.Width, Bottom: s.Height} }

func (s *Survey) include(box layout.Rect) (share float32) {
	if box = box.Intersect(s.bounds()); box.Area() == 0 {
		return 0
	}
	if s.area.Area() == 0 {
		s.area = box
	}
	s.area = s.area.Union(box)
	return box.Area() / s.bounds().Area()
}

// AddPicture takes a picture with its pixels to the point, or 0 where that is unknown.
func (s *Survey) AddPicture(box layout.Rect, density float32) {
	share := s.include(box)
	if share > 0 {
		s.pictures, s.marks = s.pictures+share, s.marks+1
		if touch := box.Intersect(s.last); touch.Width() < -1 || touch.Height() < -1 {
			s.strips = 0
		}
		s.strips, s.last = s.strips+share, box
		s.largest = max(s.largest, s.strips)
		s.passage = s.passage || box.Width() >= passageWidth*s.Width && box.Height() >= passageHeight && box.Width() >= passageRatio*box.Height()
	}
	// A scan may come in strips, but a small logo does not set the resolution.
	if share > 0.02 && density > s.density {
		s.density = density
	}
}

// AddFilled takes a filled path.
func (s *Survey) AddFilled(box layout.Rect, segments int) {
	if !MayBeLetters(segments) {
		s.plain = true
	} else if s.include(box) > 0 {
		letters := max(1, segments/usualSegments)
		s.outlines += letters
		s.addToRow(box, letters)
	}
}

// addToRow looks for a line in a font that the producer would not embed, and drew instead.
func (s *Survey) addToRow(box layout.Rect, letters int) {
	// The name in a logo is shorter than leastEms.
	const fewestLetters, leastEms, lowest, highest = 10, 12, 6, 24
	// Letters that are not among the paths, and spaces, leave gaps.
	if beside := box.Intersect(s.row); beside.Height() <= 0 || beside.Width() < -2*s.row.Height() {
		s.row, s.rowLetters = box, 0
	}
	s.row, s.rowLetters = s.row.Union(box), s.rowLetters+letters
	height := s.row.Height()
	s.lettered = s.lettered || s.rowLetters >= fewestLetters && height >= lowest && height <= highest && s.row.Width() >= leastEms*height
}

// MayBeLetters reports whether a filled path has the detail of a letter.
func MayBeLetters(segments int) bool { return segments >= fewestSegments }

// Painter draws a page for NeedsOCR, which seldom asks.
type Painter interface {
	// Paint draws part of the page, at a scale, without its text layer.
	Paint(part image.Rectangle, scale float32) (*image.Gray, error)
	// Glyphs returns the text layer.
	Glyphs() []layout.Glyph
}

// NeedsOCR reports whether the page shows text that its text layer lacks.
func (s *Survey) NeedsOCR(page Painter) (bool, error) {
	chars, area := s.Visible+s.Hidden, s.area
	switch {
	case chars == 0 && s.marks+s.outlines > 0:
		return true, nil
	case chars == 0 && s.plain:
		// A pattern can paint a scan into a plain rectangle.
		area = s.bounds()
	case s.Hidden >= LongestStamp && s.Hidden > s.Visible:
		return false, nil
	case s.largest < pictureShare && s.pictures < 3*pictureShare && s.outlines+s.marks < min(fewestOutlines, 4+chars/2):
		// Marks count because some printer drivers draw each letter or word as a picture.
		if !s.passage && !s.lettered {
			return false, nil
		}
		found, err := look(page, area, max(s.Width, s.Height))
		return err == nil && 2*found.known <= found.unknown && s.hasSentences(found), err
	}
	found, err := look(page, area, max(s.Width, s.Height))
	return err == nil && (s.isText(found) || s.isStampedSheet(found, page)), err
}

// hasSentences reports whether the layer lacks running text: long lines, or a few words where paths form a line.
func (s *Survey) hasSentences(found *sighting) bool {
	return found.inSentences >= max(50, found.unknown/2) || s.lettered && found.unknown >= fewestEms
}

// isStampedSheet reports whether the page is a picture of a sheet of paper, with a layer only in its margins.
// Like a scan with no layer, it goes to OCR however little is on it.
func (s *Survey) isStampedSheet(found *sighting, page Painter) bool {
	const wholeSheet, margin = 0.8, 0.1
	if s.largest < wholeSheet || found.known > 0 || !found.isPaper() {
		return false
	}
	body := layout.Rect{Left: margin * s.Width, Top: margin * s.Height, Right: (1 - margin) * s.Width, Bottom: (1 - margin) * s.Height}
	return !slices.ContainsFunc(page.Glyphs(), func(glyph layout.Glyph) bool { return glyph.Box.Intersect(body).Area() > 0 })
}

// isText judges what was found. The less the layer says, the less it takes.
func (s *Survey) isText(found *sighting) bool {
	chars := s.Visible + s.Hidden
	drawn := s.area.Area()
	if s.pictures >= pictureShare {
		drawn = s.pictures * s.bounds().Area()
	}
	switch {
	case 2*found.known > found.unknown:
		// The layer lies under or over a picture of itself.
		return false
	case chars == 0 || chars < LongestStamp && s.pictures >= ScanShare:
		return found.unknown >= fewestEms
	case s.hasSentences(found), found.unknown >= 80 && found.area > 0.15*drawn:
		// Sentences, or a close-set table.
		return true
	case found.isDiagram():
		return false
	case chars < LongestStamp || s.pictures >= ScanShare:
		return found.unknown >= 40
	default:
		// More than the labels of a chart: a pasted form or receipt.
		return found.unknown >= 140
	}
}

// Scale is a scan's own resolution, so that its pixels reach OCR as they are. A page that is
// drawn, with fonts or paths, gets enough for small print.
func (s *Survey) Scale(withFonts bool) float32 {
	giving := func(pixels float64) float32 { return float32(math.Sqrt(pixels / float64(s.bounds().Area()))) }
	scale := s.density
	switch {
	case withFonts || s.outlines > 0 || s.pictures < ScanShare || scale == 0:
		scale = max(min(scale, finestScale), drawnScale, giving(fewestPixels))
	case scale > finestScale:
		scale = min(scale, max(scanScale, giving(usualPixels)))
	}
	return min(scale, giving(picture.MostPixels))
}

// Size is that of a page, in pixels.
func Size(width, height, scale float32) image.Point {
	return image.Pt(max(1, int(width*scale+0.5)), max(1, int(height*scale+0.5)))
}
