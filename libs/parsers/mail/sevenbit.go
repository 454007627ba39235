package mail

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"

	"github.com/cention-sany/utf7"
	"github.com/jhillyerd/enmime/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/charset"
)

// exchangeUTF7 is how Exchange names UTF-7, in which it reports on deliveries.
const exchangeUTF7 = "unicode-1-1-utf-7"

// sevenBit holds the charsets that spell all text in ASCII, and so would pass for UTF-8. The replacement encoding reads nothing.
var sevenBit = map[string]encoding.Encoding{
	"utf-7": utf7.UTF7, exchangeUTF7: utf7.UTF7, "hz-gb-2312": simplifiedchinese.HZGB2312,
	"iso-2022-kr": encoding.Replacement, "iso-2022-cn": encoding.Replacement,
}

var (
	errSevenBit  = fault.New(fault.Unsupported, "the text cannot be read in the 7-bit encoding that it declares; forward the message as UTF-8")
	errUuencoded = fault.New(fault.Unsupported, "this part of the message is uuencoded; save it from a mail program and send it as a file")
)

// decodeBody returns a body as UTF-8. One byte that is not ASCII disproves the claim of a 7-bit charset.
func decodeBody(content []byte, declared string) (string, error) {
	stated := sevenBit[strings.ToLower(declared)]
	if stated == nil || bytes.ContainsFunc(content, func(r rune) bool { return r > unicode.MaxASCII }) {
		return charset.Decode(content, declared)
	}
	text, err := stated.NewDecoder().Bytes(content)
	if err != nil || bytes.ContainsRune(text, unicode.ReplacementChar) {
		return "", errSevenBit
	}
	return string(text), nil
}

var uuencodedFile = regexp.MustCompile("(?m)^begin [0-7]{3,4} .+\n(?:[ -`]*\r?\n)+end\r?$")

// withoutUuencoded takes the files out of a plain body, and makes attachments of them that say why they are not read.
func (m *message) withoutUuencoded(text string) string {
	if !strings.Contains(text, "\nend") {
		return text
	}
	return uuencodedFile.ReplaceAllStringFunc(text, func(file string) string {
		firstLine, _, _ := strings.Cut(file, "\n")
		name := strings.SplitN(firstLine, " ", 3)[2]
		m.attachments = append(m.attachments, &enmime.Part{ContentType: typeUuencoded, FileName: strings.TrimSpace(name)})
		return ""
	})
}
