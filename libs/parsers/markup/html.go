// Package markup reads HTML and XML. It follows no link and resolves no external entity.
package markup

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/charset"
	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// HTML reads web pages, and the tables that programs export under the name of a spreadsheet.
var HTML = format.Format{Name: "html", MIME: []string{"text/plain"}, Accepts: isHTML, Parse: parseHTML}

var (
	htmlPage     = regexp.MustCompile(`(?i)\A(?s:\s|<\?.*?>|<!--.*?-->)*<(!doctype\s+html|html)\b`)
	htmlFragment = regexp.MustCompile(`(?i)\A(?s:\s|<!--.*?-->)*<(head|body|meta|title|link|style|script|table|div|span|p|pre|br|h[1-6]|ul|ol|font|center|form|a|b|img)[\s>/]`)
	laterHTML    = regexp.MustCompile(`(?i)<(html|body)[\s>]`)
	anyTag       = regexp.MustCompile(`<[a-zA-Z!]`)
	// declaration matches an XML declaration, and both forms of the meta element.
	declaration = regexp.MustCompile(`(?i)<(?:\?xml[^>]*?encoding|meta[^>]*?charset)\s*=\s*["']?\s*([\w.:-]+)`)
)

func isHTML(file format.File) bool {
	head := strings.TrimSpace(charset.Head(file))
	switch {
	case file.HasExtension(".html", ".htm", ".xhtml") && anyTag.MatchString(head), htmlPage.MatchString(head):
		return true
	case file.HasExtension(".xml") || !strings.HasPrefix(head, "<") || strings.HasPrefix(head, "<?xml"):
		return false
	}
	return htmlFragment.MatchString(head) || laterHTML.MatchString(head)
}

// Declared returns the encoding that the start of an HTML or XML text claims, or "".
// A claim that can be read as ASCII disproves itself if it is UTF-16.
func Declared(head string) string {
	if match := declaration.FindStringSubmatch(head[:min(len(head), 4<<10)]); match != nil && !strings.HasPrefix(strings.ToLower(match[1]), "utf-16") {
		return match[1]
	}
	return ""
}

func parseHTML(file format.File, out format.Output) error {
	source, err := charset.Read(file, Declared(charset.Head(file)))
	if err != nil {
		return err
	}
	root, err := parseTree(source)
	if err != nil {
		return err
	}
	metadata, heading := describe(root)
	out.Metadata(metadata)
	pages := flow.New(out)
	if metadata.Title != heading {
		pages.Paragraph(metadata.Title)
	}
	(&renderer{pages: pages}).all(root)
	return pages.Close()
}

// selfClosed matches empty XHTML elements that an HTML parser would leave open, to swallow the page.
var selfClosed = regexp.MustCompile(`<(?:title|script|style|textarea|iframe)(?:\s[^<>]*)?/>`)

// WriteHTML adds a page's body to pages. Pictures, which may be nil, finds the picture for an
// address in the container that the page came in, and returns nil for any other address.
func WriteHTML(pages *flow.Builder, source string, pictures func(address string) format.Opener) error {
	root, err := parseTree(source)
	if err != nil {
		return err
	}
	(&renderer{pages: pages, pictures: pictures}).all(root)
	return pages.Err()
}

// Generated pages open these on every line and never close them. The text is the same without them.
var (
	inlineWrapper = regexp.MustCompile(`(?i)</?(font|span|a|b|i|u|em|strong|small|nobr)(\s[^<>]*)?>`)
	blockWrapper  = regexp.MustCompile(`(?i)</?(div|blockquote|center)(\s[^<>]*)?>`)
)

func parseTree(source string) (*html.Node, error) {
	if strings.HasPrefix(strings.TrimSpace(source), "<?xml") {
		source = selfClosed.ReplaceAllString(source, "")
	}
	parse := func(source string) (*html.Node, error) {
		return html.ParseWithOptions(strings.NewReader(source), html.ParseOptionEnableScripting(false))
	}
	// Any text is HTML, so the parser fails only at its bound on open elements.
	root, err := parse(source)
	if err != nil {
		root, err = parse(blockWrapper.ReplaceAllString(inlineWrapper.ReplaceAllString(source, ""), "<p>"))
	}
	if err != nil {
		return nil, fault.New(fault.TooLarge, "the page nests more than 512 elements; print it to PDF and send that")
	}
	return root, nil
}

// describe returns what the page says about itself, and its first heading.
func describe(root *html.Node) (metadata document.Metadata, heading string) {
	for node := range root.Descendants() {
		switch {
		case node.Namespace != "":
		case node.DataAtom == atom.Title && metadata.Title == "":
			metadata.Title = textOf(node)
		case node.DataAtom == atom.Meta && strings.EqualFold(attribute(node, "name"), "author"):
			metadata.Author = attribute(node, "content")
		case node.DataAtom == atom.H1 && heading == "":
			heading = textOf(node)
		}
	}
	return metadata, heading
}

func textOf(node *html.Node) string {
	var text strings.Builder
	for child := range node.Descendants() {
		if child.Type == html.TextNode {
			text.WriteString(child.Data)
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func attribute(node *html.Node, name string) string {
	value, _ := lookUp(node, name)
	return value
}

func lookUp(node *html.Node, name string) (string, bool) {
	for _, attribute := range node.Attr {
		if attribute.Key == name {
			return attribute.Val, true
		}
	}
	return "", false
}
