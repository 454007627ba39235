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
		{"a word that starts like an abbreviation", "# invoice number_1", "invoice_number", ""},
		{"the next bill", "Next billing date: August 1, 2024", "date", ""},
		{"the day from which a fine is due", "Amount due after 5/20/2024    $525.00", "date", ""},
		{"another date, where the invoice's cannot be read", "Date of issue    Jvly 1, 2024\nSeats until Aug 1, 2024", "date", ""},
		{"a tax number", "GST: 123456789", "tax", ""},
		{"a total that names the tax", "Total tax excl.    100.00", "tax", ""},
		{"a tax named after its county", "Subtotal    $100.00\nFresno (7.25%)    $7.25\nTotal    $107.25", "tax", "7.25"},
		{"the tax within the total", "Total    £65.94 (includes £10.99 VAT)", "tax", "10.99"},
		{"a service charge", "Subtotal    $100.00\nService (10%)    $10.00\nTotal    $110.00", "tax", ""},
		{"a sum without tax", "合计金额：￥300.00", "total", "300.00"},
		{"the same, as a subtotal", "合计金额：￥300.00", "subtotal", ""},
		{"a nameless customer", "Customer: Cash", "buyer_name", ""},
		{"a mail address", "Bill to\nap@colfax.example\nColfax Union", "buyer_name", "Colfax Union"},
		{"a Dutch postcode", "Kade 14, 3511 AB Utrecht", "seller_name", ""},
		{"a VAT number without a label", "Bankgiro 123-4567    SE556677889901", "seller_tax_id", "SE556677889901"},
		{"an order number of that shape", "Order DE123456789", "seller_tax_id", ""},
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
		{"a rate", "Client pays a flat fee of $500 per month.", "amount", ""},
		{"a Chinese rate", "服务费合计为人民币5000元/月。", "amount", ""},
		{"a down payment", "总价以实际结算为准，预付款10000元。", "amount", ""},
		{"the price of this contract", "本合同金额为人民币258600元。", "amount", "258600"},
		{"a price in a sentence", "甲方将股权以人民币450万元的价格转让给乙方。", "amount", "4500000.00"},
		{"the days after the term", "租赁期满后，乙方应于2025年1月5日至2025年1月10日搬离。", "end_date", ""},
		{"a business licence", "营业期限：2010年1月1日至2040年1月1日", "start_date", ""},
		{"the day of a payment", "Payment shall be made on June 1, 2024.", "signing_date", ""},
		{"the number of an earlier contract", "双方签订了《采购合同》（合同编号：A-1）。\n本协议编号：B-2", "contract_number", "B-2"},
		{"the place for a seal", "甲方：签字盖章", "party_a", ""},
		{"a name under its party", "甲方（用人单位）\n名称：蓝湾科技\n乙方（劳动者）\n姓名：李晓彤", "party_b", "李晓彤"},
		{"a start without a preposition", "This Agreement, effective January 22, 2024, binds both.", "start_date", "2024-01-22"},
		{"parties under their roles", "CLIENT              CONTRACTOR\nBloom Events LLC    Marcus Hale", "party_b", "Marcus Hale"},
	})
}

func TestInvoiceLinesThatAreSplitOrJoined(t *testing.T) {
	const long, items = "山东省海洋生物资源开发利用工程技术研究中心有限责任", "\n项目名称    单价"
	assertLookalikes(t, "invoice", []lookalike{
		{"a month with a gap", "Date of issue    J uly 1, 2024", "date", "2024-07-01"},
		{"a caption that ran into a label", "购名称：    无锡瑞丰电子厂\n买纳税人识别号：" + items, "buyer_name", "无锡瑞丰电子厂"},
		{"a minus that OCR lost", "价税合计（大写）    （负数）壹仟圆整    （小写）¥1000.00", "total", "-1000.00|1000.00"},
		{"a name on two lines", "购买方名称：" + long + "\n            公司" + items, "buyer_name", long + "公司"},
		{"a long name above another line", "购买方名称：" + long + "\n            以下空白" + items, "buyer_name", long},
	})
}

func TestAWordThatOCRIsSureOfIsNoMisreadLabel(t *testing.T) {
	library := open(t, "")
	for confidence, want := range map[float32]string{0.98: "PO-2024-0311", 0.999: ""} {
		scan := photographed("订单编号：PO-2024-0311")
		scan.Pages[0].Lines[0].Confidence = confidence
		assert.Equal(t, want, values(library.Extract("invoice", scan))["invoice_number"], confidence)
	}
}
