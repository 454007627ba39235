package raster

import (
	"image"
	"math"
)

// Run is the pixels of row Y from Left up to Right.
type Run struct{ Y, Left, Right int32 }

// Blob is a connected patch of pixels.
type Blob struct {
	Bounds image.Rectangle
	Area   int
	// Runs is filled only on request.
	Runs []Run
}

// Blobs joins the pixels of at least level into patches, row by row. It holds only the patches
// that are still growing, and hands each to found when it ends.
func Blobs(height int, row func(y int) []byte, level byte, keepRuns bool, found func(*Blob)) {
	var above, current []piece
	for y := 0; y <= height; y++ {
		current = current[:0]
		if y < height {
			current = appendRuns(current, row(y), y, level)
		}
		first := 0
		for i := range current {
			run := current[i].Run
			for first < len(above) && above[first].Right < run.Left {
				first++
			}
			var owner *patch
			for j := first; j < len(above) && above[j].Left <= run.Right; j++ {
				owner = merge(owner, above[j].patch.root())
			}
			if owner == nil {
				owner = &patch{}
			}
			owner.Bounds = owner.Bounds.Union(image.Rect(int(run.Left), y, int(run.Right), y+1))
			owner.Area += int(run.Right - run.Left)
			if keepRuns {
				owner.Runs = append(owner.Runs, run)
			}
			current[i].patch = owner
		}
		for _, old := range above {
			if owner := old.patch.root(); owner.Bounds.Max.Y == y && !owner.ended {
				owner.ended = true
				found(&owner.Blob)
			}
		}
		above, current = current, above
	}
}

type piece struct {
	Run
	patch *patch
}

type patch struct {
	Blob
	mergedInto *patch
	ended      bool
}

func (p *patch) root() *patch {
	for p.mergedInto != nil {
		p = p.mergedInto
	}
	return p
}

func merge(a, b *patch) *patch {
	if a == nil || a == b {
		return b
	}
	if a.Area < b.Area {
		a, b = b, a
	}
	a.Bounds, a.Area, a.Runs = a.Bounds.Union(b.Bounds), a.Area+b.Area, append(a.Runs, b.Runs...)
	b.mergedInto, b.Runs = a, nil
	return a
}

func appendRuns(pieces []piece, row []byte, y int, level byte) []piece {
	for x := 0; x < len(row); x++ {
		if row[x] < level {
			continue
		}
		left := x
		for x < len(row) && row[x] >= level {
			x++
		}
		pieces = append(pieces, piece{Run: Run{int32(y), int32(left), int32(x)}})
	}
	return pieces
}

// Axis is the direction of a blob that kept its runs, up to a half turn, and its length over its thickness.
func (b *Blob) Axis() (angle, elongation float64) {
	var x, y, xx, xy, yy float64
	for _, run := range b.Runs {
		count := float64(run.Right - run.Left)
		middle, row := float64(int(run.Left+run.Right)-2*b.Bounds.Min.X)/2, float64(int(run.Y)-b.Bounds.Min.Y)
		x, y, xy = x+count*middle, y+count*row, xy+count*middle*row
		xx, yy = xx+count*(middle*middle+count*count/12), yy+count*(row*row+1.0/12)
	}
	area := float64(b.Area)
	xx, xy, yy = xx-x*x/area, xy-x*y/area, yy-y*y/area
	spread := math.Hypot(xx-yy, 2*xy)
	return math.Atan2(2*xy, xx-yy) / 2, math.Sqrt((xx + yy + spread) / (xx + yy - spread))
}
