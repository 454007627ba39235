package ooxml_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/markup"
	"github.com/docmesh/docmesh/libs/parsers/ole"
	"github.com/docmesh/docmesh/libs/parsers/ooxml"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
	"github.com/docmesh/docmesh/libs/parsers/picture"
	"github.com/docmesh/docmesh/libs/parsers/plain"
)

// relationships takes kinds and targets in turn. Each relationship's id is its target.
func relationships(pairs ...string) string {
	var list []byte
	for i := 0; i < len(pairs); i += 2 {
		list = fmt.Appendf(list, `<Relationship Id=%q Type="http://purl.oclc.org/ooxml/%s" Target=%[1]q/>`, pairs[i+1], pairs[i])
	}
	return "<Relationships>" + string(list) + "</Relationships>"
}

const contentTypes = `<Types><Default Extension="DAT" ContentType="text/html"/><Override PartName="/word/page.bin" ContentType="application/xhtml+xml"/>
<Override PartName="/word/typed.dat" ContentType="text/plain"/></Types>`

// pack makes a package whose main part, in folder, refers to the others: each a kind, a name and its content.
func pack(tb testing.TB, folder, main string, others ...string) []byte {
	tb.Helper()
	members := []string{
		"[Content_Types].xml", contentTypes, folder + "/main.xml", main,
		"_rels/.rels", relationships("officeDocument", folder+"/main.xml", "core-properties", "core.xml"),
		"core.xml", `<cp:coreProperties><dc:title>合同</dc:title><dc:creator>Sales</dc:creator><dcterms:created>2024-05-28T01:00:00Z</dcterms:created></cp:coreProperties>`,
	}
	var related []string
	for i := 0; i < len(others); i += 3 {
		related, members = append(related, others[i], others[i+1]), append(members, folder+"/"+strings.ReplaceAll(others[i+1], "%20", " "), others[i+2])
	}
	return parsertest.Zip(tb, append(members, folder+"/_rels/main.xml.rels", relationships(related...))...)
}

func read(t *testing.T, data []byte) *document.Document {
	t.Helper()
	return parsertest.Parse(t, parsertest.File(data), ooxml.DOCX, ooxml.XLSX, ooxml.PPTX, picture.PNG, markup.HTML, plain.Text)
}

func docx(tb testing.TB, body string, others ...string) []byte {
	tb.Helper()
	return pack(tb, "word", "<w:document><w:body>"+body+"</w:body></w:document>", others...)
}

func run(text string) string       { return "<w:r><w:t>" + text + "</w:t></w:r>" }
func paragraph(runs string) string { return "<w:p>" + runs + "</w:p>" }
func line(text string) string      { return paragraph(run(text)) }
func cell(blocks string) string    { return "<w:tc>" + blocks + "</w:tc>" }

func field(data, code, result string) string {
	if result != "" {
		result = `<w:r><w:fldChar w:fldCharType="separate"/></w:r>` + run(result)
	}
	return `<w:r><w:fldChar w:fldCharType="begin">` + data + `</w:fldChar></w:r>` + code + result + `<w:r><w:fldChar w:fldCharType="end"/></w:r>`
}

var textBox = "<w:txbxContent>" + line("boxed") + "</w:txbxContent>"

func raised(text string) string {
	return `<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>` + text + "</w:t></w:r>"
}

