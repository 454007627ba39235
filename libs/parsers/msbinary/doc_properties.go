package msbinary

import (
	"encoding/binary"
	"iter"
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/office"
)

// The property changes, or sprms, that bear on the text.
const (
	sprmDeleted      = 0x0800
	sprmHasData      = 0x0806
	sprmIsObject     = 0x080A
	sprmScript       = 0x2A48
	sprmFont         = 0x4A4F
	sprmLocation     = 0x6A03
	sprmSymbol       = 0x6A09
	sprmBreakBefore  = 0x2407
	sprmInTable      = 0x2416
	sprmEndsRow      = 0x2417
	sprmEndsInner    = 0x244B
	sprmEndsInnerRow = 0x244C
	sprmListDepth    = 0x260A
	sprmOutline      = 0x2640
	sprmList         = 0x460B
	sprmTableRest    = 0x646B
	sprmRest         = 0x6646
	sprmTableDepth   = 0x6649
	sprmCells        = 0xD608
)

// sprms visits the changes in a list, with their operands.
func sprms(list office.Bytes) iter.Seq2[int, office.Bytes] {
	return func(yield func(int, office.Bytes) bool) {
		for len(list) > 2 {
			code, at := list.U16(0), 2
			size := [...]int{1, 1, 2, 4, 2, 2, 0, 3}[code>>13]
			if code == sprmCells {
				at, size = 4, max(list.U16(2)-1, 0)
			} else if size == 0 {
				at, size = 3, list.U8(2)
			}
			if !yield(code, list.Slice(at, size)) {
				return
			}
			list = list.From(at + size)
		}
	}
}

// shortChange expands a change that fits into a piece's descriptor.
func shortChange(modifier int) office.Bytes {
	var code uint16
	switch modifier >> 1 & 0x7F {
	case 0x18:
		code = sprmInTable
	case 0x19:
		code = sprmEndsRow
	case 0x41:
		code = sprmDeleted
	default:
		return nil
	}
	return append(binary.LittleEndian.AppendUint16(nil, code), byte(modifier>>8))
}

type characterFormat struct {
	deleted, hasData, isObject, raised bool
	// location is the offset of a picture or a form field in the Data stream, or the number of an object.
	location int
	font     int
	symbol   rune
}

func (c *characterFormat) apply(list office.Bytes) {
	for code, operand := range sprms(list) {
		switch code {
		case sprmDeleted:
			c.deleted = operand.U8(0)&1 != 0
		case sprmHasData:
			c.hasData = operand.U8(0) != 0
		case sprmIsObject:
			c.isObject = operand.U8(0) != 0
		case sprmScript:
			c.raised = operand.U8(0) == 1
		case sprmLocation:
			c.location = operand.U32(0)
		case sprmFont:
			if c.symbol == 0 {
				c.font = operand.U16(0)
			}
		case sprmSymbol:
			c.font, c.symbol = operand.U16(0), rune(operand.U16(2))
		}
	}
}

type paragraphFormat struct {
	heading, list, listDepth, tableDepth int
	endsCell, endsRow, breakBefore       bool
	// cells describes the cells of the row that the paragraph ends.
	cells office.Bytes
}

// apply reads a list of changes, whose rest may lie in data.
func (p *paragraphFormat) apply(list, data office.Bytes) {
	const bodyText = 9
	for code, operand := range sprms(list) {
		switch value := operand.U8(0); code {
		case sprmOutline:
			p.heading = (value + 1) % (bodyText + 1)
		case sprmList:
			p.list = max(operand.I16(0), -operand.I16(0))
		case sprmListDepth:
			p.listDepth = value
		case sprmBreakBefore:
			p.breakBefore = value != 0
		case sprmInTable:
			p.tableDepth = max(p.tableDepth, 1) * min(value, 1)
		case sprmTableDepth:
			p.tableDepth = operand.I32(0)
		case sprmEndsInner:
			p.endsCell = value != 0
		case sprmEndsRow, sprmEndsInnerRow:
			p.endsRow = value != 0
		case sprmCells:
			p.cells = operand
		case sprmRest, sprmTableRest:
			rest := data.From(operand.U32(0))
			p.apply(rest.Slice(2, rest.U16(0)), nil)
		}
	}
}

func (p *paragraphFormat) edges() []int {
	edges := make([]int, p.cells.U8(0))
	for i := range edges {
		edges[i] = p.cells.I16(3 + 2*i)
	}
	return edges
}

// readStyles returns the format of each paragraph style, with what it inherits.
func readStyles(table office.Bytes) []paragraphFormat {
	const paragraphStyle, title, longestAncestry = 1, 62, 16
	var styles []office.Bytes
	fixedSize := table.U16(4)
	for rest := table.From(2 + table.U16(0)); len(styles) < table.U16(2) && len(rest) > 0; rest = rest.From(2 + rest.U16(0)) {
		styles = append(styles, rest.Slice(2, rest.U16(0)))
	}
	var inherit func(format *paragraphFormat, index, depth int)
	inherit = func(format *paragraphFormat, index, depth int) {
		if index >= len(styles) || depth > longestAncestry || styles[index].U16(2)&0xF != paragraphStyle {
			return
		}
		style := styles[index]
		inherit(format, style.U16(2)>>4, depth+1)
		if builtIn := style.U16(0) & 0xFFF; builtIn >= 1 && builtIn <= 9 {
			format.heading = builtIn
		} else if builtIn == title {
			format.heading = 1
		}
		afterName := style.From(fixedSize + 4 + 2*style.U16(fixedSize))
		format.apply(afterName.Slice(4, afterName.U16(0)-2), nil)
	}
	formats := make([]paragraphFormat, len(styles))
	for i := range formats {
		inherit(&formats[i], i, 0)
	}
	return formats
}

