package value

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-playground/locales"
	"github.com/go-playground/locales/de"
	"github.com/go-playground/locales/de_AT"
	"github.com/go-playground/locales/en"
	"github.com/go-playground/locales/es"
	"github.com/go-playground/locales/fr"
	"github.com/go-playground/locales/it"
	"github.com/go-playground/locales/nl"
	"github.com/go-playground/locales/pt"
)

const (
	doubtDateOrder = "the order of day, month and year is open: set date_order in the rules"

	// gaps may surround the parts of a date that was filled into a form.
	gaps = " \t_【】"
	// A year of two digits below this one is in the 2000s.
	centuryTurn = 70
)

var months, weekdays = calendarNames()

func calendarNames() (map[string]int, map[string]bool) {
	months, weekdays := map[string]int{"mrz": 3, "maerz": 3, "fev": 2}, map[string]bool{}
	key := func(name string) string { return strings.Map(Fold, strings.TrimSuffix(name, ".")) }
	for _, language := range []locales.Translator{en.New(), de.New(), de_AT.New(), fr.New(), nl.New(), es.New(), it.New(), pt.New()} {
		for month := time.January; month <= time.December; month++ {
			months[key(language.MonthWide(month))] = int(month)
			months[key(language.MonthAbbreviated(month))] = int(month)
		}
		for day := time.Sunday; day <= time.Saturday; day++ {
			weekdays[key(language.WeekdayWide(day))] = true
			weekdays[key(language.WeekdayAbbreviated(day))] = true
		}
	}
	return months, weekdays
}

// Date reads a date such as 2024年5月28日, 19 april 2014, May 28th, 2024 or 28.05.24 as ISO 8601.
func Date(text string) (Value, bool) {
	c := cursor{text: text}
	if word := c.calendarWord(); word != "" {
		if month, named := lookUp(months, word); named {
			if v, ok := monthDayYear(c, month); ok {
				return v, true
			}
		}
		if _, named := lookUp(weekdays, word); !named {
			return Value{}, false
		}
		c.skip("., ")
		if month, named := lookUp(months, c.calendarWord()); named {
			return monthDayYear(c, month)
		}
	}
	if ahead := c; len(ahead.digits()) == 2 && ahead.take(":") && len(ahead.digits()) == 4 {
		c.at += len("16:14") // a time that ran into the date
	}
	if v, ok := chineseDate(c); ok || !IsDigit(c.peek()) {
		return v, ok
	}
	if v, ok := numericDate(c); ok {
		return v, true
	}
	return dayMonthYear(c)
}

func chineseDate(c cursor) (Value, bool) {
	var parts [3]int
	for i, units := range [][]string{{"年"}, {"月"}, {"日", "号"}} {
		c.skip(gaps)
		written := c.digits()
		if written == "" {
			written = calendarDigits(c.numerals())
		}
		if parts[i] = number(written); i == 0 {
			parts[i] = fullYear(written)
		}
		end := c.at
		if c.skip(gaps); !c.take(units...) {
			if i < 2 {
				return Value{}, false
			}
			c.at = end
		}
	}
	return dateValue(c.at, dateReading(parts[0], parts[1], parts[2], 0))
}

func numericDate(c cursor) (Value, bool) {
	first := c.digits()
	if len(first) == len("20240528") {
		v, ok := dateValue(c.at,
			dateReading(number(first[:4]), number(first[4:6]), number(first[6:]), 0),
			dateReading(number(first[4:]), number(first[2:4]), number(first[:2]), DayFirst),
			dateReading(number(first[4:]), number(first[:2]), number(first[2:4]), MonthFirst))
		v.Bare = true
		return v, ok
	}
	// A form may have its 年, 月 and 日 in a picture, with only the numbers as text.
	if ahead := c; len(first) == len("2024") && ahead.skip(" \t") != "" && IsDigit(ahead.peek()) {
		month, _, day := ahead.digits(), ahead.skip(" \t"), ahead.digits()
		v, ok := dateValue(ahead.at, dateReading(number(first), number(month), number(day), 0))
		v.Bare = true
		return v, ok && len(month+day) == len("0528")
	}
	mark, second := c.dateMark(), c.digits()
	if mark == 0 || c.dateMark() != mark || len(second) > 2 {
		return Value{}, false
	}
	if len(first) == len("2024") {
		day := c.beforeClock(2)
		return dateValue(c.at, dateReading(number(first), number(second), number(day), 0))
	}
	third := c.year()
	if len(first) > 2 || c.markBeforeDigit(string(mark)) && len(third) == 2 {
		return Value{}, false
	}
	readings := []Reading{dateReading(fullYear(third), number(second), number(first), DayFirst)}
	// Nobody who writes 01.02.2024 means the second of January.
	if mark != '.' || readings[0].Text == "" {
		readings = append(readings, dateReading(fullYear(third), number(first), number(second), MonthFirst))
	}
	if len(third) == 2 {
		readings = append(readings, dateReading(fullYear(first), number(second), number(third), YearFirst))
	}
	return dateValue(c.at, readings...)
}

