package markup_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/markup"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
	"github.com/docmesh/docmesh/libs/parsers/picture"
	"github.com/docmesh/docmesh/libs/parsers/plain"
)

var formats = []format.Format{markup.HTML, markup.XML, plain.Text, picture.PNG}

func parse(t *testing.T, source string) *document.Document {
	t.Helper()
	return parsertest.Parse(t, parsertest.File([]byte(source)), formats...)
}

const page = `<!DOCTYPE html><title>Order</title><meta name=author content=Ann><style>p{color:red}</style>
<h1>Order</h1><script>alert("x")</script>
<ol start=3><li>one<ul><li><p>inner</ul><li>two</ol>
<table><caption>Items</caption><tr><th rowspan=2>a<th colspan=2>b<tr><td>c<td><p>d<p>e</table><pre>x  y</pre>`

func TestHTMLStructure(t *testing.T) {
	doc := parse(t, page)
	assert.Equal(t, document.Metadata{Title: "Order", Author: "Ann", PageCount: 1}, doc.Metadata)
	assert.Equal(t, "Order\n3. one\n• inner\n4. two\nItems\na\tb\n\tc\td e\nx  y", doc.Text())
	assert.Equal(t, "# Order\n\n3. one\n   - inner\n4. two\n\nItems\n\n| a | b | |\n| --- | --- | --- |\n|  | c | d<br>e |\n\n```\nx  y\n```", doc.Markdown())
}

const sheet = `<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Styles><Style ss:ID="s1"/></Styles><Worksheet ss:Name="May"><Table>
<Row><Cell><Data ss:Type="String">a</Data></Cell><Cell ss:Index="3"><Data>7</Data></Cell></Row></Table></Worksheet></Workbook>`

func TestTypeAndText(t *testing.T) {
	for name, test := range map[string]struct{ source, docType, text string }{
		"spaces":                 {"<p>in<b>line</b>\n  text&nbsp;here<br> 合同\n条款", "html", "inline text here\n合同条款"},
		"superscripts":           {"<p>$19<sup>99</sup> 1<sup>st</sup> 2020<sup>[1]</sup> 5 <sup>2</sup>", "html", "$19⁹⁹ 1st 2020[1] 5 2"},
		"tracked changes":        {"<p>pay <del>100</del><ins>200</ins>", "html", "pay 200"},
		"symbol fonts":           {`<p><font face=WINGDINGS><b>&#254;</b></font>yes <span style='font-family:"Wingdings 2", serif'>R&nbsp;</span>no <font face=Symbol>a word</font>`, "html", "☑yes ☑ no a word"},
		"spans that styles part": {`<div style="display: flex"><span>Qty 2</span><b>30.00</b></div><p><span style="DISPLAY:block !important">Street 1</span><span>101</span><span>15</span>`, "html", "Qty 2 30.00\nStreet 1\n10115"},
		"a layout table":         {"<table><tr><td>menu<td><table><tr><td>a<td>b</table></table>", "html", "menu\na\tb"},
		"filled forms":           {"<form>Name<input value=Ann><input type=hidden value=x><input type=checkbox checked><select><option>a<option selected>b</select>", "html", "Name Ann ☒ b"},
		"a declared charset":     {"<html><meta charset=windows-1251><p>\xd1\xf7\xb8\xf2", "html", "Счёт"},
		"no declaration":         {"<html><p>\xb2\xc9\xb9\xba\xba\xcf\xcd\xac", "html", "采购合同"},
		"tags never closed":      {strings.Repeat("<div><font>a", 600), "html", strings.Repeat("a\n", 599) + "a"},
		"text after the root":    {"<?xml version='1.0'?><a>one</a> two", "xml", "one\ntwo"},
		"XHTML":                  {`<?xml version="1.0"?><html><head><title/><script src="a.js"/></head><body>text</body></html>`, "html", "text"},
		"XML":                    {`<order id="7" xmlns="urn:x"><item>nut</item> <note>a <b>big</b> one &amp; <![CDATA[<more>]]></note></order>`, "xml", "id: 7\nnut\na big one & <more>"},
		"XML in GBK":             {"<?xml version='1.0' encoding='GBK'?><a>\xba\xcf\xcd\xac</a>", "xml", "合同"},
		"a simple entity":        {`<?xml version="1.0"?><!DOCTYPE a [<!ENTITY co "Acme"><!ENTITY two "&co;&co;">]><a>&co; &two;</a>`, "xml", "Acme &two;"},
		"Excel's XML":            {sheet, "xml", "May\na\t\t7"},
		"Word's XML": {`<?xml version="1.0"?><w:wordDocument xmlns:w="http://schemas.microsoft.com/office/word/2003/wordml"><w:p><w:r w:x="1"><w:t>con</w:t></w:r>
			<w:r><w:delText>old</w:delText></w:r><w:r><w:t>tract</w:t></w:r></w:p></w:wordDocument>`, "xml", "contract"},
		"text that starts with a bracket": {"<ann> hello\n<bob> hi", "txt", "<ann> hello\n<bob> hi"},
	} {
		t.Run(name, func(t *testing.T) {
			doc := parse(t, test.source)
			assert.Equal(t, test.docType, doc.Type)
			assert.Equal(t, test.text, doc.Text())
		})
	}
}

