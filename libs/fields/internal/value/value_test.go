package value

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
)

// settled returns the readings that are left, joined by "|", when text stands in a document with context.
func settled(read Reader, text, context string, setting Convention) string {
	v, ok := read(text)
	if !ok {
		return ""
	}
	var texts []string
	for _, reading := range NewEvidence(setting, []document.Page{{Text: text + "\n" + context}}).Settle(v).Readings {
		texts = append(texts, reading.Text)
	}
	return strings.Join(texts, "|")
}

func assertReads(t *testing.T, read Reader, want map[string][]string) {
	t.Helper()
	for result, texts := range want {
		for _, text := range texts {
			assert.Equal(t, result, settled(read, text, "", 0), text)
		}
	}
}

func TestDate(t *testing.T) {
	assertReads(t, Date, map[string][]string{
		"2024-05-28": {
			"2024年5月28日", "2024 年 05 月 28 日", "2024\t年\t5\t月\t28\t日", "2024年__5__月__28__日", "二〇二四年五月二十八日",
			"贰零贰肆年零伍月贰拾捌日", "24年5月28号", "2024-05-28", "2024-05-28T10:00:00Z", "2024/5/28", "2024.05.28", "20240528",
			"28.05.2024", "28. 5. 2024", "28/05/24", "5/28/2024", "28-05-2024", "28/05/202414:30", "28/05/2414:30", "14:3028/05/24", "28 May 2024",
			"28-MAY-24", "28MAY2024", "May 28th, 2024", "May 28 , 2024", "28th day of May, 2024", "Tuesday, May 28, 2024",
			"Tue 28 May 2024", "28. Mai 2024", "28 mei 2024", "28 de mayo de 2024", "28 maggio 2024", "2024 May 28",
		},
		"2014-04-19":            {"19 april 2014", "19 avr. 2014", "19 Apr '14"},
		"2024-02-01":            {"1er février 2024", "1 FEVRIER 2024", "01.02.2024", "Feb. 1, 2024"},
		"2024-03-03":            {"03/03/2024", "3. März 2024", "Mar 3 2024"},
		"2024-10-10":            {"二〇二四年十月十日"},
		"2024-02-01|2024-01-02": {"01/02/2024", "1-2-24"},
		"": {
			"31/02/2024", "2023-02-29", "13/13/2024", "May 2024", "May 28", "May 28 10:30", "2024年5月", "20__年__月__日",
			"{{年}}年{{月}}月{{日}}日", "1.2.3", "10.12.13.14", "03-4043-7678", "12345678", "28/05-2024", "",
		},
	})
}

func TestAmount(t *testing.T) {
	assertReads(t, Amount, map[string][]string{
		"1234.56": {
			"1234.56", "1,234.56", "1.234,56", "1 234,56", "1'234.56", "$1,234.56", "$ 1,234.56", "€\t1.234,56", "1.234,56 €", "EUR 1234,56",
			"RM1234.56SR", "USD $1,234.56", "1234. 56", "人民币1,234.56元", "壹仟贰佰叁拾肆元伍角陆分", "一千二百三十四元五角六分",
		},
		"-9.32":             {"-9,32", "€ -9,32", "-$9.32", "−9.32", "9.32-", "负玖元叁角贰分"},
		"10600.00":          {"壹万零陆佰元整", "人民币壹万零陆佰圆整", "壹 万 零 陆 佰 元 整", "1.06万元", "壹万零陆佰元整(¥10,600.00)", "¥10,600元(大写:壹万零陆佰元整)"},
		"174.60":            {"壹佰柒拾肆圆陆角零分", "壹佰柒拾肆元陆角整"},
		"100000.05":         {"拾万元零伍分", "壹拾万元零伍分"},
		"120003000.00":      {"壹亿贰仟万零叁仟元整"},
		"2500000.00":        {"$2.5 million", "250万元"},
		"0.50":              {"伍角", ".50", "0,50"},
		"0.00":              {"-0,00", "零元整"},
		"0.125":             {"0.125"},
		"1234567":           {"1.234.567", "12,34,567", "Rs. 12,34,567/-"},
		"12":                {"12", "12,-", "$12"},
		"1.234|1234":        {"1.234", "1.234 €"},
		"1234|1.234":        {"1,234"},
		"10000.00|10600.00": {"壹万元整(小写:¥10,600.00)"},
		"": {
			"19%", "19,00 %", "05.03.2018", "12/03", "10:30", "3 items", "3年", "1,23,4", "5>00", "1234567890123456", "____元", "¥",
			"一万五元", "叁仟佰元", "壹佰贰仟元", "叁肆元", "万元", "壹佰元伍", "",
		},
	})
}

