package walk

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

const (
	glanceBytes = 4 * headBytes
	// memoryBytes is the size above which an embedded file is kept on disk.
	memoryBytes = 32 << 20
)

// unpack gives use random access to an embedded file.
func (w *walk) unpack(name string, open format.Opener, use func(format.File) error) error {
	return w.guard("embedded", func() error {
		source, err := open()
		if err != nil {
			return err
		}
		defer source.Close()
		metered := &meter{source: source, walk: w}

		var head bytes.Buffer
		for _, size := range []int64{glanceBytes, memoryBytes} {
			_, err := io.CopyN(&head, metered, size-metered.size)
			content := io.NewSectionReader(bytes.NewReader(head.Bytes()), 0, metered.size)
			file := format.File{SectionReader: content, Name: name, Limits: w.limits}
			if errors.Is(err, io.EOF) {
				return use(file)
			} else if err != nil {
				return err
			}
			// A video, or a bomb of zeros, shows at a glance that unpacking the rest is in vain.
			// A PDF behind junk is known only by its end.
			if size == glanceBytes && !pdfHeader.Match(head.Bytes()) {
				if _, _, err := w.detect(file); fault.Is(err, fault.Unsupported) {
					return err
				}
			}
		}

		spill, err := os.CreateTemp("", "docmesh-member-")
		if err != nil {
			return err
		}
		defer spill.Close()
		// Without a name, the file goes away however this process ends.
		if err := os.Remove(spill.Name()); err != nil {
			return err
		}
		if _, err := io.Copy(spill, io.MultiReader(&head, metered)); err != nil {
			return err
		}
		return use(format.File{SectionReader: w.watch(spill, metered.size), Name: name, Limits: w.limits})
	})
}

// meter counts the bytes of one embedded file against the limits, whatever size its container claims.
type meter struct {
	source io.Reader
	walk   *walk
	size   int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.source.Read(p)
	m.size += int64(n)
	m.walk.unpacked += int64(n)
	switch limits := m.walk.limits; {
	case m.walk.unpacked > limits.Expansion:
		return n, m.walk.stop(format.PastLimit("unpacks to more than %d bytes", limits.Expansion, "expansion"))
	case m.size > limits.Bytes:
		return n, m.walk.tooManyBytes()
	}
	return n, err
}
