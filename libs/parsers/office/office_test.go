package office_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docmesh/docmesh/libs/parsers/office"
)

func TestNumerals(t *testing.T) {
	for numerals, counts := range map[office.Numerals]map[int]string{
		office.Chinese:      {1: "一", 10: "十", 12: "十二", 20: "二十", 101: "一百零一", 110: "一百一十"},
		office.ChineseLegal: {12: "壹拾贰"},
		office.LowerLetter:  {1: "a", 28: "bb"},
		office.UpperRoman:   {1994: "MCMXCIV", 0: "0"},
		office.Circled:      {3: "③", 21: "21"},
		"ordinal":           {2: "2nd", 12: "12th"},
		"ordinalText":       {21: "Twenty-first", 30: "Thirtieth"},
		"decimalZero":       {7: "07"},
	} {
		for count, want := range counts {
			assert.Equal(t, want, numerals.Format(count))
		}
	}
	assert.Equal(t, "壹亿零伍拾万零陆佰", office.HanLegal.Spell("100500600"))
}

func TestLevelRestartsOnlyAfterThoseItNames(t *testing.T) {
	list := office.List{
		{Pattern: "%1", Start: 1}, {Pattern: "%1.%2", Start: 1, Numerals: office.LowerLetter},
		{Pattern: "%2.%3", Start: 1, Legal: true, Continues: true, RestartedBy: 1},
	}
	var (
		counter office.Counter
		labels  []string
	)
	for _, depth := range []int{0, 1, 2, 1, 2, 0, 2} {
		labels = append(labels, counter.Next(&list, depth).Label)
	}
	assert.Equal(t, []string{"1", "1.a", "1.1", "1.b", "2.2", "2", "1.1"}, labels)
}

func TestFieldsThatDisplayTheirCode(t *testing.T) {
	for code, want := range map[string]string{
		`EQ \* jc2 \o\ad(\s\up 9(hàn),汉)`:     "汉",
		` eq \f(1,2)`:                         "1/2",
		`MACROBUTTON NoMacro [Your name] `:    "[Your name]",
		`SYMBOL 254 \f "Wingdings" \s 12`:     "☑",
		`SYMBOL 0xB3 \f "Symbol"`:             "≥",
		`INCLUDETEXT "C:\\terms\\annex.docx"`: "",
	} {
		assert.Equal(t, want, office.FieldDisplay(code), code)
	}
}

func TestCodePages(t *testing.T) {
	for codePage, encoded := range map[office.CodePage]string{936: "\xD6\xD0", 950: "\xA4\xA4", 932: "\x92\x86", 949: "\xF1\xE9", 65001: "中", 1200: "\x2D\x4E"} {
		assert.Equal(t, "中", codePage.Decode([]byte(encoded)), codePage)
	}
	assert.Equal(t, "ж", office.CodePage(1251).Decode([]byte{0xE6}))
	assert.Equal(t, "€", office.CodePage(7).Decode([]byte{0x80}))
}
