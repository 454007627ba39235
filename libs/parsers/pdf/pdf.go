// Package pdf reads PDF files, and decides page by page what OCR must read.
package pdf

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/einvoice"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/pdfium"
)

// Format reads PDF.
var Format = format.Format{Name: "pdf", MIME: []string{"application/pdf"}, Load: pdfium.Load, Parse: parse, Render: render, Show: show}

func open(file format.File) (*pdfium.Document, error) {
	if err := checkEnding(file.SectionReader); err != nil {
		return nil, err
	}
	doc, err := pdfium.Open(file.SectionReader)
	return doc, named(err)
}

// named gives PDFium's failures their public cause.
func named(err error) error {
	switch {
	case errors.Is(err, pdfium.ErrPassword):
		return fault.New(fault.Encrypted, "the PDF needs a password to open; send a copy saved without one")
	case errors.Is(err, pdfium.ErrSecurity):
		return fault.New(fault.Encrypted, "the PDF is locked by a certificate or by rights management; send a copy saved without that protection")
	case errors.Is(err, pdfium.ErrDamaged):
		return fault.New(fault.Corrupt, "the PDF is damaged; get a new copy, or open it and save it again")
	default:
		return err
	}
}

func parse(file format.File, out format.Output) error {
	doc, err := open(file)
	if err != nil {
		return err
	}
	defer doc.Close()
	pages := doc.PageCount()
	if pages > file.Limits.Pages {
		return format.PastLimit("has more than %d pages", file.Limits.Pages, "pages")
	}
	if doc.IsDynamicForm() {
		return fault.New(fault.Unsupported, "the PDF is a dynamic XFA form, whose pages hold none of its content; open it in Adobe Reader and print it to a new PDF")
	}
	if !doc.IsEncrypted() {
		if err := checkStreams(file); err != nil {
			return err
		}
	}
	out.Metadata(document.Metadata{
		Title: doc.Info("Title"), Author: doc.Info("Author"), PageCount: pages,
		Created: isoDate(doc.Info("CreationDate")), Modified: isoDate(doc.Info("ModDate")),
	})
	r := reader{doc: doc, limits: file.Limits}
	defer r.release()
	// Files that are pinned to a page are read after the last page, so that page numbers stay the PDF's own.
	var pinning []int
	for index := range pages {
		p, err := r.page(index)
		if err != nil {
			return err
		}
		if len(p.files()) > 0 {
			pinning = append(pinning, index)
		}
		if err := p.report(index, out); err != nil {
			return err
		}
	}
	files := doc.Attachments()
	if err := embed(files, file.Limits, out); err != nil {
		return err
	}
	for _, index := range pinning {
		p, err := r.page(index)
		if err != nil {
			return err
		}
		pinned := slices.DeleteFunc(p.files(), func(a pdfium.Attachment) bool { return slices.ContainsFunc(files, a.Same) })
		if err := embed(pinned, file.Limits, out); err != nil {
			return err
		}
	}
	return nil
}

func (p *page) report(index int, out format.Output) error {
	scanned, err := p.needsOCR()
	if err != nil {
		return named(err)
	}
	if scanned {
		return out.Scanned(index)
	}
	sheet := p.sheet(false)
	p.addStamps(sheet, false)
	return out.Page(sheet.Page())
}

func (p *page) files() []pdfium.Attachment {
	var files []pdfium.Attachment
	for _, annotation := range p.annotations {
		if annotation.File != nil {
			files = append(files, *annotation.File)
		}
	}
	return files
}

func embed(files []pdfium.Attachment, limits format.Limits, out format.Output) error {
	for _, file := range files {
		// Acrobat leaves its own settings in the files that it makes.
		if strings.HasSuffix(file.Name, ".joboptions") {
			continue
		}
		read := sync.OnceValues(func() ([]byte, error) { return file.Read(limits.Bytes) })
		err := einvoice.Embed(out, file.Name, func() (io.ReadCloser, error) {
			data, err := read()
			if errors.Is(err, pdfium.ErrTooLarge) {
				err = format.PastLimit("is larger than %d bytes", limits.Bytes, "bytes")
			}
			return io.NopCloser(bytes.NewReader(data)), named(err)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

var (
	ending    = regexp.MustCompile(`%%EOF|startxref\s+\d+\s`)
	unwritten = regexp.MustCompile(`\d\s+\d+\s+obj\b|endobj|endstream`)
)

// checkEnding refuses a file that was cut short. PDFium would salvage what is left,
// or fall back to an earlier revision, and say nothing.
func checkEnding(file *io.SectionReader) error {
	// The second look passes over padding, or a web page, that was added after the end.
	for _, size := range []int64{64, 1 << 20} {
		tail := make([]byte, min(size, file.Size()))
		if _, err := file.ReadAt(tail, file.Size()-int64(len(tail))); err != nil {
			return err
		}
		if ends := ending.FindAllIndex(tail, -1); ends != nil {
			if unwritten.Match(tail[ends[len(ends)-1][1]:]) {
				break
			}
			return nil
		}
	}
	return fault.New(fault.Corrupt, "the PDF is cut short, as after a broken download or upload; get the whole file and send it again")
}
