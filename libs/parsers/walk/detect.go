package walk

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

const (
	mimeZIP     = "application/zip"
	mimeOLE     = "application/x-ole-storage"
	mimePDF     = "application/pdf"
	mimeText    = "text/plain"
	mimeUnknown = "application/octet-stream"

	headBytes = 8 << 10
)

var (
	pdfHeader = regexp.MustCompile(`%PDF-\d\.\d`)
	// flatODF matches the root of an OpenDocument that is one XML file.
	flatODF = regexp.MustCompile(`<office:document\s[^>]*office:mimetype="(application/vnd\.oasis\.opendocument\.(?:text|spreadsheet|presentation))(?:-template)?"`)
)

// unread names the formats that offices send and that the mimetype library does not know, by their signatures.
var unread = map[string]string{
	"\x78\x9f\x3e\x22": "Outlook's winmail.dat (TNEF), which wraps a message's attachments; save them from Outlook, or have the message sent again as HTML and not as Rich Text",
	"II+\x00\x08\x00":  bigTIFF,
	"MM\x00+\x00\x08":  bigTIFF,
}

const bigTIFF = "a BigTIFF, which docmesh does not read; save it as an ordinary TIFF, PNG or PDF"

// detect finds the format of a file, and the part of the file that the format should read.
func (w *walk) detect(file format.File) (found format.Format, content format.File, err error) {
	if file.Size() == 0 {
		return found, file, fault.New(fault.Empty, "the file has no bytes; check the upload and send it again")
	}
	err = w.guard("unidentified", func() error {
		types, start, err := identify(file)
		if err != nil {
			return err
		}
		for _, mime := range types {
			for _, candidate := range w.registry {
				if slices.Contains(candidate.MIME, mime) && (candidate.Accepts == nil || candidate.Accepts(from(file, start))) {
					found, content = candidate, from(file, start)
					return nil
				}
			}
		}
		return unsupported(types[0])
	})
	return found, content, err
}

// from returns the file from start on, with a read position of its own.
func from(file format.File, start int64) format.File {
	file.SectionReader = io.NewSectionReader(file.SectionReader, start, file.Size()-start)
	return file
}

func unsupported(mime string) error {
	const advice = "save it as PDF, an Office document, a picture or UTF-8 text, and pack several files as ZIP"
	if mime == mimeUnknown {
		return fault.New(fault.Unsupported, "the bytes match no known format; %s", advice)
	}
	if mime == mimeText {
		return fault.New(fault.Unsupported, "the text is in an encoding that docmesh does not read; save it as UTF-8")
	}
	if known := mimetype.Lookup(mime); known != nil && known.Extension() != "" {
		mime += " (" + known.Extension() + ")"
	}
	return fault.New(fault.Unsupported, "the file is %s, which docmesh does not read; %s", mime, advice)
}

// identify lists the MIME types of a file, most exact first, and says where its content starts.
func identify(file format.File) (types []string, start int64, err error) {
	head, err := readAt(file, 0, headBytes)
	if err != nil {
		return nil, 0, err
	}
	for signature, what := range unread {
		if bytes.HasPrefix(head, []byte(signature)) {
			return nil, 0, fault.New(fault.Unsupported, "the file is %s", what)
		}
	}
	types = lineage(head)
	// The library finds a PDF anywhere near the start, even as the first member of a TAR or RAR file.
	if at := bytes.Index(head, []byte("%PDF-")); types[0] == mimePDF && at > 0 {
		if outer := lineage(head[:at]); !slices.Contains(junkTypes, outer[0]) {
			types = outer
		}
	}
	switch {
	case slices.Contains(types, mimeZIP):
		mime, err := zipType(file)
		return []string{mime}, 0, err
	case slices.Contains(types, mimeOLE):
		mime, err := oleType(file)
		return []string{mime}, 0, err
	case types[0] == mimePDF && bytes.HasPrefix(bytes.TrimLeft(head, "\uFEFF \t\r\n"), []byte("%PDF-")):
		return types, 0, nil
	case types[0] == mimePDF || slices.Contains(junkTypes, types[0]):
		if at := pdfHeader.FindIndex(head); at != nil {
			tail, err := readAt(file, max(0, file.Size()-16), 16)
			if err != nil || bytes.Contains(tail, []byte("%%EOF")) {
				return []string{mimePDF}, int64(at[0]), err
			}
		}
	}
	if slices.Contains(drawingsInText, types[0]) {
		return types[:1], 0, nil
	}
	if slices.Contains(types, mimeText) {
		if root := flatODF.FindSubmatch(head); root != nil && slices.Contains(types, "text/xml") {
			return []string{string(root[1])}, 0, nil
		}
		return types, 0, nil
	}
	// Signatures can be two letters long, so text may match one by chance. Text formats get the last word.
	if types[0] == mimePDF && !bytes.Contains(head, []byte("endobj")) && !bytes.Contains(head, []byte("stream")) {
		return []string{mimeText, mimePDF}, 0, nil
	}
	return append(types, mimeText), 0, nil
}

// junkTypes are those of the headers and warnings that web servers leave in front of a PDF.
var junkTypes = []string{mimeText, mimeUnknown, "text/html"}

// drawingsInText are written in ASCII, but reading them as text would give their code and not their words.
var drawingsInText = []string{"image/svg+xml", "application/postscript", "image/vnd.dxf", "image/x-xpixmap", "application/vnd.fdf"}

func lineage(head []byte) []string {
	var types []string
	for mime := mimetype.Detect(head); mime != nil && (types == nil || mime.Parent() != nil); mime = mime.Parent() {
		name, _, _ := strings.Cut(mime.String(), ";")
		types = append(types, name)
	}
	return types
}

func readAt(source io.ReaderAt, offset int64, size int) ([]byte, error) {
	buffer := make([]byte, size)
	n, err := source.ReadAt(buffer, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return buffer[:n], err
}
