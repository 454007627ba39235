package fields

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docmesh/docmesh/libs/document"
)

const paperInvoice = `
      3100204130        上海增值税专用发票            № 08812345    3100204130
                                                      开票日期：  2024年05月28日
      名        称：  上海云帆（中国）贸易有限公司       密  03*<>2+/8
购    纳税人识别号：  91310115MA1K3X7Y2B                 码  >>41-/*70
买    地 址、电 话：  浦东新区云帆路1号 021-55550100     区  9<+*5/-31
方    开户行及账号：  云帆银行 1001234509006543210
货物或应税劳务、服务名称    规格型号   数量   单价      金额        税率   税额
*办公用品*打印纸            A4         100    60.00     6000.00     6%     360.00
*办公用品*墨盒              K2         20     200.00    4000.00     6%     240.00
   合        计                                         ¥10000.00          ¥600.00
价税合计（大写）    ⊗壹万零陆佰圆整                     （小写）¥10600.00
      名        称：  杭州青竹文具有限公司               备
销    纳税人识别号：  91330106MA2B8C4D6E                 注
售    地 址、电 话：  西湖区青竹路8号 0571-55550100
方    开户行及账号：  青竹银行 3301040160001234567
收款人：         复核：         开票人：         销售方：（章）`

const digitalInvoice = `
                    电子发票（增值税专用发票）       发票号码：24312000000012345678
                                                     开票日期：2024年05月28日
购                                                       销
买  名称：上海云帆（中国）贸易有限公司                   售  名称：杭州青竹文具有限公司
方                                                       方
信  统一社会信用代码/纳税人识别号：91310115MA1K3X7Y2B    信  统一社会信用代码/纳税人识别号：91330106MA2B8C4D6E
息                                                       息
项目名称          规格型号   数量   单价      金额        税率/征收率   税额
*办公用品*打印纸  A4         100    100.00    10000.00    6%            600.00
   合        计                               ¥10000.00                 ¥600.00
价税合计（大写）    壹万零陆佰圆整            （小写）¥10600.00`

const germanInvoice = `Nordlicht Papier GmbH - Hafenweg 3 - 20457 Hamburg

Rechnungsempfänger                       Rechnungsnr.      RE-2024/017
Kunden-Nr.: 20481234                     Lieferdatum       02.05.2024
Studio Möwe KG                           Rechnungsdatum    7. Mai 2024
USt-IdNr.: ATU12345678

Pos   Artikel         Menge    Preis      MwSt.    Summe
1     Kopierpapier    100      10,00      19 %     1.000,00
2     Fachbuch        4        50,00      7 %      200,00

                           Nettobetrag        1.200,00 €
                           zzgl. MwSt. 19 %   190,00 €
                           zzgl. MwSt. 7 %    14,00 €
                           Gesamtbetrag       1.404,00 €





Zahlbar bis 21.05.2024                   USt-IdNr.: DE 123 456 789`

func chineseValues(number string) map[string]string {
	return map[string]string{
		"invoice_number": number, "date": "2024-05-28", "currency": "CNY", "total": "10600.00", "subtotal": "10000.00", "tax": "600.00",
		"buyer_name": "上海云帆（中国）贸易有限公司", "buyer_tax_id": "91310115MA1K3X7Y2B",
		"seller_name": "杭州青竹文具有限公司", "seller_tax_id": "91330106MA2B8C4D6E",
	}
}

// photographed tilts a page and lets OCR lose and change characters of its labels.
func photographed(text string) *document.Document {
	doc := drawn(strings.NewReplacer("购  ", "    ", "销  ", "    ", "合        计", "            ", "识别号", "识别亏", "名    ", "      ").Replace(text))
	doc.Pages[0].Source = document.FromOCR
	for i := range doc.Pages[0].Lines {
		box := &doc.Pages[0].Lines[i].Box
		drop := 0.02 * (box[0] + box[2]) / 2
		box[1], box[3] = box[1]+drop, box[3]+drop
	}
	return doc
}

