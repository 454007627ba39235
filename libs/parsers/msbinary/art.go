package msbinary

import (
	"bytes"
	"compress/zlib"
	"io"
	"iter"
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/metafile"
	"github.com/docmesh/docmesh/libs/parsers/office"
)

// The records of OfficeArt, the drawing layer of all three formats.
const (
	artGroup           = 0xF003
	artShape           = 0xF004
	artStoreEntry      = 0xF007
	artShapeID         = 0xF00A
	artProperties      = 0xF00B
	artTextBox         = 0xF00D
	artChildAnchor     = 0xF00F
	artClientData      = 0xF011
	artEMF             = 0xF01A
	artWMF             = 0xF01B
	artDIB             = 0xF01F
	artExtraProperties = 0xF122
)

const (
	recordHeader = 8
	// deepestRecord bounds the recursion through containers.
	deepestRecord = 64
)

// record is a record of OfficeArt or of PowerPoint, which have the same header.
type record struct {
	kind, instance int
	isContainer    bool
	body           office.Bytes
}

func recordAt(data office.Bytes) record {
	return record{data.U16(2), data.U16(0) >> 4, data.U8(0)&0xF == 0xF, data.Slice(recordHeader, data.U32(4))}
}

func records(data office.Bytes) iter.Seq[record] {
	return func(yield func(record) bool) {
		for len(data) >= recordHeader && yield(recordAt(data)) {
			data = data.From(recordHeader + data.U32(4))
		}
	}
}

// child returns the first record of a kind directly inside, or an empty one.
func (r record) child(kind int) record {
	for child := range records(r.body) {
		if child.kind == kind {
			return child
		}
	}
	return record{}
}

// findAll returns the outermost records of a kind in data.
func findAll(data office.Bytes, kind int) []record {
	var (
		found  []record
		search func(office.Bytes, int)
	)
	search = func(data office.Bytes, depth int) {
		for r := range records(data) {
			if r.kind == kind {
				found = append(found, r)
			} else if r.isContainer && depth < deepestRecord {
				search(r.body, depth+1)
			}
		}
	}
	search(data, 0)
	return found
}

// property returns the value of one of a shape's properties, and its data if it is a complex one.
func (r record) property(id int) (value int, data office.Bytes) {
	const entry, isComplex, idBits = 6, 0x8000, 0x3FFF
	for _, table := range []record{r.child(artProperties), r.child(artExtraProperties)} {
		rest := table.body.From(entry * table.instance)
		for at := 0; at < min(entry*table.instance, len(table.body)); at += entry {
			value, data = table.body.U32(at+2), nil
			if table.body.U16(at)&isComplex != 0 {
				data, rest = rest.Slice(0, value), rest.From(value)
			}
			if table.body.U16(at)&idBits == id {
				return value, data
			}
		}
	}
	return 0, nil
}

// gallery holds the pictures that a file's shapes refer to by position.
type gallery struct {
	flow     *flow.Builder
	pictures []record
	shown    map[int]string
}

// newGallery reads a store of pictures, each inside its entry or at an offset in the stream elsewhere.
func newGallery(b *flow.Builder, store, elsewhere office.Bytes) *gallery {
	const entrySize = 36
	g := &gallery{flow: b, shown: map[int]string{}}
	for _, entry := range findAll(store, artStoreEntry) {
		data := entry.body.From(entrySize + entry.body.U8(33))
		if len(data) == 0 && entry.body.U32(20) > 0 {
			data = elsewhere.From(entry.body.U32(28))
		}
		g.pictures = append(g.pictures, recordAt(data))
	}
	return g
}

// inline returns what stands for a shape's picture, for its filling and for its WordArt.
func (g *gallery) inline(shape record) string {
	const picture, filling = 0x104, 0x186
	own, _ := shape.property(picture)
	fill, _ := shape.property(filling)
	return g.show(own) + g.show(fill) + wordArt(shape)
}

func wordArt(shape record) string {
	const text = 0xC0
	_, data := shape.property(text)
	return strings.TrimRight(data.UTF16(), "\x00")
}

// show takes a position from 1.
func (g *gallery) show(position int) string {
	if position < 1 || position > len(g.pictures) {
		return ""
	}
	if _, known := g.shown[position]; !known {
		g.shown[position] = showPicture(g.flow, g.pictures[position-1])
	}
	return g.shown[position]
}

func showPicture(b *flow.Builder, picture record) string {
	const hashSize, metafileHeader, deflated = 16, 34, 0
	// An odd instance has a second hash.
	data := picture.body.From(hashSize + hashSize*(picture.instance&1))
	switch {
	case len(data) == 0:
		return ""
	case picture.kind == artEMF || picture.kind == artWMF:
		if data.U8(32) == deflated {
			return metafile.Inline(b, inflate(data.From(metafileHeader), data.U32(0)))
		}
		return metafile.Inline(b, data.From(metafileHeader).Opener())
	case picture.kind == artDIB:
		return b.Picture(metafile.Bitmap(data.From(1)))
	}
	return b.Picture(data.From(1).Opener())
}

// inflate stops at the stated size, because Office for the Mac leaves out the stream's end.
func inflate(data office.Bytes, size int) format.Opener {
	return func() (io.ReadCloser, error) {
		inflated, err := zlib.NewReader(bytes.NewReader(data))
		return io.NopCloser(io.LimitReader(dataFirst{inflated}, int64(size))), err
	}
}

// dataFirst holds an error back until the next read, which a reader that has enough never makes.
type dataFirst struct{ io.Reader }

func (r dataFirst) Read(buffer []byte) (int, error) {
	n, err := r.Reader.Read(buffer)
	if n > 0 {
		return n, nil
	}
	return 0, err
}
