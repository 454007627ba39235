// Package msbinary reads the binary formats of Word, Excel and PowerPoint, which WPS writes too.
// Offsets and record types are those of Microsoft's MS-DOC, MS-XLS, MS-PPT and MS-ODRAW.
package msbinary

import (
	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/ole"
)

// The formats of this package.
var (
	DOC = newFormat("doc", "application/msword", readDocument)
	XLS = newFormat("xls", "application/vnd.ms-excel", readWorkbook)
	PPT = newFormat("ppt", "application/vnd.ms-powerpoint", readPresentation)
)

func newFormat(name, mime string, read func(*ole.Storage, *flow.Builder) error) format.Format {
	return format.Format{Name: name, MIME: []string{mime}, Parse: func(file format.File, out format.Output) error {
		root, err := ole.Open(file.SectionReader)
		if err != nil {
			return err
		}
		out.Metadata(root.Metadata())
		b := flow.New(out)
		if err := read(root, b); err != nil {
			return err
		}
		return b.Close()
	}}
}