func TestShippedInvoiceRules(t *testing.T) {
	library := open(t, "")
	for name, test := range map[string]struct {
		doc  *document.Document
		want map[string]string
	}{
		"paper VAT invoice":         {drawn(paperInvoice), chineseValues("08812345")},
		"photographed VAT invoice":  {photographed(paperInvoice), chineseValues("08812345")},
		"fully digital VAT invoice": {drawn(digitalInvoice), chineseValues("24312000000012345678")},
		"German, with two rates": {drawn(germanInvoice), map[string]string{
			"invoice_number": "RE-2024/017", "date": "2024-05-07", "currency": "EUR", "subtotal": "1200.00", "tax": "204.00", "total": "1404.00",
			"seller_name": "Nordlicht Papier GmbH", "seller_tax_id": "DE123456789", "buyer_name": "Studio Möwe KG", "buyer_tax_id": "ATU12345678",
		}},
		"American, with labels above": {drawn(`Larkspur Tools, Inc.                 Invoice INV-0042
12 Mill Road, Austin, TX 78701

Bill To:               Ship To:
Juniper Cafe           Juniper Warehouse

Due Date        Invoice Date
04/05/2024      03/05/2024

Item            Qty     Total
Hammer          2       $40.00
Saw             1       $60.00
          Subtotal                  $100.00
          Tax 8.25% on $100.00      $8.25
          Total                     $108.25
          Amount due                $58.25`), map[string]string{
			"invoice_number": "INV-0042", "date": "2024-03-05", "currency": "USD", "subtotal": "100.00", "tax": "8.25", "total": "108.25",
			"seller_name": "Larkspur Tools, Inc.", "buyer_name": "Juniper Cafe",
		}},
		"Dutch, whose subtotal includes tax": {drawn(`Factuurnummer: 20140419
Orderdatum: 18 april 2014
Factuurdatum: 19 april 2014
Exclusief BTW    € 100,00          Subtotaal    € 121,00
BTW 21%          € 21,00           Totaal       € 121,00`), map[string]string{
			"invoice_number": "20140419", "date": "2014-04-19", "currency": "EUR", "subtotal": "100.00", "tax": "21.00", "total": "121.00",
		}},
		"French, in a Word table": {flowing("Facture n° F2024-12 du 01/02/2024\nTotal HT\tTVA\tTotal TTC\n1 000,00 €\t200,00 €\t1 200,00 €"), map[string]string{
			"invoice_number": "F2024-12", "date": "2024-02-01", "currency": "EUR", "subtotal": "1000.00", "tax": "200.00", "total": "1200.00",
		}},
		"Spanish": {flowing("Nº de factura: A/118\nFecha: 3 de marzo de 2024\nBase imponible\t1.000\nIVA 21%\t210\nTotal factura\t1.210 €"), map[string]string{
			"invoice_number": "A/118", "date": "2024-03-03", "currency": "EUR", "subtotal": "1000", "tax": "210", "total": "1210",
		}},
		"Italian": {flowing("Fattura n. 27 del 04/03/2024\nP. IVA 01234567890\nImponibile\t50,00\nIVA 22%\t11,00\nTotale documento\tEUR 61,00"), map[string]string{
			"invoice_number": "27", "date": "2024-03-04", "currency": "EUR", "subtotal": "50.00", "tax": "11.00", "total": "61.00", "seller_tax_id": "01234567890",
		}},
		"till receipt that rounds": {drawn(`KEDAI MELUR SDN BHD
06-03-18 15:25 T1
TOTAL QTY           3
TOTAL               RM 28.02
ROUNDING            -0.02
NET TOTAL           RM 28.00
CASH                RM 50.00
GST SUMMARY    AMOUNT    TAX
TOTAL          26.43     1.59
OFFER ENDS 30/04/2018`), map[string]string{
			"date": "2018-03-06", "currency": "MYR", "subtotal": "26.43", "tax": "1.59", "total": "28.00", "seller_name": "KEDAI MELUR SDN BHD",
		}},
		"credit note":          {flowing("Credit note no. CN-7\nTotal\t(£50.00)"), map[string]string{"invoice_number": "CN-7", "currency": "GBP", "total": "-50.00"}},
		"only a due date":      {flowing("Due date: 21 May 2024"), map[string]string{}},
		"only a column's head": {drawn("Item    Total\nSaw     60.00\nAxe     40.00"), map[string]string{}},
		"masked number":        {flowing("发票号码：5*****9"), map[string]string{}},
		"misread label":        {photographed("Tota Payable:  $5.00"), map[string]string{"total": "5.00", "currency": "USD"}},
		"VAT invoice in a sheet": {flowing("发票号码\t08812345\t开票日期\t2024-05-28\n购买方\t名称\t上海云帆（中国）贸易有限公司\n\t纳税人识别号\t91310115MA1K3X7Y2B\n" +
			"项目\t单价\t金额\t税率\t税额\n合计\t\t10000.00\t\t600.00\n价税合计\t壹万零陆佰元整\t\t\t10600.00\n" +
			"销售方\t名称\t杭州青竹文具有限公司\n\t纳税人识别号\t91330106MA2B8C4D6E"), chineseValues("08812345")},
		"two invoice numbers":   {flowing(strings.Repeat("Invoice no: 11\n", 200), "Invoice no: 12"), map[string]string{"invoice_number": "11|12"}},
		"words against figures": {flowing("价税合计（大写）\t壹佰圆整\t（小写）¥700.00"), map[string]string{"total": "100.00|700.00", "currency": "CNY"}},
	} {
		t.Run(name, func(t *testing.T) {
			result := library.Extract("invoice", test.doc)
			assert.Equal(t, test.want, values(result))
			assert.Nil(t, result.Rejection)
		})
	}
}

