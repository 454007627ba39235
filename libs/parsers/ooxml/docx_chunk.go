package ooxml

import (
	"cmp"
	"io"
	"path"
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/charset"
	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/markup"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

// readChunk reads a part in another format, which Word imports on opening. HTML is often a fragment that only its
// content type tells from text, and is read in its place, which may be a cell. Anything else is a member, and so
// is HTML that cannot be read here, to be listed with its cause.
func (w *word) readChunk(name string) {
	kind, _, _ := strings.Cut(w.contentType(name), ";")
	if kind == "text/html" || kind == "application/xhtml+xml" {
		if source, ok := w.htmlSource(name); ok && markup.WriteHTML(w.flow, source, nil) == nil {
			w.flow.EndTable()
			return
		}
	}
	w.flow.Attachment(path.Base(name), w.pkg.Opener(name))
}

func (w *word) htmlSource(name string) (string, bool) {
	part, err := w.pkg.Open(name)
	if err != nil {
		return "", false
	}
	defer part.Close()
	data, err := io.ReadAll(io.LimitReader(part, flow.LongestBlock))
	if err != nil || len(data) == flow.LongestBlock {
		return "", false
	}
	source, err := charset.Decode(data, markup.Declared(string(data)))
	return source, err == nil
}

// contentType is what the package states for a part, or else for its extension.
func (w *word) contentType(name string) string {
	if w.contentTypes == nil {
		w.contentTypes = map[string]string{}
		// If the list is damaged, the bytes decide.
		_ = w.pkg.Scan("[Content_Types].xml", func(s *xmlscan.Scanner) {
			for range s.Children() {
				w.contentTypes[strings.ToLower(cmp.Or(s.Attr("PartName"), "."+s.Attr("Extension")))] = strings.ToLower(s.Attr("ContentType"))
			}
		})
	}
	name = strings.ToLower(path.Join("/", name))
	return cmp.Or(w.contentTypes[name], w.contentTypes[path.Ext(name)])
}
