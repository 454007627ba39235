package sheet

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/docmesh/docmesh/libs/parsers/office"
)

const (
	secondsADay = 24 * 60 * 60
	// lastDay is 31 December 9999.
	lastDay = 2958465
	// daysTo1904 and daysTo1970 count from the day before the 1900 system starts.
	daysTo1904, daysTo1970 = 1462, 25569
)

// dateLayout is a section for dates, times and durations.
type dateLayout struct {
	steps      []dateStep
	language   string
	han        *office.Han
	twelveHour bool
	// places counts the decimals of a second.
	places int
	// names remembers what excelize has answered.
	names map[nameKey]string
}

// A dateStep is text, and the code that it stands for if any: the text in lower case, with n
// for minutes, a bracket for durations and 0 for decimals.
type dateStep struct{ code, text string }

type nameKey struct {
	code string
	day  int
}

// newDateLayout returns nil for a section that shows numbers.
func newDateLayout(s *section) *dateLayout {
	l := &dateLayout{language: s.language, han: s.han, names: map[nameKey]string{}}
	for _, t := range s.tokens {
		step := dateStep{text: t.text}
		switch {
		case t.kind == dateToken:
			step.code = strings.ToLower(t.text)
			l.twelveHour = l.twelveHour || strings.Contains(step.code, "/")
		case t.is("0") && slices.ContainsFunc(l.steps, isCode):
			if l.places = min(l.places+1, 3); l.steps[len(l.steps)-1].code == "0" {
				continue
			}
			step.code = "0"
		case t.is(placeholders) || t.kind == generalToken:
			return nil
		}
		l.steps = append(l.steps, step)
	}
	var codes []*string
	for i, step := range l.steps {
		if isCode(step) {
			codes = append(codes, &l.steps[i].code)
		}
	}
	// m means minutes after hours, or next to seconds.
	for i, code := range codes {
		if (*code == "m" || *code == "mm") && (i > 0 && strings.ContainsAny(*codes[i-1], "hs") || i+1 < len(codes) && strings.Contains(*codes[i+1], "s")) {
			*code = "nn"[:len(*code)]
		}
	}
	if len(codes) == 0 {
		return nil
	}
	return l
}

func isCode(step dateStep) bool { return step.code != "" }

// Serial returns the number that stands for a moment in this workbook.
func (s *Styles) Serial(moment time.Time) float64 {
	serial := float64(moment.UnixMilli())/1000/secondsADay + daysTo1970
	if s.From1904 {
		return serial - daysTo1904
	}
	return serial
}

func (l *dateLayout) append(text []byte, value float64, from1904 bool) []byte {
	// Only the 1904 system can show negative times.
	if value < 0 && !from1904 || math.Abs(value) > lastDay {
		return appendGeneral(text, value)
	}
	if value < 0 {
		text = append(text, '-')
	}
	scale := int(math.Pow10(l.places))
	ticks := int(math.Round(math.Abs(value) * secondsADay * float64(scale)))
	seconds := ticks / scale
	day := seconds / secondsADay
	const falseLeapDay = 60
	if from1904 {
		day += daysTo1904
	}
	date := time.Unix(int64(day-daysTo1970)*secondsADay, 0).UTC()
	if day < falseLeapDay {
		date = date.AddDate(0, 0, 1)
	}
	year, month, dayOfMonth := date.Date()
	hour := seconds / 3600 % 24

	for _, step := range l.steps {
		var number int
		width := min(len(step.code), 2)
		switch step.code {
		case "":
			text = append(text, step.text...)
			continue
		case "y", "yy":
			number, width = year%100, 2
		case "yyy", "yyyy":
			number = year
		case "m", "mm":
			number = int(month)
		case "d", "dd":
			number = dayOfMonth
		case "h", "hh":
			if number = hour; l.twelveHour {
				number = (hour+11)%12 + 1
			}
		case "n", "nn":
			number = seconds / 60 % 60
		case "s", "ss":
			number = seconds % 60
		case "0":
			number, width = ticks%scale, l.places
		case "[h", "[hh":
			number, width = seconds/3600, len(step.code)-1
		case "[m", "[mm":
			number, width = seconds/60, len(step.code)-1
		case "[s", "[ss":
			number, width = seconds, len(step.code)-1
		case "am/pm":
			text = append(text, "AMPM"[hour/12*2:][:2]...)
			continue
		case "a/p", "上午/下午":
			text = append(text, strings.Split(step.text, "/")[hour/12]...)
			continue
		default:
			text = append(text, l.name(step.code, day, date)...)
			continue
		}
		text = l.appendNumber(text, step.code, number, width)
	}
	return text
}

func (l *dateLayout) appendNumber(text []byte, code string, number, width int) []byte {
	switch {
	case l.han != nil && code[0] == 'y':
		return append(text, l.han.Figures(strconv.Itoa(number))...)
	case l.han == &office.HanPlain && number > 0:
		return append(text, office.Chinese.Format(number)...)
	case l.han != nil:
		return append(text, l.han.Spell(strconv.Itoa(number))...)
	}
	for limit := 10; width > 1; width, limit = width-1, limit*10 {
		if number < limit {
			text = append(text, '0')
		}
	}
	return strconv.AppendInt(text, int64(number), 10)
}

// name returns a month, a weekday or an era. Excelize knows them in every language, but
// answers only through a workbook, so each answer is kept.
func (l *dateLayout) name(code string, day int, date time.Time) string {
	const aMonday = 45292
	key := nameKey{code, day}
	switch code[0] {
	case 'a':
		weekday := string([]rune("日一二三四五六")[date.Weekday()])
		if len(code) > len("aaa") {
			return "星期" + weekday
		}
		return weekday
	case 'm':
		key.day = aMonday + 31*(int(date.Month())-1)
	case 'd':
		key.day = aMonday + int(date.Weekday()) - 1
	}
	if layout := englishNames[code]; layout != "" && (l.language == "" || l.language == "F800" || strings.HasSuffix(l.language, "09")) {
		return date.Format(layout)
	}
	name, known := l.names[key]
	if !known {
		if name = askExcelize("[$-"+l.language+"]"+code, key.day); name == strconv.Itoa(key.day) {
			name = askExcelize(code, key.day)
		}
		l.names[key] = name
	}
	return name
}

var englishNames = map[string]string{"mmm": "Jan", "mmmm": "January", "ddd": "Mon", "dddd": "Monday"}

// askExcelize formats one number. It gives the number back if it does not know the language.
func askExcelize(code string, value int) string {
	const page, cell = "Sheet1", "A1"
	book := excelize.NewFile()
	defer book.Close()
	style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
	if err != nil || book.SetCellInt(page, cell, int64(value)) != nil || book.SetCellStyle(page, cell, cell, style) != nil {
		return strconv.Itoa(value)
	}
	shown, _ := book.GetCellValue(page, cell)
	return shown
}
