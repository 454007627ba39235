package fields

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPartiesWithoutCaptions(t *testing.T) {
	library := open(t, "")
	window, foot := strings.Repeat("\n", 9), strings.Repeat("\n", 34)
	for _, test := range []struct{ name, text, seller, sellerID, buyer, buyerID string }{
		{
			"under a return address", window + "Lena Hartwig – Am Anger 2 – 99084 Erfurt\nMorgenrot GmbH\nMarktstraße 9\n99084 Erfurt\nUID: ATU57780814",
			"Lena Hartwig", "", "Morgenrot GmbH", "ATU57780814",
		},
		{
			"under a letterhead", "Ridgeway Landscaping\n77 Birch Road\nDayton, OH 45402" + window + "Orion Freight Corp.\n6 Dock St\nSalem, MA 01970",
			"Ridgeway Landscaping", "", "Orion Freight Corp.", "",
		},
		{
			"seller only in the footer", window + "Corvus AG\nRingstraße 40\n50667 Köln" + foot + "Lindenhof GmbH · Parkallee 2 · 28209 Bremen · USt-IdNr. DE190022871",
			"Lindenhof GmbH", "DE190022871", "Corvus AG", "",
		},
		{"seller only in the small print", foot + "Thistle Books Ltd is registered in Scotland", "Thistle Books Ltd", "", "", ""},
		{"a street beside the town", "Asia Mart\nNo. 23 Batu 10,\nJalan Kapar, 42200 Klang, Selangor", "Asia Mart", "", "", ""},
		{"greeted", window + "Herrn\nKarl Ober\nBergstr. 3\n83022 Rosenheim", "", "", "Karl Ober", ""},
		{
			"beside a caption", window + "Pixelwharf                    Bill to\n5 Quay Street                 Nina Albers\nBristol BS1 4DB               2 King Street\n                              Bath BA1 1AA",
			"Pixelwharf", "", "Nina Albers", "",
		},
		{"the place of delivery is no party", window + "Ship to:\nDepot Ltd\n2 King Street\nBath BA1 1AA", "", "", "", ""},
		{
			"side by side", window + "Peeters BV              Maes BV\nLaan 4                  Kerkstraat 20\n2500 Lier               2800 Mechelen\nBTW BE0456789133        BTW BE0765432146",
			"Peeters BV|Maes BV", "BE0456789133|BE0765432146", "", "",
		},
		{"behind a numbered line", "Verkäufer:\nNummer    : 5499\nNordlicht", "Nordlicht", "", "", ""},
		{
			"Chinese roll", "销售方名称：江岸加油站\n纳税人识别号：91420102MA4K2X3Y5Z\n购买方名称：晨光物流\n纳税人识别号：91420100MA4L6M7N8P\n项目    单价",
			"江岸加油站", "91420102MA4K2X3Y5Z", "晨光物流", "91420100MA4L6M7N8P",
		},
	} {
		got := values(library.Extract("invoice", drawn(test.text)))
		assert.Equal(t, []string{test.seller, test.sellerID, test.buyer, test.buyerID},
			[]string{got["seller_name"], got["seller_tax_id"], got["buyer_name"], got["buyer_tax_id"]}, test.name)
	}
}
