package archive_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/archive"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
	"github.com/docmesh/docmesh/libs/parsers/plain"
)

// pack stores the word "text" under each header, exactly as given.
func pack(t *testing.T, headers ...zip.FileHeader) []byte {
	t.Helper()
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for _, header := range headers {
		header.CRC32 ^= crc32.ChecksumIEEE([]byte("text"))
		header.CompressedSize64, header.UncompressedSize64 = 4, max(4, header.UncompressedSize64)
		member, err := writer.CreateRaw(&header)
		require.NoError(t, err)
		_, err = member.Write([]byte("text"))
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return packed.Bytes()
}

func unicodePath(original, name string) []byte {
	field := binary.LittleEndian.AppendUint32([]byte{0x75, 0x70, byte(5 + len(name)), 0, 1}, crc32.ChecksumIEEE([]byte(original)))
	return append(field, name...)
}

func TestNames(t *testing.T) {
	for want, header := range map[string]zip.FileHeader{
		"合同/附件.txt":   {Name: "\xba\xcf\xcd\xac\\\xb8\xbd\xbc\xfe.txt"},
		"图片/合同.txt":   {Name: "\xcd\xbc\xc6\xac/\xba\xcf\xcd\xac.txt"},
		"未标记.txt":     {Name: "未标记.txt"},
		"发票.txt":      {Name: "__.txt", Extra: unicodePath("__.txt", "发票.txt")},
		"renamed.txt": {Name: "renamed.txt", Extra: unicodePath("old.txt", "旧.txt")},
		"café.txt":    {Name: "cafe\u0301.txt", CreatorVersion: 3 << 8},
		"../up.txt":   {Name: "../up.txt"},
	} {
		doc := parsertest.Parse(t, parsertest.File(pack(t, header)), archive.ZIP, plain.Text)
		assert.Equal(t, want, doc.Pages[0].Member)
	}
}

func TestUnreadableMembersAreListed(t *testing.T) {
	link := zip.FileHeader{Name: "link"}
	link.SetMode(1 << 27)
	doc := parsertest.Parse(t, parsertest.File(pack(t,
		zip.FileHeader{Name: "good"}, zip.FileHeader{Name: "locked", Flags: 1}, zip.FileHeader{Name: "lzma", Method: 14},
		zip.FileHeader{Name: "flipped", CRC32: 1}, zip.FileHeader{Name: "huge", UncompressedSize64: 2 << 30}, link,
		zip.FileHeader{Name: "__MACOSX/._good"}, zip.FileHeader{Name: "a/.DS_Store"}, zip.FileHeader{Name: "~$draft.docx"},
	)), archive.ZIP, plain.Text)
	codes := map[string]fault.Code{}
	for _, member := range doc.Members[1:] {
		codes[member.Path] = member.Error.Code
	}
	assert.Equal(t, "text", doc.Text())
	assert.Equal(t, map[string]fault.Code{
		"locked": fault.Encrypted, "lzma": fault.Unsupported, "flipped": fault.Corrupt, "huge": fault.TooLarge, "link": fault.Unsupported,
	}, codes)
}

func TestRefusals(t *testing.T) {
	whole := parsertest.Zip(t, "a.txt", "some text")
	large := zip.FileHeader{Name: "a", UncompressedSize64: 900 << 20}
	for name, test := range map[string]struct {
		data []byte
		code fault.Code
	}{
		"no members":    {parsertest.Zip(t), fault.Empty},
		"only litter":   {parsertest.Zip(t, "Thumbs.db", "x"), fault.Empty},
		"all encrypted": {pack(t, zip.FileHeader{Name: "a", Flags: 1}), fault.Encrypted},
		"cut short":     {whole[:len(whole)-30], fault.Corrupt},
		"a bomb":        {pack(t, zip.FileHeader{Name: "good"}, large, large, large, large, large), fault.TooLarge},
	} {
		assert.Equal(t, test.code, parsertest.Refusal(t, parsertest.File(test.data), archive.ZIP, plain.Text).Code, name)
	}
}

func FuzzZIP(f *testing.F) {
	parsertest.Fuzz(f, archive.ZIP, parsertest.Zip(f, "\xba\xcf.zip", string(parsertest.Zip(f, "a", "b"))))
}
