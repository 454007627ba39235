// Package ole reads compound files, the container of the binary Office formats and of the
// objects that are embedded in any Office file.
package ole

import (
	"io"
	"slices"
	"strings"
	"time"

	"github.com/richardlehane/mscfb"
	"github.com/richardlehane/msoleps"
	"github.com/richardlehane/msoleps/types"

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

// Metadata reads the summary properties. Damage to them does not stop a file from being read.
func (s *Storage) Metadata() (metadata document.Metadata) {
	defer func() { _ = recover() }() // the library trusts the offsets in the stream
	summary, _ := s.Read("SummaryInformation")
	properties, err := msoleps.NewFrom(strings.NewReader(string(summary)))
	if err != nil {
		return metadata
	}
	values := map[string]types.Type{}
	for _, property := range properties.Property {
		values[property.Name] = property.T
	}
	codePage, _ := values["CodePage"].(types.I2)
	text := func(name string) string {
		switch value := values[name].(type) {
		case *types.CodeString:
			text, _, _ := strings.Cut(office.CodePage(uint16(codePage)).Decode(value.Chars), "\x00")
			return text
		case types.UnicodeString:
			return value.String()
		case types.FileTime:
			// A date that was never set is stored as a few minutes after the year 1601 began.
			const unsetBelow = 1 << 24
			if value.High >= unsetBelow {
				return value.Time().UTC().Format(time.RFC3339)
			}
		}
		return ""
	}
	return document.Metadata{Title: text("Title"), Author: text("Author"), Created: text("CreateTime"), Modified: text("LastSaveTime")}
}
