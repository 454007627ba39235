package ole

import (
	"bytes"
	"cmp"
	"io"
	"path"
	"strings"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/office"
)

const signature = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"

// AttachFile adds an embedded object that is stored as a file of its own.
func AttachFile(b *flow.Builder, name string, open format.Opener) {
	// A larger one is a document by itself, which the Output reads without holding it in memory.
	const largestWrapper = 256 << 20
	source, err := open()
	if err != nil {
		attachFailure(b, name, err)
		return
	}
	defer source.Close()
	data, err := io.ReadAll(io.LimitReader(source, largestWrapper))
	if err != nil || len(data) == largestWrapper {
		b.Attachment(name, open)
		return
	}
	if storage, err := Open(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))); err == nil && !storage.isDocument() {
		storage.Attach(b, name)
		return
	}
	b.Attachment(name, office.Bytes(data).Opener())
}

// Attach adds the document that an embedded object holds. An object of a program whose
// files are not read is listed with that cause.
func (s *Storage) Attach(b *flow.Builder, name string) {
	var (
		data office.Bytes
		err  error
	)
	switch {
	case s.isDocument():
		data, err = s.asFile()
	case s.Has("Package"):
		data, err = s.Read("Package")
	case s.Has("package_stream"):
		data, err = s.Read("package_stream")
	case s.Has("Ole10Native"):
		data, err = s.Read("Ole10Native")
		name, data = Unpackage(name, data.From(4))
	case s.Has("Contents") && !s.Has("OCXNAME"):
		data, err = s.Read("Contents")
	case s.Has("OCXNAME") || !s.hasContent():
		return
	default:
		err = fault.New(fault.Unsupported, "the embedded object belongs to a program whose files are not read; save the document as PDF to include it")
	}
	if err != nil {
		attachFailure(b, name, err)
		return
	}
	b.Attachment(name, data.Opener())
}

// Unpackage returns the file inside the data of the Object Packager, under its own name.
// The data of any other program is returned as it is.
func Unpackage(name string, native office.Bytes) (string, office.Bytes) {
	const packaged, embedded = 2, 0x30000
	label := native.From(2).BeforeNull()
	origin := native.From(2 + len(label) + 1)
	rest := origin.From(len(origin.BeforeNull()) + 1)
	if native.U16(0) != packaged || rest.U32(0) != embedded {
		return name, native
	}
	rest = rest.From(8 + rest.U32(4))
	content := rest.Slice(4, rest.U32(0))
	// The temporary path, the label and the original path follow in Unicode, in all but old files.
	rest = rest.From(4 + len(content))
	rest = rest.From(4 + 2*rest.U32(0))
	own := cmp.Or(rest.Slice(4, 2*rest.U32(0)).UTF16(), office.Western.Decode(label), name)
	return path.Base(strings.ReplaceAll(own, `\`, "/")), content
}

func (s *Storage) isDocument() bool {
	return s.Has("WordDocument") || s.Has("Workbook") || s.Has("Book") || s.Has("PowerPoint Document") || s.Has("EncryptedPackage")
}

// hasContent is false for a link, whose only streams are the bookkeeping ones.
func (s *Storage) hasContent() bool {
	for _, stream := range s.streams {
		if stream.Initial >= ' ' {
			return true
		}
	}
	return len(s.storages) > 0
}

func attachFailure(b *flow.Builder, name string, cause error) {
	b.Attachment(name, func() (io.ReadCloser, error) { return nil, cause })
}
