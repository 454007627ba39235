package mail

import (
	"bytes"
	"encoding/base64"
	"io"
	"mime"
	"mime/quotedprintable"
	"regexp"
	"strings"

	"github.com/jhillyerd/enmime/v2"

	"github.com/docmesh/docmesh/libs/parsers/charset"
)

// decodeContent undoes the transfer encoding of a part and the parts inside it.
func decodeContent(part *enmime.Part) {
	var err error
	switch strings.ToLower(strings.TrimSpace(part.Header.Get("Content-Transfer-Encoding"))) {
	case "base64":
		part.Content, err = decodeBase64(part.Content)
	case "quoted-printable":
		// Line by line, so that one line that breaks the rules is kept as it is and costs no other.
		var decoded []byte
		for line := range bytes.Lines(part.Content) {
			if plain, err := io.ReadAll(quotedprintable.NewReader(bytes.NewReader(line))); err == nil {
				line = plain
			}
			decoded = append(decoded, line...)
		}
		part.Content = decoded
	case "uuencode", "x-uuencode", "uue", "x-uue":
		part.ContentType = typeUuencoded
	}
	if err != nil {
		part.ContentType = typeDamaged
	}
	for child := part.FirstChild; child != nil; child = child.NextSibling {
		decodeContent(child)
	}
}

// decodeBase64 accepts padding in the middle, which programs leave that encode a part piece by piece.
func decodeBase64(encoded []byte) (decoded []byte, err error) {
	for piece := range bytes.SplitSeq(encoded, []byte("=")) {
		if bytes.ContainsAny(piece, " \t") {
			piece = bytes.Join(bytes.Fields(piece), nil)
		}
		if decoded, err = base64.RawStdEncoding.AppendDecode(decoded, piece); err != nil {
			return nil, err
		}
	}
	return decoded, nil
}

var (
	encodedWord  = regexp.MustCompile(`=\?([^?\s]+)\?([BbQq])\?([^?\s]*)\?=`)
	encodedWords = regexp.MustCompile(encodedWord.String() + `(?:\s*` + encodedWord.String() + `)+`)
)

// decodeHeader joins neighbouring encoded words first, since some programs end one in the middle of a character.
func decodeHeader(raw, declared string) string {
	joined := encodedWords.ReplaceAllStringFunc(charset.Label([]byte(raw), declared), func(run string) string {
		words := encodedWord.FindAllStringSubmatch(run, -1)
		var (
			merged []string
			text   []byte
		)
		for i, word := range words {
			piece, err := wordBytes(word[2], word[3])
			if err != nil {
				return run
			}
			if text = append(text, piece...); i+1 == len(words) || words[i+1][1] != word[1] {
				merged, text = append(merged, "=?"+word[1]+"?B?"+base64.StdEncoding.EncodeToString(text)+"?="), nil
			}
		}
		return strings.Join(merged, " ")
	})
	return enmime.DecodeRFC2047(strings.ReplaceAll(joined, "=?"+exchangeUTF7+"?", "=?utf-7?"))
}

// wordBytes undoes the B or Q encoding of a word, and leaves its bytes in their charset.
func wordBytes(encoding, text string) ([]byte, error) {
	if strings.EqualFold(encoding, "B") {
		return decodeBase64([]byte(text))
	}
	// Called UTF-8, the bytes pass unchanged.
	decoded, err := new(mime.WordDecoder).Decode("=?utf-8?Q?" + text + "?=")
	return []byte(decoded), err
}
