// Package einvoice tells the machine-readable twin of an invoice from other embedded files.
package einvoice

import (
	"io"
	"slices"

	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

// roots are the root elements of Factur-X, ZUGFeRD 1, Order-X, UBL and the Chinese e-invoices.
var roots = []string{
	"CrossIndustryInvoice", "CrossIndustryDocument", "SCRDMCCBDACIOMessageStructure",
	"Invoice", "CreditNote", "eInvoice", "EInvoice", "xbrl",
}

// Embed reports a file that a document holds: as data if it is an invoice in XML, which
// repeats what the pages say, and otherwise as an attachment. It may call open twice.
func Embed(out format.Output, name string, open format.Opener) error {
	if !isInvoice(open) {
		return out.Attachment(name, open)
	}
	content, err := open()
	if err != nil {
		return err
	}
	defer content.Close()
	return out.DataXML(content)
}

func isInvoice(open format.Opener) bool {
	content, err := open()
	if err != nil {
		return false
	}
	defer content.Close()
	// Specimen invoices begin with pages of comments.
	scanner := xmlscan.New(io.LimitReader(content, 64<<10))
	return scanner.Root() && slices.Contains(roots, scanner.Name())
}
