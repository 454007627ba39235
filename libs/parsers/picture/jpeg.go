package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"

	"github.com/docmesh/docmesh/libs/parsers/format"
)

// JPEG markers.
const (
	markerBaseline    = 0xC0
	markerProgressive = 0xC2
	markerHuffman     = 0xC4
	markerLastFrame   = 0xCF
	markerRestart     = 0xD0
	markerStart       = 0xD8
	markerEnd         = 0xD9
	markerScan        = 0xDA
	markerExif        = 0xE1
	markerAdobe       = 0xEE
)

// jpegFrames walks the markers to the end of the picture. The decoder would paint
// the missing part of a broken file grey and call it done.
func jpegFrames(file format.File) ([]frame, error) {
	data := make([]byte, file.Size())
	if _, err := file.ReadAt(data, 0); err != nil {
		return nil, err
	}
	var (
		f              frame
		components     byte
		adobe, scanned bool
	)
	for rest := data; ; {
		at := bytes.IndexByte(rest, 0xFF)
		if at < 0 || at+1 == len(rest) {
			return nil, errCutShort
		}
		marker := rest[at+1]
		if rest = rest[at+1:]; marker == markerEnd {
			break
		}
		if marker < markerBaseline || marker == 0xFF || marker >= markerRestart && marker <= markerStart {
			continue
		}
		if len(rest) < 3 || len(rest) <= int(binary.BigEndian.Uint16(rest[1:])) {
			return nil, errCutShort
		}
		end := 1 + max(2, int(binary.BigEndian.Uint16(rest[1:])))
		segment := rest[3:end]
		switch rest = rest[end:]; {
		case marker <= markerProgressive && len(segment) >= 6 && segment[0] == 8 && components == 0:
			f.size, components = image.Pt(int(binary.BigEndian.Uint16(segment[3:])), int(binary.BigEndian.Uint16(segment[1:]))), segment[5]
		case marker <= markerLastFrame && marker != markerHuffman:
			return nil, errVariant
		case marker == markerExif && bytes.HasPrefix(segment, []byte("Exif\x00\x00")):
			f.orientation = exifOrientation(segment[6:])
		case marker == markerAdobe:
			adobe = true
		case marker == markerScan:
			scanned = true
		}
	}
	space, known := map[byte]string{1: "/DeviceGray", 3: "/DeviceRGB", 4: "/DeviceCMYK"}[components]
	if !known || !scanned {
		return nil, errors.New("the JPEG has no picture")
	}
	if components == 4 && adobe {
		space += "/Decode[1 0 1 0 1 0 1 0]" // Adobe stores its inks inverted.
	}
	f.decode = func(wanted image.Point) (image.Image, error) {
		return decodeStrips([]strip{{f.size.Y, data}}, "/Filter/DCTDecode/BitsPerComponent 8/ColorSpace"+space, f.size, wanted, components == 1)
	}
	return []frame{f}, nil
}

// exifOrientation returns 0 where the EXIF block, which is a small TIFF file, does not say.
func exifOrientation(exif []byte) int {
	for d := range directories(io.NewSectionReader(bytes.NewReader(exif), 0, int64(len(exif)))) {
		return d.number(tagOrientation, 0)
	}
	return 0
}