func dayMonthYear(c cursor) (Value, bool) {
	first := c.digits()
	c.takeWord("st", "nd", "rd", "th", "er", "o")
	c.dateFiller()
	month, _ := lookUp(months, c.calendarWord())
	c.dateFiller()
	if len(first) == len("2024") {
		day := c.digits()
		return dateValue(c.at, dateReading(number(first), month, number(day), 0))
	}
	year := c.year()
	return dateValue(c.at, dateReading(fullYear(year), month, number(first), 0))
}

func monthDayYear(c cursor, month int) (Value, bool) {
	c.dateFiller()
	day := c.digits()
	c.takeWord("st", "nd", "rd", "th")
	c.dateFiller()
	year := c.year()
	return dateValue(c.at, dateReading(fullYear(year), month, number(day), 0))
}

// calendarWord joins a month's name where OCR set its first letter apart, as in "J uly".
func (c *cursor) calendarWord() string {
	word := c.word()
	if ahead := *c; len(word) == 1 && ahead.take(" ") {
		whole := word + ahead.word()
		if _, named := lookUp(months, whole); named {
			*c = ahead
			return whole
		}
	}
	return word
}

func (c *cursor) dateFiller() {
	for range 3 {
		if c.skip(gaps + ".,-/'’°"); !c.takeWord("day", "of", "de", "del") {
			return
		}
	}
}

func (c *cursor) dateMark() rune {
	c.take(" ")
	mark := c.next()
	if !strings.ContainsRune("./-", mark) {
		return 0
	}
	c.take(" ")
	return mark
}

func (c *cursor) year() string {
	start := c.at
	year := c.beforeClock(len("2024"))
	if len(year) > 2 && c.markBeforeDigit(":") {
		c.at = start
		return c.beforeClock(2)
	}
	if c.markBeforeDigit(":") && len(year) == 2 {
		return "" // the hour of a date without a year
	}
	return year
}

// beforeClock reads digits, but leaves the hour where a till or OCR ran the time into the date.
func (c *cursor) beforeClock(width int) string {
	start := c.at
	digits := c.digits()
	if extra := len(digits) - width; (extra == 1 || extra == 2) && c.markBeforeDigit(":") {
		c.at = start + width
		return digits[:width]
	}
	return digits
}

// number is zero for anything but a short run of digits.
func number(digits string) int {
	if len(digits) > len("2024") {
		return 0
	}
	n, _ := strconv.Atoi(digits)
	return n
}

func fullYear(digits string) int {
	switch year := number(digits); {
	case len(digits) == 4:
		return year
	case len(digits) != 2:
		return 0
	case year < centuryTurn:
		return 2000 + year
	default:
		return 1900 + year
	}
}

// dateReading has no text if there is no such day.
func dateReading(year, month, day int, under Convention) Reading {
	if year < 1900 || year > 2199 {
		return Reading{}
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if int(date.Month()) != month || date.Day() != day {
		return Reading{}
	}
	return Reading{Text: date.Format(time.DateOnly), Under: under}
}

func dateValue(length int, readings ...Reading) (Value, bool) {
	v := Value{Length: length, Doubt: doubtDateOrder}
	for _, reading := range readings {
		if same := slices.IndexFunc(v.Readings, func(r Reading) bool { return r.Text == reading.Text }); same >= 0 {
			v.Readings[same].Under |= reading.Under
		} else if reading.Text != "" {
			v.Readings = append(v.Readings, reading)
		}
	}
	return v, len(v.Readings) > 0
}
