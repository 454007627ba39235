package document

import (
	"fmt"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/fault"
)

// Equal reports whether both scans address the same picture.
func (s Scan) Equal(other Scan) bool {
	return s.Index == other.Index && s.Inline == other.Inline && slices.Equal(s.Path, other.Path)
}

// Scans lists what OCR has yet to read, in page order. A picture that is shown many times is listed once.
func (d *Document) Scans() []Scan {
	scans, _ := d.distinctScans()
	return scans
}

// distinctScans also returns, for each scan of each page in turn, its position in the list.
func (d *Document) distinctScans() (scans []Scan, positions []int) {
	seen := map[string]int{}
	for i := range d.Pages {
		for _, scan := range d.Pages[i].Scans {
			key := fmt.Sprint(scan)
			position, ok := seen[key]
			if !ok {
				position = len(scans)
				seen[key], scans = position, append(scans, scan)
			}
			positions = append(positions, position)
		}
	}
	return scans, positions
}

// Fill completes the document from one recognised page for each of Scans, in that order.
// A page with a Failure is listed in Members. If nothing else was read, Fill returns that *fault.Error.
func (d *Document) Fill(recognised []Page) error {
	scans, positions := d.distinctScans()
	if len(recognised) != len(scans) {
		return fmt.Errorf("fill document: %d recognised pages for %d scans", len(recognised), len(scans))
	}
	var failure *fault.Error
	listed := make([]bool, len(scans))
	for i := range d.Pages {
		page := &d.Pages[i]
		if len(page.Scans) == 0 {
			continue
		}
		results := make([]Page, len(page.Scans))
		for j, scan := range page.Scans {
			results[j] = recognised[positions[j]]
			if results[j].Failure != nil && !listed[positions[j]] {
				failure, listed[positions[j]] = results[j].Failure, true
				d.listFailure(page.Member, scan, failure)
			}
		}
		positions = positions[len(results):]
		if page.Scans[0].Inline {
			page.fillPictures(results)
		} else {
			page.replace(results[0])
		}
	}
	if failure != nil && !slices.ContainsFunc(d.Pages, func(page Page) bool { return strings.TrimSpace(page.Text) != "" }) {
		return NoMemberRead(failure)
	}
	return nil
}

func (d *Document) listFailure(member string, scan Scan, failure *fault.Error) {
	if scan.Inline {
		d.Members = append(d.Members, Member{Path: MemberPath(member, PictureName(scan.Path)), Error: failure})
	} else if i := slices.IndexFunc(d.Members, func(m Member) bool { return m.Path == member }); i >= 0 {
		d.Members[i].Error = failure
	}
}

func (p *Page) replace(result Page) {
	if turned := result.Origin; turned != nil {
		result.Origin = &Origin{Path: p.Scans[0].Path, Index: p.Scans[0].Index, Rotation: turned.Rotation, Growth: turned.Growth}
	}
	result.Number, result.Member, result.Scans, result.Failure = p.Number, p.Member, nil, nil
	if result.Source == "" || strings.TrimSpace(result.Text) == "" {
		result.Source = FromText
	}
	result.Unknown = slices.Concat(p.Unknown, result.Unknown) // Of two values for one field, the later counts.
	*p = result
}

// fillPictures puts each picture's text at its mark. The page is as confident as its recognised text on average.
func (p *Page) fillPictures(results []Page) {
	texts, markdowns := make([]string, len(results)), make([]string, len(results))
	var weight, confidence float32
	for i, result := range results {
		p.LowConfidence = p.LowConfidence || result.LowConfidence
		texts[i] = strings.TrimSpace(result.Text)
		if texts[i] == "" {
			continue
		}
		if markdowns[i] = strings.TrimSpace(result.Markdown); markdowns[i] == "" {
			markdowns[i] = texts[i]
		}
		weight += float32(len(texts[i]))
		confidence += float32(len(texts[i])) * result.Confidence
		p.Source, p.Engine, p.Confidence = FromOCR, result.Engine, confidence/weight
	}
	p.Text, p.Markdown, p.Scans = substitute(p.Text, texts, "\t"), substitute(p.Markdown, markdowns, "|"), nil
}

// substitute replaces the marks in turn. A picture's text gets lines of its own, except in
// a table row, known by its cell separator, where it must not add rows or cells.
func substitute(text string, pictures []string, separator string) string {
	var filled strings.Builder
	dropBlank := false
	for line := range strings.Lines(text) {
		if strings.Contains(line, PictureMark) {
			line, pictures = substituteLine(line, pictures, separator)
			if dropBlank = strings.TrimSpace(line) == ""; dropBlank {
				continue
			}
		} else if dropBlank {
			if dropBlank = false; line == "\n" {
				continue
			}
		}
		filled.WriteString(line)
	}
	return strings.TrimRight(filled.String(), "\n")
}

func substituteLine(line string, pictures []string, separator string) (string, []string) {
	inRow := strings.Contains(line, separator)
	gap := "\n"
	if inRow {
		gap = " "
	}
	var filled []byte
	add := func(piece string) {
		const edges = " \t\n"
		if piece != "" && len(filled) > 0 && strings.IndexByte(edges, filled[len(filled)-1]) < 0 && strings.IndexByte(edges, piece[0]) < 0 {
			filled = append(filled, gap...)
		}
		filled = append(filled, piece...)
	}
	afterPicture := false
	for i, piece := range strings.Split(line, PictureMark) {
		if i > 0 && len(pictures) > 0 {
			picture := pictures[0]
			if inRow {
				picture = strings.Join(strings.Fields(strings.ReplaceAll(picture, separator, " ")), " ")
			}
			add(picture)
			pictures, afterPicture = pictures[1:], afterPicture || picture != ""
		}
		if afterPicture {
			add(piece)
			afterPicture = piece == ""
		} else {
			filled = append(filled, piece...)
		}
	}
	return string(filled), pictures
}
