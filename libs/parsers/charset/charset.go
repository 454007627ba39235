// Package charset turns bytes into text.
package charset

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wlynxg/chardet"
	"github.com/wlynxg/chardet/lookup"
	html "golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/charset/chardetng"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

var errUnknown = fault.New(fault.Unsupported, "the text's encoding is not stated and cannot be told; save it as UTF-8")

// guessable lists the answers that are believed. The detector gives no confidence, and
// on a text too short to tell it mostly names the code page of some other alphabet.
var guessable = []string{"UTF-8", "GBK", "Big5", "Shift_JIS", "EUC-JP", "ISO-2022-JP", "EUC-KR", "windows-1252"}

// sampleBytes bounds what the detector reads, from the first byte that is not ASCII.
const sampleBytes = 256 << 10

const headBytes = 4 << 10

// Decode returns data as UTF-8. Declared is the encoding that the file claims, or empty. It gives way
// to a byte order mark and to valid UTF-8, since programs convert files and leave the claim as it was.
func Decode(data []byte, declared string) (string, error) {
	data = fromWide(data)
	_, _, marked := html.DetermineEncoding(data[:min(len(data), 3)], "")
	switch stated := Lookup(declared); {
	case marked:
		return convert(data, unicode.UTF8), nil
	case utf8.Valid(data) && !bytes.Contains(data, []byte("\x1b$B")): // ISO-2022-JP is ASCII with these escapes.
		return string(data), nil
	case stated != nil && stated != unicode.UTF8: // These bytes have disproved a claim of UTF-8.
		return convert(data, stated), nil
	}
	first := slices.IndexFunc(data, func(b byte) bool { return b >= utf8.RuneSelf || b == '\x1b' })
	end := min(len(data), first+sampleBytes)
	label, err := chardetng.Guess(data[max(0, first-sampleBytes):end], end == len(data), chardetng.Anywhere)
	if err != nil {
		return "", fmt.Errorf("%w: %w", format.ErrUnavailable, err)
	}
	if slices.Contains(guessable, label) {
		if text := convert(data, Lookup(label)); !strings.ContainsRune(text, utf8.RuneError) {
			return text, nil
		}
	}
	return "", errUnknown
}

// Label decodes a name or a header, for which no file is refused. What cannot be told stays as it is, and ends as U+FFFD.
func Label(data []byte, declared string) string {
	text, err := Decode(data, declared)
	if err != nil {
		return string(data)
	}
	return text
}

// fromWide converts UTF-16 and UTF-32, which chardetng does not know, with or without their mark.
func fromWide(data []byte) []byte {
	start := data[:min(len(data), headBytes)]
	if !bytes.Contains(start, []byte{0}) {
		return data
	}
	name := chardet.Detect(start).Charset
	if wide, _ := lookup.LookupEncoding(name); wide != nil && strings.HasPrefix(name, "UTF-") && name != "UTF-8" {
		data, _ = wide.NewDecoder().Bytes(data) // These decoders replace what they cannot read.
	}
	return data
}

// convert lets a byte order mark overrule from.
func convert(data []byte, from encoding.Encoding) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(from.NewDecoder()), data) // These decoders replace what they cannot read.
	return string(text)
}

// Lookup returns the encoding with this label. It is nil for an unknown label, and for ASCII, which says nothing of other bytes.
func Lookup(label string) encoding.Encoding {
	found, err := htmlindex.Get(label)
	switch {
	case err != nil || found == encoding.Replacement || strings.Contains(strings.ToLower(label), "ascii"):
		return nil
	case found == simplifiedchinese.GBK:
		return simplifiedchinese.GB18030
	}
	return found
}

// isRare reports whether text has no more odd characters than a stray one now and then.
func isRare(text string, isOdd func(rune) bool) bool {
	odd, total := 0, 0
	for _, r := range strings.TrimRight(text, "\x00") {
		if total++; isOdd(r) {
			odd++
		}
	}
	if total == 0 {
		return text == ""
	}
	// One character in ten of random bytes is a control.
	return odd <= min(2, total/8)+total/25
}

func isControl(r rune) bool { return r < ' ' && (r < '\t' || r > '\r') && r != '\x1b' }

// Head returns the start of a file, for telling formats apart by their ASCII. It is empty unless the file is text.
func Head(file format.File) string {
	data := make([]byte, min(file.Size(), headBytes))
	if _, err := file.ReadAt(data, 0); err != nil && !errors.Is(err, io.EOF) {
		return ""
	}
	if text := convert(fromWide(data), unicode.UTF8); isRare(text, isControl) {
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
	text, err := Decode(data, declared)
	switch {
	case err != nil:
		return "", err
	case !isRare(text, func(r rune) bool { return r == utf8.RuneError || isControl(r) }):
		return "", fault.New(fault.Corrupt, "the file starts as text but much of it cannot be decoded; save it as UTF-8")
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
