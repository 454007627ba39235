package pdf_test

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/pdf"
	"github.com/docmesh/docmesh/libs/parsers/picture/picturetest"
)

const wholePage = "600 0 0 800 0 0"

var wholeBox = document.Box{0, 0, 1, 1}

// photograph has shapes and grain, but no print.
func photograph() *image.Gray {
	random := rand.New(rand.NewPCG(1, 2))
	photo := image.NewGray(image.Rect(0, 0, 600, 800))
	for i := range photo.Pix {
		x, y := float64(i%600), float64(i/600)
		photo.Pix[i] = uint8(100 + 50*math.Sin(x/9+3*math.Sin(y/23)) + 40*math.Sin(y/7+x/31) + 50*random.Float64())
	}
	return photo
}

// labels has words scattered over a ground of one shade, as a form or a diagram has.
func labels(t *testing.T, ground uint8) *image.Gray {
	t.Helper()
	sheet := picturetest.Scan(t, 900, 700)
	for i := range sheet.Pix {
		if x := i % 900; x < 60 || x > 175 && x < 410 || x > 560 || sheet.Pix[i] > ground {
			sheet.Pix[i] = ground
		}
	}
	return sheet
}

// corner is a scanned sheet that is blank but for its top left.
func corner(t *testing.T, width, height int) *image.Gray {
	t.Helper()
	sheet := picturetest.Scan(t, 1200, 1600)
	for i := range sheet.Pix {
		if i%1200 > width || i/1200 > height {
			sheet.Pix[i] = 255
		}
	}
	return sheet
}

func outlines(t *testing.T, lines int) string {
	t.Helper()
	path := picturetest.Outlines(t, 11, func(operator byte, points []string) string {
		return strings.Join(points, " ") + map[byte]string{'M': " m", 'L': " l", 'Q': " v"}[operator]
	})
	var content strings.Builder
	for i := range lines {
		fmt.Fprintf(&content, "q 1 0 0 -1 72 %d cm %s f Q\n", 600-20*i, path)
	}
	return content.String()
}

func TestRouting(t *testing.T) {
	scan, header := picturetest.Scan(t, 1200, 1600), show("R", 72, 780, "Received 28 May 2024")
	garbled := func(claim func(rune) rune) func(*builder) string {
		return func(b *builder) string {
			b.mappedFont(claim)
			return column("M", 72, prose...)
		}
	}
	longStamp := "BT/R 6 Tf 8 TL 30 50 Td" + strings.Repeat("("+picturetest.Sentence+")'", 4) + " ET\n"
	layer := "BT/R 10 Tf 20 TL 30 750 Td" + strings.Repeat("("+picturetest.Sentence+")'", 35) + " ET\n"
	for name, c := range map[string]struct {
		content func(*builder) string
		scanned bool
	}{
		"a blank page":                {func(*builder) string { return "" }, false},
		"a blank page with a frame":   {func(*builder) string { return "1 g 0 0 600 800 re f 20 20 560 760 re S" }, false},
		"text with a logo":            {func(b *builder) string { return header + b.picture(scan, "60 0 0 80 500 700") }, false},
		"a caption on a photograph":   {func(b *builder) string { return b.picture(photograph(), wholePage) + header }, false},
		"a letter on headed paper":    {func(b *builder) string { return b.picture(corner(t, 400, 150), wholePage) + column("R", 72, prose...) }, false},
		"a diagram under a header":    {func(b *builder) string { return header + b.picture(labels(t, 200), "450 0 0 350 72 300") }, false},
		"a scan with a good layer":    {func(b *builder) string { return b.picture(scan, wholePage) + "3 Tr " + layer }, false},
		"a scan drawn over its layer": {func(b *builder) string { return layer + b.picture(scan, wholePage) }, false},
		"bullets without characters": {func(b *builder) string {
			b.mappedFont(func(r rune) rune { return 0xE000 + r })
			return column("M", 60, "a", "b", "c", "d", "e", "f") + column("R", 72, prose...)
		}, false},
		"one nameless symbol in formulas": {func(*builder) string {
			return column("R", 72, prose...) + show("B", 72, 500, "D\\002k + S\\002n = f\\002")
		}, false},
		"a list of codes": {func(*builder) string {
			return column("R", 72, "XK7B-2Q9Z-WVJM", "9f86d081884c7d659a2feaa0c55ad015", "QXZ KJW VBN PFG", "aGVsbG8gd29ybGQgZm9vYmFyIGJhego=")
		}, false},

		"a scan":               {func(b *builder) string { return b.picture(scan, wholePage) }, true},
		"a scan under a stamp": {func(b *builder) string { return b.picture(scan, wholePage) + header }, true},
		"a word under a page number": {func(b *builder) string {
			return b.picture(corner(t, 110, 150), wholePage) + show("R", 300, 30, "7")
		}, true},
		"a line under a long stamp": {func(b *builder) string {
			return b.picture(corner(t, 400, 150), wholePage) + header + longStamp
		}, true},
		"a sideways scan, stamped":    {func(b *builder) string { return b.picture(scan, "0 600 -600 0 600 0") + header }, true},
		"a small form under a header": {func(b *builder) string { return header + b.picture(labels(t, 255), "450 0 0 350 72 300") }, true},
		"a scan with a hidden stamp":  {func(b *builder) string { return b.picture(scan, wholePage) + "3 Tr " + header }, true},
		"a picture of text among text": {func(b *builder) string {
			return column("R", 72, prose...) + b.picture(picturetest.Scan(t, 900, 500), "450 0 0 250 72 200")
		}, true},
		"a pasted paragraph": {func(b *builder) string {
			return column("R", 72, prose...) + b.picture(picturetest.Scan(t, 900, 320), "400 0 0 142 72 200")
		}, true},
		"a scan with a poor layer": {func(b *builder) string {
			return b.picture(scan, wholePage) + "3 Tr " + column("R", 30, slices.Repeat([]string{"Tbe supp1ier sh^ll dellvr tbe g*ods to the wareho&se bfr noon"}, 8)...)
		}, true},
		"outlines":                        {func(*builder) string { return outlines(t, 1) }, true},
		"outlines under a header":         {func(*builder) string { return header + outlines(t, 3) }, true},
		"one line of outlines among text": {func(*builder) string { return column("R", 72, prose...) + outlines(t, 1) }, true},
		"private characters":              {garbled(func(r rune) rune { return 0xE000 + r }), true},
		"shifted letters":                 {garbled(func(r rune) rune { return min(r+3, '~') }), true},
		"rare Chinese":                    {garbled(func(r rune) rune { return 0x4E00 + r*151 }), true},
		"the wrong code page":             {garbled(func(r rune) rune { return 0x80 + r }), true},
		"one garbled number": {func(b *builder) string {
			b.mappedFont(func(rune) rune { return 0xFFFD })
			return column("R", 72, prose...) + show("M", 72, 500, "1,204.50")
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			var b builder
			assert.Equal(t, c.scanned, len(b.page(c.content(&b)).parse(t).Pages[0].Scans) == 1)
		})
	}
}

