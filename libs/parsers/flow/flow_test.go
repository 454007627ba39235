package flow_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

type recorder struct {
	format.Output
	pages []document.Page
	err   error
}

func (r *recorder) Page(page document.Page) error {
	r.pages = append(r.pages, page)
	return r.err
}

func build(t *testing.T, write func(*flow.Builder)) []document.Page {
	t.Helper()
	out := &recorder{}
	b := flow.New(out)
	write(b)
	require.NoError(t, b.Close())
	return out.pages
}

func TestBlocksGiveTextAndMarkdown(t *testing.T) {
	pages := build(t, func(b *flow.Builder) {
		b.Heading(9, "Terms")
		b.Paragraph("one\r\ntwo")
		b.Item(0, "10.", "first")
		b.Item(3, "", "inner")
		b.Item(0, "一、", "总则")
		b.Row([]string{"a"})
		b.Row([]string{"", "", ""})
		b.Row([]string{"", "b\nc", "d|e", ""})
		b.Code("x ``` y")
	})
	assert.Equal(t, []document.Page{{
		Text: "Terms\none\ntwo\n10. first\n• inner\n一、总则\na\n\tb c\td|e\nx ``` y",
		Markdown: "###### Terms\n\none  \ntwo\n\n10. first\n    - inner\n- 一、总则\n\n" +
			"| a | | |\n| --- | --- | --- |\n|  | b<br>c | d\\|e |\n\n``````\nx ``` y\n``````",
	}}, pages)
}

func TestDocumentTextStaysText(t *testing.T) {
	for text, markdown := range map[string]string{
		"# not a heading":      `\# not a heading`,
		"1. not an item":       `1\. not an item`,
		"1.5 is a number":      `1.5 is a number`,
		"> - +":                `\> - +`,
		"a\n===":               "a  \n\\===",
		"    not code":         "not code",
		"![x](y) <b> *a* &lt;": `!\[x\](y) \<b> \*a\* \&lt;`,
	} {
		assert.Equal(t, markdown, build(t, func(b *flow.Builder) { b.Paragraph(text) })[0].Markdown)
	}
}

func TestCaptureGathersNestedBlocks(t *testing.T) {
	pages := build(t, func(b *flow.Builder) {
		b.Row([]string{"head", "er"})
		b.Capture()
		b.Item(0, "(a)", "x")
		b.Break()
		b.EndTable()
		b.Row([]string{"y", "z"})
		b.Row([]string{"left", b.Captured()})
	})
	assert.Equal(t, []document.Page{{
		Text: "head\ter\nleft\t(a) x y z", Markdown: "| head | er |\n| --- | --- |\n| left | (a) x<br>y\tz |",
	}}, pages)
}

func TestLongTableIsCutBetweenRows(t *testing.T) {
	var want, got []string
	pages := build(t, func(b *flow.Builder) {
		for i := range 20_000 {
			b.Row([]string{"row", strconv.Itoa(i)})
			want = append(want, "row\t"+strconv.Itoa(i))
		}
	})
	for _, page := range pages {
		assert.Less(t, len(page.Text), 33<<10)
		got = append(got, strings.Split(page.Text, "\n")...)
	}
	assert.Equal(t, want, got)
	assert.True(t, strings.HasPrefix(pages[1].Markdown, "| | |\n| --- | --- |\n| row |"), "a row of data is no header")
}

func TestOnlyEndPageMakesEmptyPages(t *testing.T) {
	assert.Len(t, build(t, func(b *flow.Builder) { b.Break(); b.Break() }), 1)
	assert.Len(t, build(t, func(b *flow.Builder) { b.EndPage(); b.EndPage() }), 2)
}

func TestFirstErrorIsKept(t *testing.T) {
	out := &recorder{err: errors.New("full")}
	b := flow.New(out)
	for range 2 {
		b.Paragraph("text")
		b.Break()
	}
	require.ErrorIs(t, b.Close(), out.err)
	assert.Len(t, out.pages, 1)
}
