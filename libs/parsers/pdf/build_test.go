package pdf_test

import (
	"bytes"
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
	"github.com/docmesh/docmesh/libs/parsers/pdf"
	"github.com/docmesh/docmesh/libs/parsers/plain"
)

// builder writes a PDF whose pages are 600 by 800 points. They can use the fonts /R (Helvetica),
// /B (its bold) and /C (Chinese, not embedded), and whatever is added to fonts and pictures.
type builder struct {
	objects, pages                 []string
	fonts, pictures, catalog, info string
}

// add returns a reference to the new object. Objects 1 and 2 are the catalog and the page tree.
func (b *builder) add(object string) string {
	b.objects = append(b.objects, object)
	return fmt.Sprintf("%d 0 R", len(b.objects)+2)
}

func (b *builder) stream(entries, data string) string {
	return b.add(fmt.Sprintf("<<%s/Length %d>>stream\n%s\nendstream", entries, len(data), data))
}

func (b *builder) page(content string, entries ...string) *builder {
	b.pages = append(b.pages, b.add(fmt.Sprintf("<</Type/Page/Parent 2 0 R/Contents %s%s>>", b.stream("", content), strings.Join(entries, ""))))
	return b
}

// picture returns the content that draws a picture through a matrix.
func (b *builder) picture(source *image.Gray, matrix string, entries ...string) string {
	name := fmt.Sprintf("/P%d", len(b.objects))
	b.pictures += name + " " + b.grey(source, entries...)
	return fmt.Sprintf("q %s cm %s Do Q\n", matrix, name)
}

func (b *builder) grey(source *image.Gray, entries ...string) string {
	return b.stream(fmt.Sprintf("/Subtype/Image/Width %d/Height %d/ColorSpace/DeviceGray/BitsPerComponent 8%s",
		source.Rect.Dx(), source.Rect.Dy(), strings.Join(entries, "")), string(source.Pix))
}

// mappedFont adds /M, which draws Helvetica but claims the characters that claim gives.
func (b *builder) mappedFont(claim func(rune) rune) {
	var pairs strings.Builder
	for r := '!'; r <= '~'; r++ {
		fmt.Fprintf(&pairs, "<%02X><%04X>\n", r, claim(r))
	}
	table := b.stream("", "1 begincodespacerange<00><FF>endcodespacerange 94 beginbfchar\n"+pairs.String()+"endbfchar")
	b.fonts += "/M<</Type/Font/Subtype/Type1/BaseFont/Helvetica-Oblique/ToUnicode " + table + ">>"
}

func (b *builder) bytes() []byte {
	const fonts = `/R<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>/B<</Type/Font/Subtype/Type1/BaseFont/Helvetica-Bold>>
/C<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light
/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>/FontDescriptor<</FontName/STSong-Light/Flags 6/Ascent 880/Descent -120>>>>]>>`
	objects := append([]string{
		"<</Type/Catalog/Pages 2 0 R" + b.catalog + ">>",
		fmt.Sprintf("<</Type/Pages/MediaBox[0 0 600 800]/Count %d/Kids[%s]/Resources<</Font<<%s%s>>/XObject<<%s>>>>>>",
			len(b.pages), strings.Join(b.pages, " "), fonts, b.fonts, b.pictures),
	}, b.objects...)
	objects = append(objects, "<<"+b.info+">>")
	file := bytes.NewBufferString("%PDF-1.7\n")
	table := bytes.NewBufferString(fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1))
	for i, object := range objects {
		fmt.Fprintf(table, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(file, "%strailer<</Size %d/Root 1 0 R/Info %d 0 R>>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, len(objects), file.Len())
	return file.Bytes()
}

func (b *builder) file() format.File { return parsertest.File(b.bytes()) }

func (b *builder) parse(t *testing.T) *document.Document {
	t.Helper()
	return parsertest.Parse(t, b.file(), pdf.Format, plain.Text)
}

// read returns the only page, which must not need OCR.
func (b *builder) read(t *testing.T) document.Page {
	t.Helper()
	pages := b.parse(t).Pages
	require.Len(t, pages, 1)
	require.Empty(t, pages[0].Scans)
	return pages[0]
}

// show draws text in 10 points.
func show(font string, x, y float64, text string) string {
	operand := "(" + text + ")"
	if font == "C" {
		operand = "<" + strings.Trim(fmt.Sprintf("%04X", []rune(text)), "[]") + ">"
	}
	return fmt.Sprintf("BT/%s 10 Tf %g %g Td%sTj ET\n", font, x, y, operand)
}

// column draws lines downwards from 700.
func column(font string, x float64, lines ...string) string {
	var content strings.Builder
	for i, line := range lines {
		content.WriteString(show(font, x, 700-12*float64(i), line))
	}
	return content.String()
}

var prose = []string{
	"The buyer shall inspect every delivery within five",
	"working days and report any missing or damaged",
	"items in writing. Payment falls due thirty days after",
	"acceptance, unless both parties have agreed upon",
	"another schedule before signing this contract, and",
	"interest accrues from the following morning.",
}
