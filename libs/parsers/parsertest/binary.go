package parsertest

import (
	"encoding/binary"
	"unicode/utf16"
)

// Wide is text that Binary writes in UTF-16.
type Wide string

// Binary joins the fields of a little-endian record. An int takes four bytes, and a string is taken as it is.
func Binary(fields ...any) []byte {
	var data []byte
	for _, field := range fields {
		switch value := field.(type) {
		case int:
			field = int32(value)
		case string:
			field = []byte(value)
		case Wide:
			field = utf16.Encode([]rune(value))
		}
		var err error
		if data, err = binary.Append(data, binary.LittleEndian, field); err != nil {
			panic(err)
		}
	}
	return data
}
