package ofd

import (
	"errors"
	"strings"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/layout"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

const deepestTag = 32

// tags are the names that a document gives to pieces of its text, such as an invoice's total.
type tags struct {
	list []tag
	// objects maps the ID of each text object to the tags that refer to it.
	objects map[string][]int
}

type tag struct {
	path string
	// pieces holds the text of each object, in the tag's order, once its page has been read.
	ids, pieces []string
	page        int
	box         layout.Rect
	fractions   document.Box
}

func (d *doc) readTags() (*tags, error) {
	var index struct {
		Locations []string `xml:"CustomTag>FileLoc"`
	}
	t := &tags{objects: map[string][]int{}}
	base, err := d.readIndex(d.Tags, &index)
	for _, location := range index.Locations {
		if part := d.locate(base, location); err == nil && d.Has(part) {
			err = d.Scan(part, func(s *xmlscan.Scanner) { t.read(s, s.Name(), 0) })
		}
	}
	return t, err
}

func (t *tags) read(s *xmlscan.Scanner, path string, depth int) {
	if depth > deepestTag {
		s.Stop(errors.New("tags nest too deeply"))
	}
	var ids []string
	for name := range s.Children() {
		if name == "ObjectRef" {
			ids = append(ids, strings.TrimSpace(s.Text()))
		} else {
			t.read(s, path+"/"+name, depth+1)
		}
	}
	for _, id := range ids {
		if users := t.objects[id]; len(users) == 0 || users[len(users)-1] != len(t.list) {
			t.objects[id] = append(users, len(t.list))
		}
	}
	if ids != nil {
		t.list = append(t.list, tag{path: path, ids: ids, pieces: make([]string, len(ids))})
	}
}

// place gives the tags what they refer to on a page.
func (t *tags) place(p *page, number int) {
	done := map[int]bool{}
	for id := range p.texts {
		for _, at := range t.objects[id] {
			if done[at] {
				continue
			}
			done[at] = true
			tag := &t.list[at]
			for i, id := range tag.ids {
				found, ok := p.texts[id]
				if !ok {
					continue
				}
				if tag.pieces[i] = found.text; tag.page == 0 {
					tag.page, tag.box = number, found.box
				}
				if tag.page == number {
					tag.box = tag.box.Union(found.box)
					tag.fractions = tag.box.Fractions(p.Width, p.Height)
				}
			}
		}
	}
}

func (t *tags) report(out format.Output) {
	for _, tag := range t.list {
		if tag.page > 0 {
			out.Datum(document.Datum{Path: tag.path, Value: strings.Join(tag.pieces, ""), Page: tag.page, Box: tag.fractions})
		}
	}
}
