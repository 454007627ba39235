package charset_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/charset"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
)

func TestDecode(t *testing.T) {
	rows := strings.Repeat("A-1001,2024-05-01,widget,12.50\n", 2000)
	for name, test := range map[string]struct {
		encoding       encoding.Encoding
		text, declared string
	}{
		"short GBK":                  {simplifiedchinese.GBK, "采购合同", ""},
		"GB18030 with a rare name":   {simplifiedchinese.GB18030, "签字人:刘䶮,合同金额 €500", ""},
		"GBK after much ASCII":       {simplifiedchinese.GBK, rows + "合计金额,二万五千元\n", ""},
		"short Big5":                 {traditionalchinese.Big5, "採購合約,總金額", ""},
		"Shift-JIS without kana":     {japanese.ShiftJIS, "部署,氏名\n営業,山田一郎\n", ""},
		"ISO-2022-JP":                {japanese.ISO2022JP, "請求書を送ります", ""},
		"German streets":             {charmap.Windows1252, "Hauptstraße 1\nSchloßstraße 2\nGröße\n", ""},
		"a curly apostrophe":         {charmap.Windows1252, "I’m sure we’ll pay", ""},
		"one euro sign":              {charmap.Windows1252, "Total: 12 €", ""},
		"UTF-8 with a mark":          {unicode.UTF8BOM, "合同", "gbk"},
		"UTF-8 under a stale claim":  {unicode.UTF8, "合同", "gb2312"},
		"GBK under a claim of UTF-8": {simplifiedchinese.GBK, "合同金额与日期", "utf-8"},
		"declared Cyrillic":          {charmap.Windows1251, "Счёт", "windows-1251"},
		"GB18030 declared as GB2312": {simplifiedchinese.GB18030, "刘䶮", "GB2312"},
		"UTF-16LE without a mark":    {unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), rows + "合计\n", ""},
		"UTF-16BE without a mark":    {unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "Please pay within thirty days.\n", ""},
		"UTF-16LE with a mark":       {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "合同 A-1\n", ""},
		"UTF-32 with a mark":         {utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "合同", ""},
		"UTF-16 with a mark":         {unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "合同", ""},
	} {
		t.Run(name, func(t *testing.T) {
			data, err := test.encoding.NewEncoder().Bytes([]byte(test.text))
			require.NoError(t, err)
			text, err := charset.Decode(data, test.declared)
			require.NoError(t, err)
			assert.Equal(t, test.text, text)
		})
	}
}

func TestDecodeKnowsWindowsRowsOfShiftJIS(t *testing.T) {
	text, err := charset.Decode([]byte("\x8e\x81\x96\xbc,\xee\xe0\x8b\xb4,\x93\x8c\x8b\x9e\x93\x73"), "")
	require.NoError(t, err)
	assert.Equal(t, "氏名,髙橋,東京都", text)
}

func TestWhatCannotBeToldIsRefused(t *testing.T) {
	for name, data := range map[string]string{
		"undeclared Cyrillic":       "\xd1\xf7\xb8\xf2 \xed\xe0 \xee\xef\xeb\xe0\xf2\xf3",
		"UTF-8 with a stray byte":   "本合同一式两份\n甲方\xff\n",
		"UTF-8 cut in a character":  "本合同一式两份，双方各执一份。\n甲方\xe7\xad",
		"GBK that turns to rubbish": strings.Repeat("\xba\xcf\xcd\xac\xbd\xf0\xb6\xee\n", 40_000) + "\xff\xff",
	} {
		_, err := charset.Read(parsertest.File([]byte(data)), "")
		assert.True(t, fault.Is(err, fault.Unsupported), name)
		assert.ErrorContains(t, err, "save it as UTF-8", name)
	}
}

func TestRandomBytesAreNotText(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	for range 50 {
		data := make([]byte, 512)
		_, _ = random.Read(data)
		assert.Empty(t, charset.Head(parsertest.File(data)))
	}
	assert.Empty(t, charset.Head(parsertest.File([]byte("\x7fELF\x02\x01\x01"+strings.Repeat("\x00", 9)+"\x02\x00>\x00\x01"+strings.Repeat("\x00", 120)+"@"))))
	assert.NotEmpty(t, charset.Head(parsertest.File([]byte("ends as DOS files do\x1a"))))
}
