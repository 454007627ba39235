package msbinary_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/msbinary"
	"github.com/docmesh/docmesh/libs/parsers/ole"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
	"github.com/docmesh/docmesh/libs/parsers/picture"
)

const mark = document.PictureMark

var (
	formats = []format.Format{msbinary.DOC, msbinary.XLS, msbinary.PPT, picture.PNG}
	binary  = parsertest.Binary
)

// fixture returns a file that LibreOffice made from the source beside it.
func fixture(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(tb, err)
	if packed, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		data, err = io.ReadAll(packed)
		require.NoError(tb, err)
	}
	return data
}

// streams returns some of a fixture's streams, to be changed and packed again.
func streams(tb testing.TB, name string, names ...string) []ole.Entry {
	tb.Helper()
	root, err := ole.Open(parsertest.File(fixture(tb, name)).SectionReader)
	require.NoError(tb, err)
	var entries []ole.Entry
	for _, name := range names {
		data, err := root.Read(name)
		require.NoError(tb, err)
		entries = append(entries, ole.Entry{Name: name, Data: data})
	}
	return entries
}

func wordStreams(tb testing.TB) []ole.Entry {
	tb.Helper()
	return streams(tb, "contract.doc", "WordDocument", "1Table", "Data")
}

func slideStreams(tb testing.TB) []ole.Entry {
	tb.Helper()
	return streams(tb, "review.ppt.gz", "PowerPoint Document", "Current User")
}

func pages(t *testing.T, data []byte) []string {
	t.Helper()
	var texts []string
	for _, page := range parsertest.Parse(t, parsertest.File(data), formats...).Pages {
		texts = append(texts, page.Text)
	}
	return texts
}

func TestDocument(t *testing.T) {
	data := fixture(t, "contract.doc")
	assert.Equal(t, []string{
		"Running head\n采购合同\n第一条 标的\n(a) goods\n(b) services\n第二条 价款\nPay in thirty days[1].\nSee the terms 𠮷.\n☒by sea\n" +
			"Item\tCount\tPrice\nBolt\t\tnet 5\nTotal\t\t6",
		"Annex\nIn a box\nInline " + mark + "\nFloating " + mark + "\n[1] Working days.\nAgreed by phone.\nRunning foot",
	}, pages(t, data))
	assert.Contains(t, string(data), string(binary(parsertest.Wide("sixty"))), "the deleted word is in the file")

	doc := parsertest.Parse(t, parsertest.File(data), formats...)
	assert.Contains(t, doc.Pages[0].Markdown, "# 采购合同\n\n- 第一条 标的\n  - (a) goods\n")
	assert.Equal(t, document.Metadata{Title: "采购合同", Author: "Purchasing", Created: "2024-05-28T09:30:00Z", PageCount: 2}, doc.Metadata)
}

// The fixture's deleted word is made a superscript, after a number.
func TestExponentStaysRaised(t *testing.T) {
	word := wordStreams(t)
	word[0].Data = bytes.Replace(word[0].Data, binary(parsertest.Wide("in sixty")), binary(parsertest.Wide(" 1012 or")), 1)
	word[0].Data = bytes.ReplaceAll(word[0].Data, binary(uint16(0x0800), byte(1)), binary(uint16(0x2A48), byte(1)))
	assert.Contains(t, pages(t, ole.Write(word...))[0], " 10¹² or")
}

// A field takes the place of as many characters of the fixture.
func TestFieldThatNumbers(t *testing.T) {
	word := wordStreams(t)
	word[0].Data = bytes.Replace(word[0].Data, binary(parsertest.Wide("Working days")), binary(parsertest.Wide("\x13AUTONUM\x15 No")), 1)
	assert.Contains(t, pages(t, ole.Write(word...))[1], "[1] 1. No.")
}

func TestWord95(t *testing.T) {
	const text = "\xC4\xE0\ra\x07b\x07\x07"
	header := make([]byte, 0x200)
	copy(header, binary(uint16(0xA5DC), uint16(104), uint16(0), uint16(0x0419)))
	copy(header[0x18:], binary(len(header)))
	copy(header[0x34:], binary(len(text)))
	assert.Equal(t, []string{"Да\na\tb"}, pages(t, ole.Write(ole.Entry{Name: "WordDocument", Data: binary(header, text)})))
}

func TestWorkbook(t *testing.T) {
	assert.Equal(t, []string{"台账\n2024年5月28日\t\t13.5%\t-¥10,600.50\n合计\t42\tab\t#DIV/0!\nChecked twice\n" + mark, "Annex\nlast"},
		pages(t, fixture(t, "ledger.xls")))
}

// The two files are ledger.fods, saved with Excel's standard password and with another.
func TestWorkbookThatOpensWithoutAskingIsRead(t *testing.T) {
	assert.Equal(t, pages(t, fixture(t, "ledger.xls")), pages(t, fixture(t, "locked.xls")))
	assert.Equal(t, fault.Encrypted, parsertest.Refusal(t, parsertest.File(fixture(t, "password.xls")), formats...).Code)
}

func record(kind uint16, fields ...any) []byte {
	body := binary(fields...)
	return binary(kind, uint16(len(body)), body)
}

// workbook has one sheet, named S.
func workbook(version uint16, globals, cells []byte) ole.Entry {
	begin, end, name := record(0x809, version), record(0x0A), "\x01\x00S"
	if version < 0x600 {
		name = "\x01S"
	}
	return ole.Entry{Name: "Workbook", Data: binary(begin, globals, record(0x85, 0, uint16(0), name), end, begin, cells, end)}
}

