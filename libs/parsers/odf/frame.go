package odf

import (
	"cmp"
	"path"
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/metafile"
	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

// readFrame writes a text box, a table or an embedded document, and returns what stands for
// a picture or a formula. The later children of a frame are other forms of its first.
func (r *reader) readFrame(s *xmlscan.Scanner) (inline string) {
	inTitle := r.inTitle
	r.inTitle = s.Attr("class") == "title"
	picture, done := "", false
	for name := range s.Children() {
		source := r.inside(s.Attr("href"))
		switch {
		case done:
		case name == "text-box" || name == "table":
			r.apart(func() { r.readBlock(s, name) })
			done = true
		case name == "object":
			inline, done = r.readObject(s, source)
		case name == "object-ole" && r.pkg.Has(source) && !r.visited[source]:
			r.visited[source], r.objects = true, append(r.objects, source)
		case name == "image":
			if r.pkg.Has(source) && (picture == "" || path.Ext(picture) == ".svg") {
				picture = source
			}
			for content := range s.Children() {
				if content != "binary-data" {
					r.apart(func() { r.readBlock(s, content) })
				} else if !done {
					inline, done = metafile.Inline(r.flow, office.Base64(s.Text())), true
				}
			}
		}
	}
	r.inTitle = inTitle
	switch extension := strings.ToLower(path.Ext(picture)); {
	case picture == "":
		return inline
	case extension == ".emf" || extension == ".wmf" || extension == "":
		return metafile.Inline(r.flow, r.pkg.Opener(picture))
	}
	return r.flow.Picture(r.pkg.Opener(picture))
}

// inside returns the part that a reference names. An address or a path outside the package names none.
func (r *reader) inside(reference string) string {
	if reference = strings.TrimPrefix(reference, "#"); reference == "" {
		return ""
	}
	return path.Join(r.folder, reference)
}

// readObject writes an embedded chart, sheet or text, or returns a formula as it was typed.
// The object is in a folder of the package or, in a flat file, inside the current element.
func (r *reader) readObject(s *xmlscan.Scanner, folder string) (formula string, found bool) {
	outer := r.folder
	defer func() { r.folder = outer }()
	r.folder = cmp.Or(folder, ".")
	if folder == "" {
		for range s.Children() {
			formula, found = r.readEmbedded(s), true
		}
		return formula, found
	}
	content := folder + "/content.xml"
	if !r.pkg.Has(content) || r.visited[content] {
		return "", false
	}
	r.visited[content] = true
	s.Stop(r.pkg.Scan(content, func(object *xmlscan.Scanner) { formula = r.readEmbedded(object) }))
	return formula, true
}

// readEmbedded reads the root element of an object.
func (r *reader) readEmbedded(s *xmlscan.Scanner) (formula string) {
	if s.Name() != "math" {
		for name := range s.Children() {
			if name == "body" {
				r.apart(func() { r.readBlock(s, name) })
			}
		}
		return ""
	}
	typed := ""
	for name := range s.Descendants() {
		switch name {
		case "annotation":
			typed = s.Text()
		case "mi", "mo", "mn", "mtext":
			formula += s.Text()
		}
	}
	return cmp.Or(typed, formula)
}
