package pipeline

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/tests/specimen"
)

// file is an object, and what reading it must give.
type file struct {
	key, bizType string
	content      []byte
	// text is empty for a broken file, and for a scan whose text is not known.
	text, language string
	// scanned is how many of the pages need OCR.
	pages, scanned int
}

// author makes files that all differ, and are the same in every run. Its first error stays in err.
type author struct {
	random *rand.Rand
	made   int
	err    error
}

func newAuthor() *author { return &author{random: rand.New(rand.NewPCG(1, 2))} }

var (
	english = strings.Fields(`the of and to in shall be any by or for with this that such under within supplier buyer goods
		contract party delivery payment days notice price order written date services agreement invoice amount period terms
		warranty quality inspection transport insurance liability damage breach remedy schedule annex receipt account
		interest month quarter materials equipment site approval request report records confidential law court dispute`)
	chinese = strings.Fields(`甲方 乙方 双方 应当 按照 合同 约定 货物 交付 验收 付款 期限 质量 标准 违约 责任 书面 通知 发票 金额
		运输 保险 费用 承担 协商 解决 争议 法院 保密 义务 生效 终止 附件 价格 数量 规格 服务 提供 支付 工作日`)
)

// lines makes a reference that no other file has, and then lines of that many words, one of them a number.
func (a *author) lines(count, words int, vocabulary []string, gap string) []string {
	a.made++
	lines := []string{fmt.Sprint("Contract number ", 10_000_000+a.made)}
	for len(lines) < count {
		line := make([]string, words)
		for i := range line {
			line[i] = vocabulary[a.random.IntN(1+a.random.IntN(len(vocabulary)))]
		}
		line[a.random.IntN(words)] = fmt.Sprint(a.random.IntN(10_000))
		lines = append(lines, strings.Join(line, gap))
	}
	return lines
}

func (a *author) finish(extension string, pages int, lines []string, content []byte, err error) file {
	if a.err == nil {
		a.err = err
	}
	return file{key: fmt.Sprintf("%07d-en.%s", a.made, extension), content: content, text: strings.Join(lines, "\n"), language: "en", pages: pages}
}

// A full page has about 300 words.
const pageLines, lineWords = 30, 10

func (a *author) pdf(pages, linesEach int) file {
	pdf, lines := specimen.NewPDF(), a.lines(pages*linesEach, lineWords, english, " ")
	for page := range slices.Chunk(lines, linesEach) {
		pdf.AddText(page...)
	}
	var content bytes.Buffer
	err := pdf.Output(&content)
	return a.finish("pdf", pages, lines, content.Bytes(), err)
}

func (a *author) word(lines []string) file {
	var content bytes.Buffer
	err := specimen.Word(&content, lines...)
	return a.finish("docx", 1, lines, content.Bytes(), err)
}

func (a *author) plain(count int) file {
	lines := a.lines(count, lineWords, english, " ")
	return a.finish("txt", 1, lines, []byte(strings.Join(lines, "\n")), nil)
}

// small makes the files of one or two pages that are born digital: half PDF, two fifths Word, and the rest plain text.
func (a *author) small(place, linesEach int) file {
	switch place % 10 {
	case 0, 2, 4, 6:
		return a.pdf(1, linesEach)
	case 8:
		return a.pdf(2, linesEach)
	case 1, 5:
		return a.word(a.lines(linesEach, lineWords, english, " "))
	case 3, 7:
		return a.word(a.lines(linesEach, lineWords, chinese, ""))
	default:
		return a.plain(linesEach)
	}
}

// picture draws one scanned page, with as many words to a line as fit.
func (a *author) picture(width, height, count int) file {
	const wordPixels = 150
	lines := a.lines(count, max(1, min(lineWords, width/wordPixels)), english, " ")
	content, err := specimen.Scan(width, height, lines...)
	scan := a.finish("png", 1, lines, content, err)
	scan.scanned = 1
	return scan
}

// bind makes one PDF file of scanned pages in one language.
func (a *author) bind(dpi float64, pages ...file) file {
	pdf := specimen.NewPDF()
	var texts []string
	for _, page := range pages {
		_, kind, _ := strings.Cut(page.key, ".")
		pdf.AddScan(page.content, kind, dpi)
		texts = append(texts, page.text)
	}
	var content bytes.Buffer
	err := pdf.Output(&content)
	bound := a.finish("pdf", len(pages), texts, content.Bytes(), err)
	name, _, _ := strings.Cut(pages[0].key, ".")
	bound.key, bound.language, bound.scanned = name+".pdf", pages[0].language, len(pages)
	return bound
}

// broken makes a PDF file that breaks off.
func (a *author) broken() file {
	a.made++
	return a.finish("pdf", 0, nil, fmt.Appendf(nil, "%%PDF-1.7\n1 0 obj\n<</Length %d>>\nstream\n\x00\x01", 900+a.made), nil)
}

func repeat[T any](count int, one func(place int) T) []T {
	made := make([]T, count)
	for i := range made {
		made[i] = one(i)
	}
	return made
}

func countPages(files []file) (pages, scanned int) {
	for _, f := range files {
		pages, scanned = pages+f.pages, scanned+f.scanned
	}
	return pages, scanned
}
