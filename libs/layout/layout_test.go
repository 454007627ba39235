package layout_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/layout"
)

var phrase = regexp.MustCompile(`\S+( \S+)*`)

// sketch reads a page that is laid out in fixed-width type, where two spaces part the lines
// of a row. The lines come shuffled and slightly out of place, as OCR gives them.
func sketch(page string) []document.Line {
	const cell = 1.0 / 200
	random := rand.New(rand.NewPCG(1, 2))
	width := func(text string) (cells float32) {
		for _, r := range text {
			cells += 2 * layout.Advance(r)
		}
		return cells
	}
	var lines []document.Line
	for y, row := range strings.Split(page, "\n") {
		for _, at := range phrase.FindAllStringIndex(row, -1) {
			left, top := width(row[:at[0]])+random.Float32()/4, 2.4*float32(y)+random.Float32()/4
			text := row[at[0]:at[1]]
			lines = append(lines, document.Line{Text: text, Box: document.Box{left * cell, top * cell, (left + width(text)) * cell, (top + 2) * cell}})
		}
	}
	random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	return lines
}

func TestReadingOrder(t *testing.T) {
	for name, c := range map[string]struct{ page, want string }{
		"columns between a running head and a table": {`
Annual report                        Page 3
` + twoColumns + `
Region                        Sales
North                         120`,
			"Annual report\tPage 3 | The year began with a fall | in orders, which recovered | by the summer when two new | customers signed with us, | " +
				"and the board expects that | they will hold through the | winter, although costs are | rising in every department. | Region\tSales | North\t120"},
		"Chinese columns under a headline": {`
              本年度经营情况回顾与展望
上半年订单有所下降，入夏    董事会预计，这一势头将延
以后随着两家新客户签约，    续到冬季，但各部门的成本
销售额逐月回升，到第三季    都在上升，明年仍须严格控
度已经超过去年同期水平。    制开支，保持合理的利润。`,
			"本年度经营情况回顾与展望 | 上半年订单有所下降，入夏 | 以后随着两家新客户签约， | 销售额逐月回升，到第三季 | 度已经超过去年同期水平。 | " +
				"董事会预计，这一势头将延 | 续到冬季，但各部门的成本 | 都在上升，明年仍须严格控 | 制开支，保持合理的利润。"},
		"a table of long entries": {`
Example Paper Supplies Ltd    1 Sample Street, Exampletown
Example Logistics Holdings    2 Specimen Road, Exampletown
Example Office Furniture      3 Pattern Lane, Exampletown
Example Cleaning Services     4 Template Way, Exampletown`,
			"Example Paper Supplies Ltd\t1 Sample Street, Exampletown | Example Logistics Holdings\t2 Specimen Road, Exampletown | " +
				"Example Office Furniture\t3 Pattern Lane, Exampletown | Example Cleaning Services\t4 Template Way, Exampletown"},
		"a table with empty cells": {`
Date      Debit     Credit
May 1     20.00
May 2               35.00
May 3     10.00     15.00`,
			"Date\tDebit\tCredit | May 1\t20.00 | May 2\t\t35.00 | May 3\t10.00\t15.00"},
		"a label that is spread out": {"合      计        100.00", "合计\t100.00"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, regexp.MustCompile(`\n+`).ReplaceAllString(layout.Page(sketch(c.page), 1).Text, " | "))
		})
	}
}

func TestQuotationInTheGutterDoesNotCutTheColumns(t *testing.T) {
	text := layout.Page(sketch(`
the first column runs down the page    the second column does the same and
and narrows where it must make way     narrows at the very same height for
for a few words that have                       the words that were found
been lifted out of it and     LIFTED WORDS      worth showing in big type
set between the two parts                       after which it carries on
before it widens once again to fill    to the foot of the page, as it must
the space that is left at the foot.    in any magazine that is set so.`), 1).Text
	assert.Regexp(t, `(?s)^the first.*at the foot\.\s+the second.*set so\.\s+LIFTED WORDS$`, text)
}

const twoColumns = `
The year began with a fall    and the board expects that
in orders, which recovered    they will hold through the
by the summer when two new    winter, although costs are
customers signed with us,     rising in every department.
`

func TestRowBelowColumnsStaysWhole(t *testing.T) {
	text := layout.Page(sketch(twoColumns+"\nNorth          Sales in the whole of the year"), 1).Text
	assert.Regexp(t, `(?s)with us,\s+and the board.*department\.\s+North\tSales in`, text)
}

