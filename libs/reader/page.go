package reader

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/layout"
	"github.com/docmesh/docmesh/libs/ocr"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// assemble makes one page of a raster's known lines and those that OCR found.
func assemble(raster format.Raster, found ocr.Result, engine string, lowConfidence float32) document.Page {
	known, knownLength, _ := usable(raster.Known)
	recognised, length, confidence := usable(found.Lines)

	// OCR's boxes are on the page as it turned it. Whichever text there is more of stays upright.
	size := raster.Image.Bounds().Size()
	aspect := float32(size.X) / float32(size.Y)
	quarters := int(math.Round(found.Rotation / 90))
	var origin document.Origin
	if length > knownLength {
		aspect, origin.Rotation, origin.Growth = found.Aspect, float32(found.Rotation), found.Growth
		turn(known, quarters)
	} else {
		turn(recognised, -quarters)
	}

	page := layout.Page(slices.Concat(known, recognised), aspect)
	page.Source, page.Origin = document.FromText, &origin
	// Print that could not be read counts with no confidence, or leaving it out would make a page look surer.
	sure := 1 - float32(found.Unread)/float32(max(knownLength+length+found.Unread, 1))
	if length > 0 {
		sure *= confidence
		page.Source, page.Engine, page.Confidence = document.FromOCR, engine, sure
	}
	page.LowConfidence = sure < lowConfidence
	return page
}

// usable returns the lines that hold text, their length in characters, and the mean confidence of a character.
func usable(lines []document.Line) (kept []document.Line, length int, confidence float32) {
	for _, line := range lines {
		if line.Text = document.Clean(line.Text); strings.TrimSpace(line.Text) != "" {
			characters := utf8.RuneCountInString(line.Text)
			kept, length, confidence = append(kept, line), length+characters, confidence+float32(characters)*line.Confidence
		}
	}
	return kept, length, confidence / float32(max(length, 1))
}

// turn moves boxes with their page, by quarter turns clockwise.
func turn(lines []document.Line, quarters int) {
	for range (quarters%4 + 4) % 4 {
		for i := range lines {
			box := lines[i].Box
			lines[i].Box = document.Box{1 - box[3], box[0], 1 - box[1], box[2]}
		}
	}
}
