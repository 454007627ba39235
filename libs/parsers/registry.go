// Package parsers reads a file of any supported format. Native code runs in the calling
// process, so programs call it through the workers of package reader.
package parsers

import (
	"github.com/docmesh/docmesh/libs/parsers/archive"
	"github.com/docmesh/docmesh/libs/parsers/mail"
	"github.com/docmesh/docmesh/libs/parsers/markup"
	"github.com/docmesh/docmesh/libs/parsers/msbinary"
	"github.com/docmesh/docmesh/libs/parsers/odf"
	"github.com/docmesh/docmesh/libs/parsers/ofd"
	"github.com/docmesh/docmesh/libs/parsers/ooxml"
	"github.com/docmesh/docmesh/libs/parsers/pdf"
	"github.com/docmesh/docmesh/libs/parsers/picture"
	"github.com/docmesh/docmesh/libs/parsers/plain"
	"github.com/docmesh/docmesh/libs/parsers/rtf"
	"github.com/docmesh/docmesh/libs/parsers/walk"
)

// registry has one line a format. Of two that accept a file, the earlier reads it.
var registry = walk.Registry{
	// Formats with a signature of their own.
	pdf.Format,
	ofd.Format,
	picture.PNG,
	picture.JPEG,
	picture.TIFF,
	picture.BMP,
	picture.WebP,
	picture.GIF,
	ooxml.DOCX,
	ooxml.XLSX,
	ooxml.PPTX,
	msbinary.DOC,
	msbinary.XLS,
	msbinary.PPT,
	odf.ODT,
	odf.ODS,
	odf.ODP,
	rtf.Format,
	mail.MSG,
	archive.ZIP,

	// Formats that are told apart by their text.
	plain.Markdown,
	mail.EML,
	markup.HTML,
	markup.XML,
	plain.CSV,
	plain.Text,
}

// Registry lists every supported format. Its Parse and Render read files.
func Registry() walk.Registry { return registry }
