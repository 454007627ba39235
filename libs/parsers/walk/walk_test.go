package walk_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/archive"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
	"github.com/docmesh/docmesh/libs/parsers/picture"
	"github.com/docmesh/docmesh/libs/parsers/plain"
	"github.com/docmesh/docmesh/libs/parsers/walk"
)

var ordinary = walk.Registry{archive.ZIP, picture.PNG, plain.Text}

// scripted reads any file that says "script" by calling parse.
func scripted(parse func(format.Output) error) walk.Registry {
	return append(walk.Registry{{
		Name: "script", MIME: []string{"text/plain"},
		Accepts: func(file format.File) bool { return file.Size() == int64(len("script")) },
		Parse:   func(_ format.File, out format.Output) error { return parse(out) },
	}}, ordinary...)
}

func script() format.File { return parsertest.File([]byte("script")) }

func opener(data []byte) format.Opener {
	return func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
}

func TestTypeComesFromTheBytes(t *testing.T) {
	const docx = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
	const pdf = "%PDF-1.4\n1 0 obj\nendobj\n%%EOF\n"
	padding := string(parsertest.PNG(t, 900, 900))
	for name, test := range map[string]struct {
		data []byte
		mime string
	}{
		"DOCX parts out of order": {parsertest.Zip(t, "x/padding", padding, `Word\document.xml`, "", "[Content_Types].xml", ""), docx},
		"ODF with mimetype last":  {parsertest.Zip(t, "content.xml", "", "mimetype", "application/vnd.oasis.opendocument.text-template"), "application/vnd.oasis.opendocument.text"},
		"OFD":                     {parsertest.Zip(t, "Doc_0/Document.xml", "", "OFD.xml", ""), "application/ofd"},
		"a folder called word":    {parsertest.Zip(t, "word/a.txt", "a"), "application/zip"},
		"PDF after a web page":    {[]byte("<html>" + strings.Repeat("Warning ", 400) + pdf), "application/pdf"},
	} {
		found := format.Format{Name: "found", MIME: []string{test.mime}, Parse: func(file format.File, out format.Output) error {
			start := make([]byte, 2)
			_, err := file.Read(start)
			return errors.Join(err, out.Page(document.Page{Text: string(start)}))
		}}
		assert.Contains(t, []string{"PK", "%P"}, parsertest.Parse(t, parsertest.File(test.data), found, plain.Text).Text(), name)
	}
}

func TestRefusalsSayWhatTheFileIs(t *testing.T) {
	for want, data := range map[string]string{
		"empty: the file has no bytes":                         "",
		"unsupported: the file is audio/wav":                   "RIFF\x24\x00\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00",
		"unsupported: the file is application/vnd.rar":         "Rar!\x1a\x07\x01\x00\x01\x02\x03\x04\x05\x06",
		"unsupported: the file is application/gzip":            "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x01\x20\x00%PDF-1.4\n1 0 obj\nendobj\n%%EOF",
		"unsupported: the bytes match no known":                "\x01\x02\x03\x04\x05\x06\x07\x08",
		"unsupported: the file is application/vnd.apple.iwork": string(parsertest.Zip(t, "Index/Document.iwa", "x", "preview.txt", "x")),
		"unsupported: the file is Outlook's winmail.dat":       "\x78\x9f\x3e\x22\x01\x00\x01\x06\x90\x08\x00",
		"unsupported: the file is a BigTIFF":                   "II+\x00\x08\x00\x00\x00\x10\x00",
		"corrupt: the Office or Outlook file":                  "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1 and no more",
	} {
		assert.Contains(t, parsertest.Refusal(t, parsertest.File([]byte(data)), ordinary...).Error(), want)
	}
}

func TestFailuresOfAParser(t *testing.T) {
	for name, parse := range map[string]func(format.Output) error{
		"panic": func(format.Output) error { panic("secret") },
		"error": func(format.Output) error { return errors.New("secret") },
	} {
		refusal := parsertest.Refusal(t, script(), scripted(parse)...)
		assert.Equal(t, fault.Corrupt, refusal.Code, name)
		assert.NotContains(t, refusal.Message, "secret", name)
	}
}

