package value

import (
	"strings"

	"github.com/shopspring/decimal"
)

const (
	doubtDecimalMark = "the mark may separate thousands or decimals: set decimal_mark in the rules"
	doubtRestated    = "the amount in words differs from the amount in figures"

	// More digits than this make a reference number.
	maxWholeDigits = 15
)

var scales = map[string]int32{"thousand": 3, "million": 6, "mio": 6, "billion": 9, "mrd": 9}

// Amount reads a sum of money such as $1,234.56, 1.234,56 €, 12.5万元 or 壹万零陆佰元整 as a decimal.
func Amount(text string) (Value, bool) {
	v, inWords, ok := oneAmount(text)
	if !ok || v.Sign == "" {
		return v, ok
	}

	// Chinese documents write a sum twice, to guard against a slip in either.
	c := cursor{text: text, at: v.Length}
	for range 4 {
		if c.skip(" \t_,:()"); !c.take("大写", "小写", "即", "人民币") {
			break
		}
	}
	again, againInWords, ok := oneAmount(c.rest())
	if !ok || again.Bare || againInWords == inWords {
		return v, true
	}
	figures, words := v, again
	if inWords {
		figures, words = again, v
	}
	if !figures.Means(words.Readings[0].Text) {
		words.Readings = append(words.Readings, Reading{Text: figures.Narrow(DecimalPoint).Readings[0].Text})
	}
	v.Readings, v.Doubt, v.Length = words.Readings, doubtRestated, c.at+again.Length
	return v, true
}

func oneAmount(text string) (v Value, inWords, ok bool) {
	c := cursor{text: text}
	negative := c.minus()
	sign := c.sign()
	if sign != "" {
		c.skip(gaps + ":")
		if again := c.sign(); again != "" { // "USD $5", "人民币¥5"
			c.skip(gaps)
		}
		negative = c.minus() || negative
	}
	if next := c.peek(); !IsDigit(next) && next != '.' && next != '(' && next != '负' && !isNumeral(next) {
		return Value{}, false, false
	}
	if v, ok = amountInWords(c); ok {
		if sign != "" {
			v.Sign, v.Bare = sign, false
		}
		return v, true, true
	}

	if v, ok = figures(&c); !ok {
		return Value{}, false, false
	}
	if scale := c.scale(); scale > 0 {
		for i, reading := range v.Readings {
			v.Readings[i].Text = decimal.RequireFromString(reading.Text).Shift(scale).StringFixed(2)
		}
	}
	if ahead := c; ahead.minus() && (ahead.rest() == "" || strings.ContainsRune(" \t", ahead.peek())) && !v.Bare {
		negative, c = true, ahead
	}
	if after := c.signAfter(sign != ""); sign == "" || after != "" && isVague(sign) {
		sign = after
	}
	if v.Bare = v.Bare && sign == ""; !c.endsAmount(v.Bare) {
		return Value{}, false, false
	}
	for i, reading := range v.Readings {
		if negative && strings.Trim(reading.Text, "0.") != "" {
			v.Readings[i].Text = "-" + reading.Text
		}
	}
	v.Sign, v.Length = sign, c.at
	return v, false, true
}

func (c *cursor) minus() bool { return c.take("-", "−", "–") }

// scale returns the power of ten that follows a number.
func (c *cursor) scale() int32 {
	ahead := *c
	ahead.skip(" _")
	power, _ := lookUp(scales, ahead.word())
	switch {
	case power > 0:
	case ahead.take("万", "萬"):
		power = 4
	case ahead.take("亿", "億"):
		power = 8
	default:
		return 0
	}
	*c = ahead
	return power
}

// signAfter reads the currency behind a number, unless it belongs to the next number.
func (c *cursor) signAfter(signed bool) string {
	ahead := *c
	gap := ahead.skip(gaps)
	sign := ahead.sign()
	end := ahead
	ahead.skip(" -")
	if sign == "" || IsDigit(ahead.peek()) && (signed || strings.Contains(gap, "\t")) {
		return ""
	}
	*c = end
	c.take("整")
	return sign
}

// endsAmount is false before what turns a number into a rate, a date, a time or a quantity.
func (c *cursor) endsAmount(bare bool) bool {
	ahead := *c
	// A stray mark between digits is a decimal point that OCR misread.
	if ahead.markBeforeDigit("/:-") && bare || ahead.markBeforeDigit(":>;*") || ahead.take("*") && bare {
		return false
	}
	ahead.take(" ")
	next := ahead.peek()
	return next != '%' && next != '‰' && (!bare || !IsLetter(next) && !IsHan(next))
}

// figures reads a number with its group and decimal marks.
func figures(c *cursor) (Value, bool) {
	groups, marks := []string{c.digits()}, []rune(nil)
	for len(groups) <= maxWholeDigits {
		ahead := *c
		mark := ahead.next()
		// OCR likes to put a space beside the decimal mark.
		spaced := mark == ' ' && (ahead.peek() == '.' || ahead.peek() == ',')
		if spaced {
			mark = ahead.next()
		}
		spaced = mark == '.' && ahead.take(" ") || spaced
		digits := ahead.digits()
		if digits == "" || !strings.ContainsRune(".,'’ ", mark) || spaced && (len(digits) != 2 || groups[0] == "") ||
			mark == ' ' && (len(digits) != 3 || len(groups[0]) > 3 || strings.Trim(string(marks), " ") != "") {
			break
		}
		groups, marks, *c = append(groups, digits), append(marks, mark), ahead
	}

	var readings []Reading
	if plain, ok := withDecimalMark(groups, marks, '.'); ok {
		readings = append(readings, Reading{plain, DecimalPoint})
	}
	if plain, ok := withDecimalMark(groups, marks, ','); ok {
		readings = append(readings, Reading{plain, DecimalComma})
	}
	if len(readings) == 2 && readings[0].Text == readings[1].Text {
		readings = []Reading{{Text: readings[0].Text}}
	}
	dash := len(readings) > 0 && c.take(",--", ",-", ",–", ".--", ".-", ".–", "/-")
	return Value{Readings: readings, Doubt: doubtDecimalMark, Bare: len(marks) == 0 && !dash}, len(readings) > 0
}

func withDecimalMark(groups []string, marks []rune, decimalMark rune) (string, bool) {
	fraction := ""
	if last := len(marks) - 1; last >= 0 && marks[last] == decimalMark {
		fraction, groups, marks = "."+groups[last+1], groups[:last+1], marks[:last]
	}
	for i, mark := range marks {
		size := len(groups[i+1])
		lakh := size == 2 && mark == ',' && i < len(marks)-1 // 12,34,567 in India
		if mark == decimalMark || mark != marks[0] || size != 3 && !lakh {
			return "", false
		}
	}
	if len(marks) > 0 && (groups[0] == "" || len(groups[0]) > 3 || groups[0][0] == '0') {
		return "", false
	}
	whole := strings.Join(groups, "")
	if len(whole) > maxWholeDigits || whole == "" && (len(fraction) != len(".50") || decimalMark != '.') {
		return "", false
	}
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		whole = "0"
	}
	return whole + fraction, true
}
