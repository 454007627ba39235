package sheet

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/office"
)

// Format is a number format, parsed once for all the cells that use it. It stands in for
// excelize's formatter, which parses the code again for each cell, ignores conditions, the
// section for zero and the text around General, and misreads unquoted signs beside digits.
type Format struct {
	sections []*section
	// before and after are the words that it adds to a text.
	before, after string
}

// builtIn holds the formats that files refer to by number alone. Those that follow the
// reader's region are written as ISO 8601 if they are Western, and else as in mainland China.
var builtIn = map[int]string{
	1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 5: "#,##0;(#,##0)", 6: "#,##0;(#,##0)", 7: "#,##0.00;(#,##0.00)",
	8: "#,##0.00;(#,##0.00)", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??", 14: "yyyy-mm-dd",
	15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss",
	22: "yyyy-mm-dd h:mm", 27: "yyyy年m月", 28: "m月d日", 29: "m月d日", 30: "m-d-yy", 31: "yyyy年m月d日", 32: "h时mm分",
	33: "h时mm分ss秒", 34: "上午/下午h时mm分", 35: "上午/下午h时mm分ss秒", 36: "yyyy年m月", 37: "#,##0;(#,##0)",
	38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)", 41: `#,##0;(#,##0);"-"`,
	42: `#,##0;(#,##0);"-"`, 43: `#,##0.00;(#,##0.00);"-"`, 44: `#,##0.00;(#,##0.00);"-"`, 45: "mm:ss", 46: "[h]:mm:ss",
	47: "mm:ss.0", 48: "##0.0E+0", 50: "yyyy年m月", 51: "m月d日", 52: "yyyy年m月", 53: "m月d日", 54: "m月d日",
	55: "上午/下午h时mm分", 56: "上午/下午h时mm分ss秒", 57: "yyyy年m月", 58: "m月d日",
}

// Styles finds the number format of a cell's style.
type Styles struct {
	// From1904 is set if the workbook counts days from 1904.
	From1904 bool
	codes    map[int]string
	ids      []int
	formats  []*Format
}

// Define adds a workbook's own format.
func (s *Styles) Define(id int, code string) {
	if s.codes == nil {
		s.codes = map[int]string{}
	}
	s.codes[id] = code
}

// Add appends a style, which uses the format with that id.
func (s *Styles) Add(id int) { s.ids, s.formats = append(s.ids, id), append(s.formats, nil) }

// Append appends a number as a cell of that style displays it.
func (s *Styles) Append(text []byte, style int, value float64) []byte {
	if style < 0 || style >= len(s.ids) {
		return appendGeneral(text, value)
	}
	return s.format(style).Append(text, value, s.From1904)
}

// Text returns text as a cell of that style displays it. Nearly always, that is text itself.
func (s *Styles) Text(style int, text []byte) []byte {
	if style < 0 || style >= len(s.ids) || len(text) == 0 {
		return text
	}
	if f := s.format(style); f.before != "" || f.after != "" {
		return slices.Concat([]byte(f.before), text, []byte(f.after))
	}
	return text
}

func (s *Styles) format(style int) *Format {
	if s.formats[style] == nil {
		code, defined := s.codes[s.ids[style]]
		if !defined {
			code = builtIn[s.ids[style]]
		}
		s.formats[style] = Parse(code)
	}
	return s.formats[style]
}

// section is the part of a format for positive numbers, negative ones, zero, or a condition.
type section struct {
	tokens   []token
	operator string
	operand  float64
	// language is a hexadecimal Windows locale.
	language string
	han      *office.Han
	date     *dateLayout
	number   *numberLayout
}

