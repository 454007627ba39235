package office

import (
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// Numerals is a way to write a count, under its name in WordprocessingML. An unknown one is Decimal.
type Numerals string

// The numerals that several formats refer to.
const (
	Decimal      Numerals = "decimal"
	LowerLetter  Numerals = "lowerLetter"
	UpperLetter  Numerals = "upperLetter"
	LowerRoman   Numerals = "lowerRoman"
	UpperRoman   Numerals = "upperRoman"
	Circled      Numerals = "decimalEnclosedCircle"
	Chinese      Numerals = "chineseCounting"
	ChineseLegal Numerals = "chineseLegalSimplified"
	Bullet       Numerals = "bullet"
	NoNumerals   Numerals = "none"
)

const circled = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"

// series have one character for each count. Past its end, Word goes on in figures.
var series = map[Numerals]string{
	Circled:                        circled,
	"decimalEnclosedCircleChinese": circled,
	"decimalEnclosedFullstop":      "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛",
	"decimalEnclosedParen":         "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
	"ideographEnclosedCircle":      "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
	"ideographTraditional":         "甲乙丙丁戊己庚辛壬癸",
	"ideographZodiac":              "子丑寅卯辰巳午未申酉戌亥",
	"aiueoFullWidth":               "アイウエオカキクケコサシスセソタチツテト",
	"russianLower":                 "абвгдежзиклмнопрстуфхцчшщыэюя",
	"russianUpper":                 "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
}

// Format writes count.
func (n Numerals) Format(count int) string {
	const largestSpelled = 9999
	figures := strconv.Itoa(count)
	if n == NoNumerals || n == Bullet {
		return ""
	}
	if count < 1 || count > largestSpelled {
		return figures
	}
	switch n {
	case LowerLetter:
		return strings.Repeat(string(rune('a'+(count-1)%26)), (count-1)/26+1)
	case UpperLetter:
		return strings.ToUpper(LowerLetter.Format(count))
	case UpperRoman:
		return roman(count)
	case LowerRoman:
		return strings.ToLower(roman(count))
	case "decimalZero":
		return fmt.Sprintf("%02d", count)
	case "decimalFullWidth", "decimalFullWidth2":
		return width.Widen.String(figures)
	case "ordinal":
		return figures + ordinalSuffix(count)
	case "cardinalText":
		return english(count, cardinals)
	case "ordinalText":
		return english(count, ordinals)
	case Chinese, "chineseCountingThousand", "japaneseCounting", "taiwaneseCounting", "taiwaneseCountingThousand":
		spelled := HanPlain.Spell(figures)
		if count >= 10 && count < 20 {
			return strings.TrimPrefix(spelled, "一")
		}
		return spelled
	case ChineseLegal, "ideographLegalTraditional":
		return HanLegal.Spell(figures)
	case "ideographDigital", "taiwaneseDigital", "japaneseDigitalTenThousand":
		return HanPlain.Figures(figures)
	default:
		if characters := []rune(series[n]); count <= len(characters) {
			return string(characters[count-1])
		}
		return figures
	}
}

func roman(count int) string {
	values := []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
	var written strings.Builder
	for i, letters := range strings.Fields("M CM D CD C XC L XL X IX V IV I") {
		written.WriteString(strings.Repeat(letters, count/values[i]))
		count %= values[i]
	}
	return written.String()
}

func ordinalSuffix(count int) string {
	if last := count % 10; last >= 1 && last <= 3 && count%100/10 != 1 {
		return []string{"st", "nd", "rd"}[last-1]
	}
	return "th"
}

// Each holds the words for 1 to 19, then for the tens from 20.
const (
	cardinals = `One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fourteen Fifteen Sixteen
		Seventeen Eighteen Nineteen Twenty Thirty Forty Fifty Sixty Seventy Eighty Ninety`
	ordinals = `First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth Thirteenth Fourteenth
		Fifteenth Sixteenth Seventeenth Eighteenth Nineteenth Twentieth Thirtieth Fortieth Fiftieth Sixtieth Seventieth
		Eightieth Ninetieth`
)

func english(count int, words string) string {
	switch {
	case count >= 100:
		return strconv.Itoa(count)
	case count < 20:
		return strings.Fields(words)[count-1]
	case count%10 == 0:
		return strings.Fields(words)[17+count/10]
	}
	return english(count-count%10, cardinals) + "-" + strings.ToLower(english(count%10, words))
}

// Han is a set of Chinese numerals.
type Han struct {
	digits, units []rune
	zero          string
}

// The everyday numerals, and those for amounts of money.
var (
	HanPlain = Han{[]rune("〇一二三四五六七八九"), []rune("十百千"), "零"}
	HanLegal = Han{[]rune("零壹贰叁肆伍陆柒捌玖"), []rune("拾佰仟"), "零"}
)

// Figures replaces each digit of text, as in the year 二〇二四.
func (h Han) Figures(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return h.digits[r-'0']
		}
		return r
	}, text)
}

// Spell writes a string of decimal digits with its units, as in 壹万零陆佰.
func (h Han) Spell(digits string) string {
	if digits = strings.TrimLeft(digits, "0"); digits == "" {
		return h.zero
	}
	var unit string
	places := len(digits) - 1
	switch {
	case places == 0:
		return h.Figures(digits)
	case places >= 8:
		places, unit = 8, "亿"
	case places >= 4:
		places, unit = 4, "万"
	default:
		unit = string(h.units[places-1])
	}
	high, low := h.Spell(digits[:len(digits)-places])+unit, digits[len(digits)-places:]
	switch {
	case strings.Trim(low, "0") == "":
		return high
	case low[0] == '0':
		return high + h.zero + h.Spell(low)
	}
	return high + h.Spell(low)
}
