package sheet

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

// region is the part of a number that a digit placeholder belongs to.
type region int

const (
	whole region = iota
	decimals
	exponent
	numerator
	denominator
	regions
	literal = regions
	general = regions + 1
)

// numberLayout is a section for numbers, with one step for each placeholder.
type numberLayout struct {
	steps []step
	// places counts the placeholders of each region.
	places [regions]int
	// shift moves the decimal point, for percentages and for commas that stand for thousands.
	shift                      int
	grouped, general, plusSign bool
	fixedDenominator           int
}

type step struct {
	region region
	// text is a literal, or one of the placeholders 0, # and ?.
	text string
}

func newNumberLayout(tokens []token) *numberLayout {
	l := &numberLayout{}
	current := whole
	for i, t := range tokens {
		next := step{literal, t.text}
		switch rest := tokens[i+1:]; {
		case current == denominator && t.text >= "0" && t.text <= "9" && len(t.text) == 1 && (t.text != "0" || l.fixedDenominator > 0):
			l.fixedDenominator, next = min(10*l.fixedDenominator+int(t.text[0]-'0'), math.MaxInt32), step{denominator, "?"}
		case t.is(placeholders):
			if current == whole && startsNumerator(rest) {
				current = numerator
			}
			next.region = current
		case t.kind == generalToken:
			next.region, l.general = general, true
		case t.is(",") && l.places[whole] > 0:
			if len(rest) > 0 && rest[0].is(placeholders) {
				l.grouped = true
			} else {
				l.shift -= 3
			}
			continue
		case t.is("%"):
			l.shift += 2
		case t.is(".") && current == whole && !l.general:
			if current = decimals; l.places[whole] == 0 {
				l.steps, l.places[whole] = append(l.steps, step{whole, "#"}), 1
			}
		case t.kind == exponentToken:
			current, next.text, l.plusSign = exponent, t.text[:1], t.text[1] == '+'
		case t.is("/") && current == numerator:
			l.steps, current = append(l.steps, step{denominator, "/"}), denominator
			continue
		}
		if l.steps = append(l.steps, next); next.region < regions {
			l.places[next.region]++
		}
	}
	return l
}

func startsNumerator(rest []token) bool {
	for _, t := range rest {
		if !t.is(placeholders) {
			return t.is("/")
		}
	}
	return false
}

// append writes a value that is not negative.
func (l *numberLayout) append(text []byte, value float64) []byte {
	var (
		digits  [regions][]byte
		scratch [48]byte
		power   int
	)
	switch {
	case l.places[numerator] > 0:
		digits[whole], digits[numerator], digits[denominator] = l.fraction(value)
	case l.places[exponent] > 0:
		power = l.power(value)
		digits[exponent] = strconv.AppendInt(nil, int64(max(power, -power)), 10)
		fallthrough
	case l.places[whole] > 0:
		digits[whole], digits[decimals] = round(scratch[:0], value, l.shift-power, l.places[decimals])
	}

	var seen [regions]int
	for _, s := range l.steps {
		switch s.region {
		case literal:
			text = append(text, s.text...)
		case general:
			text = appendGeneral(text, value)
		case decimals:
			if at := seen[decimals]; at < len(digits[decimals]) {
				text = append(text, digits[decimals][at])
			} else if s.text == "0" {
				text = append(text, '0')
			}
			seen[decimals]++
		default:
			if s.text == "/" {
				text = append(text, "/"[:min(1, len(digits[denominator]))]...)
				continue
			}
			if s.region == exponent && seen[exponent] == 0 && (power < 0 || l.plusSign) {
				text = append(text, "-+"[min(max(power+1, 0), 1)])
			}
			text = l.appendPlace(text, s, digits[s.region], seen[s.region])
			seen[s.region]++
		}
	}
	return text
}

