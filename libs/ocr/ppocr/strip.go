package ppocr

import (
	"cmp"
	"slices"

	"github.com/docmesh/docmesh/libs/inference"
)

// look reads lines laid end to end on strips of one shape. A runtime is fastest when it can plan
// for that: it spends time on each run and each change of shape, and keeps megabytes for every shape.
type look struct {
	width, height int
	session       inference.Session
}

const (
	quickWidth   = 1024
	carefulWidth = 768
	// mostPieces fit on a strip, spacing columns apart.
	mostPieces = 16
	spacing    = 16
)

// piece is the columns from..to of a line, which lie on a strip from column at.
type piece struct{ line, from, to, at int }

func (p piece) width() int { return p.to - p.from }

// pack lays lines of the given widths on strips. It parts a line only to fill room that no whole
// one fits, and the two pieces then share overlap columns. A line's pieces come in order.
func pack(widths []int, stripWidth, overlap int) (strips [][]piece) {
	left := make([]piece, len(widths))
	for i, width := range widths {
		left[i] = piece{line: i, to: width}
	}
	narrower := func(p piece, width int) int { return cmp.Compare(p.width(), width) }
	slices.SortStableFunc(left, func(a, b piece) int { return narrower(a, b.width()) })
	least := 2 * overlap
	for len(left) > 0 {
		var strip []piece
		for at := 0; len(left) > 0 && len(strip) < mostPieces; at += strip[len(strip)-1].width() + spacing {
			room := stripWidth - at
			fitting, _ := slices.BinarySearchFunc(left, room+1, narrower)
			var next piece
			if fitting > 0 {
				next = left[fitting-1]
				left = slices.Delete(left, fitting-1, fitting)
			} else {
				rest := left[len(left)-1]
				next = rest
				if next.to = min(rest.from+room, rest.to-least+overlap); next.width() < least {
					break
				}
				rest.from, left = next.to-overlap, left[:len(left)-1]
				place, _ := slices.BinarySearchFunc(left, rest.width(), narrower)
				left = slices.Insert(left, place, rest)
			}
			next.at = at
			strip = append(strip, next)
		}
		strips = append(strips, strip)
	}
	return strips
}

// splice continues a line with the steps of the piece that starts at step from. Both are unsure
// near their cut ends, so it changes over near the middle of what they share, where they agree.
func splice(line, next []step, from int) []step {
	shared := len(line) - from
	seam, best := shared/2, 0
	for i := 1; i < shared-1; i++ {
		if line[from+i].class != next[i].class {
			continue
		}
		merit := min(i, shared-1-i)
		if next[i].class != blank {
			merit += shared / 4 // Two blanks may lie on either side of a character, one in each reading.
		}
		if merit > best {
			seam, best = i, merit
		}
	}
	return append(line[:from+seam], next[seam:]...)
}
