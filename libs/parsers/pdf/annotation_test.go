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

func TestOCRSeesUnderASealButNotUnderAPatch(t *testing.T) {
	for name, test := range map[string]struct {
		colour, mask string
		showsThrough bool
	}{
		"a red seal":    {"\xe0\x20\x20", "\x00\xff\x00", true},
		"a red patch":   {"\xe0\x20\x20", "\xff\xff\xff", false},
		"a white patch": {"\xff\xff\xff", "\x00\xff\x00", false},
	} {
		t.Run(name, func(t *testing.T) {
			var b builder
			mask := b.grey(&image.Gray{Pix: []byte(test.mask), Rect: image.Rect(0, 0, 3, 1)})
			b.pictures = "/Seal " + b.stream("/Subtype/Image/Width 3/Height 1/ColorSpace/DeviceRGB/BitsPerComponent 8/SMask "+mask, strings.Repeat(test.colour, 3))
			b.page("290 390 20 20 re f q 120 0 0 120 240 340 cm /Seal Do Q")
			var middle color.Color
			require.NoError(t, pdf.Format.Render(b.file(), []int{0}, func(raster format.Raster) error {
				middle = raster.Image.At(raster.Image.Bounds().Dx()/2, raster.Image.Bounds().Dy()/2)
				return nil
			}))
			red, _, _, _ := middle.RGBA()
			assert.Equal(t, test.showsThrough, red < 0x4000)
		})
	}
}
