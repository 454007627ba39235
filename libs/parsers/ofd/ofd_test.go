package ofd_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image/png"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/ofd"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
	"github.com/docmesh/docmesh/libs/parsers/picture/picturetest"
	"github.com/docmesh/docmesh/libs/parsers/plain"
)

type parts = map[string]string

// build packs one page of 200 by 100 mm. Extra parts are added, or replace the usual ones.
func build(tb testing.TB, objects string, extra parts) format.File {
	tb.Helper()
	all := parts{
		"OFD.xml": `<ofd:OFD xmlns:ofd="http://www.ofdspec.org/2016"><ofd:DocBody><ofd:DocInfo><ofd:Title>发票</ofd:Title>
			<ofd:CreationDate>2024-05-28</ofd:CreationDate><ofd:CustomDatas><ofd:CustomData Name="发票号码">42</ofd:CustomData></ofd:CustomDatas>
			</ofd:DocInfo><ofd:DocRoot>Doc_0/Document.xml</ofd:DocRoot></ofd:DocBody></ofd:OFD>`,
		"Doc_0/Document.xml": `<Document><CommonData><PageArea><PhysicalBox>0 0 200 100</PhysicalBox></PageArea><DocumentRes>Res.xml</DocumentRes>
			<TemplatePage ID="2" BaseLoc="/Doc_0/Template.xml"/></CommonData><Pages><Page ID="1" BaseLoc="Pages/Content.xml"/></Pages>
			<Annotations>Annots/Annotations.xml</Annotations><Attachments>Files/Attachments.xml</Attachments><CustomTags>Tags/CustomTags.xml</CustomTags></Document>`,
		"Doc_0/Template.xml":      `<Page/>`,
		"Doc_0/Pages/Content.xml": `<Page><Template TemplateID="2"/><Content><Layer>` + objects + `</Layer></Content></Page>`,
	}
	maps.Copy(all, extra)
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range all {
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		require.NoError(tb, err)
		_, err = part.Write([]byte(content))
		require.NoError(tb, err)
	}
	require.NoError(tb, archive.Close())
	return parsertest.File(file.Bytes())
}

// text is in 4 mm type, on a baseline 4 mm below y.
func text(id string, x, y int, deltas, wording string) string {
	return fmt.Sprintf(`<TextObject ID="%s" Boundary="%d %d 90 5" Size="4"><TextCode X="0" Y="4" %s>%s</TextCode></TextObject>`, id, x, y, deltas, wording)
}

func composite(content string) parts {
	return parts{"Doc_0/Res.xml": `<Res><CompositeGraphicUnits><CompositeGraphicUnit ID="5"><Content>` + content + `</Content></CompositeGraphicUnit></CompositeGraphicUnits></Res>`}
}

const useComposite = `<CompositeObject Boundary="10 40 90 9" ResourceID="5"/>`

func TestText(t *testing.T) {
	for name, c := range map[string]struct {
		objects string
		extra   parts
		want    string
	}{
		"two lines in one code": {text("", 10, 10, `DeltaX="g 2 4 -8 g 2 4" DeltaY="g 2 0 5 g 2 0"`, "第一行第二行"), nil, "第一行\n第二行"},
		"no steps":              {text("", 10, 10, "", `Total\0020due`), nil, "Total due"},
		"gaps for spaces":       {text("", 10, 10, `DeltaX="2 1.1 3 1.2 1.1 2 2.8 1.6"`, "hisfinest"), nil, "his fine st"},
		"fixed width":           {text("", 10, 10, `DeltaX="g 9 2.4"`, "filing.txt"), nil, "filing.txt"},
		"a ligature": {
			`<TextObject Boundary="10 10 90 5" Size="4"><CGTransform CodePosition="0" CodeCount="2" GlyphCount="1"/><TextCode X="0" Y="4" DeltaX="2.2 2 2.8 2">finego</TextCode></TextObject>`,
			nil, "fine go",
		},
		"a template's label": {
			text("", 22, 10, `DeltaX="g 3 4"`, "示例公司"),
			parts{"Doc_0/Template.xml": `<Page><Content><Layer>` + text("", 10, 10, `DeltaX="4 4"`, "名称：") + `</Layer></Content></Page>`}, "名称：示例公司",
		},
		"a composite in a block": {text("", 10, 10, "", "上文") + "<PageBlock>" + useComposite + "</PageBlock>", composite(text("", 0, 0, "", "下文")), "上文\n\n下文"},
		"an annotation": {text("", 10, 10, "", "正文"), parts{
			"Doc_0/Annots/Annotations.xml": `<Annotations><Page PageID="1"><FileLoc>Page.xml</FileLoc></Page></Annotations>`,
			"Doc_0/Annots/Page.xml":        `<PageAnnot><Annot><Appearance Boundary="10 50 90 9">` + text("", 0, 0, "", "已作废") + `</Appearance></Annot></PageAnnot>`,
		}, "正文\n\n已作废"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, parsertest.Parse(t, build(t, c.objects, c.extra), ofd.Format).Pages[0].Text)
		})
	}
}

