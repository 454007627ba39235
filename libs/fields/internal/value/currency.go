package value

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/currency"
)

const doubtCurrency = "several currencies use this sign, and the document does not say which is meant"

var (
	dollars = []string{"USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "MYR"}
	yuan    = []string{"CNY"}
	euro    = []string{"EUR"}
	rupee   = []string{"INR"}

	// signs are written as they are; a sign precedes any that it starts with.
	signs = []struct {
		text  string
		codes []string
	}{
		{"€", euro}, {"£", []string{"GBP"}}, {"₹", rupee}, {"₩", []string{"KRW"}}, {"₽", []string{"RUB"}},
		{"$", dollars}, {"¥", []string{"CNY", "JPY"}}, {"円", []string{"JPY"}},
		{"US$", []string{"USD"}}, {"U.S.$", []string{"USD"}}, {"CA$", []string{"CAD"}}, {"C$", []string{"CAD"}},
		{"AU$", []string{"AUD"}}, {"A$", []string{"AUD"}}, {"NZ$", []string{"NZD"}}, {"S$", []string{"SGD"}},
		{"HK$", []string{"HKD"}}, {"NT$", []string{"TWD"}}, {"R$", []string{"BRL"}},
		{"US Dollars", []string{"USD"}}, {"U.S. Dollars", []string{"USD"}}, {"Rs.", rupee},
		{"人民币", yuan}, {"人民幣", yuan}, {"元人民币", yuan}, {"元", yuan}, {"圆", yuan}, {"圓", yuan},
		{"美元", []string{"USD"}}, {"美金", []string{"USD"}}, {"欧元", euro}, {"日元", []string{"JPY"}},
		{"港元", []string{"HKD"}}, {"港币", []string{"HKD"}}, {"英镑", []string{"GBP"}}, {"新台幣", []string{"TWD"}},
	}
	signStarts = firstRunes()

	// currencyWords are matched whatever their case.
	currencyWords = map[string][]string{
		"eur": euro, "euro": euro, "euros": euro, "rmb": yuan, "yuan": yuan, "rs": rupee, "rupees": rupee,
		"usd": {"USD"}, "gbp": {"GBP"}, "chf": {"CHF"}, "rm": {"MYR"}, "ringgit": {"MYR"}, "zł": {"PLN"}, "kc": {"CZK"},
		"dollar": dollars, "dollars": dollars, "kr": {"SEK", "NOK", "DKK"},
	}
	isoCodes = tenderCodes()
)

func firstRunes() map[rune]bool {
	starts := map[rune]bool{}
	for _, sign := range signs {
		first, _ := utf8.DecodeRuneInString(sign.text)
		starts[first] = true
	}
	return starts
}

func tenderCodes() map[string]bool {
	codes := map[string]bool{}
	for query := currency.Query(); query.Next(); {
		codes[query.Unit().String()] = true
	}
	return codes
}

// Currency reads a sign, a name or a code, alone or with an amount, as an ISO 4217 code.
func Currency(text string) (Value, bool) {
	amount, ok := Amount(text)
	if !ok || amount.Sign == "" {
		return currencyAlone(text)
	}
	v, ok := CurrencyOf(amount)
	v.Bare = isRareCode(v.Sign) && !strings.ContainsAny(text[:v.Length], ".,")
	return v, ok
}

func currencyAlone(text string) (Value, bool) {
	c := cursor{text: text}
	sign := c.sign()
	if sign == "" {
		return Value{}, false
	}
	v, ok := CurrencyOf(Value{Sign: sign, Length: c.at})
	first, size := utf8.DecodeRuneInString(sign)
	v.Bare = isRareCode(sign) || size == len(sign) && IsHan(first)
	return v, ok
}

// isRareCode is true of codes such as ALL and TOP, which like a lone 元 are more often something else.
func isRareCode(sign string) bool {
	_, common := lookUp(currencyWords, sign)
	return isoCodes[sign] && !common
}

// CurrencyOf returns the currency that was written with an amount.
func CurrencyOf(amount Value) (Value, bool) {
	v := Value{Length: amount.Length, Sign: amount.Sign, Doubt: doubtCurrency}
	for _, code := range codesOf(amount.Sign) {
		v.Readings = append(v.Readings, Reading{Text: code})
	}
	return v, len(v.Readings) > 0
}

func codesOf(written string) []string {
	for _, sign := range signs {
		if sign.text == written {
			return sign.codes
		}
	}
	if isoCodes[written] {
		return []string{written}
	}
	codes, _ := lookUp(currencyWords, written)
	return codes
}

// isVague tells whether a second sign behind the number, as in "$5 CAD", says more.
func isVague(sign string) bool { return len(codesOf(sign)) > 1 }

func (c *cursor) sign() string {
	if first := c.peek(); !IsDigit(first) && signStarts[first] {
		for _, sign := range signs {
			if strings.HasPrefix(c.rest(), sign.text) {
				c.at += len(sign.text)
				return sign.text
			}
		}
	}
	ahead := *c
	word := ahead.word()
	if len(word) < len("kr") || len(word) > len("ringgit") {
		return ""
	}
	if _, known := lookUp(currencyWords, word); !known && !isoCodes[word] {
		return ""
	}
	*c = ahead
	return word
}
