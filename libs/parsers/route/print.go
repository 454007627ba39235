package route

import (
	"cmp"
	"image"
	"slices"

	"github.com/docmesh/docmesh/libs/ocr/raster"
)

// Sizes, in pixels, suit a page drawn at about 100 dpi.
const (
	tile            = 24
	contrast        = 48
	smallestLetter  = 4
	tallestLetter   = 90
	fewestLetters   = 5
	leastElongation = 4
)

// linesOfPrint finds lines of text, dark or light, in whichever direction has more. It costs a
// small part of what OCR does, and tells a picture of text from a photograph.
func linesOfPrint(picture *image.Gray) []image.Rectangle {
	letters := findLetters(picture)
	across := chain(letters, picture.Rect.Dy())
	for i := range letters {
		letters[i] = transposed(letters[i])
	}
	down := chain(letters, picture.Rect.Dx())
	if extent(down) <= extent(across) {
		return across
	}
	for i := range down {
		down[i] = transposed(down[i])
	}
	return down
}

func transposed(r image.Rectangle) image.Rectangle {
	return image.Rect(r.Min.Y, r.Min.X, r.Max.Y, r.Max.X)
}

func extent(lines []image.Rectangle) int {
	total := 0
	for _, line := range lines {
		total += line.Dx() / line.Dy()
	}
	return total
}

// threshold says which shades in a tile are ink.
type threshold struct{ low, high uint8 }

// thresholds takes the shade that most of a tile is near for its paper.
func thresholds(picture *image.Gray, top int, row []threshold) {
	width, bottom := picture.Rect.Dx(), min(top+tile, picture.Rect.Dy())
	for i := range row {
		darkest, lightest, sum, count := 255, 0, 0, 0
		// Looking past the tile keeps the edge of a large letter from passing for light print.
		for y := max(0, top-tile/2); y < min(bottom+tile/2, picture.Rect.Dy()); y += 2 {
			shades := picture.Pix[y*picture.Stride:][i*tile : min((i+1)*tile, width)]
			for _, shade := range shades {
				darkest, lightest, sum = min(darkest, int(shade)), max(lightest, int(shade)), sum+int(shade)
			}
			count += len(shades)
		}
		switch mean := sum / count; {
		case lightest-darkest < contrast:
			row[i] = threshold{1, 0}
		case mean-darkest >= lightest-mean:
			row[i] = threshold{0, uint8((2*darkest + 3*lightest) / 5)}
		default:
			row[i] = threshold{uint8((3*darkest + 2*lightest) / 5), 255}
		}
	}
}

// findLetters returns the boxes of the patches of ink that have the size of a letter or a word.
func findLetters(picture *image.Gray) []image.Rectangle {
	ink := make([]byte, picture.Rect.Dx())
	limits := make([]threshold, (len(ink)+tile-1)/tile)
	row := func(y int) []byte {
		if y%tile == 0 {
			thresholds(picture, y, limits)
		}
		clear(ink)
		shades := picture.Pix[y*picture.Stride:][:len(ink)]
		for i, limit := range limits {
			for x := i * tile; limit.low <= limit.high && x < min((i+1)*tile, len(ink)); x++ {
				if shades[x]-limit.low <= limit.high-limit.low {
					ink[x] = 1
				}
			}
		}
		return ink
	}
	var letters []image.Rectangle
	raster.Blobs(picture.Rect.Dy(), row, 1, false, func(blob *raster.Blob) {
		box := blob.Bounds
		if short, long := min(box.Dx(), box.Dy()), max(box.Dx(), box.Dy()); long >= smallestLetter && short <= tallestLetter && long < 12*short {
			letters = append(letters, box)
		}
	})
	return letters
}

// chain links letters of like height that follow each other on a level.
func chain(letters []image.Rectangle, height int) []image.Rectangle {
	type line struct {
		box image.Rectangle
		// last is the latest letter, which follows a slope, and ink is the width that letters fill.
		last         image.Rectangle
		letters, ink int
	}
	slices.SortFunc(letters, func(a, b image.Rectangle) int { return cmp.Compare(a.Min.X, b.Min.X) })
	lines := []line{{}}
	// latest holds, for each row of pixels, the line that passed there last.
	latest := make([]int, height)
	for _, letter := range letters {
		at := latest[(letter.Min.Y+letter.Max.Y)/2]
		l := &lines[at]
		low, high := min(letter.Dy(), l.last.Dy()), max(letter.Dy(), l.last.Dy())
		shared := min(letter.Max.Y, l.last.Max.Y) - max(letter.Min.Y, l.last.Min.Y)
		near := letter.Min.X-l.box.Max.X <= high+high/2 && 4*shared >= 3*low
		switch {
		case near && high < 2*low && low >= smallestLetter:
			l.ink += max(0, letter.Max.X-max(letter.Min.X, l.box.Max.X))
			l.box, l.last, l.letters = l.box.Union(letter), letter, l.letters+1
		case near && letter.Dy() < l.last.Dy():
			// A stroke of a Chinese character, or punctuation.
			l.ink += max(0, letter.Max.X-max(letter.Min.X, l.box.Max.X))
			l.box.Max.X = max(l.box.Max.X, letter.Max.X)
			continue
		case letter.Dy() < smallestLetter || letter.Dy() > tallestLetter:
			continue
		default:
			at, lines = len(lines), append(lines, line{letter, letter, 1, letter.Dx()})
		}
		for y := letter.Min.Y; y < letter.Max.Y; y++ {
			latest[y] = at
		}
	}
	var found []image.Rectangle
	for _, l := range lines {
		if l.letters >= fewestLetters && l.box.Dx() >= leastElongation*l.box.Dy() && 2*l.ink > l.box.Dx() {
			found = append(found, l.box)
		}
	}
	return found
}