var bodies = map[string]struct{ body, want string }{
	"superscripts":  {paragraph(run("10") + raised("-") + raised("6") + run("5 m") + raised("2") + run(" 1") + raised("st")), "10⁻⁶5 m2 1st"},
	"a soft hyphen": {line("con\u00adtract"), "contract"},
	"tracked changes": {
		paragraph(run("in ") + "<w:del><w:r><w:delText>sixty</w:delText></w:r></w:del><w:ins>" + run("thirty") +
			"</w:ins><w:moveFrom>" + run("moved") + "</w:moveFrom>"),
		"in thirty",
	},
	"deleted paragraph mark": {paragraph("<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>"+run("one")) + line(" line"), "one line"},
	"merged, nested and deleted cells": {
		"<w:tbl><w:tr>" + cell(`<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>`+line("a")) + "<w:sdt><w:sdtContent>" + cell(line("b")) + "</w:sdtContent></w:sdt></w:tr>" +
			"<w:tr><w:trPr><w:del/></w:trPr>" + cell(line("gone")) + "</w:tr>" +
			`<w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr>` + cell("<w:tbl><w:tr>"+cell(line("c"))+cell(line("d"))+"</w:tr></w:tbl>") + cell(line("e")) + "</w:tr></w:tbl>",
		"a\t\tb\n\tc d\te",
	},
	"text box in two forms": {
		paragraph(run("be") + "<w:r><mc:AlternateContent><mc:Choice><w:drawing>" + textBox + "</w:drawing></mc:Choice><mc:Fallback><w:pict>" +
			textBox + "</w:pict></mc:Fallback></mc:AlternateContent></w:r>" + run("side")),
		"boxed\nbeside",
	},
	"field inside a field's code": {
		paragraph(field("", "<w:r><w:instrText>IF </w:instrText></w:r>"+field("", "<w:r><w:instrText>REF a</w:instrText></w:r>", "inner"), "result")),
		"result",
	},
	"field without an end": {paragraph(`<w:r><w:fldChar w:fldCharType="begin"/></w:r>`) + line("kept"), "kept"},
	"form values": {
		paragraph(field(`<w:ffData><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox></w:ffData>`, "", "") +
			field(`<w:ffData><w:checkBox><w:default w:val="0"/></w:checkBox></w:ffData>`, "", "") +
			field(`<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="rail"/><w:listEntry w:val="sea"/></w:ddList></w:ffData>`, "", "") +
			`<w:sdt><w:sdtPr><w:alias w:val="Name"/></w:sdtPr><w:sdtContent>` + run(" 甲方") + "</w:sdtContent></w:sdt>"),
		"☒☐sea 甲方",
	},
	"symbols and ruby": {
		paragraph(`<w:r><w:sym w:font="Wingdings 2" w:char="0052"/><w:ruby><w:rt>` + run("hàn") + "</w:rt><w:rubyBase>" + run("汉") +
			`</w:rubyBase></w:ruby></w:r><w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>m</w:t></w:r>`),
		"☑汉μ",
	},
	"equation": {
		paragraph("<m:oMath><m:f><m:num>" + run("a+1") + "</m:num><m:den><m:sSup><m:e>" + run("x") + "</m:e><m:sup>" + run("2") + "</m:sup></m:sSup></m:den></m:f></m:oMath>"),
		"(a+1)/(x^2)",
	},
	"binomial coefficient": {
		paragraph(`<m:oMath><m:d><m:e><m:f><m:fPr><m:type m:val="noBar"/></m:fPr><m:num>` + run("n") + "</m:num><m:den>" + run("k") + "</m:den></m:f></m:e></m:d></m:oMath>"),
		"(n¦k)",
	},
	"equations whose parts would run together": {
		paragraph("<m:oMathPara><m:oMathParaPr/><m:oMath>" + run("2") + "<m:f><m:num>" + run("1") + "</m:num><m:den>" + run("2") + "</m:den></m:f>" + run("x=") +
			"<m:rad><m:deg>" + run("3") + "</m:deg><m:e>" + run("27") + "</m:e></m:rad></m:oMath><m:oMath>" + run("5") +
			"<m:func><m:fName>" + run("sin") + "</m:fName><m:e><m:acc><m:e>" + run("x") + "</m:e></m:acc></m:e></m:func></m:oMath></m:oMathPara>"),
		"2 1/2 x=root(3, 27)\n5sin x\u0302",
	},
}

