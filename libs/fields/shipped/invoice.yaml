# Chinese VAT invoices, European and American invoices, and till receipts.
# These rules reject nothing. To build on them, start a file with "extends: invoice".

sections:
  buyer: &buyer [
    购买方, 购买方信息, 购方, 购货单位, 购货方, 付款方, 付款单位, 买方, 购买方名称,
    Bill to, Billed to, Bill to address, Billing address, Invoice to, Invoiced to, Invoice address, Sold to, Buyer, Customer, Client,
    Credit to, Charge to, Billing information, Billing details, Customer details, Client details, Customer information, Recipient, Messrs, Service for,
    Käufer, Kunde, Rechnungsempfänger, Leistungsempfänger, Rechnungsadresse, Rechnungsanschrift,
    Acheteur, Facturé à, Adresse de facturation, Facturer à, Adressé à, À l'attention de, Destinataire,
    Klant, Klantgegevens, Factuuradres, Factuur aan, Afnemer, Debiteur,
    Cliente, Facturar a, Comprador, Destinatario, Cessionario, Committente, Spett.le, Spettabile, Intestatario, Intestato a, Fatturare a,
    Invoice for, Prepared for, Billing to, Payer, Purchaser, Rechnung an, Auftraggeber, Empfänger, Client facturé, Coordonnées client, Factureren aan, Facturado a, Receptor,
    Datos del cliente, Datos de facturación, Titular, Titular del contrato, Dati cliente, Dati del cliente, Indirizzo di fatturazione,
    Receipt for, Issued to, Bill to party, Sold to party, Customer address, Importer, Kundenadresse, Adresse client, Acquirente, Adquirente,
    Nabywca, Odběratel, Köpare, Fakturaadress, Fakturaadresse, Laskutusosoite]
  seller: &seller [
    销售方, 销售方信息, 销方, 销货单位, 销货方, 收款方, 收款单位, 卖方, 销售方名称,
    Seller, Supplier, Vendor, Sold by, Issued by, Bill from, Billed by, Invoice from, Service provider,
    Verkäufer, Lieferant, Rechnungssteller, Rechnungsersteller, Vendeur, Fournisseur, Émetteur, Leverancier, Verkoper,
    Proveedor, Vendedor, Emisor, Datos del emisor, Fornitore, Cedente, Prestatore,
    Exporter, Supplier details, Seller details, Leistungserbringer, Prestataire, Mittente, Fornecedor, Emitente, Sprzedawca, Dodavatel, Säljare]
  elsewhere: [
    Ship to, Shipped to, Deliver to, Delivery address, Shipping address, Consignee, Remit to, Lieferadresse, Lieferanschrift, Warenempfänger,
    Adresse de livraison, Livré à, Afleveradres, Bezorgadres, Dirección de envío, Dirección de entrega, Destinazione, Indirizzo di spedizione,
    Shipping to, Delivered to, Ship from, Notify party, Service address, Job site, Versandadresse, Verzendadres, Leveringsadres,
    Luogo di consegna, Destinazione merce, Morada de entrega, Odbiorca, Adres dostawy, Leveransadress, Leveringsadresse, Toimitusosoite]

# These labels look like a field's, but introduce something else.
ignore: [
  Due date, Date due, Payment due, Payment due date, Due on, Due by, Due, Pay by, Payment date, Delivery date, Date of delivery, Ship date, Shipping date,
  Order date, Service date, Start date, End date, Expiry date, Expiration date, Expiry, Expires, Valid until, Valid till,
  Date of birth, Billing period, Period, Check in, Check out, Arrival, Departure, Despatch date, Dispatch date, Delivered, Shipped, Date of sale, Date of supply, Original invoice date, Paid on,
  Fälligkeit, Fällig am, Fälligkeitsdatum, Zahlbar bis, Lieferdatum, Leistungsdatum, Bestelldatum, Auftragsdatum, Leistungszeitraum,
  Bestellung vom, Lieferung vom, Lieferscheindatum, Abrechnungszeitraum, Anreise, Abreise,
  Échéance, Date d'échéance, Date limite de paiement, Date de livraison, Date de commande, Date de règlement,
  Vervaldatum, Vervaldag, Orderdatum, Besteldatum, Leverdatum, Vencimiento, Fecha de vencimiento, Fecha de entrega, Fecha de pedido, Fecha de cargo,
  Scadenza, Data scadenza, Data di scadenza, Data consegna, Data ordine, 到期日, 付款日期, 交货日期,
  Ship to, Payment terms, Terms, Address, Tel, Phone, Fax, Email, Reference, Description, Quantity, Qty, Cashier, Page, Seite, Blatt, Página,
  Original invoice, Original invoice number, Original invoice no, Previous invoice, Previous balance, 原发票号码, 对应正数发票号码, 发票代码, 机器编号, 校验码,
  Total qty, Total quantity, Total item, Total items, Total units, Total weight, Total hours, Total points, Total saving, Total savings,
  Total discount, Total disc, Total tendered, Total tender, Total change, Total cash, Total HT remise, Total remise,
  Gesamtbetrag der Zuschläge, Gesamtbetrag der Abschläge,
  Tax code, Tax rate, Tax summary, GST summary, VAT summary, VAT rate, Taux de TVA, Cash, Change, Rounding, Discount,
  Next billing date, Next bill date, Next invoice date, Next payment date, Last invoice date, Previous invoice date, Previous bill date, Last statement date, Renewal date,
  Quote date, PO date, Contract date, Print date, Date printed, Printed, Printed on, Date shipped, Date of service, Date of order, Member since, Return by, Birthday,
  Zahlungsziel, Druckdatum, Angebot vom, Auftrag vom, Date de prestation, Uiterste betaaldatum, Afleverdatum, Fecha de pago, Fecha de operación, Data pagamento,
  Data de vencimento, Vencimento, Termin płatności, Data sprzedaży, Data dostawy, Datum splatnosti, Datum zdanitelného plnění,
  Förfallodatum, Förfallodag, Leveransdatum, Forfallsdato, Forfaldsdato, Betalingsdato, Leveringsdato, Eräpäivä, Toimituspäivä,
  Previous invoice number, Previous invoice no, Related invoice, Related invoice number, Related invoice no, Ursprüngliche Rechnungsnummer, OCR, 蓝字发票号码,
  Total gross weight, Total net weight, Total volume, Total packages, Total cartons, Total pieces, Total pages, Total miles, Total usage, Total time,
  Total shipping, Total freight, Total deposit, Total deposits, Total payments, Total tip, Total with tip, Total you saved, Total previous balance, Total past due,
  Amount due after, Due after, If paid after, Total expenses, Subtotal inc tax, Subtotal incl tax, Subtotal inc VAT, Subtotal incl VAT, Subtotal inc GST, Subtotal incl GST,
  Withholding tax, Tax withheld, Total tax withheld, Tax exempt, VAT exempt, Tax free, Tax year, Tax base, VAT base, Base TVA, Base IVA, Retención, Ritenuta, Imposta di bollo,
  项目名称, 服务名称, 货物名称, 地址电话, 开户行及账号]

