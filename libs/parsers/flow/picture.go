package flow

import (
	"strconv"
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/format"
)

// A picture's token is its number between two code points that Unicode keeps for private
// use inside programs.
const (
	tokenStart = "\uFDD0"
	tokenEnd   = "\uFDD1"
)

// Picture returns a token to put into the text of any later block, where the picture stands.
// The picture is offered for OCR, and open may be called, when that block reaches a page.
func (b *Builder) Picture(open format.Opener) string {
	b.pictureSeen++
	number := strconv.Itoa(b.pictureSeen)
	b.pictures[number] = open
	return tokenStart + number + tokenEnd
}

// offerPictures replaces each token with the Output's marks. A repeated token is dropped.
func (b *Builder) offerPictures(text string) string {
	if b.pictureSeen == 0 || !strings.Contains(text, tokenStart) {
		return text
	}
	var placed strings.Builder
	for text != "" {
		before, rest, _ := strings.Cut(text, tokenStart)
		placed.WriteString(before)
		var number string
		number, text, _ = strings.Cut(rest, tokenEnd)
		if open := b.pictures[number]; open != nil && b.err == nil {
			delete(b.pictures, number)
			var marks string
			marks, b.err = b.out.Picture(open)
			placed.WriteString(marks)
		}
	}
	return placed.String()
}
