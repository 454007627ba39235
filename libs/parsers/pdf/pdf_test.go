package pdf_test

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
	"github.com/docmesh/docmesh/libs/parsers/pdf"
)

func TestText(t *testing.T) {
	oneByOne := func(text string, dx, dy float64) (content string) {
		for i, r := range []rune(text) {
			content += show("C", 300+dx*float64(i), 700-dy*float64(i), string(r))
		}
		return content
	}
	for name, c := range map[string]struct{ content, want string }{
		"words set apart without spaces": {"BT/R 10 Tf 72 700 Td[(Net)-280(am)20(ount)-280(due)]TJ ET", "Net amount due"},
		"letters spread for show":        {"BT/R 10 Tf 2 Tc 72 700 Td(TAX INVOICE)Tj ET", "TAX INVOICE"},
		"Chinese drawn one by one":       {oneByOne("合同金额一万元", 10, 0), "合同金额一万元"},
		"justified Chinese":              {oneByOne("合同金额一万元", 14, 0), "合同金额一万元"},
		"figures inside Chinese":         {show("C", 72, 700, "共计") + show("R", 94.5, 700, "20") + show("C", 108, 700, "件货物"), "共计20件货物"},
		"figures drawn last": {
			show("C", 72, 700, "第") + show("C", 88, 700, "条约定") + show("R", 72, 600, "End") + show("R", 82.2, 700, "7"), "第7条约定\n\nEnd",
		},
		"vertical Chinese":      {oneByOne("床前明月光", 0, 10) + "1 0 0 1 -16 0 cm " + oneByOne("疑是地上霜", 0, 10), "床前明月光\n疑是地上霜"},
		"bold by striking over": {column("R", 72, prose...) + column("R", 72.3, prose...), strings.Join(prose, "\n")},
		"text drawn twice in one place": {
			column("R", 72, prose...) + show("R", 72, 628, "a most e\\016cient o\\033er") + column("R", 72, prose...) + show("R", 72, 628, "a most e\\016cient o\\033er"),
			strings.Join(prose, "\n") + "\na most efficient offer",
		},
		"a footnote mark on a number": {
			show("R", 72, 700, "Total 1200") + "BT/R 6 Tf 119.5 704 Td(3)Tj ET", "Total 1200³",
		},
		"an accent drawn over its letter": {"BT/R 10 Tf 72 700 Td[(Pr)-100(\\250)433(ufung)]TJ ET", "Prüfung"},
		"TeX's ligatures":                 {show("R", 72, 700, "a most e\\016cient o\\033er to all"), "a most efficient offer to all"},
		"a loose justified line": {
			"BT/R 10 Tf 72 700 Td[(The)-1500(goods)-1500(were)-1500(deliv-)]TJ ET " + show("R", 72, 688, "ered on time and whole"), "The goods were delivered\non time and whole",
		},
		"text beyond the page": {show("R", 72, 700, "Shown") + show("R", 700, 700, "Off"), "Shown"},
		"a watermark":          {"BT/R 30 Tf .7 .7 -.7 .7 90 620 Tm(DRAFT COPY)Tj ET " + column("R", 72, prose...), strings.Join(prose, "\n") + "\n\nDRAFT COPY"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, new(builder).page(c.content).read(t).Text)
		})
	}
}

func TestLigaturesAndRadicalsAreSpelledOut(t *testing.T) {
	var b builder
	claims := map[rune]rune{'1': 'ﬁ', '2': 'ﬀ', '3': '⾦', '4': '⻓'}
	b.mappedFont(func(r rune) rune { return max(r, claims[r]) })
	assert.Equal(t, "final offer 金长", b.page(show("M", 72, 700, "1nal o2er 34")).read(t).Text)
}

func TestBoxesAreOnTheUprightPage(t *testing.T) {
	// Each draws the word 60 points from the left and 100 from the top of what is shown.
	for name, c := range map[string]struct {
		matrix, entries string
		width, height   float32
	}{
		"plain":            {"1 0 0 1 60 700", "", 600, 800},
		"cropped":          {"1 0 0 1 160 500", "/CropBox[100 200 400 600]", 300, 400},
		"cropped off":      {"1 0 0 1 60 700", "/CropBox[700 900 800 1000]", 600, 800},
		"turned by 90":     {"0 1 -1 0 100 60", "/Rotate 90", 800, 600},
		"turned by 180":    {"-1 0 0 -1 540 100", "/Rotate 180", 600, 800},
		"turned by 270":    {"0 -1 1 0 500 740", "/Rotate 270", 800, 600},
		"text on its side": {"0 1 -1 0 100 60", "", 800, 600},
		"turned wrongly":   {"1 0 0 1 60 700", "/Rotate 90", 600, 800},
	} {
		t.Run(name, func(t *testing.T) {
			page := new(builder).page("BT/R 10 Tf "+c.matrix+" Tm(Invoice)Tj ET", c.entries).read(t)
			require.Len(t, page.Lines, 1)
			assert.Equal(t, "Invoice", page.Text)
			assert.InDelta(t, c.width/c.height, page.Aspect, 0.001)
			assert.InDeltaSlice(t, []float32{60 / c.width, 91.5 / c.height, 91.7 / c.width, 102 / c.height}, page.Lines[0].Box[:], 0.002)
		})
	}
}

