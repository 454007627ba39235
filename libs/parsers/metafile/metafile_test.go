package metafile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/metafile"
	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
	"github.com/docmesh/docmesh/libs/parsers/picture"
)

var binary = parsertest.Binary

// holder is a document that consists of a word and then one metafile.
var holder = format.Format{Name: "holder", MIME: []string{"text/plain"}, Parse: func(file format.File, out format.Output) error {
	data := make(office.Bytes, file.Size())
	if _, err := file.ReadAt(data, 0); err != nil {
		return err
	}
	b := flow.New(out)
	b.Paragraph(word + metafile.Inline(b, data.From(len(word)).Opener()))
	return b.Close()
}, Accepts: func(file format.File) bool {
	head := make([]byte, len(word))
	_, err := file.ReadAt(head, 0)
	return err == nil && string(head) == word
}}

const word = "holder "

func emf(records ...any) []byte {
	return binary(word, 1, 44, make([]byte, 32), " EMF", binary(records...))
}

// emfText draws two characters, each 10 wide.
func emfText(x, y int, text parsertest.Wide) []byte {
	return binary(84, 88, make([]byte, 28), x, y, 2, 76, 0, make([]byte, 16), 80, text, 10, 10)
}

func wmf(records ...any) []byte {
	return binary(word, uint16(1), uint16(9), make([]byte, 14), binary(records...))
}

func wmfRecord(kind uint16, fields ...any) []byte {
	body := binary(fields...)
	return binary(3+len(body)/2, kind, body)
}

var (
	fill    = binary(76, 100, 500, make([]byte, 88))
	table   = emf(emfText(1, 1, "品名"), emfText(100, 1, "数量"), emfText(1, 30, "Bo"), emfText(21, 30, "lt"), fill)
	chinese = wmf(wmfRecord(0x02FB, make([]byte, 13), byte(134)), wmfRecord(0x0521, uint16(2), "\xD6\xD0", 1))
	scan    = wmf(wmfRecord(0x0F43, make([]byte, 22), 40, 64, 64, uint16(1), uint16(24), make([]byte, 24+3*64*64)))
)

func read(t *testing.T, data []byte) *document.Document {
	t.Helper()
	return parsertest.Parse(t, parsertest.File(data), picture.BMP, holder)
}

func TestTextKeepsItsLinesAndColumns(t *testing.T) {
	assert.Equal(t, word+"品名\t数量\nBolt", read(t, table).Pages[0].Text)
	assert.Empty(t, read(t, table).Members)
	assert.Equal(t, word+"中", read(t, chinese).Pages[0].Text)
}

func TestBitmapGoesToOCR(t *testing.T) {
	assert.Len(t, read(t, scan).Scans(), 1)
}

func TestDrawingIsListedAsUnread(t *testing.T) {
	members := read(t, emf()).Members
	require.Len(t, members, 1)
	assert.Equal(t, fault.Unsupported, members[0].Error.Code)
}

func FuzzInline(f *testing.F) { parsertest.Fuzz(f, holder, table, chinese, scan[:200]) }
