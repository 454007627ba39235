package pdf_test

import (
	"fmt"
	"image"
	"image/color"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/pdf"
)

// appearance is the entry of an annotation that draws content.
func (b *builder) appearance(content string) string {
	const resources = "/Resources<</Font<</R<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/U<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[65/g1/g2]>>>>>>>>"
	return "/AP<</N " + b.stream("/Subtype/Form/BBox[0 0 150 12]"+resources, content) + ">>"
}

// annotated adds a page of lines with an annotation level with each, and returns those.
func (b *builder) annotated(left int, lines []string, annotations ...string) string {
	var references []string
	for i, entries := range annotations {
		references = append(references, b.add(fmt.Sprintf("<</Type/Annot/Subtype%s/Rect[%d %d %d %d]>>", entries, left, 697-12*i, left+150, 709-12*i)))
	}
	all := strings.Join(references, " ")
	b.page(column("R", 72, lines...), "/Annots["+all+"]")
	return all
}

// stamp adds an annotation for the middle of a page, which can draw the pictures.
func (b *builder) stamp(content string) string {
	return b.add("<</Type/Annot/Subtype/Stamp/Rect[240 340 360 460]/AP<</N " +
		b.stream("/Subtype/Form/BBox[240 340 360 460]/Resources<</XObject<<"+b.pictures+">>>>", content) + ">>>>")
}

func TestTextThatOnlyAnAppearanceHolds(t *testing.T) {
	var b builder
	b.catalog = "/AcroForm<</Fields[" + b.annotated(150, []string{"Name:", "Note:", "Sum:", "Code:", "Pick:"},
		"/Widget/FT/Tx/T(a)"+b.appearance(show("R", 2, 2, "Ann Lee")),
		"/FreeText/RC(<p>Paid</p>)"+b.appearance(show("R", 2, 2, "Paid")),
		"/Widget/FT/Tx/T(b)/V(12)"+b.appearance(show("R", 2, 2, "stale")),
		"/Widget/FT/Tx/T(c)"+b.appearance(show("U", 2, 2, "AB")),
		"/Widget/FT/Ch/T(d)"+b.appearance(show("R", 2, 2, "Red")),
	) + "]>>"
	assert.Equal(t, "Name:\tAnn Lee\nNote:\tPaid\nSum:\t12\nCode:\nPick:", b.read(t).Text)
}

func TestFieldsThatMergingLeftOutsideAnyForm(t *testing.T) {
	var b builder
	b.annotated(150, []string{"Urgent:", "Fragile:", "Name:", "Pick:"},
		"/Widget/Parent<</FT/Btn/V/a>>/AS/a",
		"/Widget/FT/Btn/V/Off/AS/Off",
		"/Widget/Parent<</FT/Tx/V(Ann)>>"+b.appearance(show("R", 2, 2, "Ann")),
		"/Widget/FT/Ch/Opt[(Red)]"+b.appearance(show("R", 2, 2, "Red")))
	assert.Equal(t, "Urgent:\t☑\nFragile:\nName:\tAnn\nPick:", b.read(t).Text)
}

func TestStampsFollowTheTextThatTheyLieOn(t *testing.T) {
	var b builder
	b.catalog = "/AcroForm<</Fields[" + b.annotated(100, prose,
		"/Stamp"+b.appearance(show("R", 2, 2, "PAID 28 May")),
		"/Stamp"+b.appearance("0 0 9 9 re f"),
		"/Widget/FT/Sig/T(s)"+b.appearance(show("R", 2, 2, "Signed by Ann")),
	) + "]>>"
	assert.Equal(t, strings.Join(prose, "\n")+"\n\nPAID 28 May\n\nSigned by Ann", b.read(t).Text)
}

func TestASignatureKeepsItsWordingWhenThePageGoesToOCR(t *testing.T) {
	var b builder
	b.catalog = "/AcroForm<</Fields[" + b.annotated(100, nil,
		"/Stamp"+b.appearance(show("R", 2, 2, "PAID")),
		"/Widget/FT/Sig/T(s)"+b.appearance(show("R", 2, 2, "Signed by Ann")),
	) + "]>>"
	var known []string
	require.NoError(t, pdf.Format.Render(b.file(), []int{0}, func(raster format.Raster) error {
		for _, line := range raster.Known {
			known = append(known, line.Text)
		}
		return nil
	}))
	assert.Equal(t, []string{"Signed by Ann"}, known, "the stamp is drawn, for OCR to read")
}

func TestOCRSeesUnderASealButNotUnderAPatch(t *testing.T) {
	const red, blue, black, white = "\xe0\x20\x20", "\x60\x60\xe0", "\x00\x00\x00", "\xff\xff\xff"
	const stroke, solid = "\x00\xff\x00", "\xff\xff\xff"
	for name, test := range map[string]struct {
		colours, mask string
		showsThrough  bool
	}{
		"a red seal":            {red + red + red, stroke, true},
		"a blue stamp":          {blue + blue + blue, stroke, true},
		"a seal on white":       {red + white + white, solid, true},
		"a red patch":           {red + red + red, solid, false},
		"a white patch":         {white + white + white, stroke, false},
		"a correction on white": {black + white + white, solid, false},
	} {
		for _, form := range []string{"a picture", "a stamp"} {
			t.Run(name+" as "+form, func(t *testing.T) {
				var b builder
				mask := b.grey(&image.Gray{Pix: []byte(test.mask), Rect: image.Rect(0, 0, 3, 1)})
				b.pictures = "/Seal " + b.stream("/Subtype/Image/Width 3/Height 1/ColorSpace/DeviceRGB/BitsPerComponent 8/SMask "+mask, test.colours)
				const under, seal = "290 390 20 20 re f ", "q 120 0 0 120 240 340 cm /Seal Do Q"
				if form == "a picture" {
					b.page(under + seal)
				} else {
					b.page(under, "/Rotate 90/Annots["+b.stamp(seal)+"]")
				}
				var middle, beside color.Color
				require.NoError(t, pdf.Format.Render(b.file(), []int{0}, func(raster format.Raster) error {
					size := raster.Image.Bounds().Size()
					middle, beside = raster.Image.At(size.X/2, size.Y/2), raster.Image.At(size.X/2+40, size.Y/2+40)
					return nil
				}))
				shade, _, _, _ := middle.RGBA()
				assert.Equal(t, test.showsThrough, shade < 0x4000)
				if test.mask == stroke {
					_, green, _, _ := beside.RGBA()
					assert.InDelta(t, test.colours[1], green>>8, 64, "the stamp itself is still drawn")
				}
			})
		}
	}
}

func TestALogoOnADarkGroundStaysLegible(t *testing.T) {
	var b builder
	const gold, banner, logo = "\xff\xc8\x00", "0 0 0.3 rg 0 330 600 140 re f ", "q 120 0 0 120 240 340 cm /Logo Do Q"
	mask := b.grey(&image.Gray{Pix: []byte("\x00\xff\x00"), Rect: image.Rect(0, 0, 3, 1)})
	b.pictures = "/Logo " + b.stream("/Subtype/Image/Width 3/Height 1/ColorSpace/DeviceRGB/BitsPerComponent 8/SMask "+mask, gold+gold+gold)
	b.page(banner+logo).page(banner, "/Annots["+b.stamp(logo)+"]")
	require.NoError(t, pdf.Format.Render(b.file(), []int{0, 1}, func(raster format.Raster) error {
		size := raster.Image.Bounds().Size()
		red, _, _, _ := raster.Image.At(size.X/2, size.Y/2).RGBA()
		assert.Greater(t, red, uint32(0xC000))
		return nil
	}))
}
