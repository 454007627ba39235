package ole

import (
	"encoding/binary"
	"unicode/utf16"

	"github.com/docmesh/docmesh/libs/parsers/office"
)

// Entry is a stream, or a storage if it has Entries.
type Entry struct {
	Name    string
	Data    []byte
	Entries []Entry
}

const (
	sectorBytes    = 4096
	entryBytes     = 128
	headerFATSlots = 109
	tableSector    = 0xFFFFFFFD
	endOfChain     = 0xFFFFFFFE
	unused         = 0xFFFFFFFF
)

var little = binary.LittleEndian

// asFile turns a storage into a file of its own, which is what an Output takes as an attachment.
func (s *Storage) asFile() (office.Bytes, error) {
	budget := min(s.fileSize, (headerFATSlots-1)*sectorBytes/4*sectorBytes)
	entries, err := s.entries(&budget)
	if err != nil {
		return nil, err
	}
	return Write(entries...), nil
}

func (s *Storage) entries(budget *int64) ([]Entry, error) {
	entries := []Entry{}
	for _, stream := range s.streams {
		if *budget -= stream.Size; *budget < 0 {
			return nil, office.Damaged("its streams overlap")
		}
		data, err := s.read(stream)
		if err != nil {
			return nil, err
		}
		entries = append(entries, Entry{Name: stream.Name, Data: data})
	}
	for _, storage := range s.storages {
		inside, err := storage.entries(budget)
		if err != nil {
			return nil, err
		}
		entries = append(entries, Entry{Name: storage.Name, Entries: inside})
	}
	return entries, nil
}

// Write builds a compound file of up to 400 MB that Open can read. To do without the
// container's mini stream, it pads short streams with zeros, which the Office formats ignore.
func Write(entries ...Entry) []byte {
	w := writer{file: make([]byte, sectorBytes)}
	w.addEntries([]Entry{{Name: "Root Entry", Entries: entries}})
	const rootKind = 5
	w.directory[66] = rootKind
	directory := w.addChain(w.directory)

	header := append([]byte(signature), make([]byte, 16)...)
	header = append(header, 0x3E, 0, 4, 0, 0xFE, 0xFF, 12, 0, 6, 0, 0, 0, 0, 0, 0, 0)
	sectors := uint32(len(w.table) / 4)
	tableSectors := sectors/(sectorBytes/4-1) + 1
	for _, field := range []uint32{sectors - directory, tableSectors, directory, 0, sectorBytes, endOfChain, 0, endOfChain, 0} {
		header = little.AppendUint32(header, field)
	}
	for i := range uint32(headerFATSlots) {
		if i < tableSectors {
			header, w.table = little.AppendUint32(header, sectors+i), little.AppendUint32(w.table, tableSector)
		} else {
			header = little.AppendUint32(header, unused)
		}
	}
	for len(w.table) < int(tableSectors)*sectorBytes {
		w.table = little.AppendUint32(w.table, unused)
	}
	copy(w.file, header)
	return append(w.file, w.table...)
}

type writer struct {
	file, table, directory []byte
}

// addEntries links siblings in a line, and returns the number of the first.
func (w *writer) addEntries(entries []Entry) uint32 {
	const storageKind, streamKind, longestName = 1, 2, 31
	if len(entries) == 0 {
		return unused
	}
	first := len(w.directory) / entryBytes
	w.directory = append(w.directory, make([]byte, len(entries)*entryBytes)...)
	for i, entry := range entries {
		kind, child, start, size := byte(storageKind), w.addEntries(entry.Entries), uint32(endOfChain), 0
		if entry.Entries == nil {
			kind, start, size = streamKind, w.addChain(entry.Data), max(len(entry.Data), sectorBytes)
		}
		next := uint32(first + i + 1)
		if i == len(entries)-1 {
			next = unused
		}
		record := w.directory[(first+i)*entryBytes:]
		name := utf16.Encode([]rune(entry.Name))
		name = name[:min(len(name), longestName)]
		for at, unit := range name {
			little.PutUint16(record[2*at:], unit)
		}
		record[64], record[66] = byte(2*len(name)+2), kind
		for at, field := range map[int]uint32{68: unused, 72: next, 76: child, 116: start, 120: uint32(size)} {
			little.PutUint32(record[at:], field)
		}
	}
	return uint32(first)
}

// addChain stores data in consecutive sectors, and returns the number of the first.
func (w *writer) addChain(data []byte) uint32 {
	first, count := uint32(len(w.table)/4), max(1, (len(data)+sectorBytes-1)/sectorBytes)
	w.file = append(append(w.file, data...), make([]byte, count*sectorBytes-len(data))...)
	for i := range uint32(count - 1) {
		w.table = little.AppendUint32(w.table, first+i+1)
	}
	w.table = little.AppendUint32(w.table, endOfChain)
	return first
}
