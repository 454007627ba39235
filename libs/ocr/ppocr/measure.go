package ppocr

import (
	"slices"

	"github.com/docmesh/docmesh/libs/ocr/raster"
)

// line is a line of the page, and what has been made of it so far.
type line struct {
	raster.Region
	// detectedHeight has more margin than Height, and does not depend on which letters there are.
	detectedHeight float64
	gaps           []gap
	// strokes is how many its busiest row crosses in a stretch of print as long as the line is high.
	strokes float64
	// sealed is true where red ink lies over dark print.
	sealed  bool
	reading *reading
}

func regionsOf(lines []*line) []raster.Region {
	regions := make([]raster.Region, len(lines))
	for i, l := range lines {
		regions[i] = l.Region
	}
	return regions
}

// gap is a stretch without ink, as distances from the line's start.
type gap struct{ from, to float64 }

func (g gap) width() float64 { return g.to - g.from }

const (
	// A line is measured on a picture of measuredRows rows, overscan times as high as it was detected.
	measuredRows = 30
	overscan     = 1.25
	// Only the rows of a line at least this many heights long tell where its print ends.
	longLine = 3
	// padding is kept above and below the print, as a share of its height.
	padding = 0.12
	// leastGap, in line heights, is about a space, and no space is wider than wordGap.
	leastGap = 0.2
	wordGap  = 0.5
)

// measure fits a detected region to its print. The detector's heights are rough, and any
// margin is paid for in the recogniser's rows.
func measure(page *raster.Raster, region raster.Region) *line {
	wider := region
	wider.Height *= overscan
	pixel := wider.Height / measuredRows
	picture := page.Sample(wider, max(int(wider.Width/pixel), 1), measuredRows)
	red, dark := picture.RedShare()
	result := &line{Region: region, detectedHeight: region.Height, sealed: red > 0.01 && dark > 0.01}
	picture = picture.Grey()
	isInk := picture.InkLevels()

	// Counting the strokes that a row crosses, not its ink, leaves rules and underlines out.
	strokes := make([]int, measuredRows)
	for y := range strokes {
		previous := false
		for _, level := range picture.Row(y) {
			if isInk[level] && !previous {
				strokes[y]++
			}
			previous = isInk[level]
		}
	}
	busiest := float64(slices.Max(strokes))
	if busiest == 0 || region.Width < longLine*region.Height {
		result.strokes = busiest * region.Height / region.Width
		return result
	}
	const half = measuredRows / 2
	slices.Reverse(strokes[:half])
	top, bottom := half-reach(strokes[:half]), half+reach(strokes[half:])
	result.Centre = region.At(0, (float64(top+bottom)/2-half)*pixel)
	result.Height = max(float64(bottom-top)*(1+2*padding)*pixel, 0.6*region.Height)

	inked := make([]bool, picture.Width)
	for y := top + 1; y < bottom-1; y++ {
		for x, level := range picture.Row(y) {
			inked[x] = inked[x] || isInk[level]
		}
	}
	column, last := region.Width/float64(picture.Width), -1
	for x, ink := range inked {
		if !ink {
			continue
		}
		if found := (gap{float64(last+1) * column, float64(x) * column}); last >= 0 && found.width() >= leastGap*result.Height {
			result.gaps = append(result.gaps, found)
		}
		last = x
	}
	printed := region.Width / result.Height
	for _, found := range result.gaps {
		printed -= max(found.width()/result.Height-wordGap, 0)
	}
	result.strokes = busiest / printed
	return result
}

// reach is how many rows, counted from a line's middle, belong to its print: up to the first
// that is about as empty as any before the next line.
func reach(strokes []int) int {
	least := len(strokes) * 2 / 5
	emptiest := slices.Min(strokes[least:])
	return least + slices.IndexFunc(strokes[least:], func(count int) bool { return count <= emptiest+emptiest/4 })
}
