package raster

import (
	"image"
	"slices"
)

const (
	// cell is the side of the squares in which the paper's level is measured.
	cell = 16
	// minContrast is the least difference in level that is taken for a stroke.
	minContrast = 24
	// minMark is the size, in pixels, below which a mark is dust.
	minMark = 4
	// leastDots are about a word of dot-matrix print.
	leastDots = 100
)

// Ink is what a quick look at a page tells, without a model.
type Ink struct {
	// Bounds holds every mark. It is empty on a blank page.
	Bounds image.Rectangle
	// Glyphs are the marks that are shaped like letters or parts of characters.
	Glyphs []image.Rectangle
	// Dotted is true if the glyphs fall apart into dots when seen from close by.
	Dotted bool
}

// Ink finds the marks on the page, dark on light or light on dark.
func (r *Raster) Ink() Ink {
	grey := r.Grey()
	ink, dots := grey.marks()
	// A dot-matrix printer's letters are made of dots, which run together when seen from further off.
	if dots >= leastDots && dots > 3*len(ink.Glyphs) {
		distant := grey.Half().Ink()
		ink.Bounds = ink.Bounds.Union(doubled(distant.Bounds).Intersect(image.Rect(0, 0, r.Width, r.Height)))
		// Specks around ordinary print leave it about as long from either distance.
		if 2*distant.length() > 1.25*ink.length() {
			ink.Glyphs, ink.Dotted = nil, true
			for _, glyph := range distant.Glyphs {
				ink.Glyphs = append(ink.Glyphs, doubled(glyph))
			}
		}
	}
	return ink
}

// marks looks at a grey picture from close by. The dots are the small marks that are no glyphs.
func (r *Raster) marks() (ink Ink, dots int) {
	Blobs(r.Height, r.strokeRows(), 1, false, func(blob *Blob) {
		width, height := blob.Bounds.Dx(), blob.Bounds.Dy()
		long, short := max(width, height), min(width, height)
		if long >= minMark {
			ink.Bounds = ink.Bounds.Union(blob.Bounds)
		}
		// Rules are thin and dots are solid.
		if short >= minMark && long <= 4*short && 10*blob.Area < 7*width*height {
			ink.Glyphs = append(ink.Glyphs, blob.Bounds)
		} else if long < 2*minMark {
			dots++
		}
	})
	return ink, dots
}

// length is that of all glyphs in a row.
func (i Ink) length() (pixels float64) {
	for _, glyph := range i.Glyphs {
		pixels += float64(max(glyph.Dx(), glyph.Dy()))
	}
	return pixels
}

func doubled(box image.Rectangle) image.Rectangle {
	return image.Rectangle{box.Min.Mul(2), box.Max.Mul(2)}
}

// GlyphSize is the size in pixels that the given share of the print does not exceed, or 0 if
// there are no glyphs. Larger glyphs count for more, so that specks do not outvote the text.
func (i Ink) GlyphSize(share float64) float64 {
	const heaviest = 40
	sizes := make([]int, len(i.Glyphs))
	total := 0
	for n, glyph := range i.Glyphs {
		sizes[n] = max(glyph.Dx(), glyph.Dy())
		total += min(sizes[n], heaviest)
	}
	slices.Sort(sizes)
	left := int(share * float64(total))
	for _, size := range sizes {
		if left -= min(size, heaviest); left < 0 {
			return float64(size)
		}
	}
	return 0
}

// levels summarises the pixels of one cell.
type levels struct{ low, high, sum, count int }

// strokeRows returns a function that marks with 1 the pixels of a row that stand out from their
// surroundings. It is called for the rows in order.
func (r *Raster) strokeRows() func(y int) []byte {
	columns := (r.Width + cell - 1) / cell
	marks := make([]byte, r.Width)
	bands := [3][]levels{nil, nil, r.cellLevels(0)}
	// A pixel is a stroke if it lies within its cell's range.
	ranges := make([][2]int, columns)
	depth := min(max(3*r.grain(), minContrast/2), 2*minContrast)
	return func(y int) []byte {
		if y%cell == 0 {
			bands = [3][]levels{bands[1], bands[2], r.cellLevels(y + cell)}
			for column := range ranges {
				ranges[column] = strokeRange(bands, column, depth)
			}
		}
		clear(marks)
		row := r.Row(y)
		for column, stroke := range ranges {
			if stroke[0] > stroke[1] {
				continue
			}
			for x := column * cell; x < min((column+1)*cell, len(row)); x++ {
				if uint(int(row[x])-stroke[0]) <= uint(stroke[1]-stroke[0]) {
					marks[x] = 1
				}
			}
		}
		return marks
	}
}

