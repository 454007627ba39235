package msbinary

import (
	"sort"
	"unicode/utf16"

	"golang.org/x/text/encoding/charmap"

	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/ole"
)

// The positions of a Word file's tables in its header, the FIB.
const (
	styleTable          = 1
	footnoteReferences  = 2
	footnoteTexts       = 3
	commentReferences   = 4
	commentTexts        = 5
	headerTexts         = 11
	characterPages      = 12
	paragraphPages      = 13
	fontTable           = 15
	pieceTable          = 33
	bodyShapes          = 40
	headerShapes        = 41
	endnoteReferences   = 46
	endnoteTexts        = 47
	drawingTable        = 50
	bodyTextBoxTexts    = 56
	headerTextBoxTexts  = 58
	listTable           = 73
	listOverrideTable   = 74
	firstTableOffset    = 0x9A
	firstStoryLength    = 0x4C
	firstStoryLengthOld = 0x34
)

// The stories, in the order in which they follow each other in the text.
const (
	bodyStory = iota
	footnoteStory
	headerStory
	macroStory
	commentStory
	endnoteStory
	textBoxStory
	headerTextBoxStory
	stories
)

// wordFile is a Word file's text, with the means to find the properties of each character.
type wordFile struct {
	main, tables, data office.Bytes
	// isOld is set for Word 6 and 95, of which only the text is read.
	isOld       bool
	text        []uint16
	storyStarts [stories + 1]int
	pieces      []piece
	// characterRuns and paragraphRuns are ordered by their offsets in main.
	characterRuns, paragraphRuns []run
}

// piece is a stretch of the text that is stored in one place.
type piece struct {
	start, end    int
	offset, width int
	// changes are properties that a fast save left to be applied.
	changes office.Bytes
}

type run struct {
	start, end int
	style      int
	properties office.Bytes
}

func openWordFile(root *ole.Storage) (*wordFile, error) {
	const (
		encrypted, secondTable, wideCharacters = 0x0100, 0x0200, 0x1000
		word6, word97                          = 101, 106
	)
	main, err := root.Read("WordDocument")
	if err != nil {
		return nil, err
	}
	f := &wordFile{main: main, isOld: main.U16(2) < word97}
	flags, lengths := main.U16(10), firstStoryLength
	switch {
	case main.U8(1) != 0xA5 && main.U8(1) != 0xA6:
		return nil, office.Damaged("its header is missing")
	case flags&encrypted != 0:
		return nil, office.Protected()
	case main.U16(2) < word6 || f.isOld && flags&wideCharacters != 0:
		return nil, office.Outdated("Word 95 or earlier", "DOCX")
	case f.isOld:
		lengths = firstStoryLengthOld
	}
	for story := range stories {
		f.storyStarts[story+1] = f.storyStarts[story] + main.U32(lengths+4*story)
	}
	if f.isOld {
		return f, f.readOldText()
	}

	name := "0Table"
	if flags&secondTable != 0 {
		name = "1Table"
	}
	if f.tables, err = root.Read(name); err != nil {
		return nil, err
	}
	if f.data, err = root.Read("Data"); err != nil {
		return nil, err
	}
	f.characterRuns, f.paragraphRuns = f.readRuns(characterPages), f.readRuns(paragraphPages)
	return f, f.readText(f.table(pieceTable))
}

func (f *wordFile) table(index int) office.Bytes {
	if f.isOld || index >= f.main.U16(firstTableOffset-2) {
		return nil
	}
	return f.tables.Slice(f.main.U32(firstTableOffset+8*index), f.main.U32(firstTableOffset+8*index+4))
}

// plex is a list of positions, and of one entry for the stretch between each and the next.
type plex struct {
	data            office.Bytes
	size, entrySize int
}

func newPlex(data office.Bytes, entrySize int) plex {
	return plex{data, max(len(data)-4, 0) / (4 + entrySize), entrySize}
}

func (p plex) position(i int) int { return p.data.U32(4 * i) }

func (p plex) entry(i int) office.Bytes { return p.data.Slice(4*(p.size+1)+i*p.entrySize, p.entrySize) }