func TestXMLValuesBecomeData(t *testing.T) {
	doc := parse(t, `<?xml version="1.0"?><r:Invoice xmlns:r="urn:x"><r:Total currency="EUR"> 5.00 </r:Total></r:Invoice>`)
	assert.Equal(t, []document.Datum{{Path: "Invoice/Total/@currency", Value: "EUR"}, {Path: "Invoice/Total", Value: "5.00"}}, doc.Data)
}

func TestAttachmentOfAnInvoiceIsAMember(t *testing.T) {
	doc := parse(t, `<?xml version="1.0"?><Invoice><cbc:EmbeddedDocumentBinaryObject filename="hours.txt">`+
		base64.StdEncoding.EncodeToString([]byte("Twelve hours"))+`</cbc:EmbeddedDocumentBinaryObject><Total>5.00</Total></Invoice>`)
	assert.Equal(t, "filename: hours.txt\n5.00\n\nTwelve hours", doc.Text())
	assert.Equal(t, "hours.txt", doc.Pages[1].Member)
}

func TestOnlyEmbeddedPicturesAreRead(t *testing.T) {
	picture := parsertest.PNG(t, 200, 100)
	local := filepath.Join(t.TempDir(), "local.png")
	require.NoError(t, os.WriteFile(local, picture, 0o600))
	doc := parse(t, `<p>a<img src="file://`+local+`"><img src="`+local+`"><img src="data:image/png;base64,`+base64.StdEncoding.EncodeToString(picture)+`">`)
	assert.Equal(t, []document.Scan{{Path: []int{0}, Inline: true}}, doc.Scans())
}

func TestExternalEntitiesStayUnread(t *testing.T) {
	local := filepath.Join(t.TempDir(), "local.txt")
	require.NoError(t, os.WriteFile(local, []byte("private"), 0o600))
	assert.Equal(t, "&x;", parse(t, `<?xml version="1.0"?><!DOCTYPE a [<!ENTITY x SYSTEM "file://`+local+`">]><a>&x;</a>`).Text())
}

func TestRefusals(t *testing.T) {
	for source, code := range map[string]fault.Code{
		`<?xml version="1.0"?><a><b>cut sh`:                     fault.Corrupt,
		`<svg xmlns="http://www.w3.org/2000/svg"><path/></svg>`: fault.Unsupported,
		strings.Repeat("<ul><li>", 5000):                        fault.TooLarge,
	} {
		assert.Equal(t, code, parsertest.Refusal(t, parsertest.File([]byte(source)), formats...).Code, "%.30s", source)
	}
}

func FuzzHTML(f *testing.F) { parsertest.Fuzz(f, markup.HTML, []byte(page)) }

func FuzzXML(f *testing.F) {
	parsertest.Fuzz(f, markup.XML, []byte(sheet), []byte(`<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "x">]><a b="c">&e;<d/></a>`))
}
