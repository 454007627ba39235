package ooxml_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/ooxml"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
)

func xlsx(tb testing.TB, rows string) []byte {
	tb.Helper()
	return pack(tb, "xl",
		`<workbook><workbookPr date1904="1"/><sheets><sheet name="台账" sheetId="2" r:id="b.xml"/><sheet name="Annex" sheetId="1" r:id="a.xml"/></sheets></workbook>`,
		"worksheet", "a.xml", "<worksheet><sheetData/><headerFooter><oddFooter>&amp;CInternal</oddFooter></headerFooter></worksheet>",
		"", "_rels/a.xml.rels", relationships("comments", "comments.xml", "vmlDrawing", "controls.vml", "drawing", "drawing.xml"),
		"", "comments.xml", `<comments><comment ref="B2"><text><r><t>Checked</t></r></text></comment></comments>`,
		"", "controls.vml", `<xml><v:shape><v:textbox><div>Paid</div></v:textbox><x:ClientData ObjectType="Checkbox"><x:Checked>1</x:Checked></x:ClientData></v:shape></xml>`,
		"", "drawing.xml", "<xdr:wsDr><xdr:txBody><a:p><a:r><a:t>Boxed</a:t></a:r></a:p></xdr:txBody></xdr:wsDr>",
		"worksheet", "b.xml", "<worksheet><sheetData>"+rows+"</sheetData></worksheet>",
		"sharedStrings", "strings.xml", "<sst><si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si><si><t>a_x000D_b</t></si></sst>",
		"styles", "styles.xml", `<styleSheet><numFmts><numFmt numFmtId="176" formatCode="&quot;¥&quot;#,##0.00;;;_ @&quot; 公司&quot;_ "/></numFmts><cellStyleXfs><xf/></cellStyleXfs>
<cellXfs><xf numFmtId="0"/><xf numFmtId="31"/><xf numFmtId="10"/><xf numFmtId="176"/><xf numFmtId="14"/></cellXfs></styleSheet>`)
}

const cells = `<row r="1"><c r="A1" t="s"><v>0</v></c><c r="C1" t="s"><v>1</v></c><c t="inlineStr"><is><t>inline</t></is></c><c r="E1" s="1"/></row>
<row r="2"><c s="1"><v>43978</v></c><c s="2"><v>0.135</v></c><c s="3"><f>A1*2</f><v>10600.5</v></c><c s="4" t="d"><v>2024-05-28T00:00:00</v></c></row>
<row r="1048576"><c t="b"><v>1</v></c><c t="e"><v>#N/A</v></c><c t="str"><f>""</f><v/></c><c><f>SUM(A1:A2)</f></c></row>`

func TestCellsReadAsDisplayed(t *testing.T) {
	doc := read(t, xlsx(t, cells))
	require.Len(t, doc.Pages, 2)
	assert.Equal(t, "台账\n東京\t\ta b\tinline\n2024年5月28日\t13.50%\t¥10,600.50\t2024-05-28\nTRUE\t#N/A\t\t=SUM(A1:A2)", doc.Pages[0].Text)
	assert.Equal(t, "Annex\nInternal\nBoxed\nB2: Checked\n☒ Paid", doc.Pages[1].Text)
}

func TestTextKeepsTheWordsOfItsFormat(t *testing.T) {
	row := `<row><c s="3" t="s"><v>0</v></c><c s="3" t="str"><v>甲</v></c><c s="3" t="e"><v>#N/A</v></c></row>`
	assert.Equal(t, "台账\n東京 公司\t甲 公司\t#N/A", read(t, xlsx(t, row)).Pages[0].Text)
}

func TestSharedStringsCountAsText(t *testing.T) {
	file := parsertest.File(pack(t, "xl", "<workbook/>", "sharedStrings", "s.xml", "<sst>"+strings.Repeat("<si><t>unused</t></si>", 100)+"</sst>"))
	file.Limits.TextBytes = 500
	assert.Equal(t, fault.TooLarge, parsertest.Refusal(t, file, ooxml.XLSX).Code)
}

func TestFarColumnCostsLittle(t *testing.T) {
	text := read(t, xlsx(t, `<row><c r="A1"><v>1</v></c><c r="XFD1"><v>2</v></c></row>`)).Pages[0].Text
	assert.Equal(t, []string{"台账", "1", "2"}, strings.Fields(text))
	assert.Less(t, len(text), 1100)
}

func TestExponentInACellStaysRaised(t *testing.T) {
	row := `<row><c><is><r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r><r><t>5</t></r></is></c></row>`
	assert.Equal(t, "台账\n10⁶5", read(t, xlsx(t, row)).Pages[0].Text)
}
