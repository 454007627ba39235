package msbinary

import (
	"cmp"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/ole"
	"github.com/docmesh/docmesh/libs/parsers/sheet"
)

// workbook reads an Excel workbook.
type workbook struct {
	biff
	flow    *flow.Builder
	styles  sheet.Styles
	strings sheet.Strings
	gallery *gallery
	tabs    []tab

	// cells point into text. They are gathered for a whole sheet, because they may come in any order.
	cells []cell
	text  []byte
	// formula is the cell whose text follows in a record of its own.
	formula office.Bytes
	// remarks are a sheet's comments, text boxes, chart titles, headers and footers.
	remarks []string
	drawing []byte
}

type tab struct {
	title  string
	offset int
}

type cell struct {
	row, column uint16
	// shared is the position of a shared string, or -1 for the text from start to end.
	shared     int32
	start, end int
}

var errorNames = map[int]string{0x00: "#NULL!", 0x07: "#DIV/0!", 0x0F: "#VALUE!", 0x17: "#REF!", 0x1D: "#NAME?", 0x24: "#NUM!", 0x2A: "#N/A"}

func readWorkbook(root *ole.Storage, b *flow.Builder) error {
	name := "Workbook"
	if !root.Has(name) {
		name = "Book"
	}
	stream, err := root.Read(name)
	if err != nil {
		return err
	}
	w := &workbook{biff: biff{rest: stream}, flow: b}
	if err := w.readGlobals(stream); err != nil {
		return err
	}
	// Sheets do not overlap, so together they are no longer than the stream.
	unread := len(stream)
	for _, tab := range w.tabs {
		// Some programs leave the offsets wrong, and write the sheets in order.
		if start := stream.From(tab.offset); tab.offset > 0 && start.U16(0) == biffBegin {
			w.rest = start
		}
		before := len(w.rest)
		b.Break()
		b.Heading(1, tab.title)
		if err := w.readSheet(); err != nil {
			return err
		}
		if unread -= before - len(w.rest); unread < 0 {
			return office.Damaged("its sheets overlap")
		}
	}
	for _, storage := range root.Storages() {
		if strings.HasPrefix(storage.Name, "MBD") {
			storage.Attach(b, storage.Name)
		}
	}
	return nil
}

func (w *workbook) readGlobals(stream office.Bytes) error {
	const excel97, macroModule = 0x0600, 6
	switch {
	case !w.next() || w.kind&0xFF != biffBegin&0xFF:
		return office.Damaged("its header is missing")
	case w.kind != biffBegin:
		return office.Outdated("Excel 4 or earlier", "XLSX")
	case w.body.U16(0) < excel97 && w.body.U16(0) != 0:
		w.codePage = office.Western
	}
	var drawings []byte
	unlocked := false
	for w.next() {
		switch body := w.body; w.kind {
		case biffPassword:
			if unlocked {
				return office.Damaged("it is encrypted twice")
			}
			if err := w.unlock(stream); err != nil {
				return err
			}
			unlocked = true
		case biffCodePage:
			if w.codePage != 0 {
				w.codePage = office.CodePage(body.U16(0))
			}
		case biffDateSystem:
			w.styles.From1904 = body.U16(0) == 1
		case biffFormat:
			w.styles.Define(w.number(2), string(w.appendString(nil, w.lengthSize())))
		case biffStyle:
			w.styles.Add(body.U16(2))
		case biffSheet:
			if w.skip(6); body.U8(5) != macroModule {
				w.tabs = append(w.tabs, tab{string(w.appendString(nil, 1)), body.U32(0)})
			}
		case biffStrings:
			for w.skip(8); len(w.body) > 0 || w.goOn(); {
				w.text = w.appendString(w.text[:0], 2)
				w.strings.Add(w.text)
			}
		case biffDrawingGroup:
			drawings = w.appendWhole(drawings)
		case biffEnd:
			w.gallery = newGallery(w.flow, drawings, nil)
			return nil
		}
	}
	return office.Damaged("it ends before its sheets")
}

// lengthSize is that of the strings whose length took one byte before Excel 97.
func (w *workbook) lengthSize() int {
	if w.codePage != 0 {
		return 1
	}
	return 2
}

func (w *workbook) readSheet() error {
	w.cells, w.text, w.remarks, w.drawing = w.cells[:0], w.text[:0], nil, nil
	// A chart is a sheet inside the sheet, with a copy of the cells that it shows.
	for depth := 0; w.next(); {
		switch {
		case w.kind == biffBegin:
			depth++
		case w.kind == biffEnd && depth <= 1:
			return w.writeSheet()
		case w.kind == biffEnd:
			depth--
		case !w.readRemark() && depth == 1:
			w.readCell()
		}
	}
	return office.Damaged("a sheet has no end")
}

