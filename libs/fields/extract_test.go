package fields

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
)

func TestSteps(t *testing.T) {
	for _, test := range []struct{ name, field, text, want string }{
		{"right of the label", "{labels: Carrier}", "Carrier: Swift Freight", "Swift Freight"},
		{"in the next cell", "{labels: Carrier}", "Carrier    Swift Freight    Other", "Swift Freight"},
		{"below the label", "{labels: Carrier}", "Route:     Carrier:\nNorth      Swift Freight", "Swift Freight"},
		{"not below when told", "{labels: Carrier, look: right}", "Carrier\nSwift Freight", ""},
		{"not in a sentence", "{labels: Carrier}", "Carrier liability is limited", ""},
		{"not the next label", "{labels: Carrier}", "Carrier:    Route: North", ""},
		{"whatever the case, accents and width", "{labels: numéro de lot, type: identifier}", "NUMERO DE LOT：ＡＢ－１２", "AB-12"},
		{"a spaced-out label", "{labels: 承运人}", "承    运    人：    顺达物流", "顺达物流"},
		{"a name of single characters", "{labels: 司机}", "司机：    林    岚", "林岚"},
		{"a pattern alone", `{pattern: 'PO-\d+'}`, "See PO-77 and PO-78", "PO-77"},
		{"a pattern's group", `{labels: Weight, pattern: '(\d+) kg'}`, "Weight: about 12 kg", "12"},
		{"a full-width pattern", `{pattern: '编号：（(\d+)）'}`, "编号：（42）", "42"},
		{"an identifier needs a digit", "{labels: Order, type: identifier}", "Order: pending", ""},
		{"an identifier is no date", "{labels: Order, type: identifier}", "Order: 28/05/2024", ""},
		{"a column", "{labels: Sum, type: amount, column: 2}", "Sum    1.00    2.00    3.00", "2.00"},
		{"the last", "{labels: Fee, type: amount, pick: last}", "Fee: 3.00\nFee: 1.00", "1.00"},
		{"the largest", "{type: amount, pick: largest}", "3.00 and 11.00 and 1.00", "11.00"},
		{"the sum", "{labels: Fee, type: amount, pick: sum}", "Fee: 3.50\nFee: 1.25", "4.75"},
		{"the second", "{labels: Name, pick: second}", "Name: Ash\nName: Elm", "Elm"},
		{"the commonest", `{pattern: '[A-Z]\d', pick: commonest}`, "A1 B2 B2", "B2"},
		{"the only one", `{pattern: '[A-Z]\d', pick: only}`, "A1 B2 B2", "A1|B2"},
		{"under a word", "{labels: Name, under: Driver}", "Name: Ash\nDriver\nName: Elm", "Elm"},
		{"above a word", "{labels: Name, above: Driver, pick: last}", "Name: Ash\nDriver\nName: Elm", "Ash"},
		{"in the top rows", "{labels: Name, top: 1}", "Note\nName: Ash", ""},
		{"not on a page with a word", "{labels: Name, without: Draft}", "Name: Ash\nDraft", ""},
		{"not behind certain words", "{labels: ends on, type: date, look: after, unless: trial}", "The trial ends on 2 May 2024. It ends on 3 May 2025.", "2025-05-03"},
		{"past the label's translation", "{labels: Tag, type: date}", "Tag / Day:    28.05.2024", "2024-05-28"},
		{"an identifier in groups", "{labels: Order, type: identifier}", "Order:    73 0118 41    Page 1", "73 0118 41"},
		{"past a quantity", "{labels: Sum, type: amount}", "Sum    13,500 PCS    USD 650.00", "650.00"},
		{"the foot of a column", "{labels: Fee, type: amount}", "Fee EUR\n1.50\n2.00\n3.50", "3.50"},
		{"no balance as the foot", "{labels: Fee, type: amount}", "Fee\n5.00\n-2.00\n3.00", "5.00"},
		{"on one side", "{labels: Name, side: right}", "Name: Ash            Name: Elm", "Elm"},
		{"past a degree sign", "{labels: Lot n°, type: identifier}", "Lot n° : A-12", "A-12"},
		{"below, rather than part of an address", "{labels: Order, type: identifier}", "Order        12 Mill Road\nA-77", "A-77"},
		{"part of a cell if that is all", "{labels: Order, type: identifier}", "Order        12 of May", "12"},
		{"a date without its marks", "{labels: 日期, type: date}", "日期：2021    03    15", "2021-03-15"},
		{"past a rate in square brackets", "{labels: TVA, type: amount}", "TVA [20.00%]    6.00", "6.00"},
		{"in prose", "{labels: deliver by, type: date, look: after}", "We deliver by noon on\n28 May 2024.", "2024-05-28"},
		{"the earlier step", "{find: [{labels: Driver}, {labels: Name}]}", "Name: Ash\nDriver: Elm", "Elm"},
	} {
		library := open(t, "fields: {it: "+test.field+"}")
		assert.Equal(t, test.want, values(library.Extract("test", drawn(test.text)))["it"], test.name)
		assert.Equal(t, test.want, values(library.Extract("test", flowing(test.text)))["it"], "%s, as plain text", test.name)
	}
}

