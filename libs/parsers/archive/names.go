package archive

import (
	"encoding/binary"
	"hash/crc32"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"github.com/docmesh/docmesh/libs/parsers/charset"
)

const (
	utf8Flag         = 1 << 11
	unicodePathField = 0x7075
	madeOnDOS        = 0
)

// names decodes the members' names. Those in the code page of the packer's
// computer are guessed together, since one alone is too short to tell.
func names(members []*zip.File) []string {
	decoded := make([]string, len(members))
	var legacy []byte
	for i, member := range members {
		if decoded[i] = unicodeName(member); decoded[i] == "" {
			legacy = append(append(legacy, member.Name...), '\n')
		}
	}
	decoder := codePage(legacy).NewDecoder()
	for i, member := range members {
		if decoded[i] == "" {
			decoded[i], _ = decoder.String(member.Name) // The decoder replaces what it cannot read.
		}
		// macOS stores accents apart from their letters.
		decoded[i] = norm.NFC.String(strings.ReplaceAll(decoded[i], `\`, "/"))
	}
	return decoded
}

// unicodeName is empty if the member has only a name in a code page.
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
	if !utf8.ValidString(member.Name) {
		return ""
	}
	// A short GBK name, such as 图片, can be valid UTF-8 too, but then only for characters of two bytes.
	hasLong := strings.ContainsFunc(member.Name, func(r rune) bool { return utf8.RuneLen(r) > 2 })
	if member.Flags&utf8Flag != 0 || member.CreatorVersion>>8 != madeOnDOS || hasLong {
		return member.Name
	}
	return ""
}

func codePage(names []byte) encoding.Encoding {
	switch guess := charset.Guess(names); guess {
	case charmap.Windows1252:
		// Western Windows writes names in its DOS code page, with accents that stand alone.
		for _, run := range strings.FieldsFunc(string(names), func(r rune) bool { return r < utf8.RuneSelf }) {
			if len(run)%2 == 1 {
				return charmap.CodePage850
			}
		}
		return simplifiedchinese.GB18030
	case unicode.UTF8:
		return simplifiedchinese.GB18030
	default:
		return guess
	}
}
