package sheet_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/parsers/sheet"
)

const (
	accounting = `_ "¥"* #,##0.00_ ;_ "¥"* \-#,##0.00_ ;_ "¥"* "-"??_ ;_ @_ `
	// aTuesday is 28 May 2024, at 15:30:45.
	aTuesday = 45440.646354166667
)

var displayed = []struct {
	code  string
	value float64
	want  string
}{
	{"General", 0.1 + 0.2, "0.3"},
	{"General", 1.0 / 3, "0.333333333"},
	{"General", 123456789012.34, "123456789012.34"},
	{"General", 13800138000, "13800138000"},
	{"@", -12.5, "-12.5"},
	{`General"元"`, 12.5, "12.5元"},
	{"0.00", 1.005, "1.01"},
	{"0.00", -0.001, "0.00"},
	{"0.000", 0.0049, "0.005"},
	{"#,##0", 999999.5, "1,000,000"},
	{"#.##元", 0.5, ".5元"},
	{"0.0%", 0.1355, "13.6%"},
	{"#,##0.0,,", 12345678, "12.3"},
	{`0\.0,"万"`, 123456, "12.3万"},
	{"000-00-0000", 1234567, "001-23-4567"},
	{accounting, 10600.5, "¥10,600.50"},
	{accounting, -5, "¥-5.00"},
	{accounting, 0, "¥-"},
	{"$#,##0_);[Red]($#,##0)", -1234, "($1,234)"},
	{`#,##0.00\ [$€-407]`, -5, "-5.00 €"},
	{`[Color 3]0" a;b"`, 1, "1 a;b"},
	{"0;;", -1, ""},
	{"[<=9999999]###-####;(###) ###-####", 2125551234, "(212) 555-1234"},
	{"[<=9999999]###-####;(###) ###-####", 5551234, "555-1234"},
	{"0.00E+00", 0.00012345, "1.23E-04"},
	{"##0.0E+0", 12345, "12.3E+3"},
	{"# ?/?", 2.75, "2 3/4"},
	{"# ??/16", 0.5, " 8/16"},
	{"?/10", 0.3, "3/10"},
	{`[DBNum2][$-804]General"元整"`, 10600, "壹万零陆佰元整"},
	{"[DBNum2]G/通用格式", 12.05, "壹拾贰.零伍"},
	{"[DBNum1][$-804]yyyy年m月d日", aTuesday, "二〇二四年五月二十八日"},
	{`yyyy"年"m"月"d"日" aaaa 上午/下午h"时"mm"分"`, aTuesday, "2024年5月28日 星期二 下午3时30分"},
	{"dd.mm.yyyy hh:mm:ss", aTuesday, "28.05.2024 15:30:45"},
	{`[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, aTuesday, "Tuesday, May 28, 2024"},
	{`[$-407]dddd, d. mmmm yy`, aTuesday, "Dienstag, 28. Mai 24"},
	{`[$-411]ggge"年"`, aTuesday, "令和6年"},
	{"h:mm AM/PM", 0, "12:00 AM"},
	{"[h]:mm", 1.5, "36:00"},
	{"mm:ss.0", 61.26 / 86400, "01:01.3"},
	{"yyyy-mm-dd hh:mm", 45440.9999999, "2024-05-29 00:00"},
	{"yyyy-mm-dd", 1, "1900-01-01"},
	{"yyyy-mm-dd", -1, "-1"},
}

func TestNumbersReadAsDisplayed(t *testing.T) {
	for _, c := range displayed {
		assert.Equal(t, c.want, string(sheet.Parse(c.code).Append(nil, c.value, false)), c.code)
	}
}

func TestMargin(t *testing.T) {
	assert.Equal(t, "R&D\tDraft", sheet.Margin(`&L&"Arial,Bold"&12R&&D&R&KFF0000Draft &D`))
	assert.Empty(t, sheet.Margin("&C第 &P 页，共 &N 页"))
}

func FuzzFormat(f *testing.F) {
	for _, c := range displayed {
		f.Add(c.code, c.value)
	}
	f.Fuzz(func(t *testing.T, code string, value float64) {
		require.Equal(t, "kept", string(sheet.Parse(code).Append([]byte("kept"), value, false)[:4]))
	})
}