func TestGutterDoesNotRunThroughARuledTable(t *testing.T) {
	sheet := layout.Sheet{Width: 200, Height: 200}
	for _, line := range sketch(twoColumns + "Region                        Sales\nNorth                         120") {
		box := layout.Rect{Left: 200 * line.Box[0], Top: 200 * line.Box[1], Right: 200 * line.Box[2], Bottom: 200*line.Box[1] + 2.6}
		sheet.Glyphs = layout.AppendFitted(sheet.Glyphs, []string{line.Text}, box, 2)
	}
	for _, y := range []float32{12.2, 14.6, 17} {
		sheet.Rules = append(sheet.Rules, layout.Rect{Top: y, Right: 60, Bottom: y})
	}
	sheet.Rules = append(sheet.Rules, layout.Rect{Left: 29, Top: 12.2, Right: 29, Bottom: 17})
	assert.Regexp(t, `(?s)with us,\s+and the board.*department\.\s+Region\tSales\nNorth\t120$`, sheet.Page().Text)
}

func TestVerticalChineseReadsFromTheRight(t *testing.T) {
	page := layout.Page([]document.Line{
		{Text: "疑是地上霜", Box: document.Box{0.74, 0.1, 0.78, 0.3}},
		{Text: "床前明月光", Box: document.Box{0.80, 0.1, 0.84, 0.3}},
	}, 1)
	assert.Equal(t, "床前明月光\n疑是地上霜", page.Text)
	assert.Equal(t, document.Box{0.80, 0.1, 0.84, 0.3}, page.Lines[0].Box)
}

func TestHyphens(t *testing.T) {
	for page, want := range map[string]string{
		"the goods were deliv-\nered on time and whole":     "the goods were delivered\non time and whole",
		"this method is a state-of-\nthe-art one by now":    "this method is a state-of-the-art\none by now",
		"a long-term plan is a long-\nterm promise to all":  "a long-term plan is a long-term\npromise to all",
		"we compared all the pre-\nand post-war figures":    "we compared all the pre-\nand post-war figures",
		"the order number is 2024-\n0311 and it is overdue": "the order number is 2024-\n0311 and it is overdue",
	} {
		result := layout.Page(sketch(page), 1)
		assert.Equal(t, want, result.Text)
		assert.Equal(t, page, result.Lines[0].Text+"\n"+result.Lines[1].Text)
	}
}

func TestMarkdown(t *testing.T) {
	assert.Empty(t, layout.Page(sketch("Only a plain line"), 1).Markdown)
	assert.Equal(t, "本合同自双方签字盖章之日起生效，有效期一年。\n\n1. First\n   - Inner\n2. Second", layout.Page(sketch(`
本合同自双方签字盖章之日起生
效，有效期一年。

1. First
    • Inner
2. Second`), 1).Markdown)
}

func scattered(random *rand.Rand, count int, size float32) []document.Line {
	words := []string{"a line of text that runs on", "1.", "合计", "12.50", "第一行文字，接着第二行文字", "Label:"}
	lines := make([]document.Line, count)
	for i := range lines {
		text := fmt.Sprintf("%s<%d>", words[random.IntN(len(words))], i)
		x, y := float32(random.IntN(int(1/size/16)))*size*16, random.Float32()
		lines[i] = document.Line{Text: text, Box: document.Box{x, y, x + size*float32(1+random.IntN(17)), y + size*(0.5+random.Float32())}}
	}
	return lines
}

func TestEveryLineIsKeptOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		lines := scattered(random, 1+random.IntN(200), 0.015)
		page := layout.Page(lines, 1)
		require.Len(t, page.Lines, len(lines))
		for i, line := range lines {
			require.True(t, slices.Contains(page.Lines, line))
			require.Equal(t, 1, strings.Count(page.Text, fmt.Sprintf("<%d>", i)))
		}
	}
}

// Work that grew with the square of the lines would take minutes.
func TestCrowdedPageIsQuick(t *testing.T) {
	lines := scattered(rand.New(rand.NewPCG(5, 6)), 100_000, 0.0005)
	start := time.Now()
	assert.Len(t, layout.Page(lines, 1).Lines, len(lines))
	assert.Less(t, time.Since(start), 20*time.Second)
}
