package plain_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
	"github.com/docmesh/docmesh/libs/parsers/plain"
)

var formats = []format.Format{plain.Markdown, plain.CSV, plain.Text}

func parse(t *testing.T, name, text string) *document.Document {
	t.Helper()
	return parsertest.Parse(t, parsertest.Named(name, text), formats...)
}

func TestTypeAndText(t *testing.T) {
	for name, test := range map[string]struct{ name, content, docType, text string }{
		"line ends":               {"a.txt", "\r\none\r\ntwo\rthree\x1a", "txt", "one\ntwo\nthree"},
		"UTF-32":                  {"a.txt", "\xff\xfe\x00\x00P\x00\x00\x00a\x00\x00\x00y\x00\x00\x00", "txt", "Pay"},
		"UTF-16 without a mark":   {"a.txt", "P\x00a\x00y\x00 \x00n\x00o\x00w\x00", "txt", "Pay now"},
		"colour codes":            {"", "\x1b[32mpaid\x1b[0m", "txt", "paid"},
		"prose with commas":       {"", "Dear Ann, hello\nYours, Bob\n", "txt", "Dear Ann, hello\nYours, Bob"},
		"a signature by chance":   {"", "MZ Holdings owes 5", "txt", "MZ Holdings owes 5"},
		"a mention of PDF":        {"", "Files start with %PDF-1.7 or so", "txt", "Files start with %PDF-1.7 or so"},
		"text named as a PDF":     {"a.pdf", "hello", "txt", "hello"},
		"Markdown by name":        {"a.MD", "<p>*x*</p>", "md", "<p>*x*</p>"},
		"Markdown by its start":   {"", "# Title\n\nText\n", "md", "# Title\n\nText"},
		"commas without a name":   {"", "a,b\n1,2\n", "csv", "a\tb\n1\t2"},
		"semicolons":              {"a.csv", "item;price\nnut;1,50\nbolt;2,75\n", "csv", "item\tprice\nnut\t1,50\nbolt\t2,75"},
		"tabs":                    {"a.tsv", "a\t\tc\n1,5\t2\t3\n", "csv", "a\t\tc\n1,5\t2\t3"},
		"a title above":           {"a.csv", "Report, May\n\na;b\n1;2\n", "csv", "Report, May\na\tb\n1\t2"},
		"a stated separator":      {"", "sep=;\r\na,b;c\r\n", "csv", "a,b\tc"},
		"quotes":                  {"a.csv", "\"x, \"\"y\"\"\",\"two\nlines\"\n=\"007\",5\" nail\n", "csv", "x, \"y\"\ttwo lines\n007\t5\" nail"},
		"a quote that never ends": {"a.csv", "a,b\n1,\"open\n2,3\n", "csv", "a\tb\n1\topen\n2\t3"},
	} {
		t.Run(name, func(t *testing.T) {
			doc := parse(t, test.name, test.content)
			assert.Equal(t, test.docType, doc.Type)
			assert.Equal(t, test.text, doc.Text())
		})
	}
}

func TestTableBecomesMarkdown(t *testing.T) {
	assert.Equal(t, "| a | b |\n| --- | --- |\n| 1 | 2 |", parse(t, "a.csv", "a,b\n1,2\n").Markdown())
}

func TestLongTextIsPagedWithoutLoss(t *testing.T) {
	text := strings.TrimSpace(strings.Repeat("第一条 合同的一段文字。\n\n", 5000))
	doc := parse(t, "a.txt", text)
	assert.Greater(t, len(doc.Pages), 4)
	assert.Equal(t, text, doc.Text())
	assert.Len(t, parse(t, "a.txt", "one\ftwo\f").Pages, 2)
}

func TestRefusals(t *testing.T) {
	for content, code := range map[string]fault.Code{
		"\r\n\t": fault.Empty,
		"\uFEFF": fault.Empty,
		strings.Repeat("text ", 2000) + strings.Repeat("\x00\x01\x02x", 2000): fault.Corrupt,
	} {
		assert.Equal(t, code, parsertest.Refusal(t, parsertest.Named("a.txt", content), formats...).Code, "%.10q", content)
	}
}

func FuzzCSV(f *testing.F) {
	parsertest.Fuzz(f, plain.CSV, []byte("a,b\n\"1\"\"\",2\n"), []byte("sep=;\n\xd6\xd0;\"x\n"), []byte("\xff\xfea\x00\t\x00b\x00\n\x00"))
}
