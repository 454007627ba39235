package picture

import (
	"errors"
	"fmt"
	"image"
	"math/bits"

	"github.com/hhrutter/tiff"

	"github.com/docmesh/docmesh/libs/parsers/format"
)

// TIFF compressions.
const (
	faxRunLengths = 2
	faxGroup3     = 3
	faxGroup4     = 4
)

func tiffFrames(file format.File) ([]frame, error) {
	const thumbnail, mask, separatePlanes, greyAndAlpha = 1, 4, 2, 2
	var pages, thumbnails []frame
	for d, err := range directories(file.SectionReader) {
		if err != nil {
			return nil, err
		}
		f := frame{size: image.Pt(d.number(tagWidth, 0), d.number(tagHeight, 0)), orientation: d.number(tagOrientation, 0), decode: d.decode}
		// A fax in standard mode has half as many rows to the inch as columns.
		if ratio := d.fraction(tagXResolution) / d.fraction(tagYResolution); ratio > 1.2 && ratio < 5 || ratio > 0.2 && ratio < 0.8 {
			f.tallness = ratio
		}
		if d.number(tagSubfileType, 0)&(thumbnail|mask) != 0 {
			if thumbnails == nil {
				thumbnails = []frame{f}
			}
			continue
		}
		// The library would take the alpha of a grey picture for more pixels.
		if samples := d.number(tagSamples, 1); samples == greyAndAlpha || samples > 1 && d.number(tagPlanar, 1) == separatePlanes {
			return nil, errVariant
		}
		if _, _, err := d.blocks(); err != nil {
			return nil, err
		}
		// One page past the limit is enough for the file to be refused.
		if pages = append(pages, f); len(pages) > file.Limits.Pages {
			break
		}
	}
	if pages == nil {
		return thumbnails, nil
	}
	return pages, nil
}

// blocks returns the places of the strips or tiles, having checked that they are in the file.
func (d directory) blocks() (offsets, sizes []int, err error) {
	const mostBlocks = 1 << 20
	offsetTag, sizeTag := uint16(tagStripOffsets), uint16(tagStripByteCounts)
	if d.isTiled() {
		offsetTag, sizeTag = tagTileOffsets, tagTileByteCounts
	}
	if offsets, err = d.numbers(offsetTag, mostBlocks); err != nil {
		return nil, nil, err
	}
	if sizes, err = d.numbers(sizeTag, mostBlocks); err != nil {
		return nil, nil, err
	}
	if len(offsets) == 0 || len(offsets) != len(sizes) {
		return nil, nil, errors.New("the TIFF does not say where its pixels are")
	}
	total := int64(0)
	for i, offset := range offsets {
		if total += int64(sizes[i]); int64(offset+sizes[i]) > d.file.Size() || total > d.file.Size() && !d.isTiled() {
			return nil, nil, errCutShort
		}
	}
	return offsets, sizes, nil
}

func (d directory) isTiled() bool { return d.number(tagTileOffsets, 0) != 0 }

func (d directory) decode(wanted image.Point) (image.Image, error) {
	if compression := d.number(tagCompression, 1); compression >= faxRunLengths && compression <= faxGroup4 && !d.isTiled() {
		return d.decodeFax(compression, wanted)
	}
	decoded, err := tiff.DecodeAt(d.file, d.offset)
	if _, rare := errors.AsType[tiff.UnsupportedError](err); rare {
		return nil, errVariant
	}
	return decoded, err
}

func (d directory) decodeFax(compression int, wanted image.Point) (image.Image, error) {
	const lowBitFirst, blackIsZero, twoDimensional, widest = 2, 1, 1, 65535
	offsets, sizes, err := d.blocks()
	if err != nil {
		return nil, err
	}
	size := image.Pt(d.number(tagWidth, 0), d.number(tagHeight, 0))
	rows := d.number(tagRowsPerStrip, 0)
	if rows == 0 {
		rows = size.Y
	}
	if size.X > widest {
		return nil, errVariant
	}
	var strips []strip
	for i := 0; i*rows < size.Y; i++ {
		if i == len(offsets) {
			return nil, errCutShort
		}
		data, err := d.read(int64(offsets[i]), int64(sizes[i]))
		if err != nil {
			return nil, err
		}
		if d.number(tagFillOrder, 1) == lowBitFirst {
			for j := range data {
				data[j] = bits.Reverse8(data[j])
			}
		}
		strips = append(strips, strip{min(rows, size.Y-i*rows), data})
	}
	coding := "/K -1"
	switch compression {
	case faxRunLengths:
		coding = "/K 0/EncodedByteAlign true"
	case faxGroup3:
		coding = fmt.Sprintf("/K %d", d.number(tagT4Options, 0)&twoDimensional)
	}
	entries := fmt.Sprintf("/ColorSpace/DeviceGray/BitsPerComponent 1/Filter/CCITTFaxDecode/DecodeParms<<%s/Columns %d/BlackIs1 %t>>",
		coding, size.X, d.number(tagPhotometric, 0) == blackIsZero)
	return decodeStrips(strips, entries, size, wanted, true)
}
