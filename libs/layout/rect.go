package layout

import "github.com/docmesh/docmesh/libs/document"

// Rect is a box on a page, in any one unit, with y running downwards.
type Rect struct{ Left, Top, Right, Bottom float32 }

// Width is the extent in x.
func (r Rect) Width() float32 { return r.Right - r.Left }

// Height is the extent in y.
func (r Rect) Height() float32 { return r.Bottom - r.Top }

// Area is zero for an empty box.
func (r Rect) Area() float32 { return max(r.Width(), 0) * max(r.Height(), 0) }

// Union is the smallest box around both.
func (r Rect) Union(o Rect) Rect {
	return Rect{min(r.Left, o.Left), min(r.Top, o.Top), max(r.Right, o.Right), max(r.Bottom, o.Bottom)}
}

// Intersect is the part that both share. Its width or height is negative where they lie apart.
func (r Rect) Intersect(o Rect) Rect {
	return Rect{max(r.Left, o.Left), max(r.Top, o.Top), min(r.Right, o.Right), min(r.Bottom, o.Bottom)}
}

// Fractions is the box on a page of the given size, cut to that page.
func (r Rect) Fractions(width, height float32) document.Box {
	within := func(v float32) float32 { return min(max(v, 0), 1) }
	return document.Box{within(r.Left / width), within(r.Top / height), within(r.Right / width), within(r.Bottom / height)}
}

func (r Rect) centre() float32 { return (r.Left + r.Right) / 2 }
func (r Rect) middle() float32 { return (r.Top + r.Bottom) / 2 }

// along returns the box as seen by a reader of text that runs in direction d.
func (r Rect) along(d Direction) Rect {
	switch d {
	case Down:
		return Rect{r.Top, -r.Right, r.Bottom, -r.Left}
	case Leftward:
		return Rect{-r.Right, -r.Bottom, -r.Left, -r.Top}
	case Up:
		return Rect{-r.Bottom, r.Left, -r.Top, r.Right}
	default:
		return r
	}
}

// level reports whether two boxes of text sit side by side, and not one above the other.
func level(a, b Rect) bool {
	ha, hb := a.Height(), b.Height()
	apart := abs(a.middle() - b.middle())
	return 4*apart < ha+hb && (apart < 0.8*ha && apart < 0.8*hb)
}

func abs(v float32) float32 {
	if v < 0 {
		return -v
	}
	return v
}
