// Package format is the contract between the parser registry and each file format.
package format

import (
	"errors"
	"image"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/document"
)

// ErrUnavailable marks a fault of the machine and not of the file, such as a missing native library.
// An error that wraps it, or a system call's error, keeps no name, so the pipeline tries again.
var ErrUnavailable = errors.New("this machine cannot read files now")

// PageBytes bounds the text of a page without a fixed layout. A longer page is cut
// at line ends and loses its Markdown, so a format with structure ends its pages sooner.
const PageBytes = 256 << 10

// Format reads one kind of file. Its functions run in a worker process, one call at a time,
// and are stopped by ending that process. They return a *fault.Error where they can name the
// cause; any other error, or a panic, counts as a corrupt file.
type Format struct {
	// Name is the result's docType.
	Name string
	// MIME lists the types that this format reads, by the mimetype library's names. ZIP and OLE
	// containers get the type that their directory shows, and all text is also "text/plain".
	MIME []string
	// Accepts, if set, narrows MIME by looking inside a container that several formats share.
	Accepts func(File) bool
	// Load, if set, loads the native code that the format needs, so that a service can check it at start-up.
	Load func() error
	// Parse reports the file's content in order. The same bytes must give the same calls,
	// because OCR finds an embedded file again by its position.
	Parse func(File, Output) error
	// Render draws the pages that Parse reported as Scanned, calling yield for each index in turn.
	Render func(file File, indexes []int, yield func(Raster) error) error
	// Show, if set, takes Render's place when people look at a page. It draws any page whole, ShownSide long.
	Show func(file File, indexes []int, yield func(Raster) error) error
}

// ShownSide is the longer side, in pixels, of a page that is drawn for people.
const ShownSide = 2000

// File is the bytes to read.
type File struct {
	*io.SectionReader
	// Name is a hint that only tells apart formats which are all plain text.
	Name   string
	Limits Limits
}

// HasExtension reports whether Name ends in one of the extensions, which are in lower case.
func (f File) HasExtension(extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(f.Name)))
}

// Limits bound the work that one file can cause. Past one, the file is refused as too_large.
type Limits struct {
	Bytes     int64 `yaml:"bytes"      doc:"Largest file, in bytes."`
	Pages     int   `yaml:"pages"      doc:"Most pages in a file, members included."`
	Pixels    int64 `yaml:"pixels"     doc:"Most pixels in one picture."`
	Expansion int64 `yaml:"expansion"  doc:"Most bytes that a file may unpack to."`
	TextBytes int64 `yaml:"text_bytes" doc:"Most text in a file, in bytes."`
	Nesting   int   `yaml:"nesting"    doc:"Deepest nesting of archives and attachments."`
}

// DefaultLimits lie above what offices send.
func DefaultLimits() Limits {
	return Limits{Bytes: 1 << 30, Pages: 20_000, Pixels: 300_000_000, Expansion: 4 << 30, TextBytes: 512 << 20, Nesting: 8}
}

// Opener opens an embedded file. It is called at most once, before the Output method returns.
type Opener func() (io.ReadCloser, error)

// Output receives a file's content. A parser stops at the first error that it returns, and returns that error.
type Output interface {
	Metadata(document.Metadata)
	// Page adds a page whose text is known. Output fills in Number, Source, Member and Scans.
	Page(document.Page) error
	// Scanned adds a page that OCR must read from Format.Render(index).
	Scanned(index int) error
	// Picture offers an inline picture for OCR. It returns the marks to put at the picture's
	// place in a later Page, or "" for a picture that cannot hold text. The marks are opaque,
	// and must not decide which calls follow.
	Picture(open Opener) (marks string, err error)
	// Attachment reads a member of any format and adds its pages, or lists it with its failure.
	Attachment(name string, open Opener) error
	// Datum adds one machine-readable value; its Page counts within this file.
	Datum(document.Datum)
	// DataXML adds every element and attribute of a machine-readable XML part.
	DataXML(io.Reader) error
}

// Raster is a page drawn for OCR.
type Raster struct {
	// Image is an *image.Gray or an *image.RGBA, opaque, with any EXIF turn applied.
	Image image.Image
	// Known holds the lines of a good text layer. They are left out of Image and kept as they are.
	Known []document.Line
}
