// Package walk runs formats over a file and the files inside it, and holds them to the limits.
package walk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"syscall"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// Registry lists formats. Of two that accept a file, the earlier reads it.
type Registry []format.Format

// Check loads the native code that the formats need.
func (r Registry) Check() error {
	for _, candidate := range r {
		if candidate.Load != nil {
			if err := candidate.Load(); err != nil {
				return fmt.Errorf("load the %s format: %w", candidate.Name, err)
			}
		}
	}
	return nil
}

// Parse reads a file and its members. Pages that need OCR are left with Scans.
// The error is a *fault.Error unless it wraps format.ErrUnavailable.
func (r Registry) Parse(file format.File) (*document.Document, error) {
	return r.ParseWatched(file, func([]int) error { return nil })
}

// ParseWatched is Parse for a process that may not survive a member. It tells reading the path of each
// member that it enters or returns to, which is empty for the file itself. A member for which reading
// returns a *fault.Error is not opened, and is listed with that cause.
func (r Registry) ParseWatched(file format.File, reading func(path []int) error) (*document.Document, error) {
	p := &parse{walk: walk{registry: r, limits: file.Limits}, reading: reading, pictures: map[pictureKey]string{}}
	if file.Size() > file.Limits.Bytes {
		return nil, p.tooManyBytes()
	}
	root := &output{parse: p}
	file.SectionReader = p.watch(file, file.Size())
	// One read of a small file is cheaper than the dozens that a container's parts take.
	if file.Size() <= smallFileBytes {
		content, err := readAt(file, 0, int(file.Size()))
		if err != nil {
			return nil, err
		}
		file.SectionReader = io.NewSectionReader(bytes.NewReader(content), 0, file.Size())
	}
	docType, err := root.read(file)
	if p.stopped != nil {
		return nil, p.stopped
	}
	if err != nil {
		return nil, err
	}
	p.doc.Type = docType
	p.doc.Metadata = root.metadata
	if p.doc.Metadata.PageCount == 0 {
		p.doc.Metadata.PageCount = len(p.doc.Pages)
	}
	return &p.doc, nil
}

const smallFileBytes = 128 << 10

// walk is the state of one pass over a file.
type walk struct {
	registry Registry
	limits   format.Limits
	unpacked int64
	// stopped ends the whole pass, where any other error ends one member. It is
	// kept here because a parser may reword or swallow an error on its way up.
	stopped error
}

func (w *walk) stop(err error) error {
	if w.stopped == nil {
		w.stopped = err
	}
	return w.stopped
}

// stopUnavailable ends the pass for a fault of the machine.
func (w *walk) stopUnavailable(err error) error {
	if !errors.Is(err, format.ErrUnavailable) {
		err = fmt.Errorf("%w: %w", format.ErrUnavailable, err)
	}
	return w.stop(err)
}

// guard runs code that reads untrusted bytes, and names the cause of its failure.
// A library's own message is dropped, because it may quote the document.
func (w *walk) guard(docType string, read func() error) (err error) {
	defer func() {
		panicked := recover() != nil
		_, system := errors.AsType[syscall.Errno](err)
		switch named := fault.From(err); {
		case w.stopped != nil:
			err = w.stopped
		case system || errors.Is(err, format.ErrUnavailable):
			err = w.stopUnavailable(err)
		case named != nil:
			err = named
		case panicked || err != nil:
			err = damaged(docType)
		}
	}()
	return read()
}

func damaged(docType string) *fault.Error {
	return fault.New(fault.Corrupt, "the %s file is damaged or cut short; get a new copy, or open it and save it again", docType)
}

func (w *walk) tooManyBytes() error {
	return format.PastLimit("is larger than %d bytes", w.limits.Bytes, "bytes")
}

// watch makes a failed read stop the pass, so that a bad disk is never taken for a bad file.
func (w *walk) watch(source io.ReaderAt, size int64) *io.SectionReader {
	return io.NewSectionReader(watchedReader{source, w}, 0, size)
}

type watchedReader struct {
	source io.ReaderAt
	walk   *walk
}

func (r watchedReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.source.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, r.walk.stopUnavailable(err)
	}
	return n, err
}
