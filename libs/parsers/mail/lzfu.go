package mail

import "encoding/binary"

// rtfDictionary is the text that [MS-OXRTFCP] puts in the window before the first byte.
const rtfDictionary = `{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor MS Sans SerifSymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0` +
	"\r\n" + `\par \pard\plain\f0\fs20\b\i\u\tab\tx`

// decompressRTF unpacks the RTF body of an Outlook message. It returns nil if the body is damaged.
func decompressRTF(packed []byte) []byte {
	const headerSize, windowSize = 16, 4096
	if len(packed) < headerSize {
		return nil
	}
	size, method, data := int(binary.LittleEndian.Uint32(packed[4:])), string(packed[8:12]), packed[headerSize:]
	if method == "MELA" {
		return data
	} else if method != "LZFu" {
		return nil
	}
	var window [windowSize]byte
	position := copy(window[:], rtfDictionary)
	var rtf []byte
	emit := func(b byte) {
		rtf, window[position] = append(rtf, b), b
		position = (position + 1) % windowSize
	}
	for len(data) > 0 {
		control := data[0]
		data = data[1:]
		for bit := 0; bit < 8 && len(data) > 0; bit++ {
			if control>>bit&1 == 0 || len(data) == 1 {
				emit(data[0])
				data = data[1:]
				continue
			}
			reference := int(binary.BigEndian.Uint16(data))
			offset, length := reference>>4, reference&0xF+2
			if data = data[2:]; offset == position {
				return rtf
			}
			for i := range length {
				emit(window[(offset+i)%windowSize])
			}
		}
	}
	if len(rtf) < size {
		return nil
	}
	return rtf
}