// grain is the usual difference between neighbouring pixels, which on a scan is the paper's noise.
func (r *Raster) grain() int {
	var differences Histogram
	for y := 0; y < r.Height; y += r.Height/cell + 1 {
		row := r.Row(y)
		for x := 1; x < len(row); x++ {
			differences[max(row[x], row[x-1])-min(row[x], row[x-1])]++
		}
	}
	return differences.Quantile(0.5)
}

// strokeRange is the levels that count as a stroke in one cell: at least depth from the mean around it.
func strokeRange(bands [3][]levels, column, depth int) [2]int {
	around := levels{low: 255}
	for _, band := range bands {
		for _, near := range band[min(max(column-1, 0), len(band)):min(column+2, len(band))] {
			around = levels{min(around.low, near.low), max(around.high, near.high), around.sum + near.sum, around.count + near.count}
		}
	}
	contrast, mean := around.high-around.low, around.sum/around.count
	middle := around.low + contrast/2
	switch {
	case contrast < minContrast:
		return [2]int{1, 0}
	case mean < around.low+contrast/3:
		return [2]int{max(middle, mean+depth), 255}
	default:
		return [2]int{0, min(middle+contrast/10, mean-depth)}
	}
}

func (r *Raster) cellLevels(top int) []levels {
	if top >= r.Height {
		return nil
	}
	band := make([]levels, (r.Width+cell-1)/cell)
	bottom := min(top+cell, r.Height)
	for column := range band {
		left, right := column*cell, min((column+1)*cell, r.Width)
		low, high, sum := 255, 0, 0
		for y := top; y < bottom; y++ {
			for _, pixel := range r.Pix[y*r.Stride+left : y*r.Stride+right] {
				level := int(pixel)
				low, high, sum = min(low, level), max(high, level), sum+level
			}
		}
		band[column] = levels{low, high, sum, (right - left) * (bottom - top)}
	}
	return band
}

// Flat reports whether the picture is all of nearly one colour.
func (r *Raster) Flat() bool {
	for y := range r.Height {
		for i, level := range r.Row(y) {
			if difference := int(level) - int(r.Pix[i&(r.Step-1)]); max(difference, -difference) > minContrast/4 {
				return false
			}
		}
	}
	return true
}

// InkLevels tells, for a grey picture of one line, which levels are print and not paper.
func (r *Raster) InkLevels() (isInk [256]bool) {
	var levels Histogram
	for y := range r.Height {
		for _, level := range r.Row(y) {
			levels[level]++
		}
	}
	dark, paper, light := levels.Quantile(0.02), levels.Quantile(0.5), levels.Quantile(0.98)
	for level := range isInk {
		if paper-dark >= light-paper {
			isInk[level] = level < min((dark+paper)/2, paper-minContrast/2)
		} else {
			isInk[level] = level > max((light+paper)/2, paper+minContrast/2)
		}
	}
	return isInk
}

// EraseIntruders paints over the marks that hang from the top edge of a picture of one line,
// and end within depth rows. It changes the pixels, so it is for what Sample returns.
func (r *Raster) EraseIntruders(depth int) {
	grey := r.Grey()
	isInk := grey.InkLevels()
	marks := make([]byte, r.Width)
	row := func(y int) []byte {
		clear(marks)
		for x, level := range grey.Row(y) {
			if isInk[level] {
				marks[x] = 1
			}
		}
		return marks
	}
	var intruders []Run
	Blobs(min(depth+1, r.Height), row, 1, true, func(blob *Blob) {
		if blob.Bounds.Min.Y == 0 && blob.Bounds.Max.Y <= depth {
			intruders = append(intruders, blob.Runs...)
		}
	})
	if len(intruders) == 0 {
		return
	}
	paper := r.medianColour()
	for _, run := range intruders {
		// A mark's soft edge reaches a pixel further.
		for y := int(run.Y); y < min(int(run.Y)+2, r.Height); y++ {
			for x := max(int(run.Left)-1, 0); x < min(int(run.Right)+1, r.Width); x++ {
				copy(r.Row(y)[x*r.Step:], paper[:r.Channels()])
			}
		}
	}
}