func TestDocumentText(t *testing.T) {
	for name, c := range bodies {
		assert.Equal(t, c.want, read(t, docx(t, c.body)).Text(), name)
	}
}

const numbering = `<w:numbering><w:abstractNum w:abstractNumId="0">
<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="chineseCountingThousand"/><w:lvlText w:val="第%1条"/></w:lvl>
<w:lvl w:ilvl="1"><w:start w:val="1"/><w:isLgl/><w:lvlText w:val="%1.%2"/></w:lvl>
<w:lvl w:ilvl="2"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="(%3)"/></w:lvl></w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
<w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="11"/></w:lvlOverride></w:num></w:numbering>`

func TestClausesAreNumberedAsDisplayed(t *testing.T) {
	item := func(list, depth int) string {
		return paragraph(fmt.Sprintf(`<w:pPr><w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr></w:pPr>`, depth, list) + run("x"))
	}
	heading := paragraph(`<w:pPr><w:pStyle w:val="Clause"/></w:pPr>` + run("标的"))
	doc := read(t, docx(t, heading+item(1, 1)+item(1, 2)+heading+item(1, 1)+item(2, 0)+item(2, 0)+item(0, 0),
		"numbering", "numbering.xml", numbering, "styles", "styles.xml", `<w:styles>
<w:style w:styleId="1"><w:name w:val="heading 1"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
<w:style w:styleId="Clause"><w:name w:val="Clause"/><w:basedOn w:val="1"/></w:style></w:styles>`))
	assert.Equal(t, "第一条 标的\n1.1 x\n(a) x\n第二条 标的\n2.1 x\n第十一条 x\n第十二条 x\nx", doc.Text())
	assert.Contains(t, doc.Markdown(), "# 第一条 标的\n\n- 1.1 x\n  - (a) x\n")
}

func TestMarginsNotesAndComments(t *testing.T) {
	doc := read(t, docx(t,
		paragraph(run("body")+`<w:del><w:r><w:footnoteReference w:id="2"/></w:r></w:del>
<w:r><w:footnoteReference w:id="3"/><w:endnoteReference w:id="3"/><w:commentReference w:id="0"/></w:r>`)+
			paragraph(`<w:r><w:br w:type="page"/></w:r>`+run("annex")),
		"header", "h1.xml", "<w:hdr>"+line("head")+"</w:hdr>", "header", "h2.xml", "<w:hdr>"+line("head")+"</w:hdr>",
		"footer", "f1.xml", "<w:ftr>"+line("foot")+"</w:ftr>",
		"footnotes", "fn.xml", `<w:footnotes><w:footnote w:id="2">`+line("gone")+`</w:footnote><w:footnote w:id="3">`+line("below")+"</w:footnote></w:footnotes>",
		"endnotes", "en.xml", `<w:endnotes><w:endnote w:id="3">`+line("after")+"</w:endnote></w:endnotes>",
		"comments", "c.xml", `<w:comments><w:comment w:id="0">`+line("remark")+"</w:comment></w:comments>"))
	require.Len(t, doc.Pages, 2)
	assert.Equal(t, "head\nbody[1][i]", doc.Pages[0].Text)
	assert.Equal(t, "annex\n[1] below\n[i] after\nremark\nfoot", doc.Pages[1].Text)
	assert.Equal(t, document.Metadata{Title: "合同", Author: "Sales", Created: "2024-05-28T01:00:00Z", PageCount: 2}, doc.Metadata)
}

