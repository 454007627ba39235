package value

import (
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// numerals holds the digits and, from ten on, the units, in everyday and in financial characters.
var numerals = map[rune]int64{
	'零': 0, '〇': 0, '○': 0, '一': 1, '壹': 1, '二': 2, '两': 2, '贰': 2, '貳': 2, '三': 3, '叁': 3, '參': 3, '叄': 3,
	'四': 4, '肆': 4, '五': 5, '伍': 5, '六': 6, '陆': 6, '陸': 6, '七': 7, '柒': 7, '八': 8, '捌': 8, '九': 9, '玖': 9,
	'十': 10, '拾': 10, '百': 100, '佰': 100, '千': 1000, '仟': 1000, '万': 1e4, '萬': 1e4, '亿': 1e8, '億': 1e8,
}

func isNumeral(r rune) bool {
	if r < '○' {
		return false
	}
	_, ok := numerals[r]
	return ok
}

// numerals reads Chinese numerals, which forms space out.
func (c *cursor) numerals() string {
	var written string
	for isNumeral(c.peek()) && len(written) < longestRun {
		written += c.while(isNumeral)
		c.skip(" _")
	}
	return written
}

// calendarDigits turns 二〇二四 or 二十八 into digits.
func calendarDigits(written string) string {
	if strings.ContainsAny(written, "十拾") {
		n, _ := wholeNumber(strings.TrimPrefix(written, "零"))
		return strconv.FormatInt(n, 10)
	}
	return strings.Map(func(r rune) rune { return '0' + rune(min(numerals[r], 10)) }, written)
}

// wholeNumber accepts only well-formed numbers, so that a character which OCR lost gives no
// value instead of a wrong one.
func wholeNumber(written string) (int64, bool) {
	for _, group := range []string{"亿億", "万萬"} {
		at := strings.IndexAny(written, group)
		if at < 0 {
			continue
		}
		unit := []rune(group)[0]
		rest := written[at+len(string(unit)):]
		high, highOK := wholeNumber(written[:at])
		low, lowOK := wholeNumber(rest)
		clipped := len([]rune(rest)) == 1 && low > 0 // 一万五 is 15000 in speech and 10005 on paper
		ok := at > 0 && highOK && lowOK && !clipped && low < numerals[unit] && high < numerals[unit]
		return high*numerals[unit] + low, ok
	}

	var sum, digit int64
	lastUnit, afterZero := int64(1e4), false
	for _, r := range written {
		switch n := numerals[r]; {
		case n == 0 && digit == 0:
			afterZero = true
		case n < 10 && digit == 0:
			digit = n
		case n >= 10 && n < lastUnit && (digit > 0 || afterZero || n == 10 && sum == 0):
			if digit == 0 && n == 10 && !afterZero {
				digit = 1
			}
			sum, digit, lastUnit, afterZero = sum+digit*n, 0, n, false
		default:
			return 0, false
		}
	}
	return sum + digit, digit == 0 || sum == 0 || lastUnit == 10 || afterZero
}

// amountInWords reads 壹万零陆佰元整 and its kin.
func amountInWords(c cursor) (Value, bool) {
	negative := c.take("(负数)", "负")
	written := c.numerals()
	if written == "" {
		return Value{}, false
	}
	afterYuan := c
	sign := c.sign()
	var cents int64
	if strings.HasSuffix(sign, "元") || sign == "圆" || sign == "圓" {
		whole, ok := wholeNumber(written)
		if !ok {
			return Value{}, false
		}
		cents = whole * 100
		c.skip(" _")
		afterYuan, written = c, c.numerals()
	} else {
		c, sign = afterYuan, ""
	}

	end := afterYuan.at
	for _, part := range []struct {
		unit  string
		cents int64
	}{{"角", 10}, {"分", 1}} {
		if n, ok := wholeNumber(written); ok && written != "" && n < 10 && c.take(part.unit) {
			cents, end = cents+n*part.cents, c.at
			c.skip(" _")
			written = c.numerals()
		}
	}
	if written != "" {
		return Value{}, false
	}
	c.at = end
	c.take("整", "正")
	if negative {
		cents = -cents
	}
	v := Of(decimal.New(cents, -2).StringFixed(2), len(strings.TrimRight(c.text[:c.at], " _")))
	v.Sign, v.Bare = sign, sign == ""
	return v, true
}