func TestColumnsDrawnRowByRow(t *testing.T) {
	var content strings.Builder
	for i, line := range prose {
		content.WriteString(show("R", 50, 700-12*float64(i), line) + show("R", 310, 700-12*float64(i), line))
	}
	text := strings.Join(prose, "\n")
	assert.Equal(t, text+"\n\n"+text, new(builder).page(content.String()).read(t).Text)
}

func TestMarkdown(t *testing.T) {
	page := new(builder).page("BT/B 20 Tf 72 750 Td(Order)Tj ET\n" + column("R", 72, prose[:3]...) +
		show("B", 72, 640, "Terms") + show("R", 72, 620, "\\225") + show("R", 90, 620, "Free delivery") + show("R", 72, 606, "\\225") + show("R", 90, 606, "No returns") +
		"70 560 100 20 re 170 560 60 20 re 70 530 100 30 re 170 530 60 30 re S\n" +
		show("R", 74, 566, "Item") + show("R", 174, 566, "Price") +
		show("R", 74, 548, "Recycled paper in") + show("R", 174, 542, "4.50") + show("R", 74, 536, "large boxes")).read(t)
	assert.Equal(t, "# Order\n\n"+strings.Join(prose[:3], " ")+"\n\n### Terms\n\n- Free delivery\n- No returns\n\n"+
		"| Item | Price |\n| --- | --- |\n| Recycled paper in large boxes | 4.50 |", page.Markdown)
	assert.Contains(t, page.Text, "Item\tPrice\nRecycled paper in large boxes\t4.50")
}

func TestFilledValuesAndNotesAreKept(t *testing.T) {
	var b builder
	var fields []string
	for i, entries := range []string{
		"/Widget/FT/Tx/V<FEFF793A4F8B516C53F8>",
		"/Widget/FT/Ch/Ff 131072/Opt[[(de)(Germany)][(fr)(France)]]/V(fr)",
		"/Widget/FT/Btn/V/Yes/AS/Yes/AP<</N<</Yes " + b.stream("", "") + ">>>>",
		"/Widget/FT/Btn/V/Off/AS/Off/AP<</N<</Yes " + b.stream("", "") + ">>>>",
		"/Widget/FT/Tx/Ff 8192/V(a password)",
		"/Widget/FT/Tx/F 2/V(hidden)",
		"/FreeText/Contents(Paid in full)",
	} {
		fields = append(fields, b.add(fmt.Sprintf("<</Type/Annot/Subtype%s/T(f%d)/Rect[150 %d 300 %d]>>", entries, i, 697-12*i, 709-12*i)))
	}
	annotations := strings.Join(fields, " ")
	b.catalog = "/AcroForm<</Fields[" + annotations + "]>>"
	page := b.page(column("R", 72, "Name:", "Country:", "Urgent:", "Fragile:", "Code:", "Other:", "Note:"), "/Annots["+annotations+"]").read(t)
	assert.Equal(t, "Name:\t示例公司\nCountry:\tFrance\nUrgent:\t☑\nFragile:\nCode:\nOther:\nNote:\tPaid in full", page.Text)
}

func TestMetadata(t *testing.T) {
	b := builder{info: "/Title<FEFF5408540C>/Author(Accounts)/CreationDate(D:20240528143000+08'00')/ModDate(D:20240601)"}
	assert.Equal(t, document.Metadata{Title: "合同", Author: "Accounts", Created: "2024-05-28T14:30:00+08:00", Modified: "2024-06-01", PageCount: 2},
		b.page("").page("").parse(t).Metadata)
}

func TestEmbeddedFiles(t *testing.T) {
	var b builder
	embed := func(name, content string) string {
		return b.add(fmt.Sprintf("<</Type/Filespec/F(%s)/EF<</F %s>>>>", name, b.stream("", content)))
	}
	inner := embed("inner.pdf", string(new(builder).page(show("R", 72, 700, "Inner")).bytes()))
	b.catalog = fmt.Sprintf("/Names<</EmbeddedFiles<</Names[(a)%s(b)%s(c)%s]>>>>",
		embed("factur-x.xml", `<r:CrossIndustryInvoice xmlns:r="urn:r"><r:ID>42</r:ID></r:CrossIndustryInvoice>`), inner, embed("cut.pdf", "%PDF-1.7\n1 0 obj<<"))
	const pin = "<</Subtype/FileAttachment/Rect[0 0 9 9]/FS %s>>"
	b.page(show("R", 72, 700, "First"), fmt.Sprintf("/Annots["+pin+pin+"]", embed("note.txt", "Pinned"), inner)).page(show("R", 72, 700, "Second"))

	doc := b.parse(t)
	var pages []string
	for _, page := range doc.Pages {
		pages = append(pages, page.Member+":"+page.Text)
	}
	assert.Equal(t, []string{":First", ":Second", "inner.pdf:Inner", "note.txt:Pinned"}, pages)
	assert.Equal(t, []document.Datum{{Path: "CrossIndustryInvoice/ID", Value: "42"}}, doc.Data)
	require.Len(t, doc.Members, 3)
	assert.Equal(t, fault.Corrupt, doc.Members[1].Error.Code)
}

