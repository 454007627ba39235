package plain

import (
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/parsers/charset"
	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// CSV reads tables whose cells are separated by commas, semicolons, tabs or bars.
var CSV = format.Format{Name: "csv", MIME: []string{"text/plain"}, Accepts: isTable, Parse: parseCSV}

// statedSeparator is the first line by which a file tells Excel its separator.
var statedSeparator = regexp.MustCompile(`\A"?(?i:sep)=([,;|\t])"?\n`)

// isTable needs more evidence without a name, since prose has commas too.
func isTable(file format.File) bool {
	if file.HasExtension(".txt") {
		return false
	}
	head := document.Clean(charset.Head(file))
	if file.HasExtension(".csv", ".tsv") || statedSeparator.MatchString(head) {
		return head != ""
	}
	separator, shape := findSeparator(head)
	spaced := strings.Count(head, string(separator)+" ")
	const lastRowCut = 1
	return shape.alike >= 2 && shape.alike >= shape.rows-min(lastRowCut, shape.rows/4) &&
		2*spaced < shape.alike*(shape.width-1) && !strings.ContainsAny(head[:1], "{[|")
}

// shape is how a sample divides under one separator: alike of its rows have width cells.
type shape struct{ rows, alike, width int }

// findSeparator prefers the separator that divides the most rows alike. In a tie the rarer
// character wins, because commas also stand in numbers and names.
func findSeparator(text string) (rune, shape) {
	sample := text[:format.Break(text, pageBytes)]
	separator, best := ',', shape{}
	for _, candidate := range "\t;|," {
		var found shape
		widths := map[int]int{}
		rows := newRowReader(sample, candidate)
		for row, err := rows.next(); err == nil; row, err = rows.next() {
			found.rows++
			if widths[len(row)]++; len(row) > 1 && widths[len(row)] > found.alike {
				found.alike, found.width = widths[len(row)], len(row)
			}
		}
		if found.alike > best.alike {
			separator, best = candidate, found
		}
	}
	return separator, best
}

func parseCSV(file format.File, out format.Output) error {
	text, err := charset.Read(file, "")
	if err != nil {
		return err
	}
	text = document.Clean(text)
	separator, _ := findSeparator(text)
	if stated := statedSeparator.FindStringSubmatch(text); stated != nil {
		separator, text = rune(stated[1][0]), text[len(stated[0]):]
	}
	pages := flow.New(out)
	for rows := newRowReader(text, separator); pages.Err() == nil; {
		row, err := rows.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		for i, cell := range row {
			// Exports write ="007" so that a spreadsheet shows 007.
			if len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`) {
				row[i] = cell[2 : len(cell)-1]
			}
		}
		pages.Row(row)
	}
	return pages.Close()
}

// rowReader follows the quoting rules, and reads a row that breaks them from its first line
// alone. A lenient reader would let one stray quote swallow the rows that follow.
type rowReader struct {
	text      string
	separator rune
	strict    *csv.Reader
}

func newRowReader(text string, separator rune) *rowReader {
	return &rowReader{text: text, separator: separator, strict: newCSVReader(text, separator)}
}

func newCSVReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

func (r *rowReader) next() ([]string, error) {
	start := r.strict.InputOffset()
	row, err := r.strict.Read()
	if _, broken := errors.AsType[*csv.ParseError](err); !broken {
		return row, err
	}
	line, rest, _ := strings.Cut(strings.TrimLeft(r.text[start:], "\n"), "\n")
	*r = *newRowReader(rest, r.separator)
	lenient := newCSVReader(line, r.separator)
	lenient.LazyQuotes = true
	return lenient.Read()
}
