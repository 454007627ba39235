package tesseract

import (
	"image"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/docmesh/docmesh/libs/ocr"
)

// wideGap, in line heights, parts the cells of a row, which Tesseract gives as one line.
const wideGap = 1.5

type line struct {
	words  []string
	bounds image.Rectangle
	// characters counts them, and belief sums their confidence.
	characters int
	belief     float64
}

func (l line) text() string { return ocr.JoinWords(l.words) }

// parseTSV reads Tesseract's table, whose rows are pages, blocks, paragraphs, lines and words.
func parseTSV(table string) []line {
	const (
		level, left, confidence, text = 0, 6, 10, 11
		lineLevel, wordLevel          = "4", "5"
	)
	var lines []line
	var height int
	open := false
	for row := range strings.Lines(table) {
		cells := strings.Split(row, "\t")
		if len(cells) <= text {
			continue
		}
		number := func(column int) int {
			value, _ := strconv.ParseFloat(cells[column], 64) // The header row has no numbers, and no level.
			return int(value)
		}
		bounds := image.Rect(0, 0, number(left+2), number(left+3)).Add(image.Pt(number(left), number(left+1)))
		word := strings.TrimSpace(cells[text])
		switch {
		case cells[level] == lineLevel:
			height, open = min(bounds.Dx(), bounds.Dy()), false
		case cells[level] == wordLevel && word != "":
			if !open || float64(bounds.Min.X-lines[len(lines)-1].bounds.Max.X) > wideGap*float64(height) {
				lines, open = append(lines, line{}), true
			}
			last, length := &lines[len(lines)-1], utf8.RuneCountInString(word)
			last.words, last.bounds = append(last.words, word), last.bounds.Union(bounds)
			last.characters += length
			last.belief += float64(length*number(confidence)) / 100
		}
	}
	return lines
}
