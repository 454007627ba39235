package picture_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/bmp"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
	"github.com/docmesh/docmesh/libs/parsers/picture"
	"github.com/docmesh/docmesh/libs/parsers/picture/picturetest"
	"github.com/docmesh/docmesh/libs/parsers/walk"
)

var formats = walk.Registry{picture.PNG, picture.JPEG, picture.TIFF, picture.BMP, picture.WebP, picture.GIF}

// flag is 64 by 48 pixels of ground, with ink in the top left quarter. The files in testdata show it in black on white.
func flag(ground, ink color.Color) *image.NRGBA {
	drawn := image.NewNRGBA(image.Rect(0, 0, 64, 48))
	draw.Draw(drawn, drawn.Rect, image.NewUniform(ground), image.Point{}, draw.Src)
	draw.Draw(drawn, image.Rect(0, 0, 32, 24), image.NewUniform(ink), image.Point{}, draw.Src)
	return drawn
}

func encoded(tb testing.TB, source image.Image, encode func(io.Writer, image.Image) error) []byte {
	tb.Helper()
	var file bytes.Buffer
	require.NoError(tb, encode(&file, source))
	return file.Bytes()
}

func toJPEG(w io.Writer, source image.Image) error { return jpeg.Encode(w, source, nil) }

// flags returns the flag in every encoding, by name.
func flags(tb testing.TB) map[string][]byte {
	tb.Helper()
	plain, transparent := flag(color.White, color.Black), flag(color.Transparent, color.Black)
	paletted := image.NewPaletted(transparent.Rect, color.Palette{color.Transparent, color.RGBA{B: 80, A: 255}})
	draw.Draw(paletted, transparent.Rect, transparent, image.Point{}, draw.Src)
	deep := image.NewGray16(plain.Rect)
	draw.Draw(deep, plain.Rect, plain, image.Point{}, draw.Src)
	files := map[string][]byte{
		"transparent.png": encoded(tb, transparent, png.Encode),
		"16-bit.png":      encoded(tb, deep, png.Encode),
		"plain.jpg":       encoded(tb, plain, toJPEG),
		"plain.bmp":       encoded(tb, plain, bmp.Encode),
		"transparent.gif": encoded(tb, paletted, func(w io.Writer, source image.Image) error { return gif.Encode(w, source, nil) }),
	}
	paths, err := filepath.Glob("testdata/*")
	require.NoError(tb, err)
	for _, path := range paths {
		files[filepath.Base(path)], err = os.ReadFile(path)
		require.NoError(tb, err)
	}
	return files
}

// inkedQuarters numbers the dark quarters in reading order, from 0.
func inkedQuarters(t *testing.T, drawn image.Image) []int {
	t.Helper()
	var inked []int
	for i, quarter := range []document.Box{{0, 0, .5, .5}, {.5, 0, 1, .5}, {0, .5, .5, 1}, {.5, .5, 1, 1}} {
		if ink := picturetest.Ink(drawn, quarter); ink > 0.05 {
			assert.Greater(t, ink, 0.95)
			inked = append(inked, i)
		}
	}
	return inked
}

func TestEveryEncodingGivesTheSamePage(t *testing.T) {
	for name, data := range flags(t) {
		t.Run(name, func(t *testing.T) {
			drawn, err := picture.Decode(data, format.DefaultLimits())
			require.NoError(t, err)
			assert.Equal(t, image.Rect(0, 0, 64, 48), drawn.Bounds())
			assert.Equal(t, []int{0}, inkedQuarters(t, drawn))
			if _, grey := drawn.(*image.Gray); !grey {
				require.IsType(t, &image.RGBA{}, drawn)
				assert.True(t, drawn.(*image.RGBA).Opaque())
			}
		})
	}
}

func TestWhiteOnTransparentShows(t *testing.T) {
	white := flag(color.Transparent, color.White)
	paletted := image.NewPaletted(white.Rect, color.Palette{color.Transparent, color.White})
	draw.Draw(paletted, white.Rect, white, image.Point{}, draw.Src)
	for _, source := range []image.Image{white, paletted} {
		drawn, err := picture.Decode(encoded(t, source, png.Encode), format.DefaultLimits())
		require.NoError(t, err)
		assert.Equal(t, []int{1, 2, 3}, inkedQuarters(t, drawn))
	}
}