type badDisk struct{}

func (badDisk) ReadAt([]byte, int64) (int, error) { return 0, errors.New("bad disk") }

func TestFaultsOfTheMachineKeepNoName(t *testing.T) {
	check := func(registry walk.Registry, file format.File) {
		t.Helper()
		_, err := registry.Parse(file)
		require.ErrorIs(t, err, format.ErrUnavailable)
		assert.Nil(t, fault.From(err))
	}
	for _, cause := range []error{format.ErrUnavailable, &os.PathError{Err: syscall.ENOSPC}} {
		check(scripted(func(format.Output) error { return cause }), parsertest.File(parsertest.Zip(t, "a", "good", "b", "script")))
	}
	check(ordinary, format.File{SectionReader: io.NewSectionReader(badDisk{}, 0, 100), Limits: format.DefaultLimits()})
}

func TestMembersAreNumberedAndReadWholeOrNotAtAll(t *testing.T) {
	registry := scripted(func(out format.Output) error {
		return errors.Join(out.Page(document.Page{Text: "half"}), io.ErrUnexpectedEOF)
	})
	doc := parsertest.Parse(t, parsertest.File(parsertest.Zip(t, "a", "one", "b", "script", "c.zip", string(parsertest.Zip(t, "d", "two")))), registry...)
	assert.Equal(t, []document.Page{
		{Number: 1, Source: document.FromText, Member: "a", Text: "one"},
		{Number: 2, Source: document.FromText, Member: "c.zip/d", Text: "two"},
	}, doc.Pages)
	require.Len(t, doc.Members, 4)
	assert.Equal(t, fault.Corrupt, doc.Members[1].Error.Code)
	assert.Equal(t, document.Member{Path: "c.zip/d", Type: "txt"}, doc.Members[3])
}

func TestABlankPageHidesNoFailure(t *testing.T) {
	var drawing []byte
	registry := scripted(func(out format.Output) error {
		marks, err := out.Picture(opener(drawing))
		return errors.Join(err, out.Page(document.Page{Text: marks}))
	})
	assert.Empty(t, parsertest.Parse(t, script(), registry...).Text())
	drawing = []byte{1, 2, 3, 4, 5}
	assert.Equal(t, fault.Unsupported, parsertest.Refusal(t, script(), registry...).Code)
}

func TestLimits(t *testing.T) {
	inner := string(parsertest.Zip(t, "a", strings.Repeat("text ", 200)))
	data := parsertest.Zip(t, "1.zip", inner, "2.zip", inner)
	for setting, lower := range map[string]func(*format.Limits){
		"bytes":      func(l *format.Limits) { l.Bytes = 100 },
		"pages":      func(l *format.Limits) { l.Pages = 3 },
		"expansion":  func(l *format.Limits) { l.Expansion = 1800 },
		"text_bytes": func(l *format.Limits) { l.TextBytes = 1500 },
		"nesting":    func(l *format.Limits) { l.Nesting = 1 },
	} {
		file := parsertest.File(data)
		lower(&file.Limits)
		refusal := parsertest.Refusal(t, file, ordinary...)
		assert.Equal(t, fault.TooLarge, refusal.Code)
		assert.Contains(t, refusal.Message, "reader.limits."+setting)
	}
}

func TestALimitHoldsThoughTheParserIgnoresIt(t *testing.T) {
	file := script()
	file.Limits.Pages = 2
	registry := scripted(func(out format.Output) error {
		for i := range 3 {
			_ = out.Scanned(i)
		}
		return nil
	})
	assert.Equal(t, fault.TooLarge, parsertest.Refusal(t, file, registry...).Code)
}

func TestAMemberOfNoKnownTypeIsNotUnpacked(t *testing.T) {
	zeros := bytes.NewReader(make([]byte, 1<<20))
	registry := scripted(func(out format.Output) error {
		return out.Attachment("zeros", func() (io.ReadCloser, error) { return io.NopCloser(zeros), nil })
	})
	assert.Equal(t, fault.Unsupported, parsertest.Refusal(t, script(), registry...).Code)
	assert.Greater(t, zeros.Len(), 900<<10)
}

func TestALargeMemberLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	large := append(parsertest.PNG(t, 100, 100), make([]byte, 33<<20)...)
	registry := scripted(func(out format.Output) error { return out.Attachment("large", opener(large)) })
	assert.Len(t, parsertest.Parse(t, script(), registry...).Scans(), 1)
	require.NoError(t, os.Remove(folder))

	_, err := registry.Parse(script())
	require.ErrorIs(t, err, format.ErrUnavailable, "a missing temporary folder is no fault of the file")
}

func TestPicturesAndLongPages(t *testing.T) {
	logo, filler := parsertest.PNG(t, 200, 100), strings.Repeat("a line\n", format.PageBytes/7+1)
	registry := scripted(func(out format.Output) error {
		var marks []any
		for _, data := range [][]byte{logo, parsertest.PNG(t, 16, 16), logo, []byte("\x01\x00\x00\x00 a drawing\x00\x00\x00\x00"), parsertest.PNG(t, 300, 100)} {
			mark, err := out.Picture(opener(data))
			require.NoError(t, err)
			marks = append(marks, mark)
		}
		out.Datum(document.Datum{Path: "total", Page: 2})
		text := fmt.Sprintf("stray\x00\xff"+document.PictureMark+"%s%s%s%s\n"+filler+"%s", marks...)
		return errors.Join(out.Page(document.Page{Text: text}), out.Page(document.Page{Text: "last"}), out.DataXML(strings.NewReader("<a>1</a><b")))
	})
	doc := parsertest.Parse(t, script(), registry...)
	first, last := document.Scan{Path: []int{0}, Inline: true}, document.Scan{Path: []int{4}, Inline: true}
	require.Len(t, doc.Pages, 3)
	assert.True(t, strings.HasPrefix(doc.Pages[0].Text, "stray\uFFFD"+document.PictureMark+document.PictureMark+"\n"))
	assert.Equal(t, []document.Scan{first, first}, doc.Pages[0].Scans)
	assert.Equal(t, []document.Scan{last}, doc.Pages[1].Scans)
	assert.Equal(t, strings.Count(filler, "a line"), strings.Count(doc.Text(), "a line"))
	assert.Equal(t, []document.Datum{{Path: "total", Page: 3}}, doc.Data)
	require.Len(t, doc.Members, 2)
	assert.Equal(t, []string{"picture 4", "embedded data"}, []string{doc.Members[0].Path, doc.Members[1].Path})
}

func TestRenderFindsEachScanAgain(t *testing.T) {
	broken := parsertest.PNG(t, 400, 100)
	broken[len(broken)-30] ^= 0xFF
	inner := parsertest.Zip(t, "note", "text", "b.png", string(parsertest.PNG(t, 200, 100)), "broken.png", string(broken))
	file := parsertest.File(parsertest.Zip(t, "a.png", string(parsertest.PNG(t, 100, 100)), "inner.zip", string(inner), "c.png", string(parsertest.PNG(t, 300, 100))))
	scans := parsertest.Parse(t, file, ordinary...).Scans()
	require.Len(t, scans, 4)

	outcomes := map[int]any{}
	require.NoError(t, ordinary.Render(file, []document.Scan{scans[3], scans[2], scans[1]}, func(drawn walk.Drawn) error {
		if drawn.Failure != nil {
			outcomes[drawn.Position] = drawn.Failure.Code
		} else {
			outcomes[drawn.Position] = drawn.Raster.Image.Bounds().Dx()
		}
		return nil
	}))
	assert.Equal(t, map[int]any{0: 300, 1: fault.Corrupt, 2: 200}, outcomes)

	engineDown := errors.New("engine down")
	assert.Equal(t, engineDown, ordinary.Render(file, scans, func(walk.Drawn) error { return engineDown }))

	err := ordinary.Render(parsertest.File(broken), []document.Scan{{}}, func(walk.Drawn) error { return nil })
	assert.True(t, fault.Is(err, fault.Corrupt), "the file's own page fails the file")
}
