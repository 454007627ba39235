// Package ooxml reads Word, Excel and PowerPoint files in Office Open XML. It goes by local
// names, which the Transitional and Strict forms and the macro and template variants share.
package ooxml

import (
	"compress/gzip"
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/metafile"
	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/ole"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
	"github.com/docmesh/docmesh/libs/parsers/zipdoc"
)

const mimePrefix = "application/vnd.openxmlformats-officedocument."

// The formats of this package.
var (
	DOCX = newFormat("docx", "wordprocessingml.document", "word/document.xml", readDocument)
	XLSX = newFormat("xlsx", "spreadsheetml.sheet", "xl/workbook.xml", readWorkbook)
	PPTX = newFormat("pptx", "presentationml.presentation", "ppt/presentation.xml", readPresentation)
)

// reader is what the three formats share while they read one file. It keeps the first error.
type reader struct {
	pkg    *zipdoc.Package
	flow   *flow.Builder
	limits format.Limits
	err    error
	// visited holds the parts that are read once however often they are referred to.
	visited map[string]bool
	// objects are the embedded files, which follow the document's own pages.
	objects []string
	// textBox reads the content of a Word text box.
	textBox func(*xmlscan.Scanner, *part)
}

// part is a part's name and what it refers to inside the package.
type part struct {
	name      string
	relations []relation
	targets   map[string]string
}

type relation struct{ kind, target string }

func newFormat(name, mime, usualMain string, read func(*reader, *part)) format.Format {
	return format.Format{Name: name, MIME: []string{mimePrefix + mime}, Parse: func(file format.File, out format.Output) error {
		pkg, err := zipdoc.Open(file)
		if err != nil {
			return err
		}
		r := &reader{pkg: pkg, flow: flow.New(out), limits: file.Limits, visited: map[string]bool{}}
		root := r.openPart("")
		main := root.related("officeDocument")
		if !pkg.Has(main) {
			main = usualMain
		}
		out.Metadata(r.metadata(root.related("core-properties")))
		read(r, r.openPart(main))
		for _, object := range r.objects {
			if r.err == nil {
				ole.AttachFile(r.flow, path.Base(object), pkg.Opener(object))
			}
		}
		if r.err != nil {
			return r.err
		}
		return r.flow.Close()
	}}
}

// openPart reads a part's relationships. Those to addresses and files outside are left out.
func (r *reader) openPart(name string) *part {
	p := &part{name: name, targets: map[string]string{}}
	folder, base := path.Split(name)
	r.scanIfThere(folder+"_rels/"+base+".rels", func(s *xmlscan.Scanner) {
		for range s.Children() {
			if s.Attr("TargetMode") == "External" {
				continue
			}
			target := zipdoc.Resolve(name, s.Attr("Target"))
			if unescaped, err := url.PathUnescape(target); err == nil && !r.pkg.Has(target) {
				target = unescaped
			}
			p.targets[s.Attr("Id")] = target
			p.relations = append(p.relations, relation{path.Base(s.Attr("Type")), target})
		}
	})
	return p
}

// all returns the parts that p refers to in one way, named by the last word of the relationship's type.
func (p *part) all(kind string) []string {
	var targets []string
	for _, relation := range p.relations {
		if strings.EqualFold(relation.kind, kind) {
			targets = append(targets, relation.target)
		}
	}
	return targets
}

// related returns the first of all, or "".
func (p *part) related(kind string) string {
	if targets := p.all(kind); len(targets) > 0 {
		return targets[0]
	}
	return ""
}

// target returns the part that an attribute of the current element refers to, or "".
func (p *part) target(s *xmlscan.Scanner, attribute string) string {
	return p.targets[s.PrefixedAttr(attribute)]
}

func (r *reader) scan(name string, read func(*xmlscan.Scanner)) {
	if r.err == nil {
		r.fail(r.pkg.Scan(name, read))
	}
}

func (r *reader) scanIfThere(name string, read func(*xmlscan.Scanner)) {
	if r.pkg.Has(name) {
		r.scan(name, read)
	}
}

// scanOnce reads a part that others refer to, with its own relationships.
func (r *reader) scanOnce(name string, read func(*xmlscan.Scanner, *part)) {
	if r.pkg.Has(name) && r.firstVisit(name) {
		p := r.openPart(name)
		r.scan(name, func(s *xmlscan.Scanner) { read(s, p) })
	}
}

func (r *reader) firstVisit(name string) bool {
	first := !r.visited[name]
	r.visited[name] = true
	return first
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// metadata is left empty if its part is damaged, which costs no text.
func (r *reader) metadata(name string) (metadata document.Metadata) {
	fields := map[string]*string{
		"title": &metadata.Title, "creator": &metadata.Author, "created": &metadata.Created, "modified": &metadata.Modified,
	}
	_ = r.pkg.Scan(name, func(s *xmlscan.Scanner) {
		for element := range s.Children() {
			if field := fields[element]; field != nil {
				*field = s.Text()
			}
		}
	})
	return metadata
}

// picture returns what stands for a picture in the text.
func (r *reader) picture(name string) string {
	if name == "" {
		return ""
	}
	open := r.pkg.Opener(name)
	switch strings.ToLower(path.Ext(name)) {
	case ".emf", ".wmf":
		return metafile.Inline(r.flow, open)
	case ".emz", ".wmz":
		return metafile.Inline(r.flow, func() (io.ReadCloser, error) {
			packed, err := open()
			if err != nil {
				return nil, err
			}
			unpacked, err := gzip.NewReader(packed)
			if err != nil {
				return nil, office.Damaged("a picture cannot be unpacked")
			}
			return unpacked, nil
		})
	}
	return r.flow.Picture(open)
}

func (r *reader) embed(name string) {
	if name != "" && r.firstVisit(name) {
		r.objects = append(r.objects, name)
	}
}

// alternative reads the first form of content that is stored in several, for programs of different ages.
func alternative(s *xmlscan.Scanner, read func()) {
	first := true
	for range s.Children() {
		if first {
			read()
		}
		first = false
	}
}

// isOn reads a switch, which is on unless its attribute says otherwise.
func isOn(s *xmlscan.Scanner, attribute string) bool {
	value := string(s.RawAttr(attribute))
	return value != "0" && value != "false" && value != "off"
}

// isSet reads an attribute that is off by default.
func isSet(s *xmlscan.Scanner, attribute string) bool {
	return len(s.RawAttr(attribute)) > 0 && isOn(s, attribute)
}

// isSuperscript reads a vertAlign element.
func isSuperscript(s *xmlscan.Scanner) bool { return string(s.RawAttr("val")) == "superscript" }
