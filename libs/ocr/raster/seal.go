package raster

// WithoutRed is the picture through a red filter: a seal fades into the paper, and black or
// blue print under it stays dark.
func (r *Raster) WithoutRed() *Raster {
	if r.Step == 1 {
		return r
	}
	paper := int(r.paper[0])
	return r.mapToGrey(func(red, green, blue int) int {
		return max(red, min(red+max(red-max(green, blue), 0)/2, paper))
	})
}

// OnlyRed is the red ink of a colour picture alone, as black on white.
func (r *Raster) OnlyRed() *Raster {
	return r.mapToGrey(func(red, green, blue int) int { return 255 - min(2*max(r.redness(red, green, blue), 0), 255) })
}

// redness is how much redder than the paper a colour is.
func (r *Raster) redness(red, green, blue int) int {
	return red - max(green, blue) - (int(r.paper[0]) - int(max(r.paper[1], r.paper[2])))
}

// RedShare is the share of the pixels that are red ink, and the share that are dark and not red.
func (r *Raster) RedShare() (red, dark float64) {
	if r.Step == 1 {
		return 0, 0
	}
	for y := range r.Height {
		row := r.Row(y)
		for x := 0; x < len(row); x += 4 {
			switch level := int(row[x]); {
			case 5*level < 3*int(r.paper[0]):
				dark++
			case r.redness(level, int(row[x+1]), int(row[x+2])) > 50:
				red++
			}
		}
	}
	pixels := float64(r.Width * r.Height)
	return red / pixels, dark / pixels
}