func TestPicturesChartsAndDiagrams(t *testing.T) {
	doc := read(t, docx(t,
		paragraph(`<w:r><w:drawing><c:chart r:id="chart.xml"/><dgm:relIds r:dm="data.xml"/></w:drawing><w:t>scan </w:t>
<w:drawing><a:blip r:embed="my%20scan.png"/><a:blip r:link="outside.png"/></w:drawing></w:r>`),
		"image", "my%20scan.png", string(parsertest.PNG(t, 99, 99)),
		"diagramData", "data.xml", "<dgm:dataModel><dgm:pt><dgm:t><a:p><a:r><a:t>Approve</a:t></a:r></a:p></dgm:t></dgm:pt></dgm:dataModel>",
		"chart", "chart.xml", `<c:chartSpace><c:title><c:tx><c:rich><a:p><a:r><a:t>Share</a:t></a:r></a:p></c:rich></c:tx></c:title><c:ser>
<c:tx><c:v>East</c:v></c:tx><c:cat><c:pt idx="0"><c:v>Q1</c:v></c:pt><c:pt idx="1"><c:v>Q2</c:v></c:pt></c:cat>
<c:val><c:formatCode>0%</c:formatCode><c:pt idx="1"><c:v>0.25</c:v></c:pt></c:val><c:bubbleSize><c:v>33</c:v></c:bubbleSize></c:ser></c:chartSpace>`))
	assert.Equal(t, "Share\n\tQ1\tQ2\nEast\t\t25%\nEast\t33\nApprove\nscan "+document.PictureMark, doc.Pages[0].Text)
	assert.Len(t, doc.Scans(), 1)
}

func TestEmbeddedFiles(t *testing.T) {
	packaged := parsertest.Binary(0, uint16(2), "note.txt\x00C:\\note.txt\x00", 0x30000, 0, len("packaged"), "packaged")
	doc := read(t, docx(t,
		line("before")+`<w:altChunk r:id="chunk.html"/>`+paragraph(run("after")+
			`<w:r><w:object><o:OLEObject r:id="inner.docx"/><o:OLEObject r:id="file.bin"/><o:OLEObject r:id="other.bin"/></w:object></w:r>`),
		"aFChunk", "chunk.html", "<html><body><p>chunk</p></body></html>",
		"package", "inner.docx", string(docx(t, line("inner"))),
		"oleObject", "file.bin", string(ole.Write(ole.Entry{Name: "\x01Ole10Native", Data: packaged})),
		"oleObject", "other.bin", string(ole.Write(ole.Entry{Name: "VisioDocument"}))))
	assert.Equal(t, []string{"before", "chunk", "after", "inner", "packaged"}, strings.Fields(doc.Text()))
	require.Len(t, doc.Members, 4)
	assert.Equal(t, "note.txt", doc.Members[2].Path)
	assert.Equal(t, fault.Unsupported, doc.Members[3].Error.Code)
}

func TestChunksOfHTMLAreReadInTheirPlace(t *testing.T) {
	chunk := func(name string) string { return `<w:altChunk r:id="` + name + `"/>` }
	doc := read(t, docx(t,
		line("before")+chunk("a.dat")+"<w:tbl><w:tr>"+cell(line("Dish"))+cell(chunk("b.dat"))+"</w:tr></w:tbl>"+chunk("page.bin")+chunk("typed.dat")+chunk("unknown.dat"),
		"aFChunk", "a.dat", "Pay <strong>now</strong><ul><li>in full</li></ul>",
		"aFChunk", "b.dat", "Fish &amp; chips",
		"aFChunk", "page.bin", `<?xml version="1.0"?><html><head><title/></head><body>page</body></html>`,
		"aFChunk", "typed.dat", "a <b> c",
		"aFChunk", "unknown.dat", "\xd1\xf7\xb8\xf2 \xed\xe0 \xee\xef\xeb\xe0\xf2\xf3"))
	assert.Equal(t, "before\nPay now\n• in full\nDish\tFish & chips\npage\n\na <b> c", doc.Text())
	require.Len(t, doc.Members, 2)
	assert.Equal(t, fault.Unsupported, doc.Members[1].Error.Code)
}

