// Package charset turns bytes into text.
package charset

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/wlynxg/chardet/consts"
	"github.com/wlynxg/chardet/probe"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// Decode returns data as UTF-8. Declared is the encoding that the file claims, or empty. It gives way
// to a byte order mark and to valid UTF-8, since programs convert files and leave the claim as it was.
func Decode(data []byte, declared string) string {
	found := wide(data)
	if found == nil {
		data = bytes.TrimPrefix(data, []byte(consts.UTF8BOM))
		if utf8.Valid(data) && !bytes.Contains(data, []byte("\x1b$B")) {
			return string(data)
		}
		if found = Lookup(declared); found == nil {
			found = Guess(data)
		}
	}
	text, _ := found.NewDecoder().Bytes(data) // These decoders replace what they cannot read.
	return strings.TrimPrefix(string(text), "\uFEFF")
}

// wideEncodings puts UTF-32 first, because its mark starts like that of UTF-16.
var wideEncodings = []struct {
	name, mark string
	encoding   encoding.Encoding
}{
	{consts.UTF32Le, consts.UTF32LEBOM, utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{consts.UTF32Be, consts.UTF32BEBOM, utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{consts.UTF16Le, consts.UTF16LEBOM, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{consts.UTF16Be, consts.UTF16BEBOM, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// wide finds UTF-16 and UTF-32, by their byte order mark or their zero bytes.
func wide(data []byte) encoding.Encoding {
	for _, candidate := range wideEncodings {
		if bytes.HasPrefix(data, []byte(candidate.mark)) {
			return candidate.encoding
		}
	}
	start := data[:min(len(data), sampleBytes)]
	start = start[:min(len(start), len(bytes.TrimRight(start, "\x00"))+1)] // Padding says nothing.
	if bytes.IndexByte(start, 0) < 0 {
		return nil
	}
	zeros := probe.NewUTF1632Probe()
	zeros.ExpectedRatio = 0.15 // The default wants nearly all characters to be Latin.
	zeros.Feed(start)
	for _, candidate := range wideEncodings {
		if zeros.CharSetName() == candidate.name {
			return candidate.encoding
		}
	}
	return nil
}

// Lookup returns the legacy encoding with this label. It is nil for a label that says nothing
// about bytes that are not Unicode: an unknown one, ASCII, or a form of Unicode.
func Lookup(label string) encoding.Encoding {
	label = strings.ToLower(strings.TrimSpace(label))
	found, err := htmlindex.Get(cmp.Or(aliases[label], label))
	switch {
	case err != nil || found == encoding.Replacement || strings.Contains(label, "ascii") || strings.Contains(label, "utf") || strings.Contains(label, "unicode"):
		return nil
	case found == simplifiedchinese.GBK:
		return simplifiedchinese.GB18030
	}
	return found
}

// aliases are labels that mail programs write and the web's list lacks.
var aliases = map[string]string{"cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5"}

// IsText tells text from the result of decoding something else.
func IsText(text string) bool {
	odd, total := 0, 0
	for _, r := range strings.TrimRight(text, "\x00") {
		total++
		if r == utf8.RuneError || r < ' ' && (r < '\t' || r > '\r') && r != '\x1b' {
			odd++
		}
	}
	if total == 0 {
		return text == ""
	}
	// One character in ten of random bytes is a control. Text may have a stray one, or end in the middle of another.
	return odd <= min(2, total/8)+total/25
}

// Head returns the start of a file as text, for telling formats apart. It is empty unless the file is text.
func Head(file format.File) string {
	data := make([]byte, min(file.Size(), 4<<10))
	if _, err := file.ReadAt(data, 0); err != nil && !errors.Is(err, io.EOF) {
		return ""
	}
	if text := Decode(data, ""); IsText(text) {
		return cmp.Or(text, " ") // A byte order mark alone is text too.
	}
	return ""
}

// Read returns the whole text of a file.
func Read(file format.File, declared string) (string, error) {
	data := make([]byte, file.Size())
	if _, err := io.ReadFull(io.NewSectionReader(file, 0, file.Size()), data); err != nil {
		return "", err
	}
	text := Decode(data, declared)
	switch {
	case !IsText(text):
		return "", fault.New(fault.Corrupt, "the file starts as text but much of it cannot be decoded; save it again as UTF-8")
	case strings.Trim(text, " \t\r\n\f\x00\x1a\u00a0\u3000") == "":
		return "", fault.New(fault.Empty, "the file holds only white space; check that the right file was sent")
	}
	if strings.Contains(text, "\x1b[") {
		text = colourCode.ReplaceAllString(text, "")
	}
	return text, nil
}

// colourCode matches what a terminal's output leaves in a file.
var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")
