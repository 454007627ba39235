package fields

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/docmesh/docmesh/libs/fields/internal/page"
	"github.com/docmesh/docmesh/libs/fields/internal/value"
)

const (
	longestText       = 150
	longestIdentifier = 64
	// strayWords may stand between a label and its amount, as in "Total for this invoice".
	strayWords = 8
)

var (
	// blank matches what a template leaves to be filled in.
	blank = regexp.MustCompile(`\{.*\}|^\[.*\]|<.*>|«.*»|__|\.\.\.|\*\*|××|(?:^|[^A-Za-z])(?:XX+|xx+)(?:$|[^A-Za-z])|某某|` +
		`请填|填写|请输入|待定|^[甲乙]方|^(?:[签盖公][字章名][或及/、]?)+$|(?:名称|全称|姓名)】?$|(?i:^(?:n/a|tbd|tbc)$|click or tap|click here|^insert |^name of |^enter .*(?:name|here)|^signature$|^(?:\S+ ){1,3}name$)`)
	// aside matches what follows a name without being part of it.
	aside = regexp.MustCompile(`(?i) *[,(]? *(?:\( *(?:[盖公签合][^)]{0,8})?[章字名] *\)|\([甲乙]方\)|以下[简统]?称|,(?:一家|住所|注册|地址)|\(下称|\(简称|hereinafter|\((?:the )?["“']).*$`)
	rate  = regexp.MustCompile(`^\[?\d{1,2}(?:[.,]\d{1,3})? ?%\]?`)
	// spacedNumber is a number that is set in groups, and is all that its cell has left.
	spacedNumber = regexp.MustCompile(`^(?:[A-Z]{1,4} )?\d{1,5}(?:(?: \d{2,5})+| [/-] \d+)(?:\t|$)`)
	clock        = regexp.MustCompile(`^(?i)\d{1,2}:\d\d(?::\d\d)? ?(?:[ap]m\b)?`)
	identifier   = regexp.MustCompile(`^(?:[A-Z]{1,4} )?[A-Za-z0-9](?:[\w/.-]*[A-Za-z0-9])?`)

	units = strings.Fields("pcs nos unit units item items set sets ctns kg kgs lbs kwh hr hrs hour hours days stk stück std uds")
	// links join a label to its value.
	links = []string{"is", "of", "on", "am", "vom", "le", "du", "attn", "为", "是", "计"}
)

// reading is a value at an offset of a passage.
type reading struct {
	value.Value
	start int
	// doubtful readings give way to those of later labels; distance orders the others.
	doubtful bool
	distance int
	// partial identifiers start a cell that goes on, such as a line of an address beside a column's head.
	partial bool
	// tabular amounts stand in a table, as a column or as a base and its tax. They may be terms of
	// a sum, and are never its result.
	tabular bool
}

// reader is nil for the kinds that only a label or a pattern can tell from other text.
func (k kind) reader() value.Reader {
	switch k {
	case kindDate:
		return value.Date
	case kindAmount:
		return value.Amount
	case kindCurrency:
		return value.Currency
	default:
		return nil
	}
}

// matches yields what a pattern finds in a passage from an offset on. Without a pattern that is
// every value of the kind.
func (k kind) matches(pattern *regexp.Regexp, passage *page.Passage, from int) iter.Seq[reading] {
	return func(yield func(reading) bool) {
		text := passage.Text[from:]
		if (k == kindAmount || k == kindDate) && !value.HasNumber(text) {
			return
		}
		if pattern == nil && k == kindAmount && from == 0 {
			for _, amount := range passage.Amounts() {
				if !yield(reading{Value: amount.Value, start: amount.Start}) {
					return
				}
			}
			return
		}
		if pattern == nil {
			for at, v := range k.reader().All(text) {
				if !yield(reading{Value: v, start: from + at}) {
					return
				}
			}
			return
		}
		for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
			start, end := match[0], match[1]
			for group := range slices.Chunk(match[2:], 2) {
				if group[0] >= 0 {
					start, end = group[0], group[1]
					break
				}
			}
			if found, ok := k.within(passage, from+start, from+end); ok && !yield(found) {
				return
			}
		}
	}
}

// within reads the value in the stretch that a pattern marked.
func (k kind) within(passage *page.Passage, start, end int) (reading, bool) {
	text := passage.Text[start:end]
	switch k {
	case kindText:
		return cleanText(passage, start, end)
	case kindIdentifier:
		compact := strings.Join(strings.Fields(text), "")
		return reading{Value: value.Of(passage.AsWritten(compact), len(text)), start: start}, compact != "" && !blank.MatchString(compact) && !isDate(text, len(text))
	default:
		trimmed := strings.TrimLeft(text, " \t")
		if v, ok := k.reader()(trimmed); ok && (!v.Bare || v.Length == len(strings.TrimSpace(text))) {
			return reading{Value: v, start: end - len(trimmed)}, true
		}
		for at, v := range k.reader().All(text) {
			return reading{Value: v, start: start + at}, true
		}
		return reading{}, false
	}
}

