package mail

import (
	"bytes"
	"encoding/base64"
	"io"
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
	encodedWord  = regexp.MustCompile(`=\?([^?\s]+)\?[Bb]\?([^?\s]*)\?=`)
	encodedWords = regexp.MustCompile(encodedWord.String() + `(?:\s*` + encodedWord.String() + `)+`)
)

// decodeHeader joins neighbouring encoded words first, since some programs end one in the middle of a character.
func decodeHeader(raw, declared string) string {
	joined := encodedWords.ReplaceAllStringFunc(charset.Label([]byte(raw), declared), func(run string) string {
		words := encodedWord.FindAllStringSubmatch(run, -1)
		var text []byte
		for _, word := range words {
			piece, err := decodeBase64([]byte(word[2]))
			if err != nil || word[1] != words[0][1] {
				return run
			}
			text = append(text, piece...)
		}
		return "=?" + words[0][1] + "?B?" + base64.StdEncoding.EncodeToString(text) + "?="
	})
	return enmime.DecodeRFC2047(joined)
}