func data(pairs ...string) []document.Datum {
	var all []document.Datum
	for i := 0; i < len(pairs); i += 2 {
		all = append(all, document.Datum{Path: pairs[i], Value: pairs[i+1]})
	}
	return all
}

func TestEmbeddedDataComesFirst(t *testing.T) {
	const seller = "CrossIndustryInvoice/Trade/SellerTradeParty/"
	doc := drawn("Invoice no: 999\nTotal  5,00", "Zu überweisen sind 1.190,00 bis Freitag\nNordlicht Papier")
	doc.Data = data(
		"CrossIndustryInvoice/ExchangedDocument/ID", "RE-17",
		"CrossIndustryInvoice/ExchangedDocument/IssueDateTime/DateTimeString/@format", "102",
		"CrossIndustryInvoice/ExchangedDocument/IssueDateTime/DateTimeString", "20240507",
		seller+"Name", "Nordlicht Papier",
		seller+"SpecifiedTaxRegistration/ID/@schemeID", "FC", seller+"SpecifiedTaxRegistration/ID", "201/113/40209",
		seller+"SpecifiedTaxRegistration/ID/@schemeID", "VA", seller+"SpecifiedTaxRegistration/ID", "DE123456789",
		"CrossIndustryInvoice/Trade/InvoiceCurrencyCode", "EUR",
		"CrossIndustryInvoice/Trade/TaxBasisTotalAmount", "1000.000",
		"CrossIndustryInvoice/Trade/TaxTotalAmount", "163.50", // in the currency of the seller's books
		"CrossIndustryInvoice/Trade/TaxTotalAmount", "190.000",
		"CrossIndustryInvoice/Trade/GrandTotalAmount", "1190.00",
	)

	result := open(t, "").Extract("invoice", doc)

	assert.Equal(t, map[string]string{
		"invoice_number": "RE-17", "date": "2024-05-07", "currency": "EUR", "subtotal": "1000.000", "tax": "190.000", "total": "1190.00",
		"seller_name": "Nordlicht Papier", "seller_tax_id": "DE123456789",
	}, values(result))
	assert.Equal(t, document.Field{Value: "1190.00", Page: 2, Box: document.Box{0.152, 0, 0.216, 0.016}}, result.Fields["total"])
	assert.Equal(t, 2, result.Fields["seller_name"].Page)
	assert.Zero(t, result.Fields["invoice_number"].Page, "it is not printed")
}