func TestDataAndAttachments(t *testing.T) {
	doc := parsertest.Parse(t, build(t, text("7", 100, 50, "", "¥")+text("8", 102, 50, `DeltaX="g 5 2"`, "318.00"), parts{
		"Doc_0/Tags/CustomTags.xml": `<CustomTags><CustomTag><FileLoc>Tag.xml</FileLoc></CustomTag></CustomTags>`,
		"Doc_0/Tags/Tag.xml":        `<root><Total><ObjectRef PageRef="1">7</ObjectRef><ObjectRef PageRef="1">8</ObjectRef></Total></root>`,
		"Doc_0/Files/Attachments.xml": `<Attachments><Attachment Name="original_invoice"><FileLoc>a.xml</FileLoc></Attachment>
			<Attachment Name="清单"><FileLoc>b.txt</FileLoc></Attachment></Attachments>`,
		"Doc_0/Files/a.xml": `<eInvoice><InvoiceNo>42</InvoiceNo></eInvoice>`,
		"Doc_0/Files/b.txt": "附件内容",
	}), ofd.Format, plain.Text)
	assert.Equal(t, document.Metadata{Title: "发票", Created: "2024-05-28", PageCount: 1}, doc.Metadata)
	require.Len(t, doc.Data, 3)
	assert.InDeltaSlice(t, []float32{0.5, 0.506, 0.57, 0.548}, doc.Data[0].Box[:], 0.001)
	doc.Data[0].Box = document.Box{}
	assert.Equal(t, []document.Datum{
		{Path: "root/Total", Value: "¥318.00", Page: 1}, {Path: "CustomData/发票号码", Value: "42"}, {Path: "eInvoice/InvoiceNo", Value: "42"},
	}, doc.Data)
	require.Len(t, doc.Pages, 2)
	assert.Equal(t, "清单.txt", doc.Pages[1].Member)
}

func TestPagesForOCR(t *testing.T) {
	var scan bytes.Buffer
	require.NoError(t, png.Encode(&scan, picturetest.Scan(t, 1200, 600)))
	media := parts{
		"Doc_0/Res.xml":      `<Res BaseLoc="Res"><MultiMedias><MultiMedia ID="9"><MediaFile>scan.png</MediaFile></MultiMedia></MultiMedias></Res>`,
		"Doc_0/Res/scan.png": scan.String(),
	}
	const picture = `<ImageObject Boundary="0 0 200 100" CTM="200 0 0 100 0 0" ResourceID="9"/>`
	outlines := `<PathObject Boundary="10 30 190 9" Fill="true"><AbbreviatedData>` +
		picturetest.Outlines(t, 4, func(operator byte, points []string) string { return string(operator) + " " + strings.Join(points, " ") }) +
		`</AbbreviatedData></PathObject>`
	for name, c := range map[string]struct {
		objects      string
		known, width int
	}{
		"a scan":               {picture, 0, 1200},
		"a scan under a stamp": {picture + text("", 10, 2, "", "第1页"), 1, 1200},
		"outlines":             {outlines, 0, 1575},
	} {
		t.Run(name, func(t *testing.T) {
			file := build(t, c.objects, media)
			require.Len(t, parsertest.Parse(t, file, ofd.Format).Pages[0].Scans, 1)
			raster := picturetest.Render(t, ofd.Format, file, 0)
			assert.Len(t, raster.Known, c.known)
			assert.Equal(t, c.width, raster.Image.Bounds().Dx())
			assert.InDelta(t, 0.3, picturetest.Ink(raster.Image, document.Box{0.06, 0.275, 0.5, 0.3}), 0.12)
			assert.Zero(t, picturetest.Ink(raster.Image, document.Box{0, 0, 1, 0.15}))
		})
	}
}

func TestPageWithSomeStandInsIsListed(t *testing.T) {
	doc := parsertest.Parse(t, build(t, text("", 10, 10, "", strings.Repeat("\uE11E", 8)+strings.Repeat(".", 40)), nil), ofd.Format)
	require.Len(t, doc.Members, 1)
	assert.Equal(t, "part of page 1", doc.Members[0].Path)
	assert.Equal(t, fault.Unsupported, doc.Members[0].Error.Code)
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		objects string
		extra   parts
		want    fault.Code
	}{
		"encrypted":                     {"", parts{"Encryptions.xml": "<Encryptions/>"}, fault.Encrypted},
		"a page that is cut short":      {"", parts{"Doc_0/Pages/Content.xml": "<Page><Content>"}, fault.Corrupt},
		"a missing composite":           {useComposite, nil, fault.Corrupt},
		"a composite that holds itself": {useComposite, composite(useComposite), fault.Corrupt},
		"composites that multiply":      {strings.Repeat(useComposite, 3000), composite(strings.Repeat(`<PathObject/>`, 3000)), fault.TooLarge},
		"glyphs without characters":     {text("", 10, 10, "", "¤¤¤¤¤¤¤¤¤¤"), nil, fault.Unsupported},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, parsertest.Refusal(t, build(t, c.objects, c.extra), ofd.Format).Code)
		})
	}
}

// FuzzPage varies the XML, since a change to the packed bytes would only fail a checksum.
func FuzzPage(f *testing.F) {
	f.Add(text("7", 10, 10, `DeltaX="g 2 4 -8" DeltaY="g 2 0 5"`, "第一行 two-") + useComposite)
	f.Add(`<PathObject Boundary="1 1 9 9" CTM="1 0 0 1 0 0" Fill="true"><AbbreviatedData>M 0 0 L 9 0 Q 1 2 3 4 B 1 2 3 4 5 6 A 1 1 0 0 0 2 2 L 0 9 L 4 4 C</AbbreviatedData></PathObject>` +
		`<TextObject Size="3" CharDirection="90" ReadDirection="90"><CGTransform CodeCount="2"/><TextCode X="9" Y="9" DeltaX="1 2 3 4">fine</TextCode></TextObject>`)
	f.Fuzz(func(t *testing.T, objects string) {
		file := build(t, objects, composite(text("", 0, 0, "", "下文")))
		// Render is called directly, so that a panic is not taken for a corrupt file.
		_ = ofd.Format.Render(file, []int{0}, func(raster format.Raster) error {
			for _, line := range raster.Known {
				require.True(t, line.Box[0] <= line.Box[2] && line.Box[1] <= line.Box[3], line.Box)
			}
			return nil
		})
	})
}