// Parse reads a format code.
func Parse(code string) *Format {
	const longestCode, numberSections = 1024, 3
	if code == "" || len(code) > longestCode {
		return &Format{}
	}
	sections := []*section{{}}
	for _, t := range tokenize(code) {
		switch last := sections[len(sections)-1]; {
		case t.is(";"):
			sections = append(sections, &section{})
		case t.kind == bracketToken:
			last.readBracket(t.text)
		default:
			last.tokens = append(last.tokens, t)
		}
	}
	// The section for text comes last.
	f, forText := &Format{}, sections[len(sections)-1].tokens
	if at := slices.Index(forText, token{generalToken, "@"}); at >= 0 {
		// Space alone only indents the cell.
		f.before, f.after = strings.TrimLeft(written(forText[:at]), " "), strings.TrimRight(written(forText[at+1:]), " ")
		sections = sections[:len(sections)-1]
	}
	sections = sections[:min(len(sections), numberSections)]
	for _, s := range sections {
		if s.date = newDateLayout(s); s.date == nil {
			s.number = newNumberLayout(s.tokens)
		}
	}
	f.sections = sections
	return f
}

// written joins the literal text among tokens.
func written(tokens []token) (text string) {
	for _, t := range tokens {
		if t.kind == literalToken {
			text += t.text
		}
	}
	return text
}

// readBracket reads a currency and a language, a condition, Chinese numerals or a duration. Colours are left out.
func (s *section) readBracket(content string) {
	lower, operand := strings.ToLower(content), strings.TrimLeft(content, "<=>")
	switch {
	case strings.HasPrefix(content, "$"):
		currency, language, _ := strings.Cut(content[1:], "-")
		s.tokens, s.language = append(s.tokens, token{literalToken, currency}), strings.ToUpper(language)
	case operand != content:
		s.operator = strings.TrimSuffix(content, operand)
		s.operand, _ = strconv.ParseFloat(strings.TrimSpace(operand), 64)
	case lower == "dbnum1":
		s.han = &office.HanPlain
	case lower == "dbnum2":
		s.han = &office.HanLegal
	case lower != "" && strings.Trim(lower, "hms") == "":
		s.tokens = append(s.tokens, token{dateToken, "[" + lower[:min(len(lower), 2)]})
	}
}

// Append appends value as displayed.
func (f *Format) Append(text []byte, value float64, from1904 bool) []byte {
	if len(f.sections) == 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		return appendGeneral(text, value)
	}
	s, signed := f.choose(value)
	switch {
	case s == nil:
		return appendGeneral(text, value)
	case s.date != nil:
		return s.date.append(text, value, from1904)
	}
	start := len(text)
	text = s.number.append(text, math.Abs(value))
	shown := text[start:]
	// A negative number that rounds to zero loses its sign.
	negative := signed && value < 0 && strings.ContainsAny(string(shown), "123456789")
	if s.han != nil {
		shown = inHan(s.han, shown, s.number.general)
	} else if !negative {
		return text
	}
	if negative {
		shown = append([]byte{'-'}, shown...)
	}
	return append(text[:start], shown...)
}

// choose returns the section for value, and whether that leaves the minus sign to be added.
func (f *Format) choose(value float64) (chosen *section, signed bool) {
	for i, s := range f.sections {
		operator, operand := s.operator, s.operand
		switch conditional := f.sections[0].operator != ""; {
		case operator != "":
		case i == len(f.sections)-1:
			return s, conditional || i != 1
		case i == 1:
			operator = "<"
		case len(f.sections) == 2:
			operator = ">="
		default:
			operator = ">"
		}
		if value < operand && strings.Contains(operator, "<") || value > operand && strings.Contains(operator, ">") ||
			value == operand && strings.Contains(operator, "=") {
			onlyNegatives := operator[0] == '<' && operator != "<>" && operand <= 0 && len(f.sections) > 1
			return s, !onlyNegatives
		}
	}
	return nil, true
}

var wholeNumber = regexp.MustCompile(`\.?\d+`)

// inHan spells whole numbers out under General, and else replaces figure for figure.
func inHan(han *office.Han, shown []byte, spelled bool) []byte {
	return wholeNumber.ReplaceAllFunc(shown, func(digits []byte) []byte {
		if spelled && digits[0] != '.' {
			return []byte(han.Spell(string(digits)))
		}
		return []byte(han.Figures(string(digits)))
	})
}
