// Package odf reads OpenDocument texts, spreadsheets and presentations, which share one vocabulary.
package odf

import (
	"cmp"
	"strings"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/ole"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
	"github.com/docmesh/docmesh/libs/parsers/zipdoc"
)

const mimePrefix = "application/vnd.oasis.opendocument."

// The formats of this package.
var (
	ODT = format.Format{Name: "odt", MIME: []string{mimePrefix + "text", mimePrefix + "text-master", mimePrefix + "text-web"}, Parse: parse}
	ODS = format.Format{Name: "ods", MIME: []string{mimePrefix + "spreadsheet"}, Parse: parse}
	ODP = format.Format{Name: "odp", MIME: []string{mimePrefix + "presentation"}, Parse: parse}
)

// reader reads one file. Errors end the Scanner that is being read.
type reader struct {
	pkg  *zipdoc.Package
	flow *flow.Builder
	styles
	lists

	// folder holds the document that is being read: an embedded one, or "".
	folder  string
	visited map[string]bool
	objects []string
	// controls holds the values of form controls by their ids.
	controls map[string]string
	// deletions holds the ids of tracked deletions, and deleting is set between the marks of one.
	deletions map[string]bool
	deleting  bool
	// notes are the footnotes and comments that wait for the end of the text, slide or sheet.
	notes []string

	text []byte
	// role is that of the next paragraph.
	role       office.Role
	inTitle    bool
	inMaster   bool
	breakAfter bool
}

func newReader(pkg *zipdoc.Package, out format.Output) *reader {
	return &reader{
		pkg: pkg, flow: flow.New(out), styles: newStyles(), lists: newLists(),
		visited: map[string]bool{}, controls: map[string]string{}, deletions: map[string]bool{},
	}
}

func parse(file format.File, out format.Output) error {
	if isFlat(file) {
		return parseFlat(file, out)
	}
	pkg, err := zipdoc.Open(file)
	if err != nil {
		return err
	}
	if isEncrypted(pkg) {
		return office.Protected()
	}
	// Metadata is left empty if its part is damaged, which costs no text.
	_ = pkg.Scan("meta.xml", func(s *xmlscan.Scanner) {
		for range s.Children() {
			out.Metadata(readMetadata(s))
		}
	})
	r := newReader(pkg, out)
	if pkg.Has("styles.xml") {
		if err := pkg.Scan("styles.xml", r.readBlocks); err != nil {
			return err
		}
	}
	if err := pkg.Scan("content.xml", r.readBlocks); err != nil {
		return err
	}
	for _, object := range r.objects {
		ole.AttachFile(r.flow, object, pkg.Opener(object))
	}
	return r.flow.Close()
}

func isEncrypted(pkg *zipdoc.Package) (encrypted bool) {
	// A file can be read without its manifest, and with an encrypted part it fails later.
	_ = pkg.Scan("META-INF/manifest.xml", func(s *xmlscan.Scanner) {
		for name := range s.Descendants() {
			encrypted = encrypted || name == "encryption-data"
		}
	})
	return encrypted
}

func readMetadata(s *xmlscan.Scanner) document.Metadata {
	values := map[string]string{}
	for name := range s.Children() {
		values[name] = s.Text()
	}
	date := func(name string) string {
		toTheSecond, _, _ := strings.Cut(values[name], ".")
		return toTheSecond
	}
	return document.Metadata{
		Title: values["title"], Author: cmp.Or(values["initial-creator"], values["creator"]),
		Created: date("creation-date"), Modified: date("date"),
	}
}

func (r *reader) readBlocks(s *xmlscan.Scanner) {
	for name := range s.Children() {
		r.readBlock(s, name)
	}
}

