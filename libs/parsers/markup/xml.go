package markup

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/parsers/charset"
	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/office"
)

// XML reads the text of elements, one a line, and attributes as "name: value".
var XML = format.Format{Name: "xml", MIME: []string{"text/plain"}, Accepts: isXML, Parse: parseXML}

// dataBytes is the size up to which a file's values are also offered to field rules, as an electronic invoice's are.
const dataBytes = 4 << 20

var (
	xmlDeclaration = regexp.MustCompile(`\A\s*<\?xml\s[^>]*>`)
	rootElement    = regexp.MustCompile(`\A(?s:\s|<!--.*?-->|<!DOCTYPE[^>]*>)*<([\pL_][\pL\d_.:-]*)(\s[^>]*)?>`)
	// Only short entities without references of their own are expanded, so a file cannot multiply itself.
	simpleEntity = regexp.MustCompile(`<!ENTITY\s+([\w.-]+)\s+["']([^"'&<]{0,200})["']`)
)

// isXML without a declaration needs more than a first "<", with which plain text may start too.
func isXML(file format.File) bool {
	head := charset.Head(file)
	if xmlDeclaration.MatchString(head) {
		return true
	}
	root := rootElement.FindStringSubmatch(head)
	if root == nil || file.HasExtension(".txt") {
		return false
	}
	tail := make([]byte, min(file.Size(), 256))
	n, _ := file.ReadAt(tail, file.Size()-int64(len(tail))) // What is not read matches nothing.
	return file.HasExtension(".xml") || strings.Contains(root[2], "xmlns") ||
		strings.HasSuffix(strings.TrimSpace(strings.ReplaceAll(string(tail[:n]), "\x00", "")), "</"+root[1]+">")
}

func parseXML(file format.File, out format.Output) error {
	source, err := charset.Read(file, Declared(charset.Head(file)))
	if err != nil {
		return err
	}
	source = document.Clean(source[len(xmlDeclaration.FindString(source[:min(len(source), 1<<10)])):])
	head := source[:min(len(source), 4<<10)]
	decoder := xml.NewDecoder(strings.NewReader(source))
	decoder.Strict, decoder.Entity = false, maps.Clone(xml.HTMLEntity)
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for _, entity := range simpleEntity.FindAllStringSubmatch(head, -1) {
		decoder.Entity[entity[1]] = entity[2]
	}

	pages := flow.New(out)
	general := &xmlText{pages: pages}
	var sink xmlSink = general
	isOffice := officeNamespace.MatchString(head)
	if isOffice {
		sink = &officeText{pages: pages}
	}
	if err := feed(decoder, sink, pages); err != nil {
		return err
	}
	for _, file := range general.files {
		if len(bytes.TrimSpace(file.base64)) > 0 {
			pages.Attachment(file.name, office.Base64(string(file.base64)))
		}
	}
	if err := pages.Close(); err != nil || isOffice || len(source) > dataBytes {
		return err
	}
	return out.DataXML(strings.NewReader(source))
}

type xmlSink interface {
	start(xml.StartElement)
	text(string)
	end(name string)
}

func feed(decoder *xml.Decoder, sink xmlSink, pages *flow.Builder) error {
	for pages.Err() == nil {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			sink.end("") // Text may follow the root element.
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			sink.start(token)
		case xml.CharData:
			sink.text(string(token))
		case xml.EndElement:
			sink.end(token.Name.Local)
		}
	}
	return pages.Err()
}

// xmlText reads XML of any vocabulary. Elements inside running text stay in its line.
type xmlText struct {
	pages *flow.Builder
	line  line
	depth int
	// running is the depth of the element whose text is in line, or 0.
	running int
	// files are the attachments of an electronic invoice, and inFile is set while the last is open.
	files  []xmlFile
	inFile bool
}

type xmlFile struct {
	name   string
	base64 []byte
}

func (x *xmlText) start(element xml.StartElement) {
	// UBL and the Cross Industry Invoice both name such elements so.
	if x.inFile = strings.HasSuffix(element.Name.Local, "BinaryObject"); x.inFile {
		x.files = append(x.files, xmlFile{name: xmlAttribute(element, "filename")})
	}
	if x.depth++; x.running > 0 {
		return
	}
	for _, attribute := range element.Attr {
		name := attribute.Name
		isPlumbing := name.Local == "xmlns" || name.Space == "xmlns" || strings.HasPrefix(name.Space, "http://www.w3.org/")
		if !isPlumbing && strings.TrimSpace(attribute.Value) != "" {
			x.pages.Paragraph(name.Local + ": " + attribute.Value)
		}
	}
}

func (x *xmlText) text(text string) {
	if x.inFile {
		file := &x.files[len(x.files)-1]
		file.base64 = append(file.base64, text...)
		return
	}
	if x.running == 0 && strings.TrimSpace(text) != "" {
		x.running = x.depth
	}
	x.line.write(text)
}

func (x *xmlText) end(string) {
	if x.depth <= x.running {
		x.pages.Paragraph(x.line.take())
		x.running = 0
	}
	x.depth, x.inFile = x.depth-1, false
}

// officeNamespace marks the single-file XML of Word and Excel, which business systems export as .doc and .xls.
var officeNamespace = regexp.MustCompile(`xmlns(:\w+)?=["'](urn:schemas-microsoft-com:office:spreadsheet|http://schemas\.microsoft\.com/office/(word/2003/wordml|2006/xmlPackage))["']`)

// officeText keeps the paragraphs, tables and pictures of such a file, and none of its styling.
type officeText struct {
	pages *flow.Builder
	line  []byte
	// rows holds the cells so far of each open row; inside counts the open elements that hold text.
	rows      [][]string
	inside    int
	isPicture bool
}

func (o *officeText) start(element xml.StartElement) {
	switch element.Name.Local {
	case "t", "Data":
		o.inside++
	case "tab", "br":
		o.line = append(o.line, ' ')
	case "Worksheet":
		o.pages.Break()
		o.pages.Heading(2, xmlAttribute(element, "Name"))
	case "part", "binData":
		name := xmlAttribute(element, "name")
		o.isPicture = strings.HasPrefix(name, "wordml://") || strings.Contains(name, "/media/")
	case "tr", "Row":
		o.rows = append(o.rows, nil)
	case "tc", "Cell":
		if last := len(o.rows) - 1; last >= 0 {
			column, _ := strconv.Atoi(xmlAttribute(element, "Index")) // Without one, the cell is the next.
			for len(o.rows[last]) < min(column-1, maxPadding) {
				o.rows[last] = append(o.rows[last], "")
			}
		}
		o.pages.Capture()
	}
}

func (o *officeText) text(text string) {
	if o.isPicture && strings.TrimSpace(text) != "" {
		o.line = append(o.line, o.pages.Picture(office.Base64(text))...)
	} else if o.inside > 0 {
		o.line = append(o.line, text...)
	}
}

func (o *officeText) end(name string) {
	last := len(o.rows) - 1
	switch name {
	case "t":
		o.inside--
	case "binData":
		o.isPicture = false
	case "Data":
		o.inside--
		fallthrough
	case "p", "part":
		o.pages.Paragraph(strings.TrimSpace(string(o.line)))
		o.line, o.isPicture = o.line[:0], false
	case "tc", "Cell":
		if text := o.pages.Captured(); last >= 0 {
			o.rows[last] = append(o.rows[last], text)
		} else {
			o.pages.Paragraph(text)
		}
	case "tr", "Row":
		o.pages.Row(o.rows[last])
		o.rows = o.rows[:last]
	}
}

func xmlAttribute(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}
