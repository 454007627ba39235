// Package ole reads compound files, the container of the binary Office formats and of the
// objects that are embedded in any Office file.
package ole

import (
	"io"
	"slices"
	"strings"
	"time"

	"github.com/richardlehane/mscfb"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/parsers/office"
)

// Storage is a folder of streams. Names match in any case, without the control character
// that starts some of them.
type Storage struct {
	Name     string
	storages []*Storage
	streams  []*mscfb.File
	// fileSize bounds what a stream may claim to hold.
	fileSize int64
}

// Open reads the directory of a compound file.
func Open(file *io.SectionReader) (*Storage, error) {
	directory, err := mscfb.New(file)
	if err != nil {
		return nil, office.Damaged("its directory of streams cannot be read")
	}
	root := &Storage{fileSize: file.Size()}
	// The library lists each storage just before its content.
	open := []*Storage{root}
	for _, entry := range directory.File[1:] {
		if len(entry.Path) >= len(open) {
			continue
		}
		open = open[:len(entry.Path)+1]
		if parent := open[len(entry.Path)]; entry.FileInfo().IsDir() {
			storage := &Storage{Name: entry.Name, fileSize: root.fileSize}
			parent.storages, open = append(parent.storages, storage), append(open, storage)
		} else {
			parent.streams = append(parent.streams, entry)
		}
	}
	return root, nil
}

// Storages lists the storages directly inside.
func (s *Storage) Storages() []*Storage { return s.storages }

// Storage returns the storage of that name, which is empty if there is none.
func (s *Storage) Storage(name string) *Storage {
	for _, storage := range s.storages {
		if strings.EqualFold(storage.Name, name) {
			return storage
		}
	}
	return &Storage{}
}

// Has reports whether the stream exists.
func (s *Storage) Has(name string) bool { return s.find(name) != nil }

// Read returns a whole stream, or nil if there is none.
func (s *Storage) Read(name string) (office.Bytes, error) {
	if stream := s.find(name); stream != nil {
		return s.read(stream)
	}
	return nil, nil
}

func (s *Storage) find(name string) *mscfb.File {
	at := slices.IndexFunc(s.streams, func(stream *mscfb.File) bool { return strings.EqualFold(stream.Name, name) })
	if at < 0 {
		return nil
	}
	return s.streams[at]
}

func (s *Storage) read(stream *mscfb.File) (office.Bytes, error) {
	// The time of one read by the library grows with the square of its length.
	const step = 32 << 10
	cutShort := office.Damaged("one of its streams is incomplete")
	if stream.Size > s.fileSize {
		return nil, cutShort
	}
	// The copy has a read position of its own.
	source, data := *stream, make([]byte, stream.Size)
	for piece := range slices.Chunk(data, step) {
		if _, err := io.ReadFull(&source, piece); err != nil {
			return nil, cutShort
		}
	}
	return data, nil
}

// Time reads a FILETIME, which counts from the year 1601, to the second and in UTC.
func Time(ticks int) time.Time {
	const ticksASecond, secondsTo1970 = 10_000_000, 11_644_473_600
	return time.Unix(int64(ticks/ticksASecond)-secondsTo1970, 0).UTC()
}

// Metadata reads the summary properties. Damage to them does not stop a file from being read,
// which is why they are not left to msoleps: it allocates whatever a damaged count asks for.
func (s *Storage) Metadata() document.Metadata {
	const (
		codePage, title, author, created, modified = 1, 2, 4, 12, 13
		narrowText, wideText, fileTime             = 0x1E, 0x1F, 0x40
	)
	summary, _ := s.Read("SummaryInformation")
	set := summary.From(summary.U32(44))
	values := map[int]office.Bytes{}
	for i := range min(set.U32(4), len(set)/8) {
		values[set.U32(8+8*i)] = set.From(set.U32(12 + 8*i))
	}
	text := func(id int) (text string) {
		switch value := values[id]; value.U16(0) {
		case narrowText:
			text = office.CodePage(values[codePage].U16(4)).Decode(value.Slice(8, value.U32(4)))
		case wideText:
			text = value.Slice(8, 2*value.U32(4)).UTF16()
		case fileTime:
			// A date that was never set is stored as the start of the year 1601.
			if moment := Time(value.U32(8)<<32 | value.U32(4)); moment.Unix() > 0 {
				text = moment.Format(time.RFC3339)
			}
		}
		text, _, _ = strings.Cut(text, "\x00")
		return text
	}
	return document.Metadata{Title: text(title), Author: text(author), Created: text(created), Modified: text(modified)}
}
