package walk

import (
	"crypto/sha256"
	"fmt"
	"image"
	"io"
	"strconv"
	"strings"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// A picture below either size is a bullet, a rule or an icon.
const (
	minPictureSide   = 12
	minPicturePixels = 50 * 50
)

// Parsers get numbered marks: PictureMark, a position in parse.inline, then markEnd, a noncharacter.
// So a parser may move or repeat a picture, and a PictureMark in the file's own text is told apart.
const markEnd = "\uFDD0"

type pictureKey [sha256.Size]byte

func (o *output) Picture(open format.Opener) (string, error) {
	path := o.nextPath()
	var marks string
	err := o.unpack("", open, func(file format.File) error {
		hash := sha256.New()
		if _, err := io.Copy(hash, file); err != nil {
			return err
		}
		key := pictureKey(hash.Sum(nil))
		var seen bool
		if marks, seen = o.pictures[key]; seen {
			return nil
		}
		indexes, err := o.frames(file)
		for _, index := range indexes {
			marks += document.PictureMark + strconv.Itoa(len(o.inline)) + markEnd
			o.inline = append(o.inline, document.Scan{Path: path, Index: index, Inline: true})
		}
		o.pictures[key] = marks
		return err
	})
	if len(o.inline) > o.limits.Pages {
		return "", o.stop(format.PastLimit("has more than %d pictures", o.limits.Pages, "pages"))
	}
	if err != nil && !fault.Is(err, fault.Empty) {
		return "", o.listFailure(document.PictureName(path), err)
	}
	return marks, o.stopped
}

// frames lists the pages of a picture that are worth recognising.
func (o *output) frames(file format.File) ([]int, error) {
	size, _, err := image.DecodeConfig(from(file, 0))
	if err == nil && (min(size.Width, size.Height) < minPictureSide || size.Width*size.Height < minPicturePixels) {
		return nil, nil
	}
	found, file, err := o.detect(file)
	if fault.Is(err, fault.Unsupported) || err == nil && found.Render == nil {
		return nil, fault.New(fault.Unsupported, "the picture is a drawing or of a rare type, so any text in it was not read; save the document as PDF to include it")
	}
	if err != nil {
		return nil, err
	}
	var frames frameList
	if err := o.guard(found.Name, func() error { return found.Parse(file, &frames) }); err != nil {
		return nil, fmt.Errorf("read picture: %w", err)
	}
	return frames.indexes, nil
}

type frameList struct {
	discard
	indexes []int
}

func (f *frameList) Scanned(index int) error {
	f.indexes = append(f.indexes, index)
	return nil
}

// placePictures cleans text, and turns its numbered marks into PictureMarks and their scans.
func (p *parse) placePictures(text string) (string, []document.Scan) {
	if !strings.Contains(text, document.PictureMark) {
		return document.Clean(text), nil
	}
	var placed strings.Builder
	var scans []document.Scan
	for i, piece := range strings.Split(text, document.PictureMark) {
		if digits, rest, closed := strings.Cut(piece, markEnd); i > 0 && closed {
			if n, err := strconv.Atoi(digits); err == nil && n >= 0 && n < len(p.inline) {
				scans, piece = append(scans, p.inline[n]), rest
				placed.WriteString(document.PictureMark)
			}
		}
		placed.WriteString(document.Clean(piece))
	}
	return placed.String(), scans
}
