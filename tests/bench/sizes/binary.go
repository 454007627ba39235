package sizes

import (
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/ole"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
)

var fields = parsertest.Binary

// doc is a Word 97 file whose text is one piece.
func doc(lines []string) ([]byte, error) {
	const textOffset, bodyLength, tableCount, pieceTable, narrow = 1024, 0x4C, 0x98, 0x9A + 8*33, 1 << 30
	text := each("%s\r", lines)
	pieces := fields(byte(2), 16, 0, len(text), uint16(0), narrow|2*textOffset, uint16(0))
	header := make([]byte, textOffset)
	copy(header, fields([]uint16{0xA5EC, 193}))
	copy(header[bodyLength:], fields(len(text)))
	copy(header[tableCount:], fields(uint16(93)))
	copy(header[pieceTable:], fields(0, len(pieces)))
	return ole.Write(ole.Entry{Name: "WordDocument", Data: fields(header, text)}, ole.Entry{Name: "0Table", Data: pieces}), nil
}

// xls has several lines in a row, since a sheet has only 65,536 rows.
func xls(lines []string) ([]byte, error) {
	const begin, end, sheet, label, excel97, columns = 0x809, 0x0A, 0x85, 0x204, uint16(0x600), 4
	record := func(kind uint16, body ...any) []byte {
		data := fields(body...)
		return fields(kind, uint16(len(data)), data)
	}
	stream := slices.Concat(record(begin, excel97), record(sheet, 0, uint16(0), "\x06\x00Orders"), record(end), record(begin, excel97))
	for i, line := range lines {
		stream = append(stream, record(label, []uint16{uint16(i / columns), uint16(i % columns), 0, uint16(len(line))}, byte(0), line)...)
	}
	return ole.Write(ole.Entry{Name: "Workbook", Data: append(stream, record(end)...)}), nil
}

// ppt keeps its text in the outline.
func ppt(lines []string) ([]byte, error) {
	const (
		document, slide, slideEntry, textHeader, narrowText = 0x3E8, 0x3EE, 0x3F3, 0xF9F, 0xFA8
		slideList, edit, directory                          = 0xFF0, 0xFF5, 0x1772
		container, atom, otherText, documentID              = 0xF, 0, 4, 1
	)
	record := func(version, kind uint16, body ...any) []byte {
		data := fields(body...)
		return fields(version, kind, len(data), data)
	}
	var stream, list, offsets []byte
	store := func(id int, stored []byte) {
		offsets, stream = append(offsets, fields(1<<20|id, len(stream))...), append(stream, stored...)
	}
	for i, page := range pagesOf(lines) {
		id := documentID + 1 + i
		store(id, record(container, slide))
		list = append(list, fields(record(atom, slideEntry, id, 0, 1, id, 0), record(atom, textHeader, otherText), record(atom, narrowText, strings.Join(page, "\r")))...)
	}
	store(documentID, record(container, document, record(container, slideList, list)))
	saved := fields(stream, record(atom, directory, offsets))
	return ole.Write(
		ole.Entry{Name: "Current User", Data: fields(make([]byte, 16), len(saved))},
		ole.Entry{Name: "PowerPoint Document", Data: fields(saved, record(atom, edit, 0, 0, 0, len(stream), documentID, 0, 0))},
	), nil
}

func msg(lines []string) ([]byte, error) {
	return ole.Write(
		ole.Entry{Name: "__properties_version1.0", Data: make([]byte, 32)},
		ole.Entry{Name: "__substg1.0_1000001F", Data: fields(parsertest.Wide(each("%s\r\n", lines)))},
	), nil
}
