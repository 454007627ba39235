package ooxml_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func slide(shapes string) string {
	return "<p:sld><p:cSld><p:spTree>" + shapes + "</p:spTree></p:cSld></p:sld>"
}

func shape(placeholder, paragraphs string) string {
	return "<p:sp><p:nvSpPr><p:nvPr>" + placeholder + "</p:nvPr></p:nvSpPr><p:txBody>" + paragraphs + "</p:txBody></p:sp>"
}

func text(properties, content string) string {
	return "<a:p>" + properties + "<a:r><a:t>" + content + "</a:t></a:r></a:p>"
}

const lettered = `<a:pPr lvl="1"><a:buAutoNum type="alphaLcParenR" startAt="2"/></a:pPr>`

var slideShapes = shape(`<p:ph type="title"/>`, text("", "Review")) +
	shape(`<p:ph idx="1"/>`, text("", "point")+text(lettered, "x")+text(lettered, "y")) +
	"<p:grpSp>" + shape("", `<a:p><a:r><a:rPr><a:sym typeface="Symbol"/></a:rPr><a:t>a`+"\uF0B3"+`b</a:t></a:r></a:p>`) + "</p:grpSp>" +
	"<p:graphicFrame><a:tbl><a:tr><a:tc><a:txBody/></a:tc><a:tc><a:txBody>" + text("", "cell") + "</a:txBody></a:tc></a:tr></a:tbl></p:graphicFrame>"

func pptx(tb testing.TB, shapes string) []byte {
	tb.Helper()
	return pack(tb, "ppt", `<p:presentation><p:sldIdLst><p:sldId id="9" r:id="s2.xml"/><p:sldId id="8" r:id="s1.xml"/></p:sldIdLst></p:presentation>`,
		"slide", "s1.xml", slide(shapes), "slide", "s2.xml", slide(""),
		"", "_rels/s1.xml.rels", relationships("notesSlide", "notes.xml", "slideLayout", "layout.xml", "comments", "comments.xml"),
		"", "layout.xml", slide(shape(`<p:ph type="title"/>`, text("", "Click to edit"))+shape("", text("", "Motto"))),
		"", "notes.xml", slide(shape(`<p:ph type="body"/>`, text("", "Speak slowly"))+shape(`<p:ph type="sldNum"/>`, text("", "2"))),
		"", "comments.xml", "<p:cmLst><p:cm><p:text>Agreed</p:text></p:cm></p:cmLst>")
}

func TestSlidesInDisplayedOrder(t *testing.T) {
	doc := read(t, pptx(t, slideShapes))
	require.Len(t, doc.Pages, 2)
	assert.Empty(t, doc.Pages[0].Text)
	assert.Equal(t, "Review\n• point\nb) x\nc) y\na≥b\n\tcell\nMotto\nSpeak slowly\nAgreed", doc.Pages[1].Text)
	assert.Contains(t, doc.Pages[1].Markdown, "# Review\n\n- point\n  - b) x\n")
}

func TestExponentOnASlideStaysRaised(t *testing.T) {
	runs := `<a:p><a:r><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>6</a:t></a:r><a:r><a:t>5</a:t></a:r></a:p>`
	assert.Contains(t, read(t, pptx(t, shape("", runs))).Pages[1].Text, "10⁶5\n")
}