func TestRareVariantsAreUnsupported(t *testing.T) {
	const long = uint16(4)
	for name, data := range map[string][]byte{
		"animated WebP": []byte("RIFF\x16\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x02\x00\x00\x00\x3f\x00\x00\x2f\x00\x00"),
		"grey TIFF with alpha": parsertest.Binary("II*\x00", 8, uint16(5),
			uint16(256), long, 1, 1, uint16(257), long, 1, 1, uint16(273), long, 1, 0, uint16(277), long, 1, 2, uint16(279), long, 1, 2, 0),
	} {
		assert.Equal(t, fault.Unsupported, parsertest.Refusal(t, parsertest.File(data), formats...).Code, name)
	}
}

func TestJPEGKeepsItsColours(t *testing.T) {
	file := parsertest.File(encoded(t, flag(color.White, color.RGBA{R: 255, A: 255}), toJPEG))
	r, g, b, _ := picturetest.Render(t, picture.JPEG, file, 0).Image.At(8, 8).RGBA()
	assert.InDeltaSlice(t, []uint32{255, 0, 0}, []uint32{r >> 8, g >> 8, b >> 8}, 8)
}

func TestEXIFOrientationIsApplied(t *testing.T) {
	plain := flags(t)["plain.jpg"]
	for orientation, quarter := range map[byte]int{1: 0, 2: 1, 3: 3, 4: 2, 5: 0, 6: 1, 7: 3, 8: 2} {
		exif := "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00\x00\x00\x00\x00"
		drawn := picturetest.Render(t, picture.JPEG, parsertest.File(slices.Concat(plain[:2], []byte(exif), plain[2:])), 0).Image
		assert.Equal(t, []int{quarter}, inkedQuarters(t, drawn), "orientation %d", orientation)
		assert.Equal(t, orientation > 4, drawn.Bounds().Dx() == 48, "orientation %d", orientation)
	}
}

func TestTIFFPagesLeaveOutThumbnails(t *testing.T) {
	file := parsertest.File(flags(t)["pages.tif"])
	doc := parsertest.Parse(t, file, formats...)
	assert.Equal(t, "tiff", doc.Type)
	require.Len(t, doc.Pages, 2)
	assert.Equal(t, 80, picturetest.Render(t, picture.TIFF, file, doc.Pages[1].Scans[0].Index).Image.Bounds().Dx())
}

func TestTIFFWhoseDirectoriesLoopIsCorrupt(t *testing.T) {
	data := flags(t)["lzw.tif"]
	first := binary.LittleEndian.Uint32(data[4:])
	binary.LittleEndian.PutUint32(data[first+2+12*uint32(data[first]):], first)
	assert.Equal(t, fault.Corrupt, parsertest.Refusal(t, parsertest.File(data), formats...).Code)
}

// readAll parses a file and draws its pages.
func readAll(file format.File) error {
	doc, err := formats.Parse(file)
	if err != nil {
		return err
	}
	var scans []document.Scan
	for _, page := range doc.Pages {
		scans = append(scans, page.Scans...)
	}
	return formats.Render(file, scans, func(walk.Drawn) error { return nil })
}

func TestTruncatedFilesAreCorrupt(t *testing.T) {
	for name, data := range flags(t) {
		if name != "mmr.jb2" {
			require.NoError(t, readAll(parsertest.File(data)), name)
			assert.True(t, fault.Is(readAll(parsertest.File(data[:len(data)*3/4])), fault.Corrupt), name)
		}
	}
}

func TestPixelsAreLimitedBeforeDecoding(t *testing.T) {
	data := flags(t)["transparent.png"]
	binary.BigEndian.PutUint32(data[16:], 50_000)
	binary.BigEndian.PutUint32(data[20:], 50_000)
	binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
	assert.Equal(t, fault.TooLarge, parsertest.Refusal(t, parsertest.File(data), formats...).Code)
}

func FuzzHeaders(f *testing.F) {
	for name, data := range flags(f) {
		if slices.Contains([]string{".tif", ".jpg", ".jb2"}, filepath.Ext(name)) {
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		limits := format.DefaultLimits()
		limits.Pixels = 1 << 16
		if drawn, err := picture.Decode(data, limits); err == nil {
			assert.False(t, drawn.Bounds().Empty())
		}
	})
}