hints:
  - rule: subtotal + tax = total
    tolerance: 0.04 # tills round to the smallest coin

fields:
  invoice_number:
    type: identifier
    data: [ExchangedDocument/ID, HeaderExchangedDocument/ID, Invoice/ID, CreditNote/ID, InvoiceNo, CustomData/发票号码, TaxSupervisionInfo/InvoiceNumber]
    find:
      - labels: [发票号码, 票据号码, 数电票号码]
        pattern: '^(\d{20}|\d{8,10})(?:\D|$)'
      - labels: [No, N0]
        look: right
        pattern: '^(\d{8})(?:\D|\d{10}\b|$)'
        above: &vat_party [纳税人识别号, 识别号, 开户行, 规格型号]
      - labels: [ # before the number of the invoice that it corrects
          Credit note number, Credit note no, 'Credit note #', Credit memo number, Credit memo no, 'Credit memo #', Credit no, Gutschriftsnummer, Gutschrift Nr,
          Gutschrifts-Nr, Rechnungskorrektur Nr, Stornorechnung Nr, Avoir n°, N° d'avoir, Numéro d'avoir, Creditnummer, Creditnota nr, Creditnotanummer,
          Creditfactuurnummer, Factura rectificativa n°, Nota di credito n°, Nota di credito nr]
        pick: only
      - labels: [
          Invoice number, Invoice no, Invoice nr, Invoice num, 'Invoice #', Invoice ID, Inv no, 'Inv #', Tax invoice no, Tax invoice number,
          'Tax invoice #', Invoice N°, 'Invoice no#', Invoice ref, Invoice reference, Inv nr, Inv number, Billing number, Billing document, 发票号, 发票编号,
          Rechnungsnummer, Rechnungsnr, Rechnung Nr, Rechnung Nummer, Re-Nr, Rechnungs-Nr, Rech-Nr, Rg-Nr,
          Numéro de facture, N° de facture, No de facture, N° facture, No facture, Facture n°, Facture no, Facture numéro, Numéro facture, Réf facture,
          Factuurnummer, Factuurnr, Factuur no, Nummer factuur, Notanummer, Nota nr, Factuurkenmerk,
          Número de factura, N° de factura, No de factura, N° factura, No factura, Factura n°, Factura no, Factura número, Núm factura, Factura núm, Núm de factura, Nro factura, Factura nro, Número factura, Serie y número,
          Numero fattura, N° fattura, Nr fattura, Fattura n°, Fattura no, Fattura nr, Fattura numero, Numero della fattura, Num fattura,
          Fatura n°, Fatura no, Número da fatura, N° da fatura, Fakturanummer, Fakturanr, Faktura VAT nr, Numer faktury, Nr faktury, Faktura č,
          Číslo faktury, Daňový doklad č, Laskun numero, Laskunro]
        unless: &refers '(?i)(?:^|\s)(?:against|original|previous|ref\.?|zur?|sur|betreft|rif\.?) '
        pick: only
      - labels: &titles [
          Invoice, Tax invoice, VAT invoice, Sales invoice, Commercial invoice, Credit note, Credit memo, Rechnung, Schlussrechnung, Abschlagsrechnung, Gutschrift,
          Rechnungskorrektur, Stornorechnung, Facture, Avoir, Factuur, Creditfactuur, Creditnota, Factura, Factura rectificativa, Fattura, Nota di credito,
          Proforma invoice, Pro forma invoice, Debit note, Teilrechnung, Honorarrechnung, Honorarnote, Parcella, Fatura, Faktura, Faktura VAT, Kreditfaktura, Kreditnota]
        look: right
        unless: *refers
      - labels: [
          Receipt no, Receipt number, 'Receipt #', Rcpt no, 'Rcpt #', Bill no, Bill number, 'Bill #', Doc no, Document no, Document number, Slip no, Folio no,
          Belegnummer, Beleg Nr, Bon Nr, Ticket n°, Bonnummer, Numero documento, N° documento, N° document, N° de pièce, Documentnummer, Dokumentnummer, Statement number, 单号, 小票号,
          Receipt ID, Statement no, 'Statement #', 'Document #', Folio number, 'Folio #', Quittung Nr, Quittungsnummer, Kassenbon Nr, Reçu n°, Recibo n°, Ricevuta n°, 收据号, 收据编号, 账单编号]
      - labels: [Belegnummer/Datum, Document no/date, Document number/date, Invoice no/date, Invoice number/date]
      - labels: ['#', No, N°, Nr, Number, Nummer, Numéro, Número, Numero]
        pattern: &lone_number '^([\w/.-]+?\d[\w/-]*?)(?:\t|$| ?/ ?\d\d\.\d\d\.\d{4})'
        under: *titles
        outside: [buyer, seller, elsewhere]
        top: 16
      - labels: [Nummer, Nummer/Datum, Numéro, Número, Numero] # beside the title, or above it
        pattern: *lone_number
        outside: [buyer, seller, elsewhere]
        top: 16
      - pattern: '(?i)(?:invoice|rechnung|gutschrift|korrektur|facture|factuur|factura|fattura)\)?(?: \(\w+\)| simplificada| accompagnatoria| immediata| differita| elettronica| d.acompte| de solde)? (?:#|n(?:[or°]|\b)\.?) ?:? ?([\w/.-]*\d[\w/-]*)'
        unless: *refers
      - labels: [Invoice, Rechnung, Facture, Factuur, Factura, Fattura] # as the head of a column
        look: below
        pattern: '^[A-Z]{0,4}[/-]?\d{4}[\w/-]*(?:\t|$)'
      - labels: [No] # printed on a pad of receipts
        look: right
        pattern: '^(\d{6,10})(?:\t|$)'
        top: 2
      - pattern: '^\D{0,3}(\d{8})$'
        above: [开票日期]

  date:
    type: date
    data: [
      ExchangedDocument/IssueDateTime/DateTimeString, HeaderExchangedDocument/IssueDateTime/DateTimeString, Invoice/IssueDate,
      CreditNote/IssueDate, eInvoice/IssueDate, root/IssueDate, CustomData/开票日期, TaxSupervisionInfo/IssueTime]
    find:
      - labels: [开票日期, 填开日期, 发票日期, 开具日期, 开票时间]
      - labels: &issued [
          Invoice date, Inv date, Date of invoice, Issue date, Date of issue, Date issued, Issued on, Issued at, Bill date,
          Billing date, Receipt date, Document date, Statement date, Credit date, Credit note date, Tax date, Tax point, Tax point date, Invoiced on, Invoiced, Invoice issued,
          Invoice issue date, Date invoiced, Billed on, Date billed, Issuance date, Rg-Datum, Rech-Datum, Rechnung vom, Datum der Rechnung, Notadatum, Documentdatum,
          Date du document, Date de la pièce, Date d'édition, Fecha documento, Data della fattura, Emessa il, Emitida el, Ausgestellt am, Invoice/payment date,
          Rechnungsdatum, Re-Datum, Ausstellungsdatum, Belegdatum, Gutschriftsdatum,
          Date de facture, Date de la facture, Date facture, Date de facturation, Date d'émission, Émis le, Émise le, Facturé le, Factuurdatum, Datum factuur,
          Fecha de factura, Fecha factura, Fecha de emisión, Fecha emisión, Fecha emisión factura, Fecha de la factura, Fecha de expedición,
          Data fattura, Data emissione, Data di emissione, Data documento,
          Invoice/tax date, Invoice dated, Date of bill, Date raised, Date de l'avoir, Fecha de comprobante, Data de emissão, Data da fatura,
          Data wystawienia, Datum vystavení, Fakturadatum, Fakturadato, Laskun päivä, Laskun päivämäärä, Laskupäivä]
      - labels: [Date, Date/time, Issued, Datum, Fecha, Data, Dato, Päivämäärä, 日期]
      - labels: [Dated, En date du, Created, Created on, Transaction date, Purchase date, Date of purchase, 账单日期, 交易时间, 结账时间]
      - labels: [Nummer/Datum, Number/date, Belegnummer/Datum, Document no/date, Document number/date, Invoice no/date, Invoice number/date]
        pattern: '/ ?(\d\d\..+)| / (.+)'
      - pattern: '(?i)(?:invoice|rechnung|gutschrift|facture|factuur|factura|fattura)\)?(?: \(\w+\))? (?:[#n]\S{0,6} ?)?\S*\d\S* (?:of|dated|vo[mn]|du|van|del?) (\d.{5,20})'
        unless: *refers
      - pattern: '(?:^|\s)(\d[\w/.-]{5,11}) (?:\(\w+\) )?\d\d? ?: ?\d\d' # a till's time stamp
      - pattern: '^(?:\p{Lu}\pL+(?:[ -](?:\p{Lu}\pL*\.?|am|an der|sur|en|de|la)){0,3}, (?:den |le |a |l[iì] |am )?)?(\d{1,2}\S{0,2}[ ./-][\pL\d ./-]{4,20}\d\d|\p{Lu}\pL{2,8}\.? \d\d?, \d{4})$' # a letter's date line
        unless: '\d{4}.+\d{4}'
        top: 16
        pick: only
      - pick: only
        without: *issued # whose date could not be read

  currency:
    type: currency
    data: [InvoiceCurrencyCode, DocumentCurrencyCode]
    find:
      - labels: [Currency, Invoice currency, Währung, Rechnungswährung, Devise, Valuta, Munteenheid, Moneda, Divisa, Moeda, Waluta, 币种, 币别, 货币]
      - of: total
      - pick: commonest

  total:
    type: amount
    data: [GrandTotalAmount, LegalMonetaryTotal/TaxInclusiveAmount, TaxInclusiveTotalAmount, CustomData/价税合计, BasicInformation/TotalTax-includedAmount]
    find:
      - labels: [小写, 价税合计, 价税合计大写, 价税合计小写, 合计金额小写, 合计金额大写]
        look: right
        pick: only
      - labels: [Total, Net total, Subtotal, Total after, Rounding, Amount to be paid, Amount due, Balance due, Due, To pay]
        look: right
        pattern: '^\D{0,4}[1-9][\d,]*\.\d[05]\D{0,3}$'
        under: [Rounding, Rounding adj, Round adj]
      - labels: [
          Rounded total, Total rounded, Net total rounded, Total after rounding, Total after, Total after adj, Total after adj incl GST, Total amount rounded, Final total,
          Grand total, Invoice total, Total invoice amount, Total invoice value, Invoice amount, Total payable, Total amount payable, Total amt payable, Nett total,
          Total this invoice, Total invoice, Credit total, Total credit, Order total, Gutschriftsbetrag, Gesamtbetrag brutto, Rechnungsbetrag brutto, Rechnungstotal,
          Rechnungsendbetrag, Endsumme, Gesamtrechnungsbetrag, Total gross, Total gross price, Total gross amount, Total général, Eindtotaal, Totale generale,
          Rechnungsbetrag, Gesamtbetrag, Bruttosumme, Bruttobetrag, Gesamtsumme, Endbetrag, Summe brutto, Rechnungssumme, Rechnungssumme brutto, Gesamt brutto,
          Total TTC, Montant total TTC, Montant TTC, Total de la facture TTC, Total facture TTC, Montant de la facture, Factuur totaal, Factuurbedrag, Factuurtotaal, Totaalbedrag, Totaalbedrag incl BTW, Total factura, Total importe factura, Importe total,
          Totale fattura, Totale documento,
          Total invoiced, Total amount invoiced, Total invoice incl VAT, Invoice total incl VAT, Total bill, Bill total, Gesamtbetrag inkl MwSt,
          Gesamtbetrag inkl USt, Rechnungsbetrag inkl MwSt, Bruttorechnungsbetrag, Total TVAC, Total TVA comprise, Total avoir TTC, Total documento,
          Total da fatura, Total do documento, Razem brutto, Fakturabelopp, Fakturabeløb, Fakturabeløp]
        pick: last
      - labels: [
          Total, Total amount, Total amt, Total for this invoice, Total incl, Total inc, Total including, Total inclusive, Total incl VAT, Total inc VAT,
          Total including VAT, Total incl tax, Total including tax, Total with tax, Total incl GST, Total inc GST, Total including GST,
          Total GST incl, Total GST inclusive, Total VAT incl, Total tax incl, Total includes GST, Total inclusive GST, Total inclusive of GST, Total incl of GST, Total with GST, Total sales, Total sales inclusive of GST,
          Total sales inclusive GST, Total sales incl GST, Total amt incl GST, Total amount incl GST, Gross total, Gross amount,
          Amount incl VAT, Amount incl GST, Amount incl tax, Amount including VAT,
          Summe, Gesamt, Brutto, Gesamtpreis, Gesamtkosten, Total inkl MwSt, Gesamt inkl MwSt, Summe inkl MwSt, Summe inkl USt, Totaal, Totaal incl BTW, Totaal inclusief BTW,
          Montant total, Total IVA incluido, Totale, Totale complessivo, 总计, 总金额, 总额, Total current charges, Total charges,
          Total w/ VAT, Total w/ tax, Total inc tax, Total amount inc tax, Total amount incl tax, Total amount inc GST, Total amount inc VAT, Total amount incl VAT, Final amount,
          Total new charges, Total after tax, Total price, Total cost, Total value, Total con IVA, Total com IVA, Totale IVA inclusa, Totalt,
          Totalt inkl moms, Total inkl moms, Summa inkl moms, I alt, I alt inkl moms, Sum inkl mva, Celkem s DPH, Yhteensä, Verollinen yhteensä, 含税金额,
          含税总额, 含税合计]
        pick: last
      - labels: [
          Total due, Total amount due, Amount due, Amt due, Balance due, Amount payable, Due payable, Payable, Total to pay, To pay, Please pay, Please pay this amount, Pay this amount,
          Amount to pay, Amount owed, Amount owing, Total owing, Total now due, Zu zahlender Betrag, Zahlungsbetrag, Net à payer TTC, Total à régler, Montant à régler, Montant dû, Te betalen bedrag,
          Importe a pagar, Totale a pagare, Importo da pagare, Totale dovuto, Amount to be paid,
          Zahlbetrag, Zu zahlen, Net à payer, Total à payer, Montant à payer, Somme à payer, À payer, Te betalen, Totaal te betalen, Te voldoen,
          Total a pagar, Totale da pagare, Netto a pagare, 应付金额, 应收金额, 实付金额, 应付, 应收,
          Do zapłaty, Razem do zapłaty, K úhradě, Celkem k úhradě, Att betala, Summa att betala, Til betaling, Å betale, Maksettava, Maksettava yhteensä]
        pick: last
        without: [Payments/Credits, Less deposit, Less payments, Deposit paid, Deposit received, Previous balance, Abzgl Anzahlung, Acompte versé, Aanbetaling]
      - labels: [Net total, Net amt, 合计, 金额合计, 合计金额]
        look: right
        pick: last
      - labels: [合计]
        look: below
        under: &tickets [电子客票号, 航空运输电子客票行程单]
      - labels: [票价]
        look: right
      - labels: [人民币大写, 金额大写, 合计人民币大写]
        look: right
      - labels: [Total paid, Total pagado, Total payé, Totale pagato, Amount paid, Amount charged, Total charged, Amount, Due, 实付, 实付款, 金额]
        look: right
        pick: last
      - labels: [Total HT, Montant HT]
        above: [TVA non applicable]
        pick: last
      - labels: [Subtotal] # all that some tills print before the payment
        look: right
        above: [Cash, Change]
        pick: last
      - pattern: &yuan '¥ ?-?\d[\d,]*\.\d\d|[壹贰叁肆伍陆柒捌玖拾][零壹贰叁肆伍陆柒捌玖拾佰仟万亿]*[圆元].*'
        under: &vat_items [税率, 规格型号, 单价]
        pick: last
        confirm: true
      - pick: last
        confirm: true

  subtotal:
    type: amount
    data: [TaxBasisTotalAmount, LegalMonetaryTotal/TaxExclusiveAmount, TaxExclusiveTotalAmount, CustomData/合计金额, BasicInformation/TotalAmWithoutTax]
    find:
      - labels: [合计]
        look: right
        column: 1
        under: [税率, 税额]
      - labels: [
          Total excl, Total excluding, Total excl VAT, Total ex VAT, Total excluding VAT, Total excl tax, Total excluding tax, Total before tax,
          Total without tax, Total excl GST, Total excluding GST, Total sales excluding GST, Total exclude GST, Total net, Total net amount,
          Total before VAT, Total ex GST, Total ex tax, Subtotal excl VAT, Subtotal ex VAT, Taxable value, Total net price, Net value, Total without VAT, Total exclusive of VAT,
          Gesamt ohne Steuer, Gesamt ohne USt, Summe ohne USt, Zwischensumme netto, Nettogesamtbetrag, Totaal netto, Totaal zonder BTW, Total neto, Totale netto, Totale IVA esclusa, Base imp, 不含税价,
          Amount excl VAT, Amount excl GST, Amount excl tax, Amount excluding VAT, Untaxed amount, Net amount, Taxable amount, 不含税金额,
          Nettobetrag, Nettosumme, Summe netto, Rechnungssumme netto, Nettowert, Gesamt netto, Gesamtbetrag netto, Rechnungsbetrag netto, Netto, Rechnungssumme ohne USt,
          Gesamt ohne MwSt, Total ohne MwSt, Summe ohne MwSt, Total exkl MwSt, Summe exkl MwSt, Gesamtsumme netto, Gesamtkosten netto, Total netto,
          Total HT, Montant HT, Total net HT, Montant total HT, Total hors taxes, Total hors TVA, Total HTVA, Net HT, Total de la facture HT, Total facture HT,
          Totaalbedrag excl BTW, Subtotaal excl BTW, Bedrag excl BTW, Maatstaf van heffing, Exclusief BTW, Excl BTW, Totaal excl BTW, Totaal exclusief BTW,
          Base imponible, Total base imponible, Total sin IVA, Total sin impuestos, Importe total sin impuestos, Importe neto, Imponibile, Totale imponibile,
          Total tax excl, Total VAT excl, Total w/o VAT, Total w/o tax,
          Net invoice, Total excl taxes, Total before taxes, Amount before tax, Pre-tax total, Total taxable amount, Nettorechnungsbetrag,
          Gesamtbetrag ohne MwSt, Total sem IVA, Base tributável, Razem netto, Základ daně, Celkem bez DPH, Exkl moms, Summa exkl moms,
          Totalt exkl moms, Total ekskl moms, I alt ekskl moms, Sum eks mva, Nettobeløb, Nettobeløp, Veroton yhteensä, Yhteensä ilman ALV, 未税金额,
          不含税合计]
        pick: last
      - labels: [Subtotal, Net total, Sales amount, Goods total, Total goods, Items total, Item subtotal, Merchandise total, Summe Positionen, Zwischentotal,
          Totale merce, Zwischensumme, Warenwert, Sous-total, Sous-total HT, Subtotaal, Subtotale, 小计]
        pick: last
      - labels: [合计金额] # the total, where no tax is shown
        confirm: true
      - labels: &sums [Total, Summe, Gesamt, Totaal, Totale, Razem, Celkem] # the foot of a table of tax rates
        look: right
        column: 1
        confirm: true
      - pattern: *yuan
        under: *vat_items
        pick: largest
        confirm: true
      - pick: last
        confirm: true

  tax:
    type: amount
    data: [TaxTotalAmount, Invoice/TaxTotal/TaxAmount, CreditNote/TaxTotal/TaxAmount, CustomData/合计税额, BasicInformation/TotalTaxAm]
    find:
      - labels: [合计]
        look: right
        column: 2
        under: [税率, 税额]
      - labels: [
          Total tax, Total taxes, Tax total, Total VAT, VAT total, Total GST, Total includes, Total included, Included in total, Total tax amount, Total VAT amount, 合计税额, 增值税税额,
          Steuerbetrag, Summe MwSt, Summe USt, Summe Umsatzsteuer, MwSt gesamt, USt gesamt, Total TVA, Total taxe, Taxe totale, Total des taxes, TVA totale, Montant total TVA, Totaal BTW, Total IVA, Total impuestos, Totale IVA, Totale imposta,
          Total sales tax, Total HST, Gesamt MwSt, Gesamt USt, Total MwSt, Totale imposte, Total de IVA, Razem VAT, DPH celkem, Moms totalt,
          ALV yhteensä, 税额合计]
        pick: last
      - labels: &taxes [
          Tax, Taxes, Tax amount, Sales tax, VAT, VAT amount, GST, GST amount, GST amt, GST payable, HST, QST, PST, CGST, SGST, IGST, 税额,
          Includes VAT, Including VAT, Of which VAT, Plus VAT, VAT included, Value added tax, Plus GST, Includes GST, Ausgangssteuer, Steuer, Gesetzl MwSt, Ges MwSt,
          Darin enthaltene MwSt, Enthaltene USt, Inkl USt, Davon MwSt, Omzetbelasting, Waarvan BTW, IGIC, Impuestos, Importo IVA, Di cui IVA,
          MwSt, USt, Mehrwertsteuer, Umsatzsteuer, zzgl MwSt, zzgl USt, zuzügl MwSt, zuzügl USt, zuzüglich MwSt, zuzüglich USt, inkl MwSt, enthaltene MwSt, MwSt-Betrag, USt-Betrag,
          TVA, Montant TVA, Montant de la TVA, Dont TVA, BTW, BTW-bedrag, IVA, Cuota IVA, Importe IVA, Imposta,
          GST/HST, TPS, TVQ, Kwota VAT, DPH, Moms, Varav moms, Heraf moms, MVA, Herav mva, ALV, 税金, 增值税额]
        look: right
        unless: '(?i)\b\d{8,}$|mom.s' # a tax number, or a dish
        pick: only
      - labels: *taxes
        look: below
        confirm: true
      - labels: *taxes # one line for each rate
        look: right
        pick: sum
        confirm: true
      - labels: *taxes # in a longer name, such as "State tax"
        look: right
        confirm: true
      - labels: [Subtotal] # a rate on the next line, named after its state or county
        look: after
        pattern: '^:? \S+ \pL[\pL .(-]{1,40}[\d.]{1,6} ?%\)?:? (\S+)'
        unless: '(?i)fee|serv|svc|tip|gratuit|charge|mark-?up|margin|overhead|profit|handling|shipping|freight|admin|insur|interest|commission|contingency|card|disc'
        confirm: true
      - labels: *sums
        look: right
        column: 2
        confirm: true
      - pattern: '(?i)\((?:includes|inkl\.|enthält|dont|inclusief) ([^()%]{4,16}) (?:VAT|tax|GST|MwSt|USt|TVA|BTW)\.?\)' # behind the total
        pick: last
      - pattern: *yuan
        under: *vat_items
        pick: last
        confirm: true

  seller_name:
    type: text
    data: [SellerTradeParty/Name, AccountingSupplierParty/Party/PartyLegalEntity/RegistrationName, AccountingSupplierParty/Party/PartyName/Name, SellerName, CustomData/销售方名称]
    find:
      - labels: [销售方名称, 销方名称, 销货单位名称, 填开单位, 收款方名称, 收款单位名称, 开票方名称, 商户名称, Seller name, Supplier name, Vendor name, Merchant name]
      - labels: &vat_name [名称, 称, 购名称, 买名称, 销名称, 售名称] # OCR may run a character of the upright caption into the label
        look: right
        pattern: &chinese_name '^(\p{Han}[^\t:]+|\p{Han}(?:\t\p{Han})+)(?:\t|$)'
        under: &vat_total [价税合计, 小写]
      - labels: &name [名称, 称, 购名称, 买名称, 销名称, 售名称, Name, Nom, Naam, Nombre, Razón social, Denominazione,
          Company name, Business name, Raison sociale, Ragione sociale, Bedrijfsnaam]
        look: right
        section: seller
      - labels: *vat_name
        look: right
        pattern: *chinese_name
        above: *vat_items
        pick: second
      - labels: *seller
        look: [below, right]
        pattern: &name_line '^(\pL[^\t:]{2,80})(?:\t[^:]|\t?$)'
      - pattern: '^(?:名?称:?)?(\p{Han}[\p{Han}() ]{3,40}(?:公司|厂|店|中心))$'
        under: *vat_total
      - pattern: &company '^((?:\d\d? ?)?\pL[\pL\d&''.,()/ -]{1,60}?[ ,.](?:GmbH(?: & Co\.? KG)?|Ges\.m\.b\.H\.|AG|KG|UG|OHG|GbR|e\.K\.|SASU?|SARL|EURL|S\.A\.(?:[SU]\.)?|S\.L\.(?:U\.)?|S\.[rR]\.[lL]\.|S\.p\.A\.|B\.?V\.?|N\.V\.|V\.O\.F\.|OÜ|ApS|A/S|AB|Oyj?|Lda\.?|s\.r\.o\.|[Ss]p\. z o\.o\.|(?i:Inc\.?|LLC|LLP|Ltd\.?|Limited|PLC|Corp\.?|Corporation|Bhd\.?|S/B)))(?:$|[ ,(])'
        unless: &wrapped '(?i)^(?:sdn|co)\b|^[^(]*\)|&$|\d{4} A[BG]$' # half of a name that runs over two lines, or a Dutch postcode
        outside: &not_seller [buyer, recipient, elsewhere]
        top: 1
        pick: only
      - pattern: *company
        unless: *wrapped
        section: sender
        top: 12
      - name_of: sender
        unless: *wrapped
      - pattern: '^(\p{Lu}[^:]{1,50} (?:Ltd|Limited|LLP|PLC|plc|SAS|SARL|SA|S\.[AL]\.(?:U\.)?))[.,]? (?:is (?:a company )?registered|[Rr]egistered|au capital|[Ii]nscrita|.+ [A-Z]{1,2}\d\w? \d[A-Z]{2}\b)' # the small print
        outside: *not_seller
      - pattern: *company
        unless: *wrapped
        outside: *not_seller
        top: 12
        pick: only
      - labels: [From, Von, De, Van]
        look: below
        pattern: *name_line
        top: 12

  seller_tax_id:
    type: identifier
    data: [
      'SellerTradeParty/SpecifiedTaxRegistration/ID[@schemeID=VA]', SellerTradeParty/SpecifiedTaxRegistration/ID,
      AccountingSupplierParty/Party/PartyTaxScheme/CompanyID, SellerTaxID, CustomData/销售方纳税人识别号, SellerIdNum]
    find:
      - labels: [销售方纳税人识别号, 销方税号, 销售方税号, 销方识别号, 收款方识别号, 收款方纳税人识别号, 销售方统一社会信用代码]
        pattern: &chinese_id '^((?:[0-9A-Z] ?){14,19}[0-9A-Z])(?:[^0-9A-Za-z*]|$)'
      - labels: &chinese_id_labels [纳税人识别号, 统一社会信用代码, 统一社会信用代码/纳税人识别号, 人识别号, 税号]
        look: right
        pattern: *chinese_id
        under: *vat_total
      - labels: *chinese_id_labels
        look: right
        pattern: *chinese_id
        section: seller
      - labels: *chinese_id_labels
        look: right
        pattern: *chinese_id
        above: *vat_items
        pick: second
      - labels: *chinese_id_labels # a private buyer has none
        look: right
        pattern: *chinese_id
        above: *vat_items
        outside: buyer
        side: right
        without: [电子客票号, 密码区]
      - pattern: &bare_chinese_id '(?:^|[号:] ?)([19][1-9]\d{6}[0-9A-Z]{10}|[1-6]\d{5}[0-9A-Z]{9})$'
        under: *vat_total
      - labels: &vat_id_labels [
          VAT, VAT number, VAT no, VAT ID, VAT reg no, VAT registration number, VAT registration no, VAT/TIN, GSTIN, GST ID, GST ID no, GST no, GST reg,
          GST reg no, GST registration no, GST/HST no, GST number, VAT reg, VAT registration, VAT reg number, EU VAT, GB VAT, Our VAT ID, Our VAT no,
          US EIN, FEIN, Fed ID, Federal ID, Federal tax ID, Federal tax ID no, Tax ID no, Tax ID number, Tax ID, Tax number, Tax no, TIN, EIN, ABN,
          USt-IdNr, USt-ID, USt-Ident-Nr, Unsere USt-IdNr, Unsere USt-ID, USt-Identifikationsnummer, Umsatzsteuer-Ident-Nr, Umsatzsteuer-ID-Nr, Umsatzsteuernummer, USt-Nr,
          Identifiant TVA, N° d'identification TVA, P.I., Partita IVA n°, DNI, DNI/NIF, CIF/NIF, VAT identification number, Tax registration number, TRN, UID, UID-Nummer, UID-Nr, Umsatzsteuer-ID, Umsatzsteuer-Identifikationsnummer, MwSt-Nr,
          TVA, N° TVA, No TVA, N° de TVA, Numéro de TVA, TVA intracommunautaire, N° TVA intracommunautaire, N° de TVA intracommunautaire, TVA intra, TVA intracom,
          N° intracommunautaire, N° TVA intra, Numéro de TVA intracommunautaire, Numéro TVA,
          BTW, BTW-nummer, BTW-nr, BTW-id, BTW-identificatienummer, NIF, CIF, NIF/CIF, Partita IVA, P. IVA, CF e P. IVA, Identificativo fiscale ai fini IVA,
          GST/HST registration no, GST/HST registration number, GST/HST number, GST registration number, HST no, HST number, HST reg no, UK VAT,
          OSS VAT, EU OSS VAT, Company VAT, Company VAT number, Federal EIN, Employer identification number, Taxpayer ID, Ust-Identnummer, MwSt-Nummer,
          Ondernemingsnummer, NIPC, Contribuinte, N° contribuinte, NIP, DIČ, Momsreg nr, Momsregistreringsnummer, Momsnr, CVR, CVR-nr, ALV-tunnus,
          ALV-numero]
        pattern: &vat_id '^(\d\d-\d{7}|[A-Z]-\d{7}\w|\d{5} ?\d{4} ?RT ?\d{4}|\d{3}-\d{2,3}-\d\d-\d{2,3}|\d{7,8}-[A-Z]|CHE[\d. -]{9,13}\d|(?:[A-Z]{2} ?)?[A-Z]{0,2}\d[\dA-Z]{7,15}|[A-Z]{2} ?U?\d{2,4}(?:[ .]\d{2,9}){1,4}(?:[ .]?B\.?\d\d)?|\d{2,3}(?: \d{2,4}){2,3}|\d{2,3}-\d{3}-\d{3})(?:[^\w,]|, |$)'
        section: [seller, sender]
      - labels: *vat_id_labels
        pattern: *vat_id
        outside: *not_seller
        pick: only
      - pattern: '^(CHE-\d{3}\.\d{3}\.\d{3}) (?:MWST|TVA|IVA)'
        outside: *not_seller
        top: 12
      - pattern: '\b(ATU\d{8}|(?:BE|PL)\d{10}|(?:DE|GB|PT|EU)\d{9}|(?:DK|FI|LU)\d{8}|FR[\dA-Z]{2}\d{9}|IT\d{11}|NL\d{9}B\d\d|SE\d{10}01)(?:$|[^\w/-])'
        unless: '(?i)customer|client|buyer|your|kunde|ihre|votre|klant|order|bestell|invoice|rechnung|fa[ck]tu|ref|track'
        outside: *not_seller
        pick: only
      - labels: [Steuernummer, Steuer-Nr, St-Nr]
        look: right
        pattern: '^\d[\d/ ]{8,14}\d'
        outside: *not_seller

  buyer_name:
    type: text
    data: [BuyerTradeParty/Name, AccountingCustomerParty/Party/PartyLegalEntity/RegistrationName, AccountingCustomerParty/Party/PartyName/Name, BuyerName, CustomData/购买方名称]
    find:
      - labels: [购买方名称, 购方名称, 购货单位名称, 发票抬头, 客户名称, 付款方名称, 付款单位名称, 受票方名称, 交款人, 交款单位, Buyer name, Customer name, Client name, Guest name]
      - labels: *name
        look: right
        section: buyer
      - labels: *vat_name
        look: right
        pattern: *chinese_name
        above: *vat_items
        outside: seller
        side: left
      - labels: *buyer
        look: [below, right]
        unless: '(?i)\pL\d{3,}$|same as|P\.?O\.? Box|(?:customer|to)\W*(?:cash(?: sales?)?$|copy$|walk.?in)' # a code or a stand-in
        pattern: *name_line
      - name_of: recipient
      - labels: [To, An, Aan]
        look: below
        pattern: *name_line
        top: 12

  buyer_tax_id:
    type: identifier
    data: [
      'BuyerTradeParty/SpecifiedTaxRegistration/ID[@schemeID=VA]', BuyerTradeParty/SpecifiedTaxRegistration/ID,
      AccountingCustomerParty/Party/PartyTaxScheme/CompanyID, BuyerTaxID, CustomData/购买方纳税人识别号, BuyerIdNum]
    find:
      - labels: [购买方纳税人识别号, 购方税号, 购买方税号, 购方识别号, 付款方识别号, 付款方纳税人识别号, 购买方统一社会信用代码, 交款人统一社会信用代码]
        pattern: *chinese_id
      - pattern: *bare_chinese_id # the label of a vehicle's invoice runs over three lines
        above: [车辆类型]
        under: [机器编号, 机打号码]
      - labels: *chinese_id_labels
        look: right
        pattern: *chinese_id
        section: buyer
      - labels: *chinese_id_labels
        look: right
        pattern: *chinese_id
        above: *vat_items
        outside: seller
        side: left
      - pattern: *bare_chinese_id
        under: [开票日期]
        above: *vat_items
        outside: seller
        side: left
      - labels: [
          N° TVA client, Customer VAT, Customer VAT number, Customer VAT no, Customer VAT ID, Your VAT number, Your VAT no, Your VAT ID, Buyer VAT number, Customer tax ID,
          Ihre USt-IdNr, Ihre USt-ID, Ihre USt-Ident-Nr, Ihre UID, Ihre UID-Nr, Ihre Umsatzsteuer-ID, Client VAT number, Client VAT no, BTW-nummer klant, USt-IdNr des Kunden, Kunden-USt-IdNr, Votre n° TVA, Votre n° de TVA, TVA client, Uw BTW-nummer, Uw BTW-nr, NIF cliente, P. IVA cliente,
          Buyer VAT, Buyer VAT no, Buyer VAT ID, Buyer tax ID, Customer VAT reg no, Your VAT reg no, Customer tax number, Customer GSTIN, Customer ABN,
          Client VAT, Recipient VAT number, USt-IdNr Kunde, USt-ID Kunde, USt-IdNr des Leistungsempfängers, Kunden-UID, UID Kunde, Votre numéro de TVA,
          CIF cliente, Partita IVA cliente, NIP nabywcy, Ert VAT-nummer, Ert momsreg nr]
        pattern: *vat_id
      - labels: *vat_id_labels
        look: right
        pattern: *vat_id
        section: [buyer, recipient]
      - labels: *chinese_id_labels # a ticket has no number of the seller's
        look: right
        pattern: *chinese_id
        under: *tickets
