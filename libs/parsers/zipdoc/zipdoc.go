// Package zipdoc reads documents that are zip archives of parts, such as DOCX, ODT and OFD.
package zipdoc

import (
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

// Package is an open document. Part names match whatever their case and their slashes, and
// every error is a *fault.Error, except those that a caller's own function passes through.
type Package struct {
	parts map[string]*zip.File
	names []string
	// unpacked counts the bytes really read, since the sizes in a zip's directory may lie.
	unpacked, limit int64
}

// Open reads the directory of file.
func Open(file format.File) (*Package, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, office.Damaged("its zip directory is missing")
	}
	p := &Package{parts: make(map[string]*zip.File, len(archive.File)), limit: file.Limits.Expansion}
	for _, part := range archive.File {
		if name := normalize(part.Name); !part.FileInfo().IsDir() && !p.Has(name) {
			p.parts[strings.ToLower(name)] = part
			p.names = append(p.names, name)
		}
	}
	return p, nil
}

// Resolve returns the part that a reference inside the part named base points to.
func Resolve(base, reference string) string {
	if reference = strings.ReplaceAll(reference, `\`, "/"); !path.IsAbs(reference) {
		reference = path.Join(path.Dir(normalize(base)), reference)
	}
	return normalize(reference)
}

// Names lists the parts in the archive's order.
func (p *Package) Names() []string { return p.names }

// Has reports whether the part exists.
func (p *Package) Has(name string) bool { return p.find(name) != nil }

// Open unpacks a part as it is read.
func (p *Package) Open(name string) (io.ReadCloser, error) {
	const encryptedFlag = 1
	part := p.find(name)
	switch {
	case part == nil:
		return nil, office.Damaged("one of its parts is missing")
	case part.Flags&encryptedFlag != 0:
		return nil, office.Protected()
	case part.UncompressedSize64 > uint64(max(p.limit-p.unpacked, 0)):
		return nil, p.tooLarge()
	}
	content, err := part.Open()
	if err != nil {
		return nil, office.Damaged("one of its parts cannot be unpacked")
	}
	return &partReader{ReadCloser: content, of: p}, nil
}

// Opener defers Open, for format.Output.
func (p *Package) Opener(name string) format.Opener {
	return func() (io.ReadCloser, error) { return p.Open(name) }
}

// Scan calls read at the root element of an XML part, and returns the Scanner's error.
func (p *Package) Scan(name string, read func(*xmlscan.Scanner)) error {
	part, err := p.Open(name)
	if err != nil {
		return err
	}
	defer part.Close()
	scanner := xmlscan.New(part)
	defer scanner.Release()
	if scanner.Root() {
		read(scanner)
	}
	if errors.Is(scanner.Err(), xmlscan.ErrMalformed) {
		return office.Damaged("one of its parts is not well-formed XML")
	}
	if scanner.Err() != nil {
		return scanner.Err()
	}
	// The checksum is compared only at the end of a part.
	_, err = io.Copy(io.Discard, part)
	return err
}

// Unmarshal decodes a small XML part with encoding/xml, which resolves no external entities.
func (p *Package) Unmarshal(name string, into any) error {
	part, err := p.Open(name)
	if err != nil {
		return err
	}
	defer part.Close()
	decoder := xml.NewDecoder(xmlscan.UTF8(part))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if err = decoder.Decode(into); err != nil && fault.From(err) == nil {
		return office.Damaged("one of its parts is not well-formed XML")
	}
	return err
}

func (p *Package) find(name string) *zip.File { return p.parts[strings.ToLower(normalize(name))] }

func (p *Package) tooLarge() error {
	return format.PastLimit("unpacks to more than %d bytes", p.limit, "expansion")
}

func normalize(name string) string {
	return path.Clean("/" + strings.ReplaceAll(name, `\`, "/"))[1:]
}

type partReader struct {
	io.ReadCloser
	of *Package
}

func (r *partReader) Read(buffer []byte) (int, error) {
	n, err := r.ReadCloser.Read(buffer)
	if r.of.unpacked += int64(n); r.of.unpacked > r.of.limit {
		return 0, r.of.tooLarge()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return n, office.Damaged("one of its parts cannot be unpacked")
	}
	return n, err
}
