// Package archive reads the members of ZIP files.
package archive

import (
	"compress/bzip2"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// ZIP reads members in the archive's order. Their names are only labels: nothing is written under them.
var ZIP = format.Format{Name: "zip", MIME: []string{"application/zip"}, Parse: parse}

const (
	encryptedFlag = 1
	methodBzip2   = 12
)

func parse(file format.File, out format.Output) error {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	archive.RegisterDecompressor(methodBzip2, func(packed io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(packed)) })
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())

	// The zip reader holds each member to its stated size, so a bomb must state it and is refused unopened.
	left := uint64(file.Limits.Expansion)
	for _, member := range archive.File {
		if member.UncompressedSize64 > left {
			return format.PastLimit("unpacks to more than %d bytes", file.Limits.Expansion, "expansion")
		}
		left -= member.UncompressedSize64
	}

	decoded, err := names(archive.File)
	if err != nil {
		return err
	}
	for i, name := range decoded {
		member := archive.File[i]
		if strings.HasSuffix(name, "/") || member.Mode().IsDir() || isLitter(name) {
			continue
		}
		if err := out.Attachment(name, func() (io.ReadCloser, error) { return open(member, file.Limits) }); err != nil {
			return err
		}
	}
	return nil
}

func open(member *zip.File, limits format.Limits) (io.ReadCloser, error) {
	switch {
	case member.Flags&encryptedFlag != 0:
		return nil, fault.New(fault.Encrypted, "the archive member is protected by a password; pack it again without one")
	case member.Mode()&fs.ModeSymlink != 0:
		return nil, fault.New(fault.Unsupported, "the archive member is a link; pack the file that it points to")
	case member.UncompressedSize64 > uint64(limits.Bytes):
		return nil, format.PastLimit("is larger than %d bytes", limits.Bytes, "bytes")
	}
	content, err := member.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, fault.New(fault.Unsupported, "the archive member uses compression method %d; pack it again with Deflate", member.Method)
	}
	return content, err
}

// isLitter reports whether an operating system or Office left the member there, and not the user.
func isLitter(name string) bool {
	base := strings.ToLower(path.Base(name))
	return strings.Contains("/"+name, "/__MACOSX/") || strings.HasPrefix(base, "._") || strings.HasPrefix(base, "~$") ||
		base == ".ds_store" || base == "thumbs.db" || base == "desktop.ini"
}