func TestEvidence(t *testing.T) {
	for _, test := range []struct {
		name          string
		read          Reader
		text, context string
		setting       Convention
		want          string
	}{
		{"another date", Date, "01/02/2024", "Due 15/02/2024", 0, "2024-02-01"},
		{"another date, month first", Date, "01/02/2024", "Due 02/15/2024 EUR 5.00", 0, "2024-01-02"},
		{"dates that disagree", Date, "01/02/2024", "15/02/2024 02/15/2024", 0, "2024-02-01|2024-01-02"},
		{"the same day in words", Date, "01/02/2024", "Issued January 2, 2024", 0, "2024-01-02"},
		{"language", Date, "01/02/2024", "Facture", 0, "2024-02-01"},
		{"currency", Date, "01/02/2024", "£5.00", 0, "2024-02-01"},
		{"an American address", Date, "01/02/2024", "Austin, TX 78701", 0, "2024-01-02"},
		{"English and dollars say nothing", Date, "01/02/2024", "Invoice $5.00", 0, "2024-02-01|2024-01-02"},
		{"countries that disagree", Date, "01/02/2024", "Austin, TX 78701\nUnited Kingdom", 0, "2024-02-01|2024-01-02"},
		{"a Chinese page", Date, "24-05-28", "欢迎光临,请保留小票", 0, "2024-05-28"},
		{"the setting beats a language", Date, "01/02/2024", "Facture", MonthFirst, "2024-01-02"},
		{"the document beats the setting", Date, "01/02/2024", "15/02/2024", MonthFirst, "2024-02-01"},
		{"a year-first setting", Date, "24-05-28", "", YearFirst, "2024-05-28"},
		{"another amount", Amount, "1.234", "MwSt 19,50", 0, "1234"},
		{"another amount beats a language", Amount, "1,234", "Rechnung 19.50", 0, "1234"},
		{"a German page", Amount, "1.234", "Rechnung", 0, "1234"},
		{"an English page", Amount, "1,234", "Invoice", 0, "1234"},
		{"a decimal setting", Amount, "1.234", "", DecimalComma, "1234"},
		{"a dollar alone", Currency, "$5.00", "", 0, "USD"},
		{"a dollar in Canada", Currency, "$5.00", "Toronto, Canada", 0, "CAD"},
		{"a dollar that is named", Currency, "$5.00", "Canada\nPrices in US Dollars", 0, "USD"},
		{"a code behind the dollar", Currency, "$5.00 AUD", "", 0, "AUD"},
		{"a dollar between countries", Currency, "$5.00", "Canada\nAustin, TX 78701", 0, "USD|CAD"},
		{"yuan", Currency, "¥5.00", "增值税普通发票", 0, "CNY"},
		{"yen", Currency, "¥500", "ありがとうございます", 0, "JPY"},
		{"yuan or yen", Currency, "¥500", "", 0, "CNY|JPY"},
	} {
		assert.Equal(t, test.want, settled(test.read, test.text, test.context, test.setting), test.name)
	}
}

// inCapitals writes a whole number as on a cheque.
func inCapitals(n int64) string {
	for _, unit := range []struct {
		size int64
		name string
	}{{1e8, "亿"}, {1e4, "万"}, {1000, "仟"}, {100, "佰"}, {10, "拾"}} {
		switch rest := n % unit.size; {
		case n < unit.size:
		case rest == 0:
			return inCapitals(n/unit.size) + unit.name
		case rest < unit.size/10:
			return inCapitals(n/unit.size) + unit.name + "零" + inCapitals(rest)
		default:
			return inCapitals(n/unit.size) + unit.name + inCapitals(rest)
		}
	}
	return string([]rune("零壹贰叁肆伍陆柒捌玖")[n])
}

func TestAmountsInCapitalsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var n int64
		for range 1 + random.IntN(12) {
			n = n*10 + max(0, random.Int64N(16)-6)
		}
		require.Equal(t, fmt.Sprintf("%d.00", n), settled(Amount, inCapitals(n)+"元整", "", 0), inCapitals(n))
	}
}

func fuzzReader(f *testing.F, read Reader, parse func(string) error, seeds ...string) {
	f.Helper()
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for at, v := range read.All(text) {
			require.Positive(t, v.Length)
			require.LessOrEqual(t, at+v.Length, len(text))
			require.NotEmpty(t, v.Readings)
			for _, reading := range NewEvidence(0, []document.Page{{Text: text}}).Settle(v).Readings {
				require.NoError(t, parse(reading.Text))
			}
		}
	})
}

func FuzzDate(f *testing.F) {
	fuzzReader(f, Date, func(text string) error { _, err := time.Parse(time.DateOnly, text); return err },
		"2024年5月28日", "二〇二四年十月十日", "Tue, May 28th, 2024", "01/02/2414:30", "19 de abril de 2014")
}

func FuzzAmount(f *testing.F) {
	fuzzReader(f, Amount, func(text string) error { _, err := decimal.NewFromString(text); return err },
		"-$1,234.56 USD", "1 234,-", "负壹亿零陆佰元伍角(小写:¥1.5万)", ".50-", "Rs. 12,34,567/-")
}
