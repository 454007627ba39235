package odf_test

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/odf"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
	"github.com/docmesh/docmesh/libs/parsers/picture"
)

const styles = `<office:document-styles><office:font-face-decls><style:font-face style:name="W1" svg:font-family="'Wingdings 2'"/></office:font-face-decls><office:styles>
<style:style style:name="Up" style:family="text"><style:text-properties style:text-position="super 58%"/></style:style>
<style:style style:name="Down" style:family="text"><style:text-properties style:text-position="-33% 58%"/></style:style>
<style:style style:name="Box" style:family="text"><style:text-properties style:font-name="W1"/></style:style>
<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-prefix="第" style:num-suffix="条" style:num-format="一, 二, 三, ..."/>
<text:list-level-style-number text:level="2" style:num-prefix="(" style:num-suffix=")" style:num-format="a"/></text:list-style>
<text:outline-style><text:outline-level-style text:level="1" style:num-format="1"/><text:outline-level-style text:level="2" style:num-format="1" text:display-levels="2"/></text:outline-style>
</office:styles></office:document-styles>`

func pack(tb testing.TB, kind, body string, others ...string) []byte {
	tb.Helper()
	return parsertest.Zip(tb, append(append([]string{"mimetype", "application/vnd.oasis.opendocument." + kind}, others...),
		"styles.xml", styles, "content.xml", "<office:document-content><office:body><office:"+kind+">"+body+"</office:"+kind+"></office:body></office:document-content>")...)
}

func read(t *testing.T, data []byte) *document.Document {
	t.Helper()
	return parsertest.Parse(t, parsertest.File(data), odf.ODT, odf.ODS, odf.ODP, picture.PNG)
}

var texts = map[string]struct{ body, want string }{
	"white space": {"<text:p>\n a\n <text:span> b</text:span><text:s text:c='2'/>c<text:tab/>d<text:line-break/>e</text:p>", "a b  c\td\ne"},
	"tracked changes": {
		`<text:tracked-changes><text:changed-region text:id="a"><text:deletion><text:p>sixty</text:p></text:deletion></text:changed-region>
<text:changed-region text:id="b"><text:insertion/></text:changed-region><text:changed-region text:id="c"><text:deletion/></text:changed-region></text:tracked-changes>
<text:p>in <text:change text:change-id="a"/><text:change-start text:change-id="b"/>thirty<text:change-end text:change-id="b"/><text:change-start text:change-id="c"/> more<text:change-end text:change-id="c"/> days</text:p>`,
		"in thirty days",
	},
	"lists": {
		`<text:list text:style-name="L"><text:list-item><text:p>x</text:p><text:p>more</text:p></text:list-item>
<text:list-item><text:list><text:list-item text:start-value="3"><text:p>y</text:p></text:list-item></text:list></text:list-item></text:list>
<text:list text:style-name="L" text:continue-numbering="true"><text:list-item><text:p>z</text:p></text:list-item></text:list>
<text:list text:style-name="L"><text:list-item><text:p>anew</text:p></text:list-item></text:list>`,
		"第一条 x\nmore\n(c) y\n第二条 z\n第一条 anew",
	},
	"superscripts":      {`<text:p>10<text:span text:style-name="Up">6</text:span>5 1<text:span text:style-name="Down">2</text:span></text:p>`, "10⁶5 12"},
	"symbol fonts":      {`<text:p><text:span text:style-name="Box">R</text:span>Rail</text:p>`, "☑Rail"},
	"a field's prompt":  {`<text:p>page <text:page-number>&lt;number&gt;</text:page-number><text:page-number>2</text:page-number></text:p>`, "page 2"},
	"numbered headings": {`<text:h text:outline-level="1">a</text:h><text:h text:outline-level="2">b</text:h>`, "1 a\n1.1 b"},
	"notes, comments and boxes": {
		`<text:p>a<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>below</text:p></text:note-body></text:note><office:annotation>
<dc:creator>Legal</dc:creator><text:p>remark</text:p></office:annotation><draw:frame><draw:text-box><text:p>boxed</text:p></draw:text-box><svg:title>alt</svg:title></draw:frame>b</text:p>`,
		"boxed\na[1]b\n[1] below\nremark",
	},
	"form values": {
		`<office:forms><form:form><form:text form:id="c1" form:current-value="甲方"/><form:checkbox form:id="c2" form:current-state="checked"/></form:form></office:forms>
<text:p><draw:control draw:control="c1"/><draw:control draw:control="c2"/></text:p>`,
		"甲方☒",
	},
	"merged cells": {
		`<table:table><table:table-header-rows><table:table-row><table:table-cell><text:p>a</text:p><text:p>b</text:p></table:table-cell><table:covered-table-cell/>
<table:table-cell><text:p>c</text:p></table:table-cell></table:table-row></table:table-header-rows></table:table>`,
		"a b\t\tc",
	},
}

func TestText(t *testing.T) {
	for name, c := range texts {
		assert.Equal(t, c.want, read(t, pack(t, "text", c.body)).Text(), name)
	}
}

func TestFlatFileReadsLikeAPackage(t *testing.T) {
	flat := `<?xml version="1.0"?><office:document xmlns:office="urn:x" office:mimetype="application/vnd.oasis.opendocument.text">
<office:meta><dc:title>Order</dc:title></office:meta><office:settings><config:config-item>true</config:config-item></office:settings>
<office:body><office:text>` + texts["tracked changes"].body + `<text:p><draw:frame><draw:image><office:binary-data>` +
		base64.StdEncoding.EncodeToString(parsertest.PNG(t, 200, 100)) + `</office:binary-data></draw:image></draw:frame></text:p></office:text></office:body></office:document>`
	doc := read(t, []byte(flat))
	assert.Equal(t, "odt", doc.Type)
	assert.Equal(t, "Order", doc.Metadata.Title)
	assert.Equal(t, "in thirty days\n"+document.PictureMark, doc.Pages[0].Text)
	assert.Equal(t, fault.Corrupt, parsertest.Refusal(t, parsertest.File([]byte(flat[:len(flat)-40])), odf.ODT, picture.PNG).Code)
}