// filler measures the punctuation, remark, rate or linking word at the start of text.
func filler(text string) int {
	if remark := max(page.Remark(text), page.Twin(text)); remark > 0 {
		return remark
	}
	r, _ := utf8.DecodeRuneInString(text)
	if strings.ContainsRune(" \t:;.,#=*@()_-–—、|>⊗°", r) {
		return len(text) - len(strings.TrimLeft(text, string(r)))
	}
	if value.IsDigit(r) || r == '[' {
		return len(rate.FindString(text))
	}
	word := text[:value.TokenLength(text)]
	if slices.ContainsFunc(links, func(link string) bool { return strings.EqualFold(link, word) }) {
		return len(word)
	}
	return 0
}

// pastFiller is where a value of any kind can start. Words that link are left, since names start with them too.
func pastFiller(text string) int {
	at := 0
	for at < len(text) {
		length := filler(text[at:])
		r, _ := utf8.DecodeRuneInString(text[at:])
		if length == 0 || unicode.IsLetter(r) && !strings.HasPrefix(text[at+length:], ":") {
			break
		}
		at += length
	}
	return at
}

// beside reads the value that a passage starts with, past any filler.
func (s *step) beside(k kind, passage *page.Passage) []reading {
	switch {
	case s.pattern != nil:
		for found := range k.matches(s.pattern, passage, pastFiller(passage.Text)) {
			return []reading{found}
		}
		return nil
	case k == kindAmount:
		return s.amounts(passage)
	case k == kindText:
		return only(textAt(passage))
	case k == kindIdentifier:
		return only(identifierAt(passage))
	}
	for at := 0; at < len(passage.Text); {
		rest := passage.Text[at:]
		if v, ok := k.reader()(rest); ok {
			return []reading{{Value: v, start: at}}
		}
		length := max(filler(rest), len(clock.FindString(rest)))
		if length == 0 {
			break
		}
		at += length
	}
	return nil
}

func only(found reading, ok bool) []reading {
	if !ok {
		return nil
	}
	return []reading{found}
}

// amounts reads the amounts of a row. Where there are several, the last is the likeliest.
func (s *step) amounts(passage *page.Passage) []reading {
	var row []reading
	stray, firm := 0, 0
	for at := 0; at < len(passage.Text) && stray <= strayWords; {
		rest := passage.Text[at:]
		if length := quantity(rest); length > 0 {
			at += length
			continue
		}
		if v, ok := amountAt(rest); ok {
			row, at = append(row, reading{Value: v, start: at, doubtful: stray > 0 || v.Bare}), at+v.Length
			if !v.Bare {
				firm++
			}
			continue
		}
		if length := filler(rest); length > 0 {
			at += length
			continue
		}
		if v, ok := value.Currency(rest); ok {
			at += v.Length
			continue
		}
		if at >= passage.Own || firm > 0 && stray == 0 || strings.ContainsAny(passage.Text[:at], "_{[。") {
			break
		}
		date, _ := value.Date(rest)
		at, stray = at+max(date.Length, value.TokenLength(rest)), stray+1
	}

	row = slices.DeleteFunc(row, func(r reading) bool { return r.Bare && (firm > 0 || stray > 0 || len(row) > 1) })
	// Stray words that end in a colon make another label, such as "Total deposits:".
	if stray > 0 && len(row) > 0 && strings.Contains(passage.Text[:row[0].start], ":") {
		row[0].tabular = true
	}
	if s.column > 0 {
		return row[min(s.column-1, len(row)):min(s.column, len(row))]
	}
	if len(row) > 1 {
		falling := slices.ContainsFunc(row, func(r reading) bool { return magnitude(r.Value) > magnitude(row[len(row)-1].Value) })
		for i := range row {
			row[i].distance, row[i].doubtful, row[i].tabular = min(len(row)-i, 2), true, falling
		}
	}
	return row
}

// quantity measures a number with a unit, such as "13,500 PCS".
func quantity(text string) int {
	number := len(text) - len(strings.TrimLeft(text, "0123456789.,"))
	rest := strings.TrimPrefix(text[number:], " ")
	if number == 0 || rest == "" {
		return 0
	}
	unit := rest[:value.TokenLength(rest)]
	if !slices.Contains(units, strings.ToLower(unit)) {
		return 0
	}
	return len(text) - len(rest) + len(unit)
}

