package fields

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// lookalike is a text in which something else could pass for a field's value.
type lookalike struct{ name, text, field, want string }

func assertLookalikes(t *testing.T, bizType string, tests []lookalike) {
	t.Helper()
	library := open(t, "")
	for _, test := range tests {
		assert.Equal(t, test.want, values(library.Extract(bizType, drawn(test.text)))[test.field], test.name)
	}
}

func TestInvoiceLookalikes(t *testing.T) {
	const rates = "Base imponible    Cuota IVA    Total factura\n200,00            20,00        583,00\n300,00            63,00"
	private := strings.Replace(digitalInvoice, "91310115MA1K3X7Y2B", "                  ", 1)
	uncaptioned := strings.NewReplacer("销", "  ", "购", "  ").Replace(private)
	assertLookalikes(t, "invoice", []lookalike{
		{"the base of one rate", rates, "subtotal", "500.00"},
		{"the tax of one rate", rates, "tax", "83.00"},
		{"the base beside its tax", "Invoice total    £35.98\nTotal    £29.98    £6.00", "tax", "6.00"},
		{"one of two named taxes", "Subtotal    100.00\nState Tax    6.00\nCity Tax    4.00\nTotal    110.00", "tax", "10.00"},
		{"one of two taxes that nothing confirms", "VAT 7%    7.00\nVAT 19%    19.00", "tax", "7.00|19.00"},
		{"the total within the tolerance", "Tax    0.02\nTotal    8.79", "subtotal", ""},
		{"the balance after a deposit", "Subtotal    $845.00\nLess deposit    $400.00\nBalance due    $445.00", "total", ""},
		{"the number of the corrected invoice", "Avoir AV-42\nSur facture n° FA-12 du 21/05/2024", "invoice_number", "AV-42"},
		{"the date of the corrected invoice", "Avoir AV-42\nSur facture n° FA-12 du 21/05/2024\nParis, le 5 juin 2024", "date", "2024-06-05"},
		{"the dates of the work", "Erfurt, den 6. Mai 2024\nLeistungen vom 22.04.2024 bis 26.04.2024", "date", "2024-05-06"},
		{"a total under an unknown label", "Shooting    1.200,00\nzzgl. 19 % MwSt.    228,00\nHonorar    1.428,00", "total", "1428.00"},
		{"two prices that differ by the tax", "Tea    5.00\nPie    6.00\nVAT    1.00\nPaid    20.00", "total", ""},
		{"the seller's number beside a private buyer", private, "buyer_tax_id", ""},
		{"the same, where OCR lost the captions", uncaptioned, "buyer_tax_id", ""},
		{"the only number, which is the seller's", uncaptioned, "seller_tax_id", "91330106MA2B8C4D6E"},
		{"a total before tax", "Total    £800.00\nVAT at 20%    £160.00\nAmount payable    £960.00", "total", "960.00"},
		{"the accounts department", "Bill to\nAccounts Payable\nColfax Union", "buyer_name", "Colfax Union"},
		{"a customer's code", "Order    Klant\n4471     SC0303", "buyer_name", ""},
		{"the fare of a flight", "电子发票（航空运输电子客票行程单）\n票价        合计\n¥900.00     ¥950.00", "total", "950.00"},
		{"the American dollar", "Wattle Pty Ltd\nTotal    $935.00", "currency", "AUD"},
	})
}

func TestContractLookalikes(t *testing.T) {
	assertLookalikes(t, "contract", []lookalike{
		{"a cap on liability", "In no event shall the total amount of liability exceed $1,000,000.", "amount", ""},
		{"the amount that is amended", "The original contract amount was $300,000. The total contract amount is increased to $410,000.", "amount", "410000"},
		{"a part of the price", "Buyer pays $2,750 (the “Purchase Price”), of which $250 is held back.", "amount", "2750"},
		{"a number of ten thousands", "合同金额（万元）    60.00", "amount", ""},
		{"the end of probation", "Your probation period ends on 5 August 2024.", "end_date", ""},
		{"the warranty", "质保期限为2024年5月1日至2025年4月30日。", "start_date", ""},
		{"the date of another agreement", "It is governed by the Master Agreement dated March 3, 2022.", "signing_date", ""},
		{"a party's duty", "甲方：负责提供资料，并按时付款。", "party_a", ""},
		{"a party's role", "采购人（全称）：长沙市第十一中学（甲方）", "party_a", "长沙市第十一中学"},
		{"a party's number", "（1）广州南粤医院（“甲方”），地址为广州市", "party_a", "广州南粤医院"},
		{"an empty sum", "The total amount payable is $ 0.00", "amount", ""},
		{"a prompt", "Client: Name of Client", "party_a", ""},
		{"a nameless party", `Made between Party A (the "Seller") and Party B (the "Buyer").`, "party_b", ""},
	})
}
