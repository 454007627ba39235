package odf

import (
	"errors"
	"io"

	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
	"github.com/docmesh/docmesh/libs/parsers/zipdoc"
)

// isFlat reports whether the file is one XML document, such as a .fodt, and not a package of them.
func isFlat(file format.File) bool {
	var signature [2]byte
	_, _ = file.ReadAt(signature[:], 0) // A failed read shows again in parsing.
	return string(signature[:]) != "PK"
}

func parseFlat(file format.File, out format.Output) error {
	r := newReader(&zipdoc.Package{}, out)
	s := xmlscan.New(io.NewSectionReader(file, 0, file.Size()))
	defer s.Release()
	if s.Root() {
		for name := range s.Children() {
			if name == "meta" {
				out.Metadata(readMetadata(s))
			} else {
				r.readBlock(s, name)
			}
		}
	}
	if err := s.Err(); errors.Is(err, xmlscan.ErrMalformed) {
		return office.Damaged("it is not well-formed XML")
	} else if err != nil {
		return err
	}
	return r.flow.Close()
}
