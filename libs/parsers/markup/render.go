package markup

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/office"
)

// renderer turns a tree into blocks. It recurses no deeper than the parser lets elements nest.
type renderer struct {
	pages    *flow.Builder
	pictures func(address string) format.Opener
	line     line

	heading      int
	preformatted bool
	listDepth    int
	// inItem is set from the start of a list item until its first block, which takes the label.
	inItem bool
	label  string
}

func (r *renderer) all(root *html.Node) {
	r.children(root)
	r.endBlock()
}

func (r *renderer) children(node *html.Node) {
	for child := node.FirstChild; child != nil && r.pages.Err() == nil; child = child.NextSibling {
		r.node(child)
	}
}

func (r *renderer) node(node *html.Node) {
	switch {
	case node.Type == html.TextNode && r.preformatted:
		r.line.verbatim(node.Data)
	case node.Type == html.TextNode:
		r.line.write(shownText(node))
	case node.Type == html.ElementNode && node.Data != "ix:header": // That holds the machine's copy of a financial report.
		r.element(node)
	}
}

func (r *renderer) element(node *html.Node) {
	switch node.DataAtom {
	case atom.Script, atom.Style, atom.Title, atom.Template, atom.Iframe, atom.Noembed, atom.Noframes, atom.Datalist, atom.Rp, atom.Rt, atom.Del:
	case atom.Br:
		r.line.verbatim("\n")
	case atom.Img:
		r.picture(strings.TrimSpace(attribute(node, "src")))
	case atom.Input, atom.Select:
		r.line.write(" " + formValue(node) + " ")
	case atom.Table:
		r.table(node)
	case atom.Ul, atom.Ol, atom.Menu:
		r.list(node)
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		r.endBlock()
		r.heading = int(node.Data[1] - '0')
		r.block(node)
		r.heading = 0
	case atom.Pre, atom.Listing, atom.Plaintext, atom.Xmp:
		r.endBlock()
		outer := r.preformatted
		r.preformatted = true
		r.block(node)
		r.preformatted = outer
	case atom.P, atom.Div, atom.Li, atom.Dl, atom.Dt, atom.Dd, atom.Blockquote, atom.Hr, atom.Center, atom.Address,
		atom.Article, atom.Section, atom.Header, atom.Footer, atom.Nav, atom.Aside, atom.Main, atom.Figure, atom.Figcaption,
		atom.Form, atom.Fieldset, atom.Legend, atom.Textarea, atom.Details, atom.Summary, atom.Dialog,
		atom.Caption, atom.Tr, atom.Td, atom.Th:
		r.block(node)
	case atom.Sup:
		from := len(r.line.text)
		r.children(node)
		r.line.text = office.Raise(r.line.text, from)
	default:
		r.inline(node)
	}
}

func (r *renderer) inline(node *html.Node) {
	switch {
	case isBlock(node):
		r.block(node)
	case node.DataAtom == atom.Button || node.DataAtom == atom.Label || node.Namespace == "svg" && node.Data == "text" || isCell(node):
		r.line.write(" ")
		r.children(node)
		r.line.write(" ")
	default:
		r.children(node)
	}
}

func (r *renderer) block(node *html.Node) {
	r.endBlock()
	r.children(node)
	r.endBlock()
}

func (r *renderer) endBlock() {
	switch text := r.line.take(); {
	case text == "":
	case r.inItem:
		r.pages.Item(r.listDepth-1, r.label, text)
		r.inItem = false
	case r.heading > 0:
		r.pages.Heading(r.heading, strings.TrimSpace(text))
	case r.preformatted:
		r.pages.Code(text)
	default:
		r.pages.Paragraph(strings.TrimSpace(text))
	}
}

func (r *renderer) list(list *html.Node) {
	r.endBlock()
	r.listDepth++
	number := numberAttribute(list, "start", 1)
	for child := range list.ChildNodes() {
		if child.DataAtom != atom.Li {
			r.node(child)
			continue
		}
		r.endBlock()
		r.inItem, r.label = true, ""
		if number = numberAttribute(child, "value", number); list.DataAtom == atom.Ol {
			r.label = listNumerals[attribute(list, "type")].Format(number) + "."
		}
		r.block(child)
		r.inItem = false
		number++
	}
	r.endBlock()
	r.listDepth--
}

// listNumerals maps a list's type attribute.
var listNumerals = map[string]office.Numerals{"a": office.LowerLetter, "A": office.UpperLetter, "i": office.LowerRoman, "I": office.UpperRoman}

func numberAttribute(node *html.Node, name string, fallback int) int {
	if text := attribute(node, name); text != "" {
		if number, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
			return number
		}
	}
	return fallback
}

// picture offers a picture that came with the page, in its address or in its container.
func (r *renderer) picture(address string) {
	var open format.Opener
	if kind, data, ok := strings.Cut(address, ";base64,"); ok && strings.HasPrefix(kind, "data:image/") {
		if !strings.HasPrefix(kind, "data:image/svg") {
			open = office.Base64(data)
		}
	} else if r.pictures != nil {
		open = r.pictures(address)
	}
	if open != nil {
		r.line.write(r.pages.Picture(open))
	}
}

// formValue is what a form control shows.
func formValue(control *html.Node) string {
	if control.DataAtom == atom.Select {
		var first string
		var selected []string
		for option := range control.Descendants() {
			if option.DataAtom == atom.Option {
				first = cmp.Or(first, textOf(option))
				if _, ok := lookUp(option, "selected"); ok {
					selected = append(selected, textOf(option))
				}
			}
		}
		return cmp.Or(strings.Join(selected, ", "), first)
	}
	switch strings.ToLower(attribute(control, "type")) {
	case "hidden", "password", "image", "file":
		return ""
	case "checkbox", "radio":
		_, checked := lookUp(control, "checked")
		return office.CheckBox(checked)
	default:
		return attribute(control, "value")
	}
}
