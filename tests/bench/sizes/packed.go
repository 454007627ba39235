package sizes

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/docmesh/docmesh/tests/specimen"
)

func pdf(lines []string) ([]byte, error) {
	pages := specimen.NewPDF()
	for _, page := range pagesOf(lines) {
		pages.AddText(page...)
	}
	var file bytes.Buffer
	err := pages.Output(&file)
	return file.Bytes(), err
}

func docx(lines []string) ([]byte, error) {
	var file bytes.Buffer
	err := specimen.Word(&file, lines...)
	return file.Bytes(), err
}

// pack zips members, each given as its name and then its content.
func pack(members ...string) ([]byte, error) {
	var file bytes.Buffer
	packed := zip.NewWriter(&file)
	for i := 0; i < len(members); i += 2 {
		member, err := packed.Create(members[i])
		if err != nil {
			return nil, err
		}
		if _, err := io.WriteString(member, members[i+1]); err != nil {
			return nil, err
		}
	}
	err := packed.Close()
	return file.Bytes(), err
}

func archive(lines []string) ([]byte, error) {
	var members []string
	for i, page := range pagesOf(lines) {
		members = append(members, fmt.Sprintf("%06d.txt", i), each("%s\n", page))
	}
	return pack(members...)
}

// relation has its target as its id.
func relation(kind, target string) string {
	return fmt.Sprintf(`<Relationship Id=%q Target=%[1]q Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/%s"/>`, target, kind)
}

func openXML(folder, main, relations string, members ...string) ([]byte, error) {
	return pack(append(members, "[Content_Types].xml", "<Types/>", folder+"/main.xml", main,
		"_rels/.rels", "<Relationships>"+relation("officeDocument", folder+"/main.xml")+"</Relationships>",
		folder+"/_rels/main.xml.rels", "<Relationships>"+relations+"</Relationships>")...)
}

func xlsx(lines []string) ([]byte, error) {
	var rows strings.Builder
	for i := range lines {
		fmt.Fprintf(&rows, `<row r="%d"><c r="A%[1]d" t="s"><v>%d</v></c><c r="B%[1]d"><v>12.5</v></c></row>`, i+1, i)
	}
	return openXML("xl", `<workbook><sheets><sheet name="Orders" r:id="sheet.xml"/></sheets></workbook>`,
		relation("worksheet", "sheet.xml")+relation("sharedStrings", "strings.xml"),
		"xl/sheet.xml", "<worksheet><sheetData>"+rows.String()+"</sheetData></worksheet>",
		"xl/strings.xml", "<sst>"+each("<si><t>%s</t></si>", lines)+"</sst>")
}

func pptx(lines []string) ([]byte, error) {
	var names, relations, members []string
	for i, page := range pagesOf(lines) {
		name := fmt.Sprint(i, ".xml")
		names, relations = append(names, name), append(relations, relation("slide", name))
		members = append(members, "ppt/"+name, "<p:sld><p:cSld><p:spTree><p:sp><p:txBody>"+
			each("<a:p><a:r><a:t>%s</a:t></a:r></a:p>", page)+"</p:txBody></p:sp></p:spTree></p:cSld></p:sld>")
	}
	return openXML("ppt", "<p:presentation><p:sldIdLst>"+each("<p:sldId r:id=%q/>", names)+"</p:sldIdLst></p:presentation>",
		strings.Join(relations, ""), members...)
}

func openDocument(kind, body string) ([]byte, error) {
	return pack("mimetype", "application/vnd.oasis.opendocument."+kind, "content.xml",
		fmt.Sprintf("<office:document-content><office:body><office:%s>%s</office:%[1]s></office:body></office:document-content>", kind, body))
}

const paragraph = "<text:p>%s</text:p>"

func odt(lines []string) ([]byte, error) { return openDocument("text", each(paragraph, lines)) }

func ods(lines []string) ([]byte, error) {
	const row = "<table:table-row><table:table-cell>" + paragraph + "</table:table-cell><table:table-cell><text:p>12.5</text:p></table:table-cell></table:table-row>"
	return openDocument("spreadsheet", `<table:table table:name="Orders">`+each(row, lines)+"</table:table>")
}

func odp(lines []string) ([]byte, error) {
	var slides []string
	for _, page := range pagesOf(lines) {
		slides = append(slides, each(paragraph, page))
	}
	return openDocument("presentation", each("<draw:page><draw:frame><draw:text-box>%s</draw:text-box></draw:frame></draw:page>", slides))
}

func ofd(lines []string) ([]byte, error) {
	var names, members []string
	for i, page := range pagesOf(lines) {
		var objects strings.Builder
		for n, line := range page {
			fmt.Fprintf(&objects, `<TextObject Boundary="10 %d 150 5" Size="4"><TextCode X="0" Y="4" DeltaX="g %d 2">%s</TextCode></TextObject>`, 10+8*n, len(line), line)
		}
		names = append(names, fmt.Sprint(i, ".xml"))
		members = append(members, names[i], "<Page><Content><Layer>"+objects.String()+"</Layer></Content></Page>")
	}
	return pack(append(members, "OFD.xml", "<OFD><DocBody><DocRoot>Document.xml</DocRoot></DocBody></OFD>", "Document.xml",
		"<Document><CommonData><PageArea><PhysicalBox>0 0 210 297</PhysicalBox></PageArea></CommonData><Pages>"+
			each("<Page BaseLoc=%q/>", names)+"</Pages></Document>")...)
}
