package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"
	"slices"

	"github.com/gabriel-vasile/mimetype"

	"github.com/docmesh/docmesh/libs/parsers/format"
)

// jbig2 is met only inside documents.
var jbig2 = newFormat("jbig2", jbig2Frames)

const jbig2Signature = "\x97JB2\r\n\x1a\n"

// Decode draws the first page of a picture that a document holds, as Render would.
func Decode(data []byte, limits format.Limits) (image.Image, error) {
	found := jbig2
	if !bytes.HasPrefix(data, []byte(jbig2Signature)) {
		formats, mime := []format.Format{PNG, JPEG, TIFF, BMP, WebP, GIF}, mimetype.Detect(data).String()
		at := slices.IndexFunc(formats, func(f format.Format) bool { return slices.Contains(f.MIME, mime) })
		if at < 0 {
			return nil, named(errVariant)
		}
		found = formats[at]
	}
	var drawn image.Image
	file := format.File{SectionReader: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), Limits: limits}
	err := found.Render(file, []int{0}, func(raster format.Raster) error {
		drawn = raster.Image
		return nil
	})
	return drawn, err
}

// jbig2Frames takes the file's header off its segments, which are then what a PDF embeds.
func jbig2Frames(file format.File) ([]frame, error) {
	const (
		sequential, pagesUnknown = 1, 2
		pageInformation          = 48
		// Segments before the page's own refer to no others, so their headers are all this long.
		headerBytes = 11
	)
	data, err := io.ReadAll(fromStart(file))
	if err != nil {
		return nil, err
	}
	if len(data) < len(jbig2Signature)+5 {
		return nil, errCutShort
	}
	flags, segments := data[len(jbig2Signature)], data[len(jbig2Signature)+1:]
	if flags&pagesUnknown == 0 {
		segments = segments[4:]
	}
	for rest := segments; len(rest) >= headerBytes+8; {
		if flags&sequential == 0 || rest[5] != 0 {
			return nil, errVariant
		}
		if rest[4] == pageInformation {
			size := image.Pt(int(binary.BigEndian.Uint32(rest[headerBytes:])), int(binary.BigEndian.Uint32(rest[headerBytes+4:])))
			return []frame{{size: size, decode: func(wanted image.Point) (image.Image, error) {
				return decodeStrips([]strip{{size.Y, segments}}, "/ColorSpace/DeviceGray/BitsPerComponent 1/Filter/JBIG2Decode", size, wanted, true)
			}}}, nil
		}
		rest = rest[min(len(rest), headerBytes+int(binary.BigEndian.Uint32(rest[7:]))):]
	}
	return nil, errCutShort
}
