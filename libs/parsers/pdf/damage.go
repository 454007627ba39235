package pdf

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

var (
	errBrokenStream = fault.New(fault.Corrupt, "the content of a page is damaged, so some of its text is lost; get a new copy of the PDF")

	// Pages and character maps have nothing in their dictionaries but a length and a filter.
	plainStream     = regexp.MustCompile(`\A\s*<<(?:\s*/Length[\s\dR]+|\s*/Filter[\s\[]*/FlateDecode[\s\]]*)+>>\z`)
	formStream      = regexp.MustCompile(`/Subtype\s*/Form\b`)
	onlyDeflated    = regexp.MustCompile(`/Filter[\s\[]*/FlateDecode\s*(?:\]|>|/[A-Z])`)
	closingOperator = regexp.MustCompile(`(?:[\r\n]|\s(?:Q|ET|EMC|end)) *\z`)
	directLength    = regexp.MustCompile(`/Length\s+(\d+)\s*[/>]`)
)

// checker is memory that passes from file to file.
type checker struct {
	source   bufio.Reader
	unpacker io.ReadCloser
	window   [64 << 10]byte
	unpacked [32 << 10]byte
}

var checkers = sync.Pool{New: func() any { return new(checker) }}

func (c *checker) release() {
	c.source.Reset(nil)
	checkers.Put(c)
}

// checkStreams refuses a file whose packed page content does not unpack. PDFium
// would draw such a page up to the damage and say nothing. The file must not be encrypted.
func checkStreams(file format.File) error {
	c, _ := checkers.Get().(*checker)
	defer c.release()
	var (
		sound, unsound bool
		left           = file.Limits.Expansion
	)
	err := eachStream(file.SectionReader, c.window[:], func(dictionary []byte, data *io.SectionReader) (err error) {
		if !onlyDeflated.Match(dictionary) || !plainStream.Match(dictionary) && !formStream.Match(dictionary) {
			return nil
		}
		c.source.Reset(data)
		if start, _ := c.source.Peek(len("\r\nendstream")); data.Size() == 0 || bytes.Contains(start, []byte("endstream")) {
			return nil
		}
		if reusable, ok := c.unpacker.(zlib.Resetter); ok {
			err = reusable.Reset(&c.source, nil)
		} else {
			c.unpacker, err = zlib.NewReader(&c.source)
		}
		var last lastBytes
		if err == nil {
			var size int64
			size, err = io.CopyBuffer(&last, io.LimitReader(c.unpacker, left+1), c.unpacked[:])
			left -= size
		}
		switch {
		case left < 0:
			return format.PastLimit("unpacks to more than %d bytes", file.Limits.Expansion, "expansion")
		case err == nil:
			sound = true
		case errors.Is(err, zlib.ErrChecksum):
			unsound = true
		case errors.Is(err, io.ErrUnexpectedEOF) && (last == nil || closingOperator.Match(last)):
			// Acrobat and others leave some streams unfinished, with all of their content.
		default:
			return errBrokenStream
		}
		return nil
	})
	// Some programs never write a right checksum.
	if err == nil && sound && unsound {
		return errBrokenStream
	}
	return err
}

// lastBytes keeps the end of the latest write.
type lastBytes []byte

func (l *lastBytes) Write(p []byte) (int, error) {
	*l = append((*l)[:0], p[max(0, len(p)-8):]...)
	return len(p), nil
}

// eachStream visits the streams in the order of their bytes. Where a dictionary
// does not hold the length itself, the data runs on to the end of the file.
func eachStream(file *io.SectionReader, buffer []byte, visit func(dictionary []byte, data *io.SectionReader) error) error {
	const keyword, longestDictionary = "stream", 4 << 10
	for position := int64(0); position < file.Size(); {
		offset := max(0, position-longestDictionary)
		n, err := file.ReadAt(buffer, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		window := buffer[:n]
		// A keyword that starts before end has its line break in the window too.
		end := offset + int64(n)
		if end < file.Size() {
			end -= int64(len(keyword + "\r\n"))
		}
		for position < end {
			at := bytes.Index(window[position-offset:], []byte(keyword))
			if at < 0 || position+int64(at) >= end {
				position = end
				break
			}
			at += int(position - offset)
			before, after := bytes.TrimSpace(window[max(0, at-longestDictionary):at]), window[at+len(keyword):]
			rest := bytes.TrimPrefix(bytes.TrimPrefix(after, []byte("\r")), []byte("\n"))
			position = offset + int64(n-len(rest))
			if !bytes.HasSuffix(before, []byte(">>")) || len(rest) == len(after) {
				continue
			}
			dictionary := before[min(len(before), bytes.LastIndex(before, []byte("obj"))+len("obj")):]
			data := io.NewSectionReader(file, position, file.Size()-position)
			if stated := directLength.FindSubmatch(dictionary); stated != nil {
				// A wrong length is common, and PDFium then looks for the end itself.
				if size, err := strconv.ParseInt(string(stated[1]), 10, 64); err == nil && size < data.Size() && endsAt(file, position+size) {
					data, position = io.NewSectionReader(file, position, size), position+size
				}
			}
			if err := visit(dictionary, data); err != nil {
				return err
			}
		}
	}
	return nil
}

func endsAt(file *io.SectionReader, position int64) bool {
	var next [len("\r\nendstream")]byte
	n, _ := file.ReadAt(next[:], position) // What is not read matches nothing.
	return bytes.Contains(next[:n], []byte("endstream"))
}
