package ofd

import (
	"cmp"
	"errors"
	"slices"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/layout"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/route"
)

const (
	pointsPerMillimetre = 72 / 25.4
	deepestComposite    = 16
	// mostPageWork bounds the memory of one page, in glyphs, segments and objects.
	mostPageWork = 2 << 20
)

var (
	errMissingResource = errors.New("a page refers to something that the file lacks")
	errStandIns        = fault.New(fault.Unsupported, "the OFD file draws text without saying which characters they are; print it to PDF and send that")
)

// page is a page with its templates and annotations, in points.
type page struct {
	*doc
	layout.Sheet
	// hidden is the text that earlier OCR left behind a scan.
	hidden   []layout.Glyph
	pictures []placedPicture
	outlines []outline
	// texts holds the wording and place of the objects that were asked for.
	texts     map[string]placedText
	wanted    map[string][]int
	workLimit int64
	// space is what comes before the next glyph.
	space layout.Space
}

type placedPicture struct {
	part string
	// place maps the unit square to the page.
	place matrix
}

func (d *doc) page(ref reference, wanted map[string][]int) (*page, error) {
	part := d.locate(d.Root, ref.Location)
	own, err := d.readContent(part)
	if err != nil {
		return nil, err
	}
	if err := d.readResources(part, own.resources); err != nil {
		return nil, err
	}
	var layers []*content
	box := own.box
	for _, id := range own.templates {
		template, err := d.template(id)
		if err != nil {
			return nil, err
		}
		layers, box = append(layers, template), cmp.Or(box, template.box)
	}
	layers = append(layers, own)
	for _, part := range d.annotations[ref.ID] {
		if !d.Has(part) {
			continue
		}
		annotations, err := d.readContent(part)
		if err != nil {
			return nil, err
		}
		layers = append(layers, annotations)
	}
	area := rect(cmp.Or(box, d.Box))
	if area.Width() < 1 || area.Height() < 1 {
		area = layout.Rect{Right: 210, Bottom: 297}
	}
	p := &page{doc: d, wanted: wanted, texts: map[string]placedText{}, workLimit: min(d.work+mostPageWork, d.limits.TextBytes)}
	p.Width, p.Height = area.Width()*pointsPerMillimetre, area.Height()*pointsPerMillimetre
	toPage := matrix{1, 0, 0, 1, -area.Left, -area.Top}.then(matrix{pointsPerMillimetre, 0, 0, pointsPerMillimetre})
	for _, layer := range layers {
		if err := p.add(layer.objects, toPage, 0); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (d *doc) template(id string) (*content, error) {
	if template, ok := d.templates[id]; ok {
		return template, nil
	}
	at := slices.IndexFunc(d.Templates, func(r reference) bool { return r.ID == id })
	if at < 0 {
		return nil, errMissingResource
	}
	part := d.locate(d.Root, d.Templates[at].Location)
	template, err := d.readContent(part)
	if err != nil {
		return nil, err
	}
	// Some writers give each page a template of its own, so only the latest few are kept.
	if len(d.templates) >= 16 {
		clear(d.templates)
	}
	d.templates[id] = template
	return template, d.readResources(part, template.resources)
}

func (p *page) add(objects []object, outer matrix, depth int) error {
	if depth > deepestComposite {
		return errors.New("a composite holds itself")
	}
	for i := range objects {
		o := &objects[i]
		p.work += 1 + int64(len(o.outline)/32)
		for _, code := range o.codes {
			p.work += int64(len(code.text) + (len(code.deltaX)+len(code.deltaY))/32)
		}
		if p.work > p.workLimit {
			return fault.New(fault.TooLarge, "the OFD file draws more than docmesh reads on one page or in one file; split it, or save it as PDF")
		}
		var err error
		switch place := o.place.then(outer); {
		case o.kind == "TextObject":
			p.addText(o, place, outer.rect(o.boundary))
		case o.hidden:
		case o.kind == "PathObject":
			p.addPath(o, place)
		case o.kind == "ImageObject":
			p.pictures = append(p.pictures, placedPicture{p.media[o.resource], place})
		case o.kind == "CompositeObject":
			children, ok := p.composites[o.resource]
			if !ok {
				return errMissingResource
			}
			err = p.add(children, place, depth+1)
		default:
			err = p.add(o.children, place, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *page) survey(density func(picture int) float32) *route.Survey {
	survey := &route.Survey{Width: p.Width, Height: p.Height, Visible: len(p.Sheet.Glyphs), Hidden: len(p.hidden)}
	for i, picture := range p.pictures {
		survey.AddPicture(picture.place.rect(layout.Rect{Right: 1, Bottom: 1}), density(i))
	}
	for _, o := range p.outlines {
		survey.AddFilled(o.box, len(o.segments))
	}
	return survey
}

func (p *page) report(index int, out format.Output) error {
	// A few may be symbols, or the rare characters of a name.
	if standIns := countStandIns(p.Sheet.Glyphs); standIns >= 8 {
		if 4*standIns > len(p.Sheet.Glyphs) {
			return errStandIns
		}
		p.partlyRead = append(p.partlyRead, index)
	}
	scanned, err := p.survey(func(int) float32 { return 0 }).NeedsOCR(p)
	if err != nil {
		return err
	}
	if scanned {
		return out.Scanned(index)
	}
	sheet := p.Sheet
	sheet.Glyphs = p.Glyphs()
	return out.Page(sheet.Page())
}

// Glyphs implements route.Painter.
func (p *page) Glyphs() []layout.Glyph { return append(p.Sheet.Glyphs, p.hidden...) }