func (r *reader) readBlock(s *xmlscan.Scanner, name string) {
	switch name {
	case "p", "h":
		r.readParagraph(s)
	case "list":
		r.readList(s)
	case "numbered-paragraph":
		r.readNumberedParagraph(s)
	case "table":
		r.readTable(s, false)
	case "frame":
		r.flow.Paragraph(r.readFrame(s))
	case "control":
		r.flow.Paragraph(r.controls[s.Attr("control")])
	case "annotation":
		r.notes = append(r.notes, r.capture(s))
	case "soft-page-break":
		r.flow.Break()
	case "change-start", "change-end":
		r.markChange(s)
	case "tracked-changes":
		r.readChanges(s)
	case "forms":
		r.readForms(s)
	case "styles", "automatic-styles":
		if r.folder == "" {
			r.readStyles(s)
		}
	case "master-page":
		r.readMaster(s)
	case "body":
		for kind := range s.Children() {
			r.readBody(s, kind)
		}
	case "font-face-decls":
		r.readFonts(s)
	case "handout-master", "scripts", "content-validations", "dde-links":
	default:
		r.readBlocks(s)
	}
}

func (r *reader) readBody(s *xmlscan.Scanner, kind string) {
	switch {
	case r.folder != "":
		r.readBlocks(s)
	case kind == "spreadsheet":
		for name := range s.Children() {
			if name == "table" {
				r.readSheet(s)
			}
		}
	case kind == "presentation":
		for name := range s.Children() {
			r.readSlide(s, name)
		}
	default:
		r.writeMargins(r.allMasters, header)
		r.readBlocks(s)
		r.writeNotes()
		r.writeMargins(r.allMasters, footer)
	}
}

func (r *reader) readSheet(s *xmlscan.Scanner) {
	used := []*master{r.masters[r.style("table", s.Attr("style-name")).master]}
	r.flow.Break()
	r.flow.Heading(1, s.Attr("name"))
	r.readTable(s, true)
	r.writeNotes()
	r.writeMargins(used, header)
	r.writeMargins(used, footer)
}

func (r *reader) readSlide(s *xmlscan.Scanner, name string) {
	switch name {
	case "header-decl", "footer-decl":
		r.notes = append(r.notes, s.Text())
	case "page":
		used := []*master{r.masters[s.Attr("master-page-name")]}
		r.readBlocks(s)
		r.writeMargins(used, shapes)
		r.writeNotes()
		r.flow.EndPage()
	}
}

func (r *reader) writeNotes() {
	for _, note := range r.notes {
		r.flow.Paragraph(note)
	}
	r.notes = nil
}

func (r *reader) capture(s *xmlscan.Scanner) string {
	r.flow.Capture()
	r.apart(func() { r.readBlocks(s) })
	return r.flow.Captured()
}

// apart reads content that is no part of the list or the paragraph around it.
func (r *reader) apart(read func()) {
	role, open, breakAfter := r.role, r.open, r.breakAfter
	r.role, r.open, r.breakAfter = office.Role{}, openList{}, false
	read()
	r.role, r.open, r.breakAfter = role, open, breakAfter
}

// readChanges skips the deleted text that is kept here, and notes the deletions that are kept in place.
func (r *reader) readChanges(s *xmlscan.Scanner) {
	for range s.Children() {
		id := s.Attr("id")
		for kind := range s.Children() {
			r.deletions[id] = r.deletions[id] || kind == "deletion"
		}
	}
}

func (r *reader) markChange(s *xmlscan.Scanner) {
	if r.deletions[s.Attr("change-id")] {
		r.deleting = s.Name() == "change-start"
	}
}

func (r *reader) readForms(s *xmlscan.Scanner) {
	id := ""
	for name := range s.Descendants() {
		id = cmp.Or(s.Attr("id"), id)
		switch name {
		case "checkbox", "radio":
			checked := s.Attr("current-state") == "checked" || s.Attr("current-selected") == "true"
			r.controls[id] = office.CheckBox(checked) + s.Attr("label")
		case "option":
			if s.Attr("current-selected") == "true" {
				r.controls[id] = flow.Labelled(r.controls[id], s.Attr("label"))
			}
		case "text", "textarea", "formatted-text", "number", "date", "time", "combobox", "fixed-text":
			r.controls[id] = cmp.Or(s.Attr("current-value"), s.Attr("value"), s.Attr("label"))
		}
	}
}
