package walk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// parse is a walk that builds a document.
type parse struct {
	walk
	reading   func(path []int) error
	doc       document.Document
	textBytes int64
	members   int
	// pictures holds the marks of each distinct picture, and inline the scan that each mark stands for.
	pictures map[pictureKey]string
	inline   []document.Scan
}

// output receives the content of one file, which is the whole or a member.
type output struct {
	*parse
	path     []int
	member   string
	embedded int
	metadata document.Metadata
	// numbers holds the document's page number for each page that this file reported.
	numbers []int
	data    []document.Datum
}

// read adds the file's content to the document. After an error, part of it may be there.
func (o *output) read(file format.File) (docType string, err error) {
	found, file, err := o.detect(file)
	if err != nil {
		return "", err
	}
	pages, members := len(o.doc.Pages), len(o.doc.Members)
	if err := o.guard(found.Name, func() error { return found.Parse(file, o) }); err != nil {
		return found.Name, err
	}
	if err := nothingRead(found.Name, o.doc.Pages[pages:], o.doc.Members[members:]); err != nil {
		return found.Name, err
	}
	for _, datum := range o.data {
		if datum.Page >= 1 && datum.Page <= len(o.numbers) {
			datum.Page = o.numbers[datum.Page-1]
		} else {
			datum.Page, datum.Box = 0, document.Box{}
		}
		o.doc.Data = append(o.doc.Data, datum)
	}
	return found.Name, nil
}

// nothingRead fails a file without pages, or with only blank ones beside members that
// failed. Of their causes it names the one that hides the most from the user.
func nothingRead(docType string, pages []document.Page, members []document.Member) error {
	if slices.ContainsFunc(pages, func(page document.Page) bool { return len(page.Scans) > 0 || strings.TrimSpace(page.Text) != "" }) {
		return nil
	}
	for _, code := range []fault.Code{fault.Crashed, fault.Timeout, fault.TooLarge, fault.Encrypted, fault.Corrupt, fault.Unsupported, fault.Empty} {
		for _, member := range members {
			if member.Error != nil && member.Error.Code == code {
				return document.NoMemberRead(member.Error)
			}
		}
	}
	if len(pages) > 0 {
		return nil
	}
	return fault.New(fault.Empty, "the %s file has no content; check that the right file was sent", docType)
}

func (o *output) Metadata(metadata document.Metadata) {
	for _, field := range []*string{&metadata.Title, &metadata.Author, &metadata.Created, &metadata.Modified} {
		*field = label(*field)
	}
	o.metadata = metadata
}

func (o *output) Page(page document.Page) error {
	o.numbers = append(o.numbers, len(o.doc.Pages)+1)
	if err := o.spend(len(page.Text)); err != nil {
		return err
	}
	page.Source = document.FromText
	if page.Aspect > 0 {
		page.Origin = &document.Origin{Path: o.path, Index: len(o.numbers) - 1}
	}
	page.Text, page.Scans = o.placePictures(page.Text)
	markdown, scans := o.placePictures(page.Markdown)
	// Both forms are filled from one list of scans, so they must hold the same pictures in the same order.
	if markdown == page.Text || !slices.EqualFunc(scans, page.Scans, document.Scan.Equal) {
		markdown = ""
	}
	page.Markdown = markdown
	page.Lines = slices.Clone(page.Lines)
	for i := range page.Lines {
		page.Lines[i].Text = document.Clean(page.Lines[i].Text)
	}
	for _, piece := range bounded(page) {
		if err := o.add(piece); err != nil {
			return err
		}
	}
	return nil
}

func (o *output) Scanned(index int) error {
	o.numbers = append(o.numbers, len(o.doc.Pages)+1)
	return o.add(document.Page{Source: document.FromOCR, Scans: []document.Scan{{Path: o.path, Index: index}}})
}

func (o *output) add(page document.Page) error {
	if len(o.doc.Pages) >= o.limits.Pages {
		return o.stop(format.PastLimit("has more than %d pages", o.limits.Pages, "pages"))
	}
	page.Number, page.Member = len(o.doc.Pages)+1, o.member
	o.doc.Pages = append(o.doc.Pages, page)
	return o.stopped
}

func (o *output) spend(bytes int) error {
	if o.textBytes += int64(bytes); o.textBytes > o.limits.TextBytes {
		return o.stop(format.PastLimit("has more than %d bytes of text", o.limits.TextBytes, "text_bytes"))
	}
	return o.stopped
}

func (o *output) Attachment(name string, open format.Opener) error {
	path := o.nextPath()
	name = cmp.Or(label(name), fmt.Sprintf("attachment %d", o.embedded))
	child := &output{parse: o.parse, path: path, member: document.MemberPath(o.member, name)}
	if err := o.list(document.Member{Path: child.member}); err != nil {
		return err
	}
	pages, members, data := len(o.doc.Pages), len(o.doc.Members), len(o.doc.Data)
	var err error
	if len(path) > o.limits.Nesting {
		err = format.PastLimit("lies more than %d archives or attachments deep", o.limits.Nesting, "nesting")
	} else if err = o.reading(path); err == nil {
		err = o.unpack(name, open, func(file format.File) error {
			docType, err := child.read(file)
			o.doc.Members[members-1].Type = docType
			return err
		})
	}
	_ = o.reading(o.path) // It was let in before.
	if err != nil {
		// A member is read whole or not at all.
		o.doc.Pages, o.doc.Members, o.doc.Data = o.doc.Pages[:pages], o.doc.Members[:members], o.doc.Data[:data]
		o.doc.Members[members-1].Error = fault.From(err)
	}
	return o.stopped
}

// nextPath gives the next embedded file its place. Render counts in the same way.
func (o *output) nextPath() []int {
	o.embedded++
	return append(slices.Clone(o.path), o.embedded-1)
}

// list bounds members like pages, since a small archive can hold millions of empty ones.
func (o *output) list(member document.Member) error {
	if o.members++; o.members > o.limits.Pages {
		return o.stop(format.PastLimit("has more than %d members", o.limits.Pages, "pages"))
	}
	o.doc.Members = append(o.doc.Members, member)
	return o.stopped
}

// listFailure records a part without a name of its own that could not be read.
func (o *output) listFailure(name string, err error) error {
	return o.list(document.Member{Path: document.MemberPath(o.member, name), Error: fault.From(err)})
}

func (o *output) Datum(datum document.Datum) {
	if o.spend(len(datum.Path)+len(datum.Value)) == nil {
		datum.Path, datum.Value = document.Clean(datum.Path), document.Clean(datum.Value)
		o.data = append(o.data, datum)
	}
}
