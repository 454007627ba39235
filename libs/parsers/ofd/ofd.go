// Package ofd reads OFD (GB/T 33190), China's format for fixed-layout documents and e-invoices.
package ofd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/einvoice"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/zipdoc"
)

// Format reads OFD.
var Format = format.Format{Name: "ofd", MIME: []string{"application/ofd"}, Parse: parse, Render: render}

const rootPart = "OFD.xml"

// body is one document of a package, which may hold several.
type body struct {
	Title    string `xml:"DocInfo>Title"`
	Author   string `xml:"DocInfo>Author"`
	Created  string `xml:"DocInfo>CreationDate"`
	Modified string `xml:"DocInfo>ModDate"`
	Custom   []struct {
		Name  string `xml:",attr"`
		Value string `xml:",chardata"`
	} `xml:"DocInfo>CustomDatas>CustomData"`
	Root string `xml:"DocRoot"`
}

type reference struct {
	ID       string `xml:",attr"`
	Location string `xml:"BaseLoc,attr"`
}

// manifest is a document's root part.
type manifest struct {
	Box         string      `xml:"CommonData>PageArea>PhysicalBox"`
	Public      []string    `xml:"CommonData>PublicRes"`
	Private     []string    `xml:"CommonData>DocumentRes"`
	Templates   []reference `xml:"CommonData>TemplatePage"`
	Pages       []reference `xml:"Pages>Page"`
	Annotations string      `xml:"Annotations"`
	Attachments string      `xml:"Attachments"`
	Tags        string      `xml:"CustomTags"`
}

// doc is an open document.
type doc struct {
	*archive
	body
	manifest
	// templates, composites and media are by ID, and annotations by their page's.
	templates   map[string]*content
	composites  map[string][]object
	media       map[string]string
	annotations map[string][]string
}

type archive struct {
	*zipdoc.Package
	limits format.Limits
	// work counts what has been placed on pages. Templates and composites multiply it.
	work int64
	// partlyRead lists the pages on which some characters are only stand-ins.
	partlyRead []int
}

// locate resolves a reference in the part named base. Writers differ on whether it starts
// at that part's folder or at one above it.
func (a *archive) locate(base, reference string) string {
	reference = strings.TrimSpace(reference)
	name := zipdoc.Resolve(base, reference)
	for !a.Has(name) && strings.Contains(base, "/") {
		base = path.Dir(base)
		name = zipdoc.Resolve(base, reference)
	}
	return name
}

func open(file format.File) ([]*doc, error) {
	parts, err := zipdoc.Open(file)
	if err != nil {
		return nil, err
	}
	if parts.Has("Encryptions.xml") {
		return nil, fault.New(fault.Encrypted, "the OFD file is encrypted; send a copy saved without encryption")
	}
	var root struct {
		Bodies []body `xml:"DocBody"`
	}
	if err := parts.Unmarshal(rootPart, &root); err != nil {
		return nil, err
	}
	shared := &archive{Package: parts, limits: file.Limits}
	var docs []*doc
	pages := 0
	for _, b := range root.Bodies {
		d := &doc{archive: shared, body: b, templates: map[string]*content{}, composites: map[string][]object{}, media: map[string]string{}}
		d.Root = d.locate(rootPart, b.Root)
		if err := parts.Unmarshal(d.Root, &d.manifest); err != nil {
			return nil, err
		}
		if pages += max(1, len(d.Pages)); pages > file.Limits.Pages {
			return nil, format.PastLimit("has more than %d pages", file.Limits.Pages, "pages")
		}
		if err := cmp.Or(d.readResources(d.Root, d.Public), d.readResources(d.Root, d.Private), d.listAnnotations()); err != nil {
			return nil, err
		}
		docs = append(docs, d)
	}
	return docs, nil
}

// readIndex decodes an optional part that the manifest names, and returns its name.
// Editors leave such names behind when they delete the last entry.
func (d *doc) readIndex(reference string, into any) (string, error) {
	name := d.locate(d.Root, reference)
	if !d.Has(name) {
		return name, nil
	}
	return name, d.Unmarshal(name, into)
}

func (d *doc) listAnnotations() error {
	var index struct {
		Pages []struct {
			ID       string `xml:"PageID,attr"`
			Location string `xml:"FileLoc"`
		} `xml:"Page"`
	}
	name, err := d.readIndex(d.Annotations, &index)
	d.annotations = map[string][]string{}
	for _, p := range index.Pages {
		d.annotations[p.ID] = append(d.annotations[p.ID], d.locate(name, p.Location))
	}
	return err
}

func parse(file format.File, out format.Output) error {
	docs, err := open(file)
	if err != nil || len(docs) == 0 {
		return err
	}
	index := 0
	for _, d := range docs {
		if err := d.report(index, out); err != nil {
			return err
		}
		index += len(d.Pages)
	}
	first := docs[0]
	out.Metadata(document.Metadata{Title: first.Title, Author: first.Author, Created: isoDate(first.Created), Modified: isoDate(first.Modified), PageCount: index})
	for _, index := range first.partlyRead {
		if err := out.Attachment(fmt.Sprintf("part of page %d", index+1), func() (io.ReadCloser, error) { return nil, errStandIns }); err != nil {
			return err
		}
	}
	for _, d := range docs {
		if err := d.embed(out); err != nil {
			return err
		}
	}
	return nil
}

// report adds the pages of a document that starts at firstIndex, and its tagged values.
func (d *doc) report(firstIndex int, out format.Output) error {
	tags, err := d.readTags()
	if err != nil {
		return err
	}
	for i, ref := range d.Pages {
		p, err := d.page(ref, tags.objects)
		if err != nil {
			return err
		}
		tags.place(p, firstIndex+i+1)
		if err := p.report(firstIndex+i, out); err != nil {
			return err
		}
	}
	tags.report(out)
	for _, custom := range d.Custom {
		out.Datum(document.Datum{Path: "CustomData/" + custom.Name, Value: strings.TrimSpace(custom.Value)})
	}
	return nil
}

func (d *doc) embed(out format.Output) error {
	var index struct {
		Files []struct {
			Name     string `xml:",attr"`
			Location string `xml:"FileLoc"`
		} `xml:"Attachment"`
	}
	base, err := d.readIndex(d.Attachments, &index)
	if err != nil {
		return err
	}
	for _, file := range index.Files {
		part := d.locate(base, file.Location)
		name := cmp.Or(file.Name, path.Base(part))
		if path.Ext(name) == "" {
			name += path.Ext(part)
		}
		if err := einvoice.Embed(out, name, d.Opener(part)); err != nil {
			return err
		}
	}
	return nil
}

func render(file format.File, indexes []int, yield func(format.Raster) error) error {
	docs, err := open(file)
	if err != nil {
		return err
	}
	for _, index := range indexes {
		rest := docs
		for ; len(rest) > 0 && index >= len(rest[0].Pages); rest = rest[1:] {
			index -= len(rest[0].Pages)
		}
		if len(rest) == 0 || index < 0 {
			return errors.New("the OFD file has no such page")
		}
		p, err := rest[0].page(rest[0].Pages[index], nil)
		if err != nil {
			return err
		}
		raster, err := p.raster()
		if err != nil {
			return err
		}
		if err := yield(raster); err != nil {
			return err
		}
	}
	return nil
}

func isoDate(date string) string {
	date = strings.Replace(strings.TrimSpace(date), " ", "T", 1)
	for _, form := range []string{time.DateOnly, "2006-01-02T15:04:05", time.RFC3339} {
		if _, err := time.Parse(form, date); err == nil {
			return date
		}
	}
	return ""
}
