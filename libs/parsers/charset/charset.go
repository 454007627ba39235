// Package charset turns bytes into text.
package charset

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wlynxg/chardet"
	"github.com/wlynxg/chardet/consts"
	"github.com/wlynxg/chardet/probe"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// The guess rests on about sampleBytes, from the lines that are not ASCII.
const (
	sampleBytes  = 16 << 10
	contextBytes = 256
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

// wide finds UTF-16 and UTF-32, by their byte order mark or their zero bytes.
func wide(data []byte) encoding.Encoding {
	name := chardet.Detect(data[:min(len(data), 4)]).Charset
	if !strings.HasPrefix(name, consts.UTF16) && !strings.HasPrefix(name, consts.UTF32) {
		zeros := probe.NewUTF1632Probe()
		// The default wants nearly all characters to be Latin.
		zeros.ExpectedRatio = 0.15
		zeros.Feed(data[:min(len(data), sampleBytes)])
		name = zeros.CharSetName()
	}
	return map[string]encoding.Encoding{
		consts.UTF16Le: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		consts.UTF16Be: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		consts.UTF32Le: utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM),
		consts.UTF32Be: utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
	}[name]
}

// Lookup returns the legacy encoding with this label. It is nil for a label that says nothing
// about bytes that are not Unicode: an unknown one, ASCII, or a form of Unicode.
func Lookup(label string) encoding.Encoding {
	label = strings.ToLower(strings.TrimSpace(label))
	found, err := htmlindex.Get(cmp.Or(codePages[label], label))
	switch {
	case err != nil || found == encoding.Replacement || strings.Contains(label, "ascii") || strings.Contains(label, "utf") || strings.Contains(label, "unicode"):
		return nil
	case found == simplifiedchinese.GBK:
		return simplifiedchinese.GB18030
	}
	return found
}

// codePages holds the Windows code pages that the web's list of labels lacks.
var codePages = map[string]string{
	"cp874": "windows-874", "cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5", "cp20866": "koi8-r",
	"cp28591": "latin1", "cp28592": "latin2", "cp28605": "l9", "cp50220": "iso-2022-jp", "cp51932": "euc-jp", "cp54936": "gb18030",
}

// CodePage returns the label of a Windows code page, or "" if Lookup does not know it.
func CodePage(number int) string {
	if label := "cp" + strconv.Itoa(number); Lookup(label) != nil {
		return label
	}
	return ""
}

// Guess picks the likeliest encoding for bytes that are not valid UTF-8.
func Guess(data []byte) encoding.Encoding {
	// Of equal scores the first wins.
	probes := probe.NewCharSetGroupProbe(consts.AllLangFilter, []probe.Probe{
		probe.NewUTF8Probe(), probe.NewGB2312Probe(), probe.NewBig5Probe(), probe.NewSJISProbe(),
		probe.NewEUCJPProbe(), probe.NewEUCKRProbe(), probe.NewLatin1Probe(),
	})
	// The probes abstain until they have seen a few common characters, so a short text is shown twice.
	fed := 0
	for range 2 {
		for line := range bytes.Lines(data) {
			if fed >= sampleBytes {
				break
			}
			if first := slices.IndexFunc(line, func(b byte) bool { return b >= utf8.RuneSelf }); first >= 0 {
				line = slices.Clip(line[max(0, first-contextBytes):min(len(line), first+sampleBytes)])
				if fed += len(line); probes.Feed(append(line, '\n')) == consts.FoundItProbingState {
					fed = sampleBytes
				}
			}
		}
	}
	switch name := probes.CharSetName(); {
	case fed == 0:
		return Lookup("iso-2022-jp")
	case name == consts.UTF8:
		return unicode.UTF8
	case Lookup(name) != nil:
		return Lookup(name)
	}
	return charmap.Windows1252
}

// IsText tells text from the result of decoding something else.
func IsText(text string) bool {
	odd, total := 0, 0
	for _, r := range strings.TrimRight(text, "\x00") {
		total++
		if r == utf8.RuneError || r < ' ' && (r < '\t' || r > '\r') && r != '\x1b' {
			odd++
		}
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
		return text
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
	return text, nil
}