func TestValuesCarryTheirPlace(t *testing.T) {
	library := open(t, "fields: {fee: {type: amount, labels: 费用}}")
	assert.Equal(t, document.Field{Value: "12.50", Page: 2, Box: document.Box{0.048, 0.02, 0.088, 0.036}},
		library.Extract("test", drawn("封面", "\n费用：12.50 已付")).Fields["fee"])
	assert.Equal(t, document.Field{Value: "12.50", Page: 2}, library.Extract("test", flowing("封面", "项目\t\t费用\n运输\t\t12.50")).Fields["fee"])
}

func TestAmbiguousValuesAreNotGuessed(t *testing.T) {
	const fields = "fields: {day: {type: date, labels: Day}, fee: {type: amount, labels: Fee}}\n"
	doc := flowing("Day: 01/02/2024\nFee: 1.234")

	day := open(t, fields).Extract("test", doc).Fields["day"]
	assert.Empty(t, day.Value)
	assert.Equal(t, []string{"2024-02-01", "2024-01-02"}, day.Candidates)
	assert.Contains(t, day.Ambiguous, "date_order")

	settled := open(t, fields+"date_order: month_first\ndecimal_mark: comma").Extract("test", doc)
	assert.Equal(t, map[string]string{"day": "2024-01-02", "fee": "1234"}, values(settled))
}

func TestRejection(t *testing.T) {
	const invoice = "Invoice no: 7\nDate: 28 May 2024\nSubtotal: $100.00\nTax: $10.00\nTotal: $110.02"
	for _, test := range []struct{ rules, text, want string }{
		{"fields: {total: {required: true}}", invoice, ""},
		{"fields: {total: {required: true}, buyer_name: {required: yes}}", "Hello", "required field total was not found; required field buyer_name was not found"},
		{"fields: {date: {required: true}}", "Date: 01/02/2024", "required field date is ambiguous (the order of day, month and year is open: set date_order in the rules)"},
		{"checks: [subtotal + tax = total]", invoice, `"subtotal + tax = total" does not hold`},
		{"checks: [subtotal + tax = total]", "Total: $5.00", ""},
		{"checks: [{rule: subtotal + tax = total, tolerance: 0.02}]", invoice, ""},
		{"checks: [tax = subtotal * 0.1, total - tax > 100, -total <= 0]", invoice, ""},
		{"checks: [{rule: total < 100, message: needs approval}]", invoice, "needs approval"},
		{`checks: [date >= 2024-01-01, currency != "USD"]`, invoice, `"currency != \"USD\"" does not hold`},
		{"checks: [total > 0]", "Total: 1.234", `"total > 0" cannot be checked because total is ambiguous (the mark may separate thousands or decimals: set decimal_mark in the rules)`},
	} {
		result := open(t, "extends: invoice\n"+test.rules).Extract("test", flowing(test.text))
		if test.want == "" {
			assert.Nil(t, result.Rejection, test.rules)
			continue
		}
		assert.Equal(t, &fault.Error{Class: fault.Business, Code: fault.RuleFailed, Message: test.want}, result.Rejection, test.rules)
		assert.Equal(t, test.text != "Hello", len(result.Fields) > 0, "the fields are kept")
	}
}

// Allocation stands in for time, which a busy machine makes useless in a test.
func TestWorkIsLinear(t *testing.T) {
	library := open(t, "")
	allocated := func(doc *document.Document) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		library.Extract("invoice", doc)
		library.Extract("contract", doc)
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	for name, build := range map[string]func(n int) *document.Document{
		"pages":   func(n int) *document.Document { return drawn(slices.Repeat([]string{germanInvoice}, n/4)...) },
		"rows":    func(n int) *document.Document { return flowing(strings.Repeat("Bill to:\tTotal\t1.234\n", n)) },
		"one row": func(n int) *document.Document { return flowing(strings.Repeat("名\t称\tTotal\t5.00\t", n)) },
		"one line": func(n int) *document.Document {
			return flowing(strings.Repeat("Total: 5.00 甲方：合同金额 ", n))
		},
	} {
		assert.Less(t, allocated(build(1000))/allocated(build(100)), 20.0, name)
	}
}

func FuzzExtract(f *testing.F) {
	for _, seed := range []string{paperInvoice, digitalInvoice, germanInvoice, "甲方：__\xff(\t\x00\u200b：\n\n#\t-", "between A (\"B\") and C, Total (5.00) 合同金额¥1"} {
		f.Add(seed, float32(1))
	}
	f.Add(germanInvoice, float32(math.NaN()))
	library := open(f, "extends: invoice\nchecks: [subtotal + tax = total]")
	f.Fuzz(func(t *testing.T, text string, aspect float32) {
		scan := drawn(text)
		scan.Pages[0].Source, scan.Pages[0].Aspect = document.FromOCR, aspect
		stated := flowing(text)
		stated.Data = data("InvoiceNo", text, "GrandTotalAmount", text, "SellerName", text, "Invoice/IssueDate", text)
		for _, doc := range []*document.Document{flowing(text), scan, stated} {
			for _, bizType := range []string{"test", "contract"} {
				result := library.Extract(bizType, doc)
				require.Equal(t, result, library.Extract(bizType, doc))
				for name, field := range result.Fields {
					require.NotEqual(t, field.Value == "", field.Ambiguous == "", name)
				}
			}
		}
	})
}

func BenchmarkExtract(b *testing.B) {
	library := open(b, "")
	for name, doc := range map[string]*document.Document{
		"Chinese": drawn(paperInvoice), "German": drawn(germanInvoice), "3000 pages": drawn(slices.Repeat([]string{germanInvoice}, 3000)...),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				library.Extract("invoice", doc)
			}
		})
	}
}
