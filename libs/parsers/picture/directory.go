package picture

import (
	"encoding/binary"
	"errors"
	"io"
	"iter"
)

// TIFF tags.
const (
	tagSubfileType     = 254
	tagWidth           = 256
	tagHeight          = 257
	tagCompression     = 259
	tagPhotometric     = 262
	tagFillOrder       = 266
	tagStripOffsets    = 273
	tagOrientation     = 274
	tagSamples         = 277
	tagRowsPerStrip    = 278
	tagStripByteCounts = 279
	tagXResolution     = 282
	tagYResolution     = 283
	tagPlanar          = 284
	tagT4Options       = 292
	tagTileOffsets     = 324
	tagTileByteCounts  = 325
)

const entryBytes = 12

// directory is the list of tags of one picture in a TIFF file. The TIFF library decodes
// the picture at an offset, but tells neither the offsets nor the tags.
type directory struct {
	file    *io.SectionReader
	order   binary.ByteOrder
	offset  int64
	entries []byte
}

// directories follows the chain of directories, and ends after an error.
func directories(file *io.SectionReader) iter.Seq2[directory, error] {
	return func(yield func(directory, error) bool) {
		d := directory{file: file, order: binary.LittleEndian}
		header, err := d.read(0, 8)
		if err != nil {
			yield(d, err)
			return
		}
		if header[0] == 'M' {
			d.order = binary.BigEndian
		}
		if d.order.Uint16(header[2:]) != 42 {
			yield(d, errVariant) // BigTIFF
			return
		}
		// Directories that do not overlap fit in the file, which also ends a chain that loops.
		room := file.Size()
		for link := header[4:]; d.order.Uint32(link) != 0; {
			d.offset = int64(d.order.Uint32(link))
			var count, body []byte
			if count, err = d.read(d.offset, 2); err == nil {
				body, err = d.read(d.offset+2, entryBytes*int64(d.order.Uint16(count))+4)
			}
			if room -= int64(len(body)); room < 0 {
				err = errors.New("the TIFF's directories overlap")
			}
			if err != nil {
				yield(directory{}, err)
				return
			}
			d.entries, link = body[:len(body)-4], body[len(body)-4:]
			if !yield(d, nil) {
				return
			}
		}
	}
}

func (d directory) read(offset, size int64) ([]byte, error) {
	if offset+size > d.file.Size() {
		return nil, errCutShort
	}
	data := make([]byte, size)
	_, err := io.ReadFull(io.NewSectionReader(d.file, offset, size), data)
	return data, err
}

// numbers returns at most limit whole numbers of a tag. A fraction is two of them.
func (d directory) numbers(tag uint16, limit int) ([]int, error) {
	const short, long, fraction = 3, 4, 5
	for entry := d.entries; len(entry) > 0; entry = entry[entryBytes:] {
		if d.order.Uint16(entry) != tag {
			continue
		}
		width, count, data := int64(4), int64(d.order.Uint32(entry[4:])), entry[8:entryBytes]
		switch d.order.Uint16(entry[2:]) {
		case short:
			width = 2
		case fraction:
			count *= 2
		case long:
		default:
			return nil, nil
		}
		wanted := min(count, int64(limit))
		if width*count > 4 {
			var err error
			if data, err = d.read(int64(d.order.Uint32(data)), width*wanted); err != nil {
				return nil, err
			}
		}
		numbers := make([]int, wanted)
		for i := range numbers {
			if width == 2 {
				numbers[i] = int(d.order.Uint16(data[2*i:]))
			} else {
				numbers[i] = int(d.order.Uint32(data[4*i:]))
			}
		}
		return numbers, nil
	}
	return nil, nil
}

func (d directory) number(tag uint16, usual int) int {
	if numbers, _ := d.numbers(tag, 1); len(numbers) > 0 {
		return numbers[0]
	}
	return usual
}

// fraction returns 0 where the tag is missing.
func (d directory) fraction(tag uint16) float64 {
	if numbers, _ := d.numbers(tag, 2); len(numbers) == 2 && numbers[1] != 0 {
		return float64(numbers[0]) / float64(numbers[1])
	}
	return 0
}
