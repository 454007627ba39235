// Package specimen writes files of known text, for the chaos run and the benchmark.
package specimen

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"io"
	"strings"

	"codeberg.org/go-pdf/fpdf"
)

// Word writes a DOCX file.
func Word(out io.Writer, paragraphs ...string) error {
	const schemas = "http://schemas.openxmlformats.org/"
	var body strings.Builder
	for _, paragraph := range paragraphs {
		fmt.Fprintf(&body, "<w:p><w:r><w:t>%s</w:t></w:r></w:p>", html.EscapeString(paragraph))
	}
	archive := zip.NewWriter(out)
	for _, member := range [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Override PartName="/word/document.xml" ` +
			`ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>`},
		{"_rels/.rels", `<Relationships xmlns="` + schemas + `package/2006/relationships"><Relationship Id="r1" Target="word/document.xml" ` +
			`Type="` + schemas + `officeDocument/2006/relationships/officeDocument"/></Relationships>`},
		{"word/document.xml", `<w:document xmlns:w="` + schemas + `wordprocessingml/2006/main"><w:body>` + body.String() + `</w:body></w:document>`},
	} {
		file, err := archive.Create(member[0])
		if err != nil {
			return err
		}
		if _, err := io.WriteString(file, member[1]); err != nil {
			return err
		}
	}
	return archive.Close()
}

// PDF is a document in the making. Output writes it, and reports any error on the way.
type PDF struct{ *fpdf.Fpdf }

// NewPDF begins a document without pages.
func NewPDF() PDF {
	pdf := fpdf.New("P", "pt", "A4", "")
	pdf.SetFont("Helvetica", "", 11)
	return PDF{pdf}
}

// AddText adds a page of up to 36 lines of Latin text.
func (p PDF) AddText(lines ...string) {
	p.AddPage()
	for i, line := range lines {
		p.Text(40, 60+20*float64(i), line)
	}
}

// AddScan adds a page that is one picture, of the kind "png" or "jpg", at that many dots to the inch.
func (p PDF) AddScan(picture []byte, kind string, dpi float64) {
	name, options := fmt.Sprint("scan-", p.PageCount()), fpdf.ImageOptions{ImageType: kind}
	info := p.RegisterImageOptionsReader(name, options, bytes.NewReader(picture))
	if p.Err() {
		return
	}
	info.SetDpi(dpi)
	width, height := info.Extent()
	p.AddPageFormat("P", fpdf.SizeType{Wd: width, Ht: height})
	p.ImageOptions(name, 0, 0, width, height, false, options, 0, "")
}
