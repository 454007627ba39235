package archive

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/klauspost/compress/zip"
	"golang.org/x/text/unicode/norm"

	"github.com/docmesh/docmesh/libs/parsers/charset"
	"github.com/docmesh/docmesh/libs/parsers/charset/chardetng"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

const unicodePathField = 0x7075

// names decodes the members' names. Those in an unstated encoding are guessed together, since
// one alone is too short to tell. A name is only a label, so a doubtful guess refuses nothing.
func names(members []*zip.File) ([]string, error) {
	decoded := make([]string, len(members))
	var legacy []byte
	for i, member := range members {
		if decoded[i] = unicodeName(member); decoded[i] == "" {
			legacy = append(append(legacy, member.Name...), '\n')
		}
	}
	label := "utf-8"
	if len(bytes.TrimSpace(legacy)) > 0 {
		var err error
		if label, err = chardetng.Guess(legacy, true, chardetng.China); err != nil {
			return nil, fmt.Errorf("%w: %w", format.ErrUnavailable, err)
		}
	}
	for i, member := range members {
		if decoded[i] == "" {
			decoded[i], _ = charset.Lookup(label).NewDecoder().String(member.Name) // The decoder replaces what it cannot read.
		}
		// macOS stores accents apart from their letters.
		decoded[i] = norm.NFC.String(strings.ReplaceAll(decoded[i], `\`, "/"))
	}
	return decoded, nil
}

// unicodeName is empty unless the archive says that the name is Unicode, or it is ASCII.
func unicodeName(member *zip.File) string {
	for extra := member.Extra; len(extra) >= 4; {
		id, size := binary.LittleEndian.Uint16(extra), int(binary.LittleEndian.Uint16(extra[2:]))
		field := extra[4:min(4+size, len(extra))]
		// The checksum shows that no program has renamed the member since the field was written.
		if id == unicodePathField && len(field) > 5 && binary.LittleEndian.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(member.Name)) {
			return string(field[5:])
		}
		extra = extra[4+len(field):]
	}
	if member.NonUTF8 {
		return ""
	}
	return member.Name
}