// amountAt also reads the brackets that accountants put around a negative amount.
func amountAt(text string) (value.Value, bool) {
	remark := page.Remark(text)
	if v, ok := value.Amount(text); ok || remark == 0 { // "(负数)" is a sign, and no remark
		return v, ok
	}
	inner := text[1 : remark-1]
	v, ok := value.Amount(inner)
	if !ok || v.Bare || v.Length != len(inner) {
		return value.Value{}, false
	}
	if v.Sign != "¥" && !strings.ContainsFunc(inner, value.IsHan) {
		if negative, ok := value.Amount("-" + inner); ok {
			v = negative
		}
	}
	v.Length = remark
	return v, true
}

func identifierAt(passage *page.Passage) (reading, bool) {
	text := passage.Text
	// In "INV-001" the label is part of the number.
	if passage.Own > 1 && strings.ContainsRune("-/_", rune(text[0])) && text[1] != ' ' && text[1] != '_' {
		return reading{}, false
	}
	start := pastFiller(text)
	found := identifier.FindString(text[start:min(len(text), start+longestIdentifier+1)])
	if prefix, number, spaced := strings.Cut(found, " "); spaced && (!value.IsDigit(rune(number[0])) || prefix == "NO") {
		return reading{}, false
	}
	if spaced := spacedNumber.FindString(text[start:]); spaced != "" {
		found = strings.TrimSpace(spaced)
	}
	after := text[start+len(found):]
	amount, isAmount := value.Amount(text[start:])
	otherKind := isDate(text[start:], len(found)) || clock.MatchString(text[start:]) ||
		isAmount && amount.Length >= len(found) && (amount.Sign != "" || strings.Index(amount.Readings[0].Text, ".") == len(amount.Readings[0].Text)-3 && !amount.Bare)
	unfinished := strings.HasPrefix(after, "*") || strings.HasPrefix(after, "%") || blank.MatchString(found) ||
		strings.HasPrefix(after, "-_") || strings.HasPrefix(after, "-{") || strings.HasPrefix(after, "-[")
	ok := strings.ContainsFunc(found, value.IsDigit) && len(found) <= longestIdentifier && !otherKind && !unfinished
	return reading{Value: value.Of(found, len(found)), start: start, partial: start > passage.Own && strings.HasPrefix(after, " ")}, ok
}

// isDate reports whether a date covers the first length bytes of text.
func isDate(text string, length int) bool {
	date, ok := value.Date(text)
	return ok && !date.Bare && date.Length >= length
}

func textAt(passage *page.Passage) (reading, bool) {
	text := passage.Text
	start := pastFiller(text)
	// A line to write on is the value, even though it is empty.
	if _, afterLine, _ := strings.Cut(text[:start], "__"); strings.ContainsAny(afterLine, "\t(") {
		return reading{}, false
	}
	end := start
	for cell := range strings.SplitSeq(text[start:], "\t") {
		spacedOut := utf8.RuneCountInString(strings.Trim(cell, "_")) == 1
		if end > start && !spacedOut {
			break
		}
		if end = min(end+len(cell)+1, len(text)); !spacedOut {
			break
		}
	}
	// A colon marks the label of something else.
	if colon := strings.IndexByte(text[start:end], ':'); colon >= 0 {
		before := text[start : start+colon]
		gap := strings.LastIndexAny(strings.TrimRight(before, " "), " ,;")
		if gap < 0 || start >= passage.Own && !strings.ContainsFunc(before, value.IsHan) {
			return reading{}, false
		}
		end = start + gap
	}
	return cleanText(passage, start, end)
}

func cleanText(passage *page.Passage, start, end int) (reading, bool) {
	const margins = " \t_,;:。、"
	text := strings.TrimLeft(passage.Text[start:end], margins)
	start = end - len(text)
	if cut := aside.FindStringIndex(text); cut != nil {
		text = text[:cut[0]]
	}
	text = strings.TrimRight(text, margins)
	if blank.MatchString(text) || utf8.RuneCountInString(text) > longestText ||
		!strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return reading{}, false
	}

	// Spaces between Chinese characters only pad a name out.
	var joined strings.Builder
	var last rune
	for word := range strings.FieldsSeq(text) {
		if first, _ := utf8.DecodeRuneInString(word); last != 0 && (!value.IsHan(last) || !value.IsHan(first)) {
			joined.WriteByte(' ')
		}
		joined.WriteString(word)
		last, _ = utf8.DecodeLastRuneInString(word)
	}
	clean := joined.String()
	if inner, ok := strings.CutPrefix(clean, "【"); ok && strings.HasSuffix(inner, "】") {
		clean = strings.TrimSpace(strings.TrimSuffix(inner, "】"))
	}
	return reading{Value: value.Of(passage.AsWritten(clean), len(text)), start: start}, true
}
