package value

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/docmesh/docmesh/libs/document"
)

// clue is what a word gives away about the writer's habits.
type clue struct {
	habits   Convention
	currency string
}

// clues holds words of business that belong to one language or country. English alone settles
// the decimal mark and leaves the order of a date open.
var clues = cluesOf(map[string]clue{
	"rechnung betrag mwst ust und vertrag summe":   {habits: DayFirst | DecimalComma},
	"facture montant tva ttc contrat siret":        {habits: DayFirst | DecimalComma},
	"factuur btw totaal bedrag overeenkomst":       {habits: DayFirst | DecimalComma},
	"factura fecha importe contrato":               {habits: DayFirst | DecimalComma},
	"fattura totale importo imponibile contratto":  {habits: DayFirst | DecimalComma},
	"faktura fatura moms mva dph lasku sprzedawca": {habits: DayFirst | DecimalComma},
	"invoice amount receipt agreement the":         {habits: DecimalPoint},
	"chf schweiz suisse":                           {habits: DayFirst | DecimalPoint},
	"eur euro euros":                               {habits: DayFirst},
	"gbp kingdom england":                          {habits: DayFirst | DecimalPoint},
	"inr rs gstin india":                           {habits: DayFirst | DecimalPoint},
	"rm myr ringgit malaysia sdn bhd jalan lumpur": {DayFirst | DecimalPoint, "MYR"},
	"aud australia australian abn pty nsw":         {DayFirst | DecimalPoint, "AUD"},
	"nzd zealand":                                  {DayFirst | DecimalPoint, "NZD"},
	"sgd singapore":                                {DayFirst | DecimalPoint, "SGD"},
	"hkd kong":                                     {DayFirst | DecimalPoint, "HKD"},
	"mxn mexico rfc":                               {DayFirst | DecimalPoint, "MXN"},
	"cad canada canadian hst qst tvq":              {DayFirst | MonthFirst, "CAD"},
	"twd taiwan":                                   {YearFirst | DecimalPoint, "TWD"},
	"cny rmb china":                                {currency: "CNY"},
	"jpy japan":                                    {currency: "JPY"},
	"sek sverige sweden":                           {currency: "SEK"},
	"nok norge norway":                             {currency: "NOK"},
	"dkk danmark denmark":                          {currency: "DKK"},
})

var americanAddress = regexp.MustCompile(`(?:^|[ ,])(?:A[KLRZ]|C[AOT]|DC|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]|California|Florida|Illinois|Massachusetts|New York|Texas|Washington),? +$`)

func cluesOf(lists map[string]clue) map[string]clue {
	byWord := map[string]clue{}
	for list, clue := range lists {
		for word := range strings.FieldsSeq(list) {
			byWord[word] = clue
		}
	}
	return byWord
}

// Evidence settles ambiguous values from the rest of their document.
type Evidence struct {
	setting Convention
	gather  func() *findings
}

type findings struct {
	// shown holds the conventions without which some date or amount would make no sense.
	shown Convention
	// certain holds the dates that have one reading, and the currencies that are named.
	certain map[string]bool
	// suggested holds the habits and currencies of the languages and countries that appear.
	suggested Convention
	regional  map[string]bool
	eastAsian bool
}

// NewEvidence reads the pages' texts only once a value needs them. The setting is the rule file's.
func NewEvidence(setting Convention, pages []document.Page) *Evidence {
	return &Evidence{setting: setting, gather: sync.OnceValue(func() *findings {
		found := &findings{certain: map[string]bool{}, regional: map[string]bool{}}
		for i := range pages {
			text := norm.NFKC.String(pages[i].Text)
			for line := range strings.Lines(text) {
				found.addValues(line)
			}
			found.addWords(text)
		}
		return found
	})}
}

