package rtf_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
	"github.com/docmesh/docmesh/libs/parsers/picture"
	"github.com/docmesh/docmesh/libs/parsers/plain"
	"github.com/docmesh/docmesh/libs/parsers/rtf"
)

func file(body string) []byte {
	return []byte(`{\rtf1\ansi\ansicpg936\deff0{\fonttbl{\f0\fcharset0 Times;}{\f1\fcharset134 \'cb\'ce\'cc\'e5;}{\f2\fcharset204 Arial;}{\f3\fcharset2 Symbol;}}
{\stylesheet{Normal;}{\s1\b heading 1;}}{\*\generator Writer;}` + body + "}")
}

func read(t *testing.T, body string) *document.Document {
	t.Helper()
	return parsertest.Parse(t, parsertest.File(file(body)), rtf.Format, picture.PNG, plain.Text)
}

var bodies = map[string]struct{ body, want string }{
	"code page of the font":        {`{\f1\'d6` + "\r\n" + `\'d0}{\f2\'e6}{\hich\f0\'e9t\'e9}{\f3 m}`, "中жétéμ"},
	"double-byte font of a run":    {`\loch\f0\dbch\af1\'d6\'d0`, "中"},
	"Chinese in a Western font":    {`\'d6\'d0 \b0 caf\'e9s`, "中 cafés"},
	"backslash as a trailing byte": {`\f1\'81\\`, "乗"},
	"Unicode and its fallback":     {`\uc2\u20013\'d6\'d0a{\uc1\u-10174?\u-8265?}{\upr{?}{\*\ud{\uc0\u25991}}}`, "中a𠮷文"},
	"tracked changes":              {`in {\deleted sixty\par }{\revised thirty} days`, "in thirty days"},
	"superscripts":                 {`10{\super 6}5 10\super 3\nosupersub 5 1{\sub 2}`, "10⁶5 10³5 12"},
	"star inside a group":          {`{\b\*\cs7 kept}{\*\unknown dropped}`, "kept"},
	"group closed too early":       {`one\par}two\par `, "one\ntwo"},
	"binary data":                  {`a{\*\blob\bin3 }` + "\x00" + `{}b`, "ab"},
	"list labels":                  {`{\listtext\f1\'b5\'da1\tab}x\par{\pntext\f3\'b7\tab}y\par`, "第1 x\n• y"},
	"fields": {
		`{\field{\*\fldinst HYPERLINK "x"}{\fldrslt link}}{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt}}` +
			`{\field{\*\fldinst FORMDROPDOWN{\*\formfield{\fftype2\ffres1{\*\ffl rail}{\*\ffl sea}}}}{\fldrslt}}`,
		"link☒sea",
	},
	"fields that number": {
		`{\field{\*\fldinst{ AUTONUM }}{\fldrslt}} Term\par{\deleted{\field{\*\fldinst AUTONUM}}}{\field{\*\fldinst AUTONUM \\* ROMAN}} Fee\par` +
			` pay {\field{\*\fldinst LISTNUM \\l 2}} now or {\field{\*\fldinst LISTNUM \\l 2}} later {\field{\*\fldinst LISTNUM}{\fldrslt (x)}}\par` +
			`\s1{\field{\*\fldinst AUTONUMLGL}} End\par\pard{\field{\*\fldinst AUTONUMLGL}} Notice`,
		"1. Term\nII. Fee\npay a) now or b) later (x)\n3. End\n3.1. Notice",
	},
	"a field in a list of which only labels are known": {
		`{\listtext 7.\tab}if{\field{\*\fldinst LISTNUM}} or {\field{\*\fldinst LISTNUM NumberDefault}}\par`, "7. if or 1)",
	},
	"margins, notes and boxes": {
		`{\header head}{\footer foot}{\headerf head}a\chftn{\footnote\chftn below}{\*\atnid L}{\*\annotation remark}` +
			`{\shp{\*\shpinst{\sp{\sn fLine}{\sv 0}}{\shptxt boxed\par}}{\shprslt boxed}}b\par`,
		"head\nboxed\na[1]b\n[1] below\nremark\nfoot",
	},
	"merged and nested cells": {
		`\trowd\cellx2000\cellx3000\intbl a\cell b\cell\row\trowd\cellx1000\cellx2000\cellx3000\intbl c\cell` +
			`\itap2 d\nestcell e\nestcell{\*\nesttableprops\trowd\cellx1\cellx99\nestrow}{\nonesttables\par}\pard\intbl\cell f\cell\row\pard after`,
		"a\t\tb\nc\td e\tf\nafter",
	},
}

func TestText(t *testing.T) {
	for name, c := range bodies {
		assert.Equal(t, c.want, read(t, c.body).Text(), name)
	}
}

func TestHeadingsPagesAndMetadata(t *testing.T) {
	doc := read(t, `{\info{\title\'d6\'d0}{\author Sales}{\company X}{\creatim\yr2024\mo5\dy28\hr9\min30}}\s1 Terms\par\pard\page annex`)
	require.Len(t, doc.Pages, 2)
	assert.Equal(t, "# Terms", doc.Pages[0].Markdown)
	assert.Equal(t, document.Metadata{Title: "中", Author: "Sales", Created: "2024-05-28T09:30:00", PageCount: 2}, doc.Metadata)
}

func TestPicturesAndObjects(t *testing.T) {
	scan := `{\pict{\*\blipuid 00ff}\pngblip ` + hex.EncodeToString(parsertest.PNG(t, 99, 99)) + "}"
	native := parsertest.Binary(uint16(2), "a.txt\x00a.txt\x00", 0x30000, 0, len("packaged"), "packaged")
	object := parsertest.Binary(0x501, 2, 8, "Package\x00", 0, 0, len(native), native)
	doc := read(t, `{\*\shppict`+scan+`}{\nonshppict`+scan+`}{\deleted`+scan+`}{\object{\*\objdata `+hex.EncodeToString(object)+`}{\result icon}}`)
	require.Len(t, doc.Pages, 2)
	assert.Equal(t, document.PictureMark+"icon", doc.Pages[0].Text)
	assert.Equal(t, "packaged", doc.Pages[1].Text)
}

func TestDamageIsRefused(t *testing.T) {
	whole := file(`one\par{\*\unknown two}`)
	for _, data := range [][]byte{whole[:len(whole)-1], whole[:len(whole)-3], file(strings.Repeat("{", 5000) + strings.Repeat("}", 5000))} {
		assert.Equal(t, fault.Corrupt, parsertest.Refusal(t, parsertest.File(data), rtf.Format).Code)
	}
}

func FuzzParse(f *testing.F) {
	var seeds [][]byte
	for _, c := range bodies {
		seeds = append(seeds, file(c.body))
	}
	parsertest.Fuzz(f, rtf.Format, seeds...)
}