func TestEmbeddedDataOfOtherStandards(t *testing.T) {
	library := open(t, "")
	for name, stated := range map[string][]document.Datum{
		"ZUGFeRD 1": data("CrossIndustryDocument/HeaderExchangedDocument/ID", "17", "CrossIndustryDocument/Trade/GrandTotalAmount", "9.00"),
		"UBL":       data("Invoice/InvoiceLine/ID", "1", "Invoice/ID", "17", "Invoice/LegalMonetaryTotal/TaxInclusiveAmount", "9.00"),
		"OFD":       data("CustomData/发票号码", "17", "eInvoice/TaxInclusiveTotalAmount", "9.00"),
	} {
		got := values(library.Extract("invoice", &document.Document{Data: stated}))
		assert.Equal(t, map[string]string{"invoice_number": "17", "total": "9.00"}, got, name)
	}

	box := document.Box{0.1, 0.2, 0.3, 0.4}
	doc := flowing("发票")
	doc.Data = []document.Datum{{Path: "root/TaxInclusiveTotalAmount", Value: "¥4449.00", Page: 1, Box: box}}
	assert.Equal(t, document.Field{Value: "4449.00", Page: 1, Box: box}, library.Extract("invoice", doc).Fields["total"])
}

func TestMembersDoNotMix(t *testing.T) {
	library := open(t, "")
	mail := flowing("Date: 9 June 2024\nPlease see the attachment.", "Invoice no: 11\nDate: 1 June 2024\nTotal: €5.00")
	mail.Pages[1].Member = "a.pdf"
	assert.Equal(t, map[string]string{"invoice_number": "11", "date": "2024-06-01", "total": "5.00", "currency": "EUR"}, values(library.Extract("invoice", mail)))

	archive := flowing("Invoice no: 11\nTotal: €5.00", "Invoice no: 12\nTotal: €7.00")
	archive.Pages[0].Member, archive.Pages[1].Member = "a.pdf", "b.pdf"
	both := map[string]string{"invoice_number": "11|12", "total": "5.00|7.00", "currency": "EUR"}
	assert.Equal(t, both, values(library.Extract("invoice", archive)))
	archive.Data = data("Invoice/ID", "11", "Invoice/ID", "12")
	assert.Equal(t, both, values(library.Extract("invoice", archive)))

	archive.Pages[0].Member, archive.Data = "", data("Invoice/ID", "11", "Invoice/IssueDate", "2024-06-01")
	assert.Equal(t, map[string]string{"invoice_number": "11", "date": "2024-06-01", "total": "5.00", "currency": "EUR"},
		values(library.Extract("invoice", archive)), "an enclosure is no rival of the file that holds the data")
}

func TestInvoiceLabelsOfFurtherLanguages(t *testing.T) {
	library := open(t, "")
	for _, labels := range [][]any{
		{"Fatura n°", "Data de emissão", "Total sem IVA", "IVA 25%", "Total a pagar"},
		{"Numer faktury", "Data wystawienia", "Razem netto", "Kwota VAT", "Do zapłaty"},
		{"Číslo faktury", "Datum vystavení", "Celkem bez DPH", "DPH 25 %", "Celkem k úhradě"},
		{"Fakturanr", "Fakturadatum", "Summa exkl. moms", "Moms 25%", "Att betala"},
		{"Fakturanummer", "Fakturadato", "Sum eks. mva", "MVA", "Å betale"},
		{"Laskun numero", "Laskun päivä", "Veroton yhteensä", "ALV 25 %", "Maksettava"},
	} {
		text := fmt.Sprintf("%s:    4471\n%s:    03.04.2024\n%s    800,00\n%s    200,00\n%s    1 000,00", labels...)
		want := map[string]string{"invoice_number": "4471", "date": "2024-04-03", "subtotal": "800.00", "tax": "200.00", "total": "1000.00"}
		assert.Equal(t, want, values(library.Extract("invoice", drawn(text))), text)
	}
}
