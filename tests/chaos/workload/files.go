package workload

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// A maker writes a file whose text holds id.
type maker func(out io.Writer, id string) error

func plainText(out io.Writer, id string) error {
	_, err := fmt.Fprintf(out, "送货单 %s\n以上货物已清点完毕。\n", id)
	return err
}

// noise is the same for the same id.
func noise(id string, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8(sha256.Sum256([]byte(id))).Read(data) // It never fails.
	return data
}

// longText does not compress, so that its result needs several slices on Kafka.
func longText(out io.Writer, id string) error {
	if err := plainText(out, id); err != nil {
		return err
	}
	for line := range slices.Chunk(noise(id, 700<<10), 600) {
		if _, err := fmt.Fprintln(out, base64.StdEncoding.EncodeToString(line)); err != nil {
			return err
		}
	}
	return nil
}

func word(out io.Writer, id string) error {
	const schemas = "http://schemas.openxmlformats.org/"
	archive := zip.NewWriter(out)
	for _, member := range [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types"><Override PartName="/word/document.xml" ` +
			`ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>`},
		{"_rels/.rels", `<Relationships xmlns="` + schemas + `package/2006/relationships"><Relationship Id="r1" Target="word/document.xml" ` +
			`Type="` + schemas + `officeDocument/2006/relationships/officeDocument"/></Relationships>`},
		{"word/document.xml", `<w:document xmlns:w="` + schemas + `wordprocessingml/2006/main"><w:body>` +
			`<w:p><w:r><w:t>采购合同</w:t></w:r></w:p><w:p><w:r><w:t>合同编号：` + id + `</w:t></w:r></w:p></w:body></w:document>`},
	} {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: member[0]})
		if err != nil {
			return err
		}
		if _, err := io.WriteString(file, member[1]); err != nil {
			return err
		}
	}
	return archive.Close()
}

// The size of a scanned page in pixels, two to the point. One short line keeps OCR cheap.
const scanWidth, scanHeight = 448, 96

// newPDF begins a document with two pages of text.
func newPDF(id string) *fpdf.Fpdf {
	pdf := fpdf.New("P", "pt", "A5", "")
	pdf.SetCompression(false)
	pdf.SetFont("Helvetica", "", 11)
	for page := 1; page <= 2; page++ {
		pdf.AddPage()
		pdf.Text(40, 60, fmt.Sprintf("Contract number: %s", id))
		pdf.Text(40, 80, fmt.Sprintf("Clause %d. The supplier delivers the goods before noon.", page))
	}
	return pdf
}

func textPDF(out io.Writer, id string) error { return newPDF(id).Output(out) }

func lockedPDF(out io.Writer, id string) error {
	pdf := newPDF(id)
	pdf.SetProtection(0, "reader", "owner")
	return pdf.Output(out)
}

// mixedPDF adds three scanned pages, each with its own text, so that parts joined wrongly show.
func mixedPDF(out io.Writer, id string) error {
	pdf := newPDF(id)
	for _, label := range []string{"First", "Second", "Third"} {
		var picture bytes.Buffer
		if err := scan(&picture, label+" "+id); err != nil {
			return err
		}
		asPNG := fpdf.ImageOptions{ImageType: "png"}
		pdf.RegisterImageOptionsReader(label, asPNG, &picture)
		pdf.AddPageFormat("P", fpdf.SizeType{Wd: scanWidth / 2, Ht: scanHeight / 2})
		pdf.ImageOptions(label, 0, 0, scanWidth/2, scanHeight/2, false, asPNG, 0, "")
	}
	return pdf.Output(out)
}

var typeface = sync.OnceValues(func() (*opentype.Font, error) { return opentype.Parse(goregular.TTF) })

func scan(out io.Writer, text string) error {
	letters, err := typeface()
	if err != nil {
		return err
	}
	face, err := opentype.NewFace(letters, &opentype.FaceOptions{Size: 28, DPI: 72})
	if err != nil {
		return err
	}
	sheet := image.NewGray(image.Rect(0, 0, scanWidth, scanHeight))
	draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
	pen := font.Drawer{Dst: sheet, Src: image.Black, Face: face, Dot: fixed.P(24, 58)}
	pen.DrawString(text + " received")
	return png.Encode(out, sheet)
}

func program(out io.Writer, id string) error {
	_, err := out.Write(append([]byte("\x7fELF\x02\x01\x01"), noise(id, 2000)...))
	return err
}

// literal makes a file of the given bytes.
func literal(content string) maker {
	return func(out io.Writer, _ string) error {
		_, err := io.WriteString(out, content)
		return err
	}
}

var (
	brokenPDF = literal("%PDF-1.7\n1 0 obj\n<</Length 900>>\nstream\n\x00\x01\x02\x03")
	oversized = literal(strings.Repeat("x", MaxFileBytes+1))
)
