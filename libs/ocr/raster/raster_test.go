package raster_test

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/ocr/raster"
)

func grey(width int, levels ...byte) *raster.Raster {
	return raster.From(&image.Gray{Pix: levels, Stride: width, Rect: image.Rect(0, 0, width, len(levels)/width)})
}

func TestSampleTurnsExactly(t *testing.T) {
	page := grey(3, 1, 2, 3, 4, 5, 6)
	require.Equal(t, []byte{1, 2, 3, 4, 5, 6}, page.Sample(page.Bounds(), 3, 2).Pix)
	require.Equal(t, []byte{3, 6, 2, 5, 1, 4}, page.Sample(page.Bounds().Turned(1), 2, 3).Pix)
}

func TestShrinkingKeepsAThinStroke(t *testing.T) {
	for column := range 8 {
		levels := make([]byte, 64)
		for row := range 8 {
			levels[row*8+column] = 240
		}
		page := grey(8, levels...)
		require.EqualValues(t, 30, page.Sample(page.Bounds(), 1, 1).Pix[0])
	}
}

func TestSampleStaysInsideAnyPicture(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		picture := image.NewPaletted(image.Rect(0, 0, 1+random.IntN(9), 1+random.IntN(9)), color.Palette{color.RGBA{200, 100, 50, 255}})
		region := raster.Region{
			Centre: raster.Point{X: 6 * random.NormFloat64(), Y: 6 * random.NormFloat64()},
			Width:  40 * random.Float64(), Height: 40 * random.Float64(), Angle: 7 * random.Float64(),
		}
		sample := raster.From(picture).Sample(region, 1+random.IntN(9), 1+random.IntN(9))
		require.True(t, sample.Flat())
		require.Equal(t, []byte{200, 100, 50}, sample.Pix[:3])
	}
}

func TestBlobsJoinBranchesAndCorners(t *testing.T) {
	rows := strings.Fields("#.#.#..# #.#.#... #####..# .....#.#")
	areas := map[image.Rectangle]int{}
	raster.Blobs(len(rows), func(y int) []byte { return []byte(strings.ReplaceAll(rows[y], ".", " ")) }, '#', false,
		func(blob *raster.Blob) { areas[blob.Bounds] += blob.Area })
	require.Equal(t, map[image.Rectangle]int{image.Rect(0, 0, 6, 4): 12, image.Rect(7, 0, 8, 1): 1, image.Rect(7, 2, 8, 4): 2}, areas)
}

func TestBoxOnAPageLyingOnItsSide(t *testing.T) {
	line := raster.RegionOf(image.Rect(80, 20, 90, 120)).Turned(1)
	page := raster.RegionOf(image.Rect(0, 0, 100, 200)).Upright(math.Pi/2, []raster.Region{line})
	want, got := document.Box{0.1, 0.1, 0.6, 0.2}, page.Box(line)
	require.InDeltaSlice(t, want[:], got[:], 1e-6)
	require.InDelta(t, 270, page.Correction(), 1e-6)
}

func TestEraseIntrudersKeepsAccentsAndAscenders(t *testing.T) {
	picture := func(rows string) *raster.Raster { return grey(9, []byte(strings.ReplaceAll(rows, " ", ""))...) }
	line := picture("!!~~~~~~! !~~~!!~~! ~~~~~~~~! ~~~~!!~~! ~~~~!!~~! ~~~~~~~~~")
	line.EraseIntruders(2)
	require.Equal(t, picture("~~~~~~~~! ~~~~!!~~! ~~~~~~~~! ~~~~!!~~! ~~~~!!~~! ~~~~~~~~~").Pix, line.Pix)
}