func readFonts(table office.Bytes) []office.SymbolFont {
	const nameOffset = 40
	var fonts []office.SymbolFont
	for rest := table.From(4); len(rest) > 0; rest = rest.From(1 + rest.U8(0)) {
		fonts = append(fonts, symbolFont(rest.Slice(nameOffset, rest.U8(0)+1-nameOffset)))
	}
	return fonts
}

func symbolFont(terminatedName office.Bytes) office.SymbolFont {
	name, _, _ := strings.Cut(terminatedName.UTF16(), "\x00")
	return office.SymbolFontNamed(name)
}

// numeralsByCode names the values of MSONFC.
var numeralsByCode = map[int]office.Numerals{
	1: office.UpperRoman, 2: office.LowerRoman, 3: office.UpperLetter, 4: office.LowerLetter, 5: "ordinal", 6: "cardinalText",
	7: "ordinalText", 10: "ideographDigital", 11: office.Chinese, 14: "decimalFullWidth", 18: office.Circled,
	19: "decimalFullWidth", 20: "aiueoFullWidth", 22: "decimalZero", 23: office.Bullet, 26: "decimalEnclosedFullstop",
	27: "decimalEnclosedParen", 28: office.Circled, 29: "ideographEnclosedCircle", 30: "ideographTraditional",
	31: "ideographZodiac", 33: office.Chinese, 34: office.ChineseLegal, 35: office.Chinese, 36: "ideographDigital",
	37: office.Chinese, 38: office.ChineseLegal, 39: office.Chinese, 58: "russianLower", 59: "russianUpper", 255: office.NoNumerals,
}

// readLists returns the lists in the order in which paragraphs refer to them, from 1.
func (f *wordFile) readLists() []*office.Numbering {
	const (
		definitionSize, overrideSize = 28, 16
		oneLevel, restarts, reformat = 0x01, 0x10, 0x20
	)
	definitions := map[int]office.Numbering{}
	table := f.table(listTable)
	count := min(table.U16(0), len(table)/definitionSize)
	// The levels follow the table's definitions, outside its stated length.
	levels := f.tables.From(f.main.U32(firstTableOffset+8*listTable) + 2 + count*definitionSize)
	for i := range count {
		definition, list := table.From(2+i*definitionSize), office.Numbering{Counter: &office.Counter{}}
		for depth := 0; depth < 9 && (depth == 0 || definition.U8(26)&oneLevel == 0); depth++ {
			list.Levels[depth], levels = readLevel(levels)
		}
		definitions[definition.U32(0)] = list
	}

	table = f.table(listOverrideTable)
	lists := make([]*office.Numbering, min(table.U32(0), len(table)/overrideSize))
	rest := table.From(4 + len(lists)*overrideSize)
	for i := range lists {
		override := table.From(4 + i*overrideSize)
		list, defined := definitions[override.U32(0)]
		rest = rest.From(4)
		for range override.U8(12) {
			start, flags := rest.I32(0), rest.U8(4)
			depth := min(flags&0xF, office.ListLevels-1)
			if rest = rest.From(8); flags&reformat != 0 {
				list.Levels[depth], rest = readLevel(rest)
				start = list.Levels[depth].Start
			}
			if flags&restarts != 0 {
				list.StartAt(depth, start)
			}
		}
		if defined {
			lists[i] = &list
		}
	}
	return lists
}

func readLevel(data office.Bytes) (level office.Level, rest office.Bytes) {
	const fixedSize, legal, continues = 28, 0x04, 0x08
	level = office.Level{
		Start: data.I32(0), Numerals: numeralsByCode[data.U8(4)], Legal: data.U8(5)&legal != 0,
		Continues: data.U8(5)&continues != 0, RestartedBy: data.U8(26),
	}
	pattern, rest := countedString(data.From(fixedSize + data.U8(24) + data.U8(25)))
	var named strings.Builder
	for _, r := range pattern {
		if r < '\t' {
			named.WriteString(office.Placeholder(int(r)))
		} else {
			named.WriteRune(r)
		}
	}
	level.Pattern = named.String()
	return level, rest
}

func countedString(data office.Bytes) (text string, rest office.Bytes) {
	return data.Slice(2, 2*data.U16(0)).UTF16(), data.From(2 + 2*data.U16(0))
}

// formValue reads the state of a check box or the choice of a drop-down list from a form field's data.
func formValue(data office.Bytes) string {
	const version, checkBox, dropDown, unset, descriptions = 0xFFFFFFFF, 1, 2, 25, 5
	kind, chosen := data.U16(4)&3, data.U16(4)>>2&0x1F
	if data.U32(0) != version || kind != checkBox && kind != dropDown {
		return ""
	}
	_, rest := countedString(data.From(10))
	if chosen == unset {
		chosen = rest.U16(2)
	}
	if kind == checkBox {
		return office.CheckBox(chosen != 0)
	}
	rest = rest.From(4)
	for range descriptions {
		rest = rest.From(4 + 2*rest.U16(0))
	}
	entries := make([]string, min(rest.U16(2), unset))
	rest = rest.From(6)
	for i := range entries {
		entries[i], rest = countedString(rest)
	}
	return office.Choice(entries, chosen)
}
