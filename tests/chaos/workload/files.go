package workload

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/tests/specimen"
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
	return specimen.Word(out, "采购合同", "合同编号："+id)
}

// newPDF begins a document with two pages of text.
func newPDF(id string) specimen.PDF {
	pdf := specimen.NewPDF()
	for page := 1; page <= 2; page++ {
		pdf.AddText("Contract number: "+id, fmt.Sprintf("Clause %d. The supplier delivers the goods before noon.", page))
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
		picture, err := scanOf(label + " " + id)
		if err != nil {
			return err
		}
		pdf.AddScan(picture, "png", 144)
	}
	return pdf.Output(out)
}

// scanOf has one short line, which keeps OCR cheap.
func scanOf(text string) ([]byte, error) { return specimen.Scan(448, 96, text+" received") }

func scan(out io.Writer, id string) error {
	picture, err := scanOf(id)
	if err == nil {
		_, err = out.Write(picture)
	}
	return err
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