func TestOnlyTheScanAmongTextPagesIsRecognised(t *testing.T) {
	var b builder
	text := column("R", 72, prose...)
	var sources []document.Source
	for _, page := range b.page(text).page(b.picture(photograph(), wholePage)).page(text).parse(t).Pages {
		sources = append(sources, page.Source)
	}
	assert.Equal(t, []document.Source{document.FromText, document.FromOCR, document.FromText}, sources)
}

func TestGoodTextIsKnownAndLeftOutOfTheImage(t *testing.T) {
	var b builder
	b.mappedFont(func(r rune) rune { return 0xE000 + r })
	b.page(show("R", 72, 780, "Good header")+column("M", 72, prose...)+"3 Tr "+show("R", 72, 100, "old OCR"),
		"/Annots[<</Subtype/FreeText/Rect[72 300 200 314]/Contents(A note)/AP<</N "+b.stream("/BBox[0 0 9 9]", "0 0 9 9 re f")+">>>>]")
	raster := picturetest.Render(t, pdf.Format, b.file(), 0)
	require.Len(t, raster.Known, 2)
	for i, want := range []string{"Good header", "A note"} {
		assert.Equal(t, want, raster.Known[i].Text)
		assert.Zero(t, picturetest.Ink(raster.Image, raster.Known[i].Box), want)
	}
	assert.Greater(t, picturetest.Ink(raster.Image, document.Box{0.12, 0.11, 0.45, 0.2}), 0.05)
}

func TestScanReachesOCRPixelForPixel(t *testing.T) {
	scan := picturetest.Scan(t, 750, 1000)
	for name, c := range map[string]struct {
		matrix, entries string
		at              func(x, y int) (int, int)
	}{
		"upright":      {wholePage, "", func(x, y int) (int, int) { return x, y }},
		"flipped":      {"600 0 0 -800 0 800", "", func(x, y int) (int, int) { return x, 999 - y }},
		"turned by 90": {wholePage, "/Rotate 90", func(x, y int) (int, int) { return 999 - y, x }},
		"turned back":  {"-600 0 0 -800 600 800", "/Rotate 90", func(x, y int) (int, int) { return y, 749 - x }},
		"cropped":      {wholePage, "/CropBox[40 0 600 720]", func(x, y int) (int, int) { return x - 50, y - 100 }},
	} {
		t.Run(name, func(t *testing.T) {
			var b builder
			drawn := picturetest.Render(t, pdf.Format, b.page(b.picture(scan, c.matrix), c.entries).file(), 0).Image
			require.IsType(t, scan, drawn)
			wrong := 0
			for y := 100; y < 1000; y++ {
				for x := 50; x < 750; x++ {
					if drawn.At(c.at(x, y)) != scan.At(x, y) {
						wrong++
					}
				}
			}
			assert.Zero(t, wrong)
		})
	}
}

func TestTextThatShowsThroughAMaskIsDrawn(t *testing.T) {
	var b builder
	scan := picturetest.Scan(t, 750, 1000)
	b.page(b.picture(image.NewGray(scan.Rect), wholePage, "/SMask "+b.grey(scan, "/Decode[1 0]")))
	assert.InDelta(t, picturetest.Ink(scan, wholeBox), picturetest.Ink(picturetest.Render(t, pdf.Format, b.file(), 0).Image, wholeBox), 0.005)
}

func TestScanThatDoesNotDecodeIsCorrupt(t *testing.T) {
	var b builder
	b.page(b.picture(photograph(), wholePage, "/Filter/DCTDecode"))
	err := pdf.Format.Render(b.file(), []int{0}, func(format.Raster) error { return nil })
	assert.True(t, fault.Is(err, fault.Corrupt), err)
}

func TestResolution(t *testing.T) {
	for box, want := range map[string]image.Point{
		"0 0 600 800":     {1667, 2222},
		"0 0 216 7200":    {600, 20000},
		"0 0 14400 14400": {7746, 7746},
	} {
		file := new(builder).page(outlines(t, 1), "/MediaBox["+box+"]").file()
		assert.Equal(t, want, picturetest.Render(t, pdf.Format, file, 0).Image.Bounds().Size())
	}
}