// Settle drops the readings that the document speaks against. Stronger evidence comes first,
// and evidence that points both ways settles nothing.
func (e *Evidence) Settle(v Value) Value {
	if len(v.Readings) < 2 {
		return v
	}
	found := e.gather()
	switch v.Doubt {
	case doubtCurrency:
		v = v.keep(func(r Reading) bool { return found.certain[r.Text] })
		v = v.keep(func(r Reading) bool { return found.regional[r.Text] })
		if !v.anyIn(found.certain) && !v.anyIn(found.regional) {
			v = v.keep(func(r Reading) bool { return r.Text == "USD" })
		}
	case doubtDateOrder:
		v = v.Narrow(found.shown).keep(func(r Reading) bool { return found.certain[r.Text] }).Narrow(e.setting)
		if !found.eastAsian {
			v = v.Narrow(DayFirst | MonthFirst)
		}
		v = v.Narrow(found.suggested & dateOrders)
	case doubtDecimalMark:
		v = v.Narrow(found.shown).Narrow(e.setting).Narrow(found.suggested & decimalMarks)
	}
	return v
}

func (v Value) anyIn(set map[string]bool) bool {
	for _, reading := range v.Readings {
		if set[reading.Text] {
			return true
		}
	}
	return false
}

func (f *findings) addValues(text string) {
	read := Reader(currencyAlone)
	if HasNumber(text) {
		read = dateOrMoney
	}
	for at, v := range read.All(text) {
		written := text[at : at+v.Length]
		switch v.Doubt {
		case doubtDateOrder:
			if len(v.Readings) == 1 {
				f.certain[v.Readings[0].Text] = true
			}
			// 25/04/18 cannot be month first, though it might be year first.
			western := v.Narrow(DayFirst | MonthFirst).Readings
			if order := western[0].Under &^ YearFirst; len(v.Readings) == 1 && !strings.Contains(written, ".") &&
				(order == DayFirst || order == MonthFirst) {
				f.shown |= order
			} else if len(western) == 1 && order == DayFirst && strings.Contains(written, "/") {
				f.suggested |= DayFirst
			}
		case doubtDecimalMark:
			// Section numbers and versions look like decimals too, so only cents count.
			if reading := v.Readings[0]; len(v.Readings) == 1 && (v.Sign != "" || strings.LastIndexByte(reading.Text, '.') == len(reading.Text)-3) {
				f.shown |= reading.Under
			}
		}
		if codes := codesOf(v.Sign); len(codes) == 1 {
			f.certain[codes[0]] = true
			f.suggested |= clues[strings.ToLower(codes[0])].habits
		} else if v.Sign == "$" || v.Sign == "¥" {
			f.suggested |= DecimalPoint
		}
	}
}

func dateOrMoney(text string) (Value, bool) {
	if v, ok := Date(text); ok {
		return v, true
	}
	if v, ok := Amount(text); ok {
		return v, true
	}
	return currencyAlone(text)
}

func (f *findings) addWords(text string) {
	var han, kana int
	for c := (cursor{text: text}); c.at < len(text); {
		start := c.at
		if word := c.word(); word != "" {
			if clue, ok := lookUp(clues, word); ok {
				f.suggested |= clue.habits
				f.regional[clue.currency] = true
			}
		} else if digits := c.digits(); len(digits) == len("94538") && americanAddress.MatchString(text[max(0, start-16):start]) {
			f.suggested |= MonthFirst | DecimalPoint
			f.regional["USD"] = true
		} else if digits == "" {
			if r := c.next(); IsHan(r) {
				han++
			} else if r > 0x3000 && unicode.In(r, unicode.Hiragana, unicode.Katakana) {
				kana++
			}
		}
	}
	// A name or a dish in Chinese does not make a Chinese page.
	if (han+kana)*12 > len(text) {
		f.eastAsian = true
		f.suggested |= YearFirst | DecimalPoint
		f.regional["JPY"] = f.regional["JPY"] || kana*10 > han
		f.regional["CNY"] = f.regional["CNY"] || kana*10 <= han
	}
}
