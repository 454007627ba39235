package document_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
)

const mark = document.PictureMark

func inline(position int) document.Scan { return document.Scan{Path: []int{position}, Inline: true} }

func read(text string) document.Page {
	return document.Page{Source: document.FromOCR, Text: text, Confidence: 0.5, Engine: "engine"}
}

func TestFillReplacesWholePages(t *testing.T) {
	doc := &document.Document{Pages: []document.Page{
		{Number: 1, Source: document.FromText, Text: "typed"},
		{Number: 2, Source: document.FromOCR, Member: "a.pdf", Scans: []document.Scan{{Path: []int{0}}}},
		{Number: 3, Source: document.FromOCR, Scans: []document.Scan{{Index: 2}}},
	}}
	require.Error(t, doc.Fill(nil))
	require.NoError(t, doc.Fill([]document.Page{read("scanned"), read("")}))
	assert.Equal(t, document.Page{Number: 2, Source: document.FromOCR, Member: "a.pdf", Text: "scanned", Confidence: 0.5, Engine: "engine"}, doc.Pages[1])
	assert.Equal(t, document.FromText, doc.Pages[2].Source)
	assert.Empty(t, doc.Scans())
	assert.Equal(t, "typed\n\nscanned", doc.Text())
	assert.Equal(t, "typed\n\n# a.pdf\n\nscanned", doc.Markdown())
}

func TestFillPlacesPictures(t *testing.T) {
	doc := &document.Document{Pages: []document.Page{
		{
			Text:     "see" + mark + "here\nword" + mark + "s\n" + mark + "\na\t" + mark,
			Markdown: "see" + mark + "here\n\nword" + mark + "s\n\n" + mark + "\n\n| a | " + mark + " |",
			Scans:    []document.Scan{inline(0), inline(1), inline(1), inline(0)},
		},
		{Source: document.FromText, Text: "logo " + mark, Scans: []document.Scan{inline(1)}},
	}}
	require.Equal(t, []document.Scan{inline(0), inline(1)}, doc.Scans())
	require.NoError(t, doc.Fill([]document.Page{read("x\ny"), read("")}))
	assert.Equal(t, "see\nx\ny\nhere\nwords\na\tx y", doc.Pages[0].Text)
	assert.Equal(t, "see\nx\ny\nhere\n\nwords\n\n| a | x y |", doc.Pages[0].Markdown)
	assert.Equal(t, document.FromOCR, doc.Pages[0].Source)
	assert.InDelta(t, 0.5, doc.Pages[0].Confidence, 1e-6)
	assert.Equal(t, document.Page{Source: document.FromText, Text: "logo "}, doc.Pages[1])
}

func TestFillListsScansThatFailed(t *testing.T) {
	failed := document.Page{Failure: fault.New(fault.Corrupt, "damaged")}
	build := func(text string) *document.Document {
		return &document.Document{
			Members: []document.Member{{Path: "a.png"}},
			Pages: []document.Page{
				{Text: text + mark, Scans: []document.Scan{inline(1)}},
				{Member: "a.png", Scans: []document.Scan{{Path: []int{0}}}},
			},
		}
	}
	doc := build("typed")
	require.NoError(t, doc.Fill([]document.Page{failed, failed}))
	assert.Equal(t, []document.Member{{Path: "a.png", Error: failed.Failure}, {Path: "picture 2", Error: failed.Failure}}, doc.Members)
	assert.Equal(t, "typed", doc.Text())

	assert.True(t, fault.Is(build("").Fill([]document.Page{failed, failed}), fault.Corrupt))
}

func TestClean(t *testing.T) {
	assert.Equal(t, "a\nb\nc\t\uFFFD合", document.Clean("\uFEFFa\r\nb\x00\rc\t\xff"+mark+"合"))
}

func TestWireKeepsEverything(t *testing.T) {
	failure := fault.New(fault.Corrupt, "damaged")
	box := document.Box{0.1, 0.2, 0.3, 0.4}
	doc := &document.Document{
		Type:     "zip",
		Metadata: document.Metadata{Title: "t", Author: "a", Created: "c", Modified: "m", PageCount: 1},
		Pages: []document.Page{{
			Number: 1, Source: document.FromOCR, Member: "m", Text: "t", Markdown: "# t", Confidence: 0.5, LowConfidence: true, Engine: "e", Aspect: 0.7,
			Lines: []document.Line{{Text: "t", Box: box, Confidence: 0.5}}, Scans: []document.Scan{{Path: []int{1, 2}, Index: 3, Inline: true}}, Failure: failure,
		}},
		Members: []document.Member{{Path: "m", Type: "pdf", Error: failure}},
		Data:    []document.Datum{{Path: "p", Value: "v", Page: 1, Box: box}},
	}
	packed, err := document.Pack(doc)
	require.NoError(t, err)
	unpacked, err := document.Unpack(packed)
	require.NoError(t, err)
	assert.Equal(t, doc, unpacked)
}