func (w *workbook) readRemark() (known bool) {
	const noteText = 4
	switch w.kind {
	case biffHeader, biffFooter:
		w.remarks = append(w.remarks, sheet.Margin(string(w.appendString(nil, w.lengthSize()))))
	case biffChartText:
		w.skip(2)
		w.remarks = append(w.remarks, string(w.appendString(nil, 1)))
	case biffNote:
		if w.skip(noteText); w.codePage != 0 {
			w.remarks = append(w.remarks, string(w.appendString(nil, 2)))
		}
	case biffTextObject:
		length, formatting := w.body.U16(10), w.body.U16(12)
		w.body = nil
		w.remarks = append(w.remarks, string(w.appendCharacters(nil, length, 0)))
		w.body = nil
		w.skip(formatting)
	case biffDrawing, biffContinue:
		// Past a certain size, the rest of the drawing comes in Continue records.
		if w.kind == biffDrawing || len(w.drawing) > 0 {
			w.drawing = append(w.drawing, w.body...)
		}
	default:
		return false
	}
	return true
}

func (w *workbook) readCell() {
	const value = 6
	body, start := w.body, len(w.text)
	switch w.kind {
	case biffSharedLabel:
		shared := int32(body.U32(value) & (1<<31 - 1))
		text, _ := w.strings.Get(int(shared)) // A missing one is reported when the sheet is written.
		if shown := w.styles.Text(body.U16(4), text); len(shown) > len(text) {
			w.text = append(w.text, shown...)
		} else {
			w.cells = append(w.cells, cell{row: uint16(body.U16(0)), column: uint16(body.U16(2)), shared: shared})
		}
	case biffNumber:
		w.text = w.styles.Append(w.text, body.U16(4), body.F64(value))
	case biffShortNumber, biffShortNumbers:
		for i, rest := 0, body.From(4); len(rest) >= 6; i, rest = i+1, rest.From(6) {
			w.text = w.styles.Append(w.text, rest.U16(0), shortNumber(rest.U32(2)))
			w.addCell(body, i, start)
			start = len(w.text)
		}
	case biffLabel, biffRichLabel:
		w.skip(value)
		w.appendLabel(body.U16(4))
	case biffTruthOrError:
		w.appendTruthOrError(body.U8(value), body.U8(value+1) != 0)
	case biffFormula:
		const notANumber, truth, failure = 0xFFFF, 1, 2
		if w.formula = body; body.U16(value+6) != notANumber {
			w.text = w.styles.Append(w.text, body.U16(4), body.F64(value))
		} else if kind := body.U8(value); kind == truth || kind == failure {
			w.appendTruthOrError(body.U8(value+2), kind == failure)
		}
	case biffResult:
		body = w.formula
		w.appendLabel(body.U16(4))
	}
	w.addCell(body, 0, start)
}

func (w *workbook) appendLabel(style int) {
	start := len(w.text)
	w.text = w.appendString(w.text, 2)
	w.text = append(w.text[:start], w.styles.Text(style, w.text[start:])...)
}

// addCell adds the text from start on, some columns to the right of where a record starts.
func (w *workbook) addCell(record office.Bytes, columns, start int) {
	if len(w.text) > start {
		w.cells = append(w.cells, cell{uint16(record.U16(0)), uint16(record.U16(2) + columns), -1, start, len(w.text)})
	}
}

func (w *workbook) appendTruthOrError(value int, isError bool) {
	if isError {
		w.text = append(w.text, errorNames[value]...)
	} else {
		w.text = append(w.text, sheet.Truth(value != 0)...)
	}
}

func (w *workbook) writeSheet() error {
	byRow := func(a, b cell) int { return cmp.Compare(a.row, b.row) }
	if !slices.IsSortedFunc(w.cells, byRow) {
		slices.SortStableFunc(w.cells, byRow)
	}
	var row sheet.Row
	for i, c := range w.cells {
		text, found := w.text[c.start:c.end], true
		if c.shared >= 0 {
			text, found = w.strings.Get(int(c.shared))
		}
		if !found {
			return office.Damaged("a cell's text is missing")
		}
		if row.Set(int(c.column), text); i+1 == len(w.cells) || w.cells[i+1].row != c.row {
			row.Write(w.flow, 1)
		}
	}
	for _, remark := range w.remarks {
		w.flow.Paragraph(remark)
	}
	for _, shape := range findAll(w.drawing, artShape) {
		w.flow.Paragraph(w.gallery.inline(shape))
	}
	return w.flow.Err()
}
