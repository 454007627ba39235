package tesseract

import (
	"image"
	"math"
)

// lineAngle finds the direction of the lines, up to a half turn: the one along which the glyphs
// pile up in the fewest rows. A quarter turn wins unless a skew is clearly better.
func lineAngle(glyphs []image.Rectangle, size float64) float64 {
	const (
		enoughGlyphs, mostGlyphs = 12, 3000
		steps                    = 900
		clearly                  = 1.1
	)
	if len(glyphs) < enoughGlyphs {
		return 0
	}
	reach := 0
	for _, glyph := range glyphs {
		reach = max(reach, glyph.Max.X+glyph.Max.Y)
	}
	rowHeight := size / 2
	rows := make([]float64, int(2*float64(reach)/rowHeight)+2)
	sharpness := func(angle float64) (sum float64) {
		clear(rows)
		sin, cos := math.Sincos(angle)
		for i := 0; i < len(glyphs); i += len(glyphs)/mostGlyphs + 1 {
			centre := glyphs[i].Min.Add(glyphs[i].Max)
			row, part := math.Modf(((float64(centre.Y)*cos-float64(centre.X)*sin)/2 + float64(reach)) / rowHeight)
			rows[int(row)] += 1 - part
			rows[int(row)+1] += part
		}
		for i := 2; i < len(rows); i++ {
			sum += (rows[i] - rows[i-2]) * (rows[i] - rows[i-2])
		}
		return sum
	}
	best, bestSharpness := 0.0, 0.0
	for step := -steps / 2; step < steps/2; step++ {
		angle := float64(step) * math.Pi / steps
		if s := sharpness(angle); s > bestSharpness {
			best, bestSharpness = angle, s
		}
	}
	if square := best - math.Remainder(best, math.Pi/2); bestSharpness < clearly*sharpness(square) {
		return square
	}
	return best
}