func TestMarginsPicturesObjectsAndMetadata(t *testing.T) {
	doc := read(t, pack(t, "text",
		`<text:p>body<draw:frame><draw:object xlink:href="./Object 1"/><draw:image xlink:href="Pictures/a.png"/></draw:frame><draw:frame>
<draw:image xlink:href="Pictures/a.png"/></draw:frame><draw:frame><draw:image xlink:href="../outside.png"/></draw:frame></text:p>`,
		"Pictures/a.png", string(parsertest.PNG(t, 99, 99)),
		"Object 1/content.xml", "<d><office:body><office:chart><chart:title><text:p>Share</text:p></chart:title></office:chart></office:body></d>",
		"meta.xml", "<d><office:meta><dc:title>合同</dc:title><meta:initial-creator>Sales</meta:initial-creator><dc:date>2024-05-28T09:30:00.123</dc:date></office:meta></d>",
		"styles.xml", "<d><style:master-page><style:header><text:p>head</text:p></style:header><style:footer><text:p>foot</text:p></style:footer></style:master-page></d>"))
	assert.Equal(t, "head\nShare\nbody"+document.PictureMark+"\nfoot", doc.Pages[0].Text)
	assert.Equal(t, document.Metadata{Title: "合同", Author: "Sales", Modified: "2024-05-28T09:30:00", PageCount: 1}, doc.Metadata)
}

const ledger = `<table:table table:name="台账"><table:table-row table:number-rows-repeated="2">
<table:table-cell office:value-type="percentage" office:value="0.135" table:number-columns-repeated="2"><text:p>13.5%</text:p></table:table-cell>
<table:table-cell table:number-columns-repeated="2"/><table:table-cell office:value-type="float" office:value="7"/><table:table-cell table:number-columns-repeated="16000"/></table:table-row>
<table:table-row table:number-rows-repeated="2000000000"><table:table-cell table:number-columns-repeated="2000000000"/></table:table-row>
<table:table-row><table:table-cell><office:annotation><text:p>remark</text:p></office:annotation><text:p>last</text:p></table:table-cell></table:table-row></table:table>`

func TestRepeatedCells(t *testing.T) {
	assert.Equal(t, "台账\n13.5%\t13.5%\t\t\t7\n13.5%\t13.5%\t\t\t7\nlast\nremark", read(t, pack(t, "spreadsheet", ledger)).Text())

	endless := parsertest.File(pack(t, "spreadsheet", `<table:table><table:table-row table:number-rows-repeated="2000000000">
<table:table-cell><text:p>x</text:p></table:table-cell></table:table-row></table:table>`))
	endless.Limits.TextBytes = 1 << 16
	assert.Equal(t, fault.TooLarge, parsertest.Refusal(t, endless, odf.ODS).Code)
}

func TestSlides(t *testing.T) {
	doc := read(t, pack(t, "presentation", `<draw:page/><draw:page><draw:frame presentation:class="title"><draw:text-box><text:p>Review</text:p></draw:text-box></draw:frame>
<draw:custom-shape><text:p>shape</text:p></draw:custom-shape><presentation:notes><draw:frame><draw:text-box><text:p>Speak</text:p></draw:text-box></draw:frame></presentation:notes></draw:page>`))
	require.Len(t, doc.Pages, 2)
	assert.Equal(t, "# Review\n\nshape\n\nSpeak", doc.Pages[1].Markdown)
}

func TestObjectsInsideAFlatFile(t *testing.T) {
	const flat = `<?xml version="1.0"?><office:document office:mimetype="application/vnd.oasis.opendocument.text"><office:body><office:text>
<text:p><draw:frame><draw:object><office:document><office:body><office:chart><chart:title><text:p>Sales</text:p></chart:title></office:chart></office:body></office:document></draw:object></draw:frame></text:p>
<text:p>so <draw:frame><draw:object><math><mi>x</mi><mo>=</mo><mn>2</mn></math></draw:object></draw:frame></text:p></office:text></office:body></office:document>`
	assert.Equal(t, "Sales\nso x=2", read(t, []byte(flat)).Text())
}

func TestRefusals(t *testing.T) {
	for want, data := range map[fault.Code][]byte{
		fault.Encrypted: pack(t, "text", "", "META-INF/manifest.xml", "<m><manifest:file-entry><manifest:encryption-data/></manifest:file-entry></m>"),
		fault.Corrupt:   pack(t, "text", "", "content.xml", "<d><office:body><office:text><text:p>cut"),
	} {
		assert.Equal(t, want, parsertest.Refusal(t, parsertest.File(data), odf.ODT).Code)
	}
}

// FuzzContent mutates the XML, which a mutated zip's checksums would never let through.
func FuzzContent(f *testing.F) {
	for _, c := range texts {
		f.Add(styles + c.body)
	}
	f.Add(ledger)
	f.Fuzz(func(t *testing.T, body string) {
		parsertest.Survive(t, odf.ODT, pack(t, "text", body))
		parsertest.Survive(t, odf.ODS, pack(t, "spreadsheet", body))
	})
}
