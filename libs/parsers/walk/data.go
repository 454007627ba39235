package walk

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/docmesh/docmesh/libs/document"
)

// maxDataDepth keeps paths, which repeat every ancestor's name, from growing with the square of the file.
const maxDataDepth = 100

// DataXML lists a damaged part and goes on, because the pages say the same to a reader.
func (o *output) DataXML(source io.Reader) error {
	before := len(o.data)
	if err := o.guard("XML", func() error { return o.flatten(&meter{source: source, walk: &o.walk}) }); err != nil {
		o.data = o.data[:before]
		return o.listFailure("embedded data", err)
	}
	return nil
}

func (o *output) flatten(source io.Reader) error {
	decoder := xml.NewDecoder(transform.NewReader(source, unicode.BOMOverride(encoding.Nop.NewDecoder())))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return input, nil // The byte order mark has dealt with it.
		}
		return charset.NewReaderLabel(label, input)
	}
	var names []string
	var text []byte
	for o.stopped == nil {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if names, text = append(names, token.Name.Local), text[:0]; len(names) > maxDataDepth {
				return errors.New("elements nest too deeply")
			}
			for _, attribute := range token.Attr {
				if attribute.Name.Space != "xmlns" && attribute.Name.Local != "xmlns" {
					o.Datum(document.Datum{Path: strings.Join(names, "/") + "/@" + attribute.Name.Local, Value: attribute.Value})
				}
			}
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement:
			if value := strings.TrimSpace(string(text)); value != "" {
				o.Datum(document.Datum{Path: strings.Join(names, "/"), Value: value})
			}
			names, text = names[:len(names)-1], text[:0]
		}
	}
	return o.stopped
}