// appendPlace fills a placeholder. Digits line up on the right, and the first takes any that are left over.
func (l *numberLayout) appendPlace(text []byte, s step, digits []byte, index int) []byte {
	last := l.places[s.region] - 1 - index
	first := last
	if index == 0 {
		first = max(last, len(digits)-1)
	}
	for place := first; place >= last; place-- {
		switch {
		case place < len(digits):
			text = append(text, digits[len(digits)-1-place])
		case s.text == "0":
			text = append(text, '0')
		default:
			continue
		}
		if l.grouped && s.region == whole && place > 0 && place%3 == 0 {
			text = append(text, ',')
		}
	}
	return text
}

// power returns the exponent to show, which is a multiple of the places before the point.
func (l *numberLayout) power(value float64) int {
	if value == 0 {
		return 0
	}
	_, written, _ := strings.Cut(strconv.FormatFloat(value, 'e', l.places[decimals], 64), "e")
	power, _ := strconv.Atoi(written)
	places := float64(max(l.places[whole], 1))
	return int(math.Floor(float64(power)/places) * places)
}

// fraction finds the nearest fraction that the denominator's places can hold.
func (l *numberLayout) fraction(value float64) (wholes, above, below []byte) {
	const mostPlaces = 4
	units, part := 0.0, value
	if l.places[whole] > 0 {
		units, part = math.Modf(value)
	}
	best := max(float64(l.fixedDenominator), 1)
	miss := func(over float64) float64 { return math.Abs(part - math.Round(part*over)/over) }
	for over := 2.0; l.fixedDenominator == 0 && over < math.Pow10(min(l.places[denominator], mostPlaces)); over++ {
		if miss(over) < miss(best)-1e-12 {
			best = over
		}
	}
	count := math.Round(part * best)
	figures := func(number float64) []byte { return strconv.AppendFloat(nil, number, 'f', 0, 64) }
	switch {
	case l.places[whole] > 0 && (count == 0 || count == best):
		return figures(units + count/best), nil, nil
	case units == 0:
		return nil, figures(count), figures(best)
	}
	return figures(units), figures(count), figures(best)
}

// round returns the digits of value times 10 to the power of shift, without leading or
// trailing zeros. Like a spreadsheet, it keeps 15 digits and rounds their halves up, so that
// 1.005 gives 1.01 although the nearest binary number is smaller.
func round(scratch []byte, value float64, shift, places int) (before, after []byte) {
	if value == 0 {
		return nil, nil
	}
	// The form is d.ddddddddddddddde±dd; its first digit moves up so that a carry has room.
	digits := strconv.AppendFloat(scratch, value, 'e', 14, 64)
	power, _ := strconv.Atoi(string(digits[17:]))
	digits[0], digits[1] = '0', digits[0]
	digits = digits[:16]
	point := power + shift + 2

	if keep := point + places; keep < 1 {
		return nil, nil
	} else if keep < len(digits) {
		carry := digits[keep] >= '5'
		digits = digits[:keep]
		for i := keep - 1; carry; i-- {
			if carry = digits[i] == '9'; carry {
				digits[i] = '0'
			} else {
				digits[i]++
			}
		}
	}
	if point < 0 {
		digits, point = append(bytes.Repeat([]byte{'0'}, -point), digits...), 0
	}
	for len(digits) < point {
		digits = append(digits, '0')
	}
	return bytes.TrimLeft(digits[:point], "0"), bytes.TrimRight(digits[point:], "0")
}

// appendGeneral shows ten digits, as a wide column does, but never cuts a whole number or its cents.
func appendGeneral(text []byte, value float64) []byte {
	size := math.Abs(value)
	switch {
	case size < 1e15 && value == math.Trunc(value):
		return strconv.AppendInt(text, int64(value), 10)
	case !(size >= 1e-9 && size < 1e21):
		return strconv.AppendFloat(text, value, 'G', 6, 64)
	case value < 0:
		text = append(text, '-')
	}
	places := 9
	for limit := 10.0; size >= limit && places > 2; limit *= 10 {
		places--
	}
	var scratch [48]byte
	before, after := round(scratch[:0], size, 0, places)
	if text = append(text, before...); len(before) == 0 {
		text = append(text, '0')
	}
	if len(after) > 0 {
		text = append(append(text, '.'), after...)
	}
	return text
}