func TestFieldsThatNumber(t *testing.T) {
	const numbering = `<w:numbering><w:abstractNum w:abstractNumId="1"><w:name w:val="Clauses"/>
<w:lvl w:ilvl="0"><w:start w:val="1"/><w:lvlText w:val="§%1"/></w:lvl>
<w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="(%2)"/></w:lvl>
</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num></w:numbering>`
	const first, second = `<w:pPr><w:outlineLvl w:val="0"/></w:pPr>`, `<w:pPr><w:outlineLvl w:val="1"/></w:pPr>`
	const clause = `<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>`
	code := func(text string) string { return "<w:r><w:instrText> " + text + " </w:instrText></w:r>" }
	number := func(text string) string { return field("", code(text), "") }
	plain, legal, outline, list := number("AUTONUM"), number("AUTONUMLGL"), number("AUTONUMOUT"), number("LISTNUM")
	for want, paragraphs := range map[string][]string{
		"1. Term|2:|c.|IV.|5.":    {plain + run(" Term"), number(`AUTONUM \* Arabic \s :`), number(`AUTONUM \* alphabetic`), number(`autonum \* ROMAN \* MERGEFORMAT`), `<w:fldSimple w:instr="AUTONUM"/>`},
		"1.|1.|2.|2.|1.":          {first + plain, plain, plain, first + plain, plain},
		"1.|1.1.|1.1.1.|1.2|2.":   {first + legal, second + legal, legal, second + number(`AUTONUMLGL \e`), first + legal},
		"I.|A.|B.|II.":            {first + outline, second + outline, second + outline, first + outline},
		"1)a)i)|ii)|b)|(7)|1.3.":  {list + list + list, list, number(`LISTNUM \l 2`), number(`LISTNUM NumberDefault \l 4 \s 7`), number(`LISTNUM "LegalDefault" \l 2`)},
		"§1 if (a) or (b)|§2 (a)": {clause + run("if ") + list + run(" or ") + number(`LISTNUM \l 2`), clause + list},
		"§1|§2 next":              {number("LISTNUM Clauses"), clause + run("next")},
		"(x)|shown|1.":            {field("", code("LISTNUM"), "(x)"), field("", code("IF")+plain, "shown"), plain},
	} {
		doc := read(t, docx(t, paragraph(strings.Join(paragraphs, "</w:p><w:p>")), "numbering", "numbering.xml", numbering))
		assert.Equal(t, want, strings.ReplaceAll(doc.Text(), "\n", "|"))
	}
}

func TestRefusals(t *testing.T) {
	whole := docx(t, line("text"))
	for name, c := range map[string]struct {
		data []byte
		want fault.Code
	}{
		"truncated file": {whole[:len(whole)/2], fault.Corrupt},
		"truncated part": {pack(t, "word", "<w:document><w:body>"+line("text")), fault.Corrupt},
		"missing slide":  {pack(t, "ppt", `<p:presentation><p:sldId id="1" r:id="none"/></p:presentation>`), fault.Corrupt},
		"missing sheet":  {pack(t, "xl", `<workbook><sheet name="a" r:id="none"/></workbook>`), fault.Corrupt},
		"missing string": {xlsx(t, `<row><c t="s"><v>9</v></c></row>`), fault.Corrupt},
		"password":       {ole.Write(ole.Entry{Name: "EncryptionInfo"}, ole.Entry{Name: "EncryptedPackage"}), fault.Encrypted},
	} {
		assert.Equal(t, c.want, parsertest.Refusal(t, parsertest.File(c.data), ooxml.DOCX, ooxml.XLSX, ooxml.PPTX).Code, name)
	}
}

// FuzzParts mutates the XML, which a mutated zip's checksums would never let through.
func FuzzParts(f *testing.F) {
	for _, c := range bodies {
		f.Add(c.body)
	}
	for _, seed := range []string{numbering, cells, slideShapes} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, part string) {
		parsertest.Survive(t, ooxml.DOCX, docx(t, part, "numbering", "n.xml", part))
		parsertest.Survive(t, ooxml.XLSX, xlsx(t, part))
		parsertest.Survive(t, ooxml.PPTX, pptx(t, part))
	})
}
