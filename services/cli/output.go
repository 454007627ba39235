package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/result"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// pipeWidth is the width of a table that no terminal bounds.
const pipeWidth = 160

// terminalWidth returns 0 if w is not a terminal.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return width
}

// steers is true of the characters with which a file name or a document could steer a terminal.
func steers(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// inert replaces the characters that steer.
func inert(s string) string {
	return strings.Map(func(r rune) rune {
		if steers(r) {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// oneLine makes s inert and puts it on one line.
func oneLine(s string) string { return strings.Join(strings.Fields(inert(s)), " ") }

// note prints a line for the user beside the results.
func (a *app) note(format string, args ...any) {
	fmt.Fprintln(a.notes, inert(fmt.Sprintf(format, args...)))
}

// say prints a line of the results.
func (a *app) say(format string, args ...any) error {
	_, err := fmt.Fprintln(a.out, inert(fmt.Sprintf(format, args...)))
	return err
}

// printJSON escapes every character that steers, where JSON asks that only of those below U+0020.
func (a *app) printJSON(value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	var escaped []byte
	rest := encoded.Bytes()
	for at := bytes.IndexFunc(rest, steers); at >= 0; at = bytes.IndexFunc(rest, steers) {
		r, size := utf8.DecodeRune(rest[at:])
		escaped, rest = fmt.Appendf(append(escaped, rest[:at]...), `\u%04x`, r), rest[at+size:]
	}
	_, err := a.out.Write(append(escaped, rest...))
	return err
}

// printMessage prints a message as the HTTP API would.
func (a *app) printMessage(message proto.Message) error {
	text, err := protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(message)
	if err != nil {
		return err
	}
	return a.printJSON(json.RawMessage(text))
}

// printItem prints a message at once with --json, and otherwise adds its cells to a table.
func (a *app) printItem(message proto.Message, rows *grid, cells ...any) error {
	if a.json {
		return a.printMessage(message)
	}
	rows.add(cells...)
	return nil
}

// when is a time in the user's zone, or "".
func when(stamp *timestamppb.Timestamp) string {
	if stamp == nil {
		return ""
	}
	return stamp.AsTime().Local().Format(time.DateTime)
}

func describeFailure(failure *docmeshv1.Failure) string {
	if failure == nil {
		return ""
	}
	return fault.FromWire(failure).Error()
}

func plural[N int | int32 | int64](count N, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

var statusColours = map[result.Status]text.Color{
	result.Success: text.FgGreen, result.Failed: text.FgRed, result.Rejected: text.FgYellow,
	result.Cancelled: text.Faint, result.New: text.FgCyan, result.Processing: text.FgCyan,
}

// excerpt is a cell that is cut to its column's width, where any other is wrapped.
type excerpt string

// grid is a table whose last column takes the width that the others leave. Empty columns are left out.
type grid struct {
	header table.Row
	rows   []table.Row
}

func newGrid(header ...any) *grid { return &grid{header: header} }

func (g *grid) add(cells ...any) { g.rows = append(g.rows, cells) }

// fact adds a row of a name and its value, unless that is empty.
func (g *grid) fact(name, value string) {
	if value != "" {
		g.add(name, value)
	}
}

func (g *grid) print(w io.Writer) error {
	if len(g.rows) == 0 {
		return nil
	}
	const leastRoom = 24
	width := terminalWidth(w)
	coloured := width > 0 && os.Getenv("NO_COLOR") == ""
	if width == 0 {
		width = pipeWidth
	}
	last := len(g.rows[0]) - 1
	room := width - len("|  |")
	var columns []table.ColumnConfig
	for column := range last + 1 {
		widest := 0
		for _, row := range g.rows {
			widest = max(widest, text.StringWidth(oneLine(fmt.Sprint(row[column]))))
		}
		if widest == 0 {
			columns = append(columns, table.ColumnConfig{Number: column + 1, Hidden: true})
			continue
		}
		if column == last {
			columns = append(columns, table.ColumnConfig{Number: column + 1, WidthMax: max(room, leastRoom), WidthMaxEnforcer: text.WrapSoft})
			break
		}
		if len(g.header) > 0 {
			widest = max(widest, len(fmt.Sprint(g.header[column])))
		}
		room -= widest + len("|  ")
	}
	room = max(room, leastRoom)

	writer := table.NewWriter()
	writer.SetStyle(table.StyleRounded)
	writer.Style().Format.Header = text.FormatDefault
	if coloured {
		writer.Style().Color.Header = text.Colors{text.Bold}
	}
	writer.SetColumnConfigs(columns)
	if len(g.header) > 0 {
		writer.AppendHeader(g.header)
	}
	for _, row := range g.rows {
		for i, cell := range row {
			switch cell := cell.(type) {
			case string:
				row[i] = oneLine(cell)
			case excerpt:
				row[i] = shorten(oneLine(string(cell)), room)
			case result.Status:
				if row[i] = oneLine(string(cell)); coloured {
					row[i] = statusColours[cell].Sprint(row[i])
				}
			}
		}
		writer.AppendRow(row)
	}
	_, err := fmt.Fprintln(w, writer.Render())
	return err
}

// shorten cuts s to width columns of a terminal, where a Chinese character takes two.
func shorten(s string, width int) string {
	if text.StringWidth(s) <= width {
		return s
	}
	for i, r := range s {
		if width -= text.RuneWidth(r); width < 1 {
			return s[:i] + "…"
		}
	}
	return s
}
