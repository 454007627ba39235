package msbinary

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/ole"
)

// PowerPoint's records.
const (
	pptDocument      = 0x03E8
	pptSlide         = 0x03EE
	pptSlideAtom     = 0x03EF
	pptSlideEntry    = 0x03F3
	pptDrawingGroup  = 0x040B
	pptDrawing       = 0x040C
	pptPlaceholder   = 0x0BC3
	pptOutlineText   = 0x0F9E
	pptTextHeader    = 0x0F9F
	pptWideText      = 0x0FA0
	pptTextStyles    = 0x0FA1
	pptNarrowText    = 0x0FA8
	pptFont          = 0x0FB7
	pptString        = 0x0FBA
	pptObjectAtom    = 0x0FC3
	pptEmbedded      = 0x0FCC
	pptSlideNumber   = 0x0FD8
	pptMargins       = 0x0FD9
	pptSlideList     = 0x0FF0
	pptEdit          = 0x0FF5
	pptDate          = 0x0FF7
	pptGenericDate   = 0x0FF8
	pptHeaderField   = 0x0FF9
	pptFooterField   = 0x0FFA
	pptObjectStorage = 0x1011
	pptFormattedDate = 0x1015
	pptTagData       = 0x138B
	pptComment       = 0x2EE0
)

// presentation reads a PowerPoint presentation.
type presentation struct {
	flow   *flow.Builder
	stream office.Bytes
	// offsets finds the latest version of each slide and object, since saving may only append.
	offsets map[int]int
	gallery *gallery
	fonts   []office.SymbolFont
	written office.Once
}

// listed is a slide, a master or a page of notes as the document lists it.
type listed struct {
	id, reference int
	// outline holds the texts of the placeholders, if they are stored with the list.
	outline []*textBlock
}

func readPresentation(root *ole.Storage, b *flow.Builder) error {
	const slideList, masterList, notesList = 0, 1, 2
	p := &presentation{flow: b, written: office.Once{}}
	document, err := p.open(root)
	if err != nil {
		return err
	}
	pictures, err := root.Read("Pictures")
	if err != nil {
		return err
	}
	p.gallery = newGallery(b, document.child(pptDrawingGroup).body, pictures)
	for _, font := range findAll(document.body, pptFont) {
		p.fonts = append(p.fonts, symbolFont(font.body))
	}

	masters, notes := byID(readList(document, masterList)), byID(readList(document, notesList))
	for _, entry := range readList(document, slideList) {
		slide := p.take(entry.reference)
		if slide.kind != pptSlide {
			return office.Damaged("a slide is missing")
		}
		p.readPage(slide, entry, slideSurface)
		const showsMaster = 1
		for page := slide; page.child(pptSlideAtom).body.U16(20)&showsMaster != 0; {
			master := masters[page.child(pptSlideAtom).body.U32(12)]
			page = p.take(master.reference)
			p.readPage(page, master, masterSurface)
		}
		p.readMargins(slide)
		p.readMargins(document)
		note := notes[slide.child(pptSlideAtom).body.U32(16)]
		p.readPage(p.take(note.reference), note, notesSurface)
		p.readComments(slide)
		b.EndPage()
	}
	for i, embedded := range findAll(document.body, pptEmbedded) {
		storage := p.take(embedded.child(pptObjectAtom).body.U32(16))
		open := storage.body.Opener()
		if storage.instance == 1 {
			open = inflate(storage.body.From(4), storage.body.U32(0))
		}
		if storage.kind == pptObjectStorage {
			ole.AttachFile(b, "object "+strconv.Itoa(i+1), open)
		}
	}
	return nil
}

// open follows the chain of saves back from the latest, and returns the document's record.
func (p *presentation) open(root *ole.Storage) (record, error) {
	const encryptedToken, plainEditSize = 0xF3D1C4DF, 28
	user, err := root.Read("Current User")
	if err != nil {
		return record{}, err
	}
	if p.stream, err = root.Read("PowerPoint Document"); err != nil {
		return record{}, err
	}
	latest := recordAt(p.stream.From(user.U32(16)))
	switch {
	case user.U32(12) == encryptedToken || latest.kind == pptEdit && len(latest.body) > plainEditSize:
		return record{}, office.Protected()
	case latest.kind != pptEdit && root.Has("Header"):
		return record{}, office.Outdated("PowerPoint 95", "PPTX")
	}
	p.offsets = map[int]int{}
	seen := map[int]bool{}
	for edit := latest; edit.kind == pptEdit && !seen[edit.body.U32(12)]; edit = recordAt(p.stream.From(edit.body.U32(8))) {
		seen[edit.body.U32(12)] = true
		for rest := recordAt(p.stream.From(edit.body.U32(12))).body; len(rest) >= 4; {
			first, count := rest.U32(0)&0xFFFFF, rest.U32(0)>>20
			for i := range min(count, len(rest)/4) {
				if _, newer := p.offsets[first+i]; !newer {
					p.offsets[first+i] = rest.U32(4 + 4*i)
				}
			}
			rest = rest.From(4 + 4*count)
		}
	}
	document := p.take(latest.body.U32(16))
	if document.kind != pptDocument {
		return record{}, office.Damaged("its list of slides is missing")
	}
	return document, nil
}