func testdata(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return data
}

func TestOwnerPasswordDoesNotStopReading(t *testing.T) {
	doc := parsertest.Parse(t, parsertest.File(testdata(t, "owner-password.pdf")), pdf.Format)
	assert.Equal(t, "Opened without a password", doc.Pages[0].Text)
}

func TestRefusals(t *testing.T) {
	whole := new(builder).page(show("R", 72, 700, "One")).page(show("R", 72, 700, "Two")).bytes()
	xfa := builder{catalog: "/NeedsRendering true/AcroForm<</XFA[]>>"}
	var huge builder
	huge.page(huge.picture(image.NewGray(image.Rect(0, 0, 1, 1)), "600 0 0 800 0 0", "/Width 30000/Height 30000"))
	for name, c := range map[string]struct {
		data []byte
		want fault.Code
	}{
		"a password":               {testdata(t, "user-password.pdf"), fault.Encrypted},
		"cut before its table":     {bytes.Split(whole, []byte("xref"))[0], fault.Corrupt},
		"cut and filled with zero": {slices.Concat(whole[:len(whole)-300], make([]byte, 300)), fault.Corrupt},
		"cut in a later revision":  {slices.Concat(whole, []byte("3 0 obj\n<</Length 90>>stream\nBT")), fault.Corrupt},
		"a page that is not there": {bytes.Replace(whole, []byte("6 0 R]"), []byte("9 0 R]"), 1), fault.Corrupt},
		"no structure":             {[]byte("%PDF-1.4\n1 0 obj\nnothing\nendobj\n%%EOF\n"), fault.Corrupt},
		"a dynamic form":           {xfa.page(show("R", 72, 700, "Please wait")).bytes(), fault.Unsupported},
		"a huge picture":           {huge.bytes(), fault.TooLarge},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, parsertest.Refusal(t, parsertest.File(c.data), pdf.Format).Code)
		})
	}
	t.Run("too many pages", func(t *testing.T) {
		file := parsertest.File(whole)
		file.Limits.Pages = 1
		assert.Equal(t, fault.TooLarge, parsertest.Refusal(t, file, pdf.Format).Code)
	})
}

func TestHarmlessDamageIsRead(t *testing.T) {
	whole := new(builder).page(show("R", 72, 700, "One")).bytes()
	for name, data := range map[string][]byte{
		"padding after the end": slices.Concat(whole, make([]byte, 9000)),
		"no end marker":         bytes.TrimSuffix(whole, []byte("%%EOF\n")),
		"offsets that are off":  bytes.Replace(whole, []byte("\n"), []byte("\n\n\n\n"), 1),
	} {
		assert.Equal(t, "One", parsertest.Parse(t, parsertest.File(data), pdf.Format).Pages[0].Text, name)
	}
}

// The file is large enough to be read piece by piece, and opened anew on the way.
func TestLargeFile(t *testing.T) {
	var b builder
	for i := range 14 {
		b.page(show("R", 72, 700, fmt.Sprint("Page ", i)) + b.picture(image.NewGray(image.Rect(0, 0, 2048, 2048)), "9 0 0 9 0 0"))
	}
	pages := b.parse(t).Pages
	require.Len(t, pages, 14)
	for i, page := range pages {
		assert.Equal(t, fmt.Sprint("Page ", i), page.Text)
	}
}

// FuzzContent varies what a page draws, which is what the code around PDFium sees.
func FuzzContent(f *testing.F) {
	f.Add(column("R", 50, prose...) + column("B", 310, prose...))
	f.Add("70 560 100 20 re 170 560 60 20 re S BT/C 10 Tf 0 1 -1 0 90 565 Tm<5408540C>Tj 3 Tr/R 9 Tf(a- \\225 1.)' ET 0 0 m 9 9 9 0 5 5 c f")
	f.Fuzz(func(t *testing.T, content string) {
		if len(content) > 4096 {
			return
		}
		file := new(builder).page(content).file()
		require.NoError(t, pdf.Format.Parse(file, boxChecker{t: t}))
	})
}

type boxChecker struct {
	format.Output
	t *testing.T
}

func (boxChecker) Metadata(document.Metadata) {}
func (boxChecker) Scanned(int) error          { return nil }

func (c boxChecker) Page(page document.Page) error {
	for _, line := range page.Lines {
		box := line.Box
		require.True(c.t, 0 <= box[0] && box[0] <= box[2] && box[2] <= 1 && 0 <= box[1] && box[1] <= box[3] && box[3] <= 1, box)
	}
	return nil
}

func TestASpaceInsideALigatureSplitsNoWord(t *testing.T) {
	var b builder
	b.fonts = "/L<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[1/fi]>>>>"
	b.page("BT/L 10 Tf 72 700 Td[(de\\001)278( nes the wi\\001 code)]TJ ET")
	assert.Equal(t, "defines the wifi code", b.read(t).Text)
}
