package office

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"unicode/utf16"

	"github.com/docmesh/docmesh/libs/parsers/format"
)

// Bytes is little-endian data whose offsets come from the file. What lies outside it reads
// as zero or as empty, so a parser checks lengths only where a shortfall would lose text.
type Bytes []byte

// From returns the bytes from an offset on.
func (b Bytes) From(at int) Bytes {
	if at < 0 || at > len(b) {
		return nil
	}
	return b[at:]
}

// Slice returns at most size bytes.
func (b Bytes) Slice(at, size int) Bytes {
	rest := b.From(at)
	return rest[:min(max(size, 0), len(rest))]
}

// U8 reads one byte.
func (b Bytes) U8(at int) int {
	if at < 0 || at >= len(b) {
		return 0
	}
	return int(b[at])
}

// U16 reads an unsigned 16-bit number.
func (b Bytes) U16(at int) int {
	if at < 0 || at > len(b)-2 {
		return 0
	}
	return int(binary.LittleEndian.Uint16(b[at:]))
}

// U32 reads an unsigned 32-bit number.
func (b Bytes) U32(at int) int {
	if at < 0 || at > len(b)-4 {
		return 0
	}
	return int(binary.LittleEndian.Uint32(b[at:]))
}

// I16 reads a signed 16-bit number.
func (b Bytes) I16(at int) int { return int(int16(b.U16(at))) }

// I32 reads a signed 32-bit number.
func (b Bytes) I32(at int) int { return int(int32(b.U32(at))) }

// F64 reads an IEEE 754 number.
func (b Bytes) F64(at int) float64 {
	return math.Float64frombits(uint64(b.U32(at)) | uint64(b.U32(at+4))<<32)
}

// UTF16 decodes all of the bytes.
func (b Bytes) UTF16() string {
	units := make([]uint16, len(b)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(b[2*i:])
	}
	return string(utf16.Decode(units))
}

// BeforeNull returns the bytes of a null-terminated string.
func (b Bytes) BeforeNull() Bytes {
	before, _, _ := bytes.Cut(b, []byte{0})
	return before
}

// Opener serves the bytes as an embedded file.
func (b Bytes) Opener() format.Opener {
	return func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(b)), nil }
}