func (f *wordFile) readText(table office.Bytes) error {
	const changeList, isNarrow, descriptorSize = 1, 1 << 30, 8
	var changes []office.Bytes
	for ; table.U8(0) == changeList; table = table.From(3 + table.U16(1)) {
		changes = append(changes, table.Slice(3, table.U16(1)))
	}
	descriptors := newPlex(table.Slice(5, table.U32(1)), descriptorSize)
	for i := range descriptors.size {
		descriptor := descriptors.entry(i)
		p := piece{start: len(f.text), end: descriptors.position(i + 1), offset: descriptor.U32(2), width: 2}
		if f.isOld {
			p.width = 1
		} else if p.offset&isNarrow != 0 {
			p.offset, p.width = (p.offset-isNarrow)/2, 1
		}
		if modifier := descriptor.U16(6); modifier&1 == 0 {
			p.changes = shortChange(modifier)
		} else if modifier>>1 < len(changes) {
			p.changes = changes[modifier>>1]
		}
		if err := f.addPiece(p); err != nil {
			return err
		}
	}
	if len(f.text) < f.storyStarts[footnoteStory] || len(f.pieces) == 0 {
		return office.Damaged("part of its text is missing")
	}
	return nil
}

func (f *wordFile) addPiece(p piece) error {
	size := (p.end - p.start) * p.width
	stored := f.main.Slice(p.offset, size)
	if size < 0 || len(stored) < size || p.end > 2*len(f.main) {
		return office.Damaged("part of its text is missing")
	}
	for at := 0; at < size; at += p.width {
		if p.width == 2 {
			f.text = append(f.text, uint16(stored.U16(at)))
		} else {
			f.text = append(f.text, uint16(charmap.Windows1252.DecodeByte(stored[at])))
		}
	}
	f.pieces = append(f.pieces, p)
	return nil
}

// readOldText reads Word 6 and 95, which store text in the code page of the document's language.
func (f *wordFile) readOldText() error {
	const fastSaved, pieceTableOffset = 0x04, 0x160
	var err error
	if f.main.U16(10)&fastSaved != 0 {
		err = f.readText(f.main.Slice(f.main.U32(pieceTableOffset), f.main.U32(pieceTableOffset+4)))
	} else {
		err = f.addPiece(piece{end: f.storyStarts[stories], offset: f.main.U32(0x18), width: 1})
	}
	codePage := office.LanguageCodePage(f.main.U16(6))
	if err != nil || codePage == office.Western {
		return err
	}
	for _, p := range f.pieces {
		// Double-byte characters leave the end of the piece empty.
		clear(f.text[p.start:p.end])
		copy(f.text[p.start:p.end], utf16.Encode([]rune(codePage.Decode(f.main.Slice(p.offset, p.end-p.start)))))
	}
	return nil
}

// readRuns reads the pages that hold the properties of characters or of paragraphs.
func (f *wordFile) readRuns(table int) []run {
	const pageSize, pageNumberBits, paragraphEntry = 512, 1<<22 - 1, 13
	var runs []run
	pages := newPlex(f.table(table), 4)
	for i := range min(pages.size, len(f.main)/pageSize) {
		page := f.main.Slice(pages.entry(i).U32(0)&pageNumberBits*pageSize, pageSize)
		count := page.U8(pageSize - 1)
		for j := range count {
			r := run{start: page.U32(4 * j), end: page.U32(4*j + 4)}
			if table == characterPages {
				if at := 2 * page.U8(4*(count+1)+j); at > 0 {
					r.properties = page.Slice(at+1, page.U8(at))
				}
			} else if at := 2 * page.U8(4*(count+1)+paragraphEntry*j); at > 0 {
				stored := page.Slice(at+1, 2*page.U8(at)-1)
				if page.U8(at) == 0 {
					stored = page.Slice(at+2, 2*page.U8(at+1))
				}
				r.style, r.properties = stored.U16(0), stored.From(2)
			}
			runs = append(runs, r)
		}
	}
	return runs
}

// runAt returns the run and the piece that hold a position of the text, and where the first of them ends.
func (f *wordFile) runAt(runs []run, position int) (found run, in piece, end int) {
	in = f.pieces[sort.Search(len(f.pieces)-1, func(i int) bool { return f.pieces[i].end > position })]
	offset := in.offset + (position-in.start)*in.width
	i := sort.Search(len(runs), func(i int) bool { return runs[i].end > offset })
	if i == len(runs) {
		return run{}, in, in.end
	}
	limit := runs[i].start
	if limit <= offset {
		found, limit = runs[i], runs[i].end
	}
	return found, in, min(in.end, position+max((limit-offset)/in.width, 1))
}