// take returns a record once, so that a master's text is written on the first slide that shows it.
// It is empty if the record is missing or cut short.
func (p *presentation) take(reference int) record {
	offset, found := p.offsets[reference]
	delete(p.offsets, reference)
	if stored := p.stream.From(offset); found && len(stored) >= recordHeader+stored.U32(4) {
		return recordAt(stored)
	}
	return record{}
}

func readList(document record, kind int) []listed {
	var entries []listed
	for list := range records(document.body) {
		if list.kind != pptSlideList || list.instance != kind {
			continue
		}
		for r := range records(list.body) {
			if r.kind == pptSlideEntry {
				entries = append(entries, listed{id: r.body.U32(12), reference: r.body.U32(0)})
			} else if len(entries) > 0 {
				last := &entries[len(entries)-1]
				last.outline = addTextRecord(last.outline, r)
			}
		}
	}
	return entries
}

func byID(entries []listed) map[int]listed {
	found := map[int]listed{}
	for _, entry := range entries {
		found[entry.id] = entry
	}
	return found
}

// surface is a kind of page that holds shapes.
type surface int

const (
	slideSurface surface = iota
	notesSurface
	// masterSurface has placeholders that hold only prompts, and pictures that are decoration.
	masterSurface
)

// page is one surface while it is read.
type page struct {
	*presentation
	on      surface
	outline []*textBlock
}

func (p *presentation) readPage(stored record, entry listed, on surface) {
	shapes := page{p, on, entry.outline}
	for drawing := range records(stored.child(pptDrawing).body) {
		shapes.readGroup(drawing, 0)
	}
	// Text that no shape refers to is still shown in the outline.
	for _, block := range shapes.outline {
		if block != nil && on != masterSurface {
			block.write(p.flow, p.fonts)
		}
	}
}

func (p page) readGroup(group record, depth int) {
	const tableFlags = 0x39F
	if flags, _ := group.child(artShape).property(tableFlags); group.kind == artGroup && flags&1 != 0 {
		p.readTable(group)
		return
	}
	for member := range records(group.body) {
		switch {
		case member.kind == artGroup && depth < deepestRecord:
			p.readGroup(member, depth+1)
		case member.kind == artShape:
			p.readShape(member)
		}
	}
}

func (p page) readShape(shape record) {
	if p.on == masterSurface && shape.child(artClientData).child(pptPlaceholder).kind != 0 {
		return
	}
	if p.on == slideSurface {
		p.flow.Paragraph(p.gallery.inline(shape))
	}
	var blocks []*textBlock
	for r := range records(shape.child(artTextBox).body) {
		if index := r.body.U32(0); r.kind == pptOutlineText && index < len(p.outline) && p.outline[index] != nil {
			blocks, p.outline[index] = append(blocks, p.outline[index]), nil
		}
		blocks = addTextRecord(blocks, r)
	}
	for _, block := range blocks {
		if p.on != masterSurface || block.kind == otherText {
			block.write(p.flow, p.fonts)
		}
	}
}

// readTable orders a group's shapes by their top left corners, which is all that makes them cells.
func (p page) readTable(group record) {
	type corner struct{ left, top int }
	texts, lefts := map[corner]string{}, map[int]bool{}
	for _, shape := range findAll(group.body, artShape) {
		anchor := shape.child(artChildAnchor).body
		if at := (corner{anchor.I32(0), anchor.I32(4)}); shape.child(artTextBox).kind != 0 {
			p.flow.Capture()
			p.readShape(shape)
			texts[at] += p.flow.Captured()
			lefts[at.left] = true
		}
	}
	columns := slices.Sorted(maps.Keys(lefts))
	corners := slices.SortedFunc(maps.Keys(texts), func(a, b corner) int { return cmp.Compare(a.top, b.top) })
	p.flow.EndTable()
	cells := make([]string, len(columns))
	for i, at := range corners {
		column, _ := slices.BinarySearch(columns, at.left)
		if cells[column] = texts[at]; i+1 == len(corners) || corners[i+1].top != at.top {
			p.flow.Row(cells)
			clear(cells)
		}
	}
}

func (p *presentation) readMargins(of record) {
	for margins := range records(of.body) {
		if margins.kind != pptMargins {
			continue
		}
		for _, text := range findAll(margins.body, pptString) {
			p.written.Write(p.flow, text.body.UTF16())
		}
	}
}

func (p *presentation) readComments(slide record) {
	const commentText = 1
	for _, tag := range findAll(slide.body, pptTagData) {
		for _, comment := range findAll(tag.body, pptComment) {
			for text := range records(comment.body) {
				if text.kind == pptString && text.instance == commentText {
					p.flow.Paragraph(text.body.UTF16())
				}
			}
		}
	}
}
