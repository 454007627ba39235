package picture

import (
	"bytes"
	"fmt"
	"image"
	"io"

	"github.com/docmesh/docmesh/libs/pdfium"
)

// strip is a run of rows, compressed in a way that PDF shares with the picture's own format.
type strip struct {
	rows int
	data []byte
}

// decodeStrips wraps the strips in a PDF and has PDFium draw it. Its JPEG decoder is several
// times faster than Go's, and its fax decoder reads the two-dimensional coding that fax
// machines send. Entries are those of the PDF's image dictionary that describe the data.
func decodeStrips(strips []strip, entries string, size, wanted image.Point, grey bool) (image.Image, error) {
	var pdf, names, content bytes.Buffer
	var offsets []int
	add := func(dictionary string, stream []byte) int {
		offsets = append(offsets, pdf.Len())
		if stream == nil {
			fmt.Fprintf(&pdf, "%d 0 obj<<%s>>endobj\n", len(offsets), dictionary)
			return len(offsets)
		}
		fmt.Fprintf(&pdf, "%d 0 obj<<%s/Length %d>>stream\n", len(offsets), dictionary, len(stream))
		pdf.Grow(len(stream) + 1024)
		pdf.Write(stream)
		pdf.WriteString("\nendstream\nendobj\n")
		return len(offsets)
	}
	pdf.WriteString("%PDF-1.7\n")
	bottom := size.Y
	for _, s := range strips {
		bottom -= s.rows
		number := add(fmt.Sprintf("/Subtype/Image/Width %d/Height %d%s", size.X, s.rows, entries), s.data)
		fmt.Fprintf(&names, "/S%d %[1]d 0 R", number)
		fmt.Fprintf(&content, "q %d 0 0 %d 0 %d cm/S%d Do Q\n", size.X, s.rows, bottom, number)
	}
	contents := add("", content.Bytes())
	page := add(fmt.Sprintf("/Type/Page/MediaBox[0 0 %d %d]/Contents %d 0 R/Resources<</XObject<<%s>>>>", size.X, size.Y, contents, &names), nil)
	pages := add(fmt.Sprintf("/Type/Pages/Count 1/Kids[%d 0 R]", page), nil)
	root := add(fmt.Sprintf("/Type/Catalog/Pages %d 0 R", pages), nil)
	table := pdf.Len()
	fmt.Fprintf(&pdf, "xref\n0 %d\n0000000000 65535 f \n", root+1)
	for _, offset := range offsets {
		fmt.Fprintf(&pdf, "%010d 00000 n \n", offset)
	}
	fmt.Fprintf(&pdf, "trailer<</Size %d/Root %d 0 R>>\nstartxref\n%d\n%%%%EOF\n", root+1, root, table)

	doc, err := pdfium.Open(io.NewSectionReader(bytes.NewReader(pdf.Bytes()), 0, int64(pdf.Len())))
	if err != nil {
		return nil, err
	}
	defer doc.Close()
	opened, err := doc.Page(0)
	if err != nil {
		return nil, err
	}
	return opened.Render(pdfium.View{Size: wanted, Part: image.Rectangle{Max: wanted}, Grey: grey, Plain: func([]byte) bool { return true }})
}