func TestStringsAcrossRecordsAndCellsOutOfOrder(t *testing.T) {
	// The first string turns wide in its second record, and ends in a phonetic guide.
	shared := binary(record(0xFC, 2, 2, uint16(3), byte(4), 3, "ab"), record(0x3C, byte(1), parsertest.Wide("中"), "xy"), record(0x3C, "z", uint16(1), byte(0), "c"))
	cells := binary(record(0xFD, []uint16{1, 0, 0}, 1), record(0xBD, []uint16{0, 2, 0}, 150<<2|3, uint16(0), -7<<2|2, uint16(3)), record(0xFD, []uint16{0, 0, 0}, 0))
	assert.Equal(t, []string{"S\nab中\t\t1.5\t-7\nc"}, pages(t, ole.Write(workbook(0x600, shared, cells))))
}

func TestTextKeepsTheWordsOfItsFormat(t *testing.T) {
	globals := binary(record(0x41E, uint16(164), uint16(5), byte(0), `"No"@`), record(0xE0, []uint16{0, 164}), record(0xFC, 1, 1, uint16(1), byte(0), "7"))
	cells := binary(record(0xFD, []uint16{0, 0, 0}, 0), record(0x204, []uint16{0, 1, 0, 1}, byte(0), "8"))
	assert.Equal(t, []string{"S\nNo7\tNo8"}, pages(t, ole.Write(workbook(0x600, globals, cells))))
}

func TestExcel95UsesItsCodePage(t *testing.T) {
	book := workbook(0x500, record(0x42, uint16(936)), record(0x204, []uint16{0, 0, 0, 2}, "\xD6\xD0"))
	assert.Equal(t, []string{"S\n中"}, pages(t, ole.Write(book)))
}

func TestDamagedMetadataCostsNoText(t *testing.T) {
	const hugeVector = "\x1E\x10\x00\x00\xFF\xFF\xFF\xFF"
	summary := binary(uint16(0xFFFE), make([]byte, 22), 1, make([]byte, 16), 48, 24, 1, 2, 16, hugeVector)
	assert.Equal(t, []string{"S"}, pages(t, ole.Write(workbook(0x600, nil, nil), ole.Entry{Name: "\x05SummaryInformation", Data: summary})))
}

func TestEmbeddedDocument(t *testing.T) {
	doc := parsertest.Parse(t, parsertest.File(ole.Write(workbook(0x600, nil, nil), ole.Entry{Name: "MBD01", Entries: wordStreams(t)})), formats...)
	assert.Equal(t, []document.Member{{Path: "MBD01", Type: "doc"}}, doc.Members)
	assert.Contains(t, doc.Text(), "第二条 价款")
}

func TestPresentation(t *testing.T) {
	assert.Equal(t, []string{"季度回顾\nSales rose\n" + mark + "\nSpeak slowly", "", "Region\tSales\nEast\t12"}, pages(t, fixture(t, "review.ppt.gz")))
}

func TestPasswords(t *testing.T) {
	word, slides := wordStreams(t), slideStreams(t)
	word[0].Data[11] |= 1
	copy(slides[1].Data[12:], binary(uint32(0xF3D1C4DF)))
	for _, entries := range [][]ole.Entry{word, slides, {workbook(0x600, record(0x2F, 1), nil)}} {
		assert.Equal(t, fault.Encrypted, parsertest.Refusal(t, parsertest.File(ole.Write(entries...)), formats...).Code, entries[0].Name)
	}
}

func TestTruncation(t *testing.T) {
	book, slides := workbook(0x600, nil, nil), slideStreams(t)
	book.Data = book.Data[:len(book.Data)-4]
	slides[0].Data = slides[0].Data[:len(slides[0].Data)/2]
	files := [][]byte{ole.Write(book), ole.Write(slides...), ole.Write(wordStreams(t)[0])}
	for _, name := range []string{"contract.doc", "ledger.xls", "review.ppt.gz"} {
		whole := fixture(t, name)
		files = append(files, whole[:len(whole)*3/4])
	}
	for i, data := range files {
		assert.Equal(t, fault.Corrupt, parsertest.Refusal(t, parsertest.File(data), formats...).Code, "file %d", i)
	}
}

// fuzzStreams writes a patch over one of the streams, which is quicker than mutating the
// whole file and leaves its container readable.
func fuzzStreams(f *testing.F, subject format.Format, entries []ole.Entry) {
	f.Helper()
	for stream, entry := range entries {
		for at := 0; at < len(entry.Data); at += 199 {
			f.Add(uint8(stream), uint16(at), []byte{0xFF, 0x7F})
		}
	}
	f.Fuzz(func(t *testing.T, stream uint8, at uint16, patch []byte) {
		changed := slices.Clone(entries)
		entry := &changed[int(stream)%len(changed)]
		entry.Data = slices.Clone(entry.Data)
		copy(entry.Data[int(at)%len(entry.Data):], patch)
		parsertest.Survive(t, subject, ole.Write(changed...))
	})
}

func FuzzDocument(f *testing.F) { fuzzStreams(f, msbinary.DOC, wordStreams(f)) }

func FuzzWorkbook(f *testing.F) {
	fuzzStreams(f, msbinary.XLS, streams(f, "ledger.xls", "Workbook", "SummaryInformation"))
}

func FuzzPresentation(f *testing.F) { fuzzStreams(f, msbinary.PPT, slideStreams(f)) }

func FuzzContainer(f *testing.F) { parsertest.Fuzz(f, msbinary.XLS, fixture(f, "ledger.xls")) }
