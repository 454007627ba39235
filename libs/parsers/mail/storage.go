package mail

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/richardlehane/mscfb"
	"golang.org/x/text/encoding/unicode"

	"github.com/docmesh/docmesh/libs/parsers/charset"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// Property types and stream names, from [MS-OXMSG].
const (
	typeInteger = 0x0003
	typeObject  = 0x000D
	typeString8 = 0x001E
	typeString  = 0x001F
	typeTime    = 0x0040
	typeBinary  = 0x0102

	propertyStream = "__properties_version1.0"
)

// storage is a folder of an OLE file. Names are in lower case.
type storage struct {
	streams  map[string][]byte
	children map[string]*storage
}

func newStorage() *storage {
	return &storage{streams: map[string][]byte{}, children: map[string]*storage{}}
}

func readStorage(file format.File) (*storage, error) {
	ole, err := mscfb.New(file)
	if err != nil {
		return nil, err
	}
	top, left := newStorage(), file.Size()
	for _, entry := range ole.File[1:] {
		if entry.FileInfo().IsDir() {
			continue
		}
		if left -= entry.Size; left < 0 {
			return nil, errors.New("the streams are larger than the file")
		}
		content := make([]byte, entry.Size)
		if _, err := io.ReadFull(entry, content); err != nil {
			return nil, err
		}
		folder := top
		for _, name := range entry.Path {
			if name = strings.ToLower(name); folder.children[name] == nil {
				folder.children[name] = newStorage()
			}
			folder = folder.children[name]
		}
		folder.streams[strings.ToLower(entry.Name)] = content
	}
	return top, nil
}

func (s *storage) childrenNamed(prefix string) []*storage {
	var found []*storage
	for _, name := range slices.Sorted(maps.Keys(s.children)) {
		if strings.HasPrefix(name, prefix) {
			found = append(found, s.children[name])
		}
	}
	return found
}

func streamName(id, kind uint16) string { return fmt.Sprintf("__substg1.0_%04x%04x", id, kind) }

// properties are those of a message, a recipient or an attachment.
type properties struct {
	streams map[string][]byte
	fixed   map[uint16]uint64
	// charset is the label for strings that are not Unicode.
	charset string
}

func (s *storage) properties(headerSize int, inherited string) properties {
	const entrySize = 16
	p := properties{streams: s.streams, fixed: map[uint16]uint64{}, charset: inherited}
	table := s.streams[propertyStream]
	for at := headerSize; at+entrySize <= len(table); at += entrySize {
		switch id := binary.LittleEndian.Uint16(table[at+2:]); binary.LittleEndian.Uint16(table[at:]) {
		case typeInteger:
			p.fixed[id] = uint64(binary.LittleEndian.Uint32(table[at+8:]))
		case typeTime:
			p.fixed[id] = binary.LittleEndian.Uint64(table[at+8:])
		}
	}
	if p.charset == "" {
		p.charset = charset.CodePage(int(p.fixed[propMessageCodePage]))
	}
	return p
}

func (p properties) binary(id uint16) []byte { return p.streams[streamName(id, typeBinary)] }

func (p properties) text(id uint16) string {
	if wide, ok := p.streams[streamName(id, typeString)]; ok {
		text, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(wide) // It replaces what it cannot read.
		return strings.TrimRight(string(text), "\x00")
	}
	return charset.Decode([]byte(strings.TrimRight(string(p.streams[streamName(id, typeString8)]), "\x00")), p.charset)
}
