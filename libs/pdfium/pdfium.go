// Package pdfium binds the PDFium library, which it loads at run time.
//
// PDFium is not thread-safe, so all calls share one lock. A Document and its Page
// belong to one goroutine.
package pdfium

/*
#cgo CFLAGS: -O2
#cgo LDFLAGS: -ldl -lm
#include <stdlib.h>
#include "bridge.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime/cgo"
	"strings"
	"sync"
	"unicode/utf16"
	"unsafe"

	"github.com/docmesh/docmesh/libs/native"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// The reasons why a file does not open.
var (
	ErrPassword = errors.New("the PDF needs a password")
	ErrSecurity = errors.New("the PDF has an unknown kind of encryption")
	ErrDamaged  = errors.New("the PDF is damaged")
)

const (
	// Smaller files are read at once, which spares thousands of calls back into Go.
	wholeFileBytes = 4 << 20
	// PDFium keeps every stream that it has read until the document is closed,
	// so a document is opened anew after this much reading.
	reopenBytes = 48 << 20
)

var lock sync.Mutex

var load = sync.OnceValue(func() error {
	path, err := native.Find("lib/libpdfium.so")
	if err != nil {
		return fmt.Errorf("%w: %w", format.ErrUnavailable, err)
	}
	library := C.CString(path)
	defer C.free(unsafe.Pointer(library))
	if problem := C.dm_load(library, C.CString(filepath.Join(native.Dir(), "share", "fonts"))); problem != nil {
		return fmt.Errorf("%w: load %s: %s", format.ErrUnavailable, path, C.GoString(problem))
	}
	font := boxFont()
	C.dm_install_fonts(C.CBytes(font), C.ulong(len(font)))
	return nil
})

// Load loads the library, once. Its error wraps format.ErrUnavailable.
func Load() error { return load() }

// Document is an open PDF.
type Document struct {
	c      *C.dm_document
	page   *C.dm_page
	file   *io.SectionReader
	handle cgo.Handle
	// Bytes read since the document was last opened.
	read int64
	// PDFium takes a failed read for missing content, so the failure is kept here.
	readErr error
}

// Open opens a PDF that needs no password. The file must stay readable until Close.
func Open(file *io.SectionReader) (*Document, error) {
	if err := Load(); err != nil {
		return nil, err
	}
	d := &Document{
		c:    (*C.dm_document)(C.calloc(1, C.sizeof_dm_document)),
		page: (*C.dm_page)(C.calloc(1, C.sizeof_dm_page)),
		file: file,
	}
	d.handle = cgo.NewHandle(d)
	d.c.access.size = C.ulong(file.Size())
	if file.Size() <= wholeFileBytes {
		d.c.memory = C.malloc(C.size_t(file.Size()))
		d.readAt(unsafe.Slice((*byte)(d.c.memory), file.Size()), 0)
	}
	lock.Lock()
	err := d.open()
	lock.Unlock()
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Document) open() error {
	const wrongPassword, unknownSecurity = 4, 5
	code := C.dm_open(d.c, C.uintptr_t(d.handle))
	d.read = 0
	switch {
	case d.readErr != nil:
		return d.readErr
	case d.c.handle != nil:
		return nil
	case code == wrongPassword:
		return ErrPassword
	case code == unknownSecurity:
		return ErrSecurity
	default:
		return ErrDamaged
	}
}

func (d *Document) readAt(buffer []byte, position int64) bool {
	n, err := d.file.ReadAt(buffer, position)
	d.read += int64(n)
	if n < len(buffer) && d.readErr == nil {
		d.readErr = fmt.Errorf("read the PDF: %w", err)
	}
	return n == len(buffer)
}

//export docmeshReadBlock
func docmeshReadBlock(reader C.uintptr_t, position C.ulong, buffer *C.uchar, size C.ulong) C.int {
	d, ok := cgo.Handle(reader).Value().(*Document)
	return flag(ok && d.readAt(unsafe.Slice((*byte)(buffer), size), int64(position)))
}

func flag(set bool) C.int {
	if set {
		return 1
	}
	return 0
}

// Close frees the document and its page.
func (d *Document) Close() {
	lock.Lock()
	defer lock.Unlock()
	C.dm_close_page(d.page)
	C.dm_close(d.c)
	for _, memory := range []unsafe.Pointer{
		d.page.chars.items, d.page.runs.items, d.page.shapes.items, unsafe.Pointer(d.page), d.c.memory, unsafe.Pointer(d.c),
	} {
		C.free(memory)
	}
	d.handle.Delete()
}

// UseRealFonts makes pages that are opened from now on fit for drawing their text. Without it,
// Chinese, Japanese and Korean in fonts that the file does not embed are drawn as boxes.
func (d *Document) UseRealFonts() { d.c.real_fonts = 1 }

// PageCount is the number of pages.
func (d *Document) PageCount() int {
	lock.Lock()
	defer lock.Unlock()
	return int(C.dm_page_count(d.c))
}

// IsDynamicForm reports whether the content is an XFA form, for which the pages only stand in.
func (d *Document) IsDynamicForm() bool {
	const fullXFA = 2
	lock.Lock()
	defer lock.Unlock()
	return C.dm_form_type(d.c) == fullXFA
}

// IsEncrypted reports whether the streams are encrypted, as they are under an owner password.
func (d *Document) IsEncrypted() bool {
	lock.Lock()
	defer lock.Unlock()
	return C.dm_security_revision(d.c) >= 0
}

// Info returns an entry of the information dictionary, such as "Title".
func (d *Document) Info(key string) string {
	name := C.CString(key)
	defer C.free(unsafe.Pointer(name))
	lock.Lock()
	defer lock.Unlock()
	return d.text(nil, C.DM_META, 0, name)
}

// text fetches a string; where there are several, they come one to a line.
func (d *Document) text(page *C.dm_page, what, index C.int, key *C.char) string {
	units := make([]uint16, 128)
	for {
		size := int(C.dm_string(d.c, page, what, index, key, unsafe.Pointer(&units[0]), C.ulong(2*len(units)))) / 2
		if size <= len(units) {
			return strings.TrimSpace(strings.ReplaceAll(string(utf16.Decode(units[:size])), "\x00", "\n"))
		}
		units = make([]uint16, size)
	}
}

// Attachment is an embedded file.
type Attachment struct {
	Name  string
	doc   *Document
	page  *C.dm_page
	index C.int
}

// Attachments lists the files that are embedded in the document as a whole.
func (d *Document) Attachments() []Attachment {
	lock.Lock()
	defer lock.Unlock()
	var files []Attachment
	for i := range C.dm_attachment_count(d.c) {
		files = append(files, d.attachment(nil, i))
	}
	return files
}

func (d *Document) attachment(page *C.dm_page, index C.int) Attachment {
	return Attachment{Name: d.text(page, C.DM_ATTACHMENT_NAME, index, nil), doc: d, page: page, index: index}
}

// Same reports whether two entries name one file, as when a page pins a file of the document.
func (a Attachment) Same(b Attachment) bool {
	lock.Lock()
	defer lock.Unlock()
	return a.Name == b.Name && a.size() == b.size()
}

func (a Attachment) size() int64 { return int64(C.dm_attachment(a.doc.c, a.page, a.index, nil, 0)) }

// ErrTooLarge is returned for an attachment past the caller's limit.
var ErrTooLarge = errors.New("the attachment is too large")

// Read returns the file's bytes, if there are no more than limit.
func (a Attachment) Read(limit int64) ([]byte, error) {
	lock.Lock()
	defer lock.Unlock()
	if a.page == nil {
		if err := a.doc.release(); err != nil {
			return nil, err
		}
	}
	size := a.size()
	if size < 0 {
		return nil, ErrDamaged
	}
	if size > limit {
		return nil, ErrTooLarge
	}
	data := make([]byte, size)
	C.dm_attachment(a.doc.c, a.page, a.index, unsafe.Pointer(unsafe.SliceData(data)), C.ulong(size))
	return data, a.doc.readErr
}

// release closes the current page, and drops PDFium's caches once they have grown.
func (d *Document) release() error {
	C.dm_close_page(d.page)
	if d.read < reopenBytes {
		return nil
	}
	C.dm_close(d.c)
	return d.open()
}
