package cli

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/result"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// exported is a task's line in an export.
type exported struct {
	TaskID  string                    `json:"taskId"`
	File    string                    `json:"file"`
	BizType string                    `json:"bizType,omitempty"`
	Status  string                    `json:"status"`
	Error   *fault.Error              `json:"error,omitempty"`
	Fields  map[string]document.Field `json:"fields"`
}

func (a *app) export() *cobra.Command {
	command := &cobra.Command{
		Use:   "export",
		Short: "Write the fields of a batch as CSV or JSON Lines",
		Long: `Write a row for each task that matches, failed ones included, with a column for each field.
An ambiguous field is left empty, and its readings are in the column "ambiguous".`,
		Example: `  docmesh export --batch 2024-05 > invoices.csv
  docmesh export --batch 2024-05 --excel > invoices.csv
  docmesh export --biz-type invoice --since 7d --format jsonl`,
		Args: cobra.NoArgs,
	}
	filter := taskFlags(command)
	allFlag(command, &filter.All)
	form := command.Flags().String("format", "csv", "csv, or jsonl, which is the same as --json")
	excel := command.Flags().Bool("excel", false, "keep Excel from garbling Chinese, rounding long numbers and dropping leading zeros")
	complete(command, "format", "csv", "jsonl")
	command.RunE = a.withClient(func(ctx context.Context, c *client, _ []string) error {
		if *form != "csv" && *form != "jsonl" && *form != "json" {
			return misuse("--format is %q: want csv or jsonl", *form)
		}
		if proto.Size(filter) == 0 {
			return errNothingChosen
		}
		rows, err := c.gather(ctx, filter)
		if err != nil {
			return err
		}
		if *form == "csv" && !a.json {
			return a.writeCSV(rows, *excel)
		}
		for _, row := range rows {
			if err := a.printJSON(row); err != nil {
				return err
			}
		}
		return nil
	})
	return command
}

// gather returns the rows by file name. A CSV file's columns are known only once all have come.
func (c *client) gather(ctx context.Context, filter *docmeshv1.TaskFilter) (rows []exported, err error) {
	unfinished := 0
	err = c.listTasks(ctx, filter, 0, func(t *docmeshv1.TaskStatus) error {
		if !t.GetEnded() {
			unfinished++
		}
		rows = append(rows, exported{
			TaskID: t.GetTaskId(), File: fileOf(t), BizType: t.GetBizType(), Status: t.GetStatus(),
			Error: fault.FromWire(t.GetError()), Fields: result.FieldsFromWire(t.GetFields()),
		})
		return nil
	})
	if err == nil && len(rows) == 0 {
		return nil, errReported
	}
	if unfinished > 0 {
		c.note("Not ended yet: %d of %s.", unfinished, plural(len(rows), "task"))
	}
	slices.SortStableFunc(rows, func(a, b exported) int { return cmp.Compare(a.File, b.File) })
	return rows, err
}

func (a *app) writeCSV(rows []exported, forExcel bool) error {
	found := map[string]document.Field{}
	for _, row := range rows {
		maps.Copy(found, row.Fields)
	}
	names := slices.Sorted(maps.Keys(found))
	before, after := []string{"task_id", "file", "biz_type", "status"}, []string{"ambiguous", "error_code", "error_message"}
	header := slices.Clone(before)
	for _, name := range names {
		if slices.Contains(before, name) || slices.Contains(after, name) {
			name = "fields." + name
		}
		header = append(header, name)
	}
	if forExcel {
		if _, err := io.WriteString(a.out, "\uFEFF"); err != nil {
			return err
		}
	}
	writer := csv.NewWriter(a.out)
	err := writer.Write(append(header, after...))
	for _, row := range rows {
		cells := []string{row.TaskID, row.File, row.BizType, row.Status}
		var doubts []string
		for _, name := range names {
			field := row.Fields[name]
			if cells = append(cells, field.Value); field.Ambiguous != "" {
				doubts = append(doubts, name+": "+describeField(field))
			}
		}
		failure := row.Error.Wire()
		cells = append(cells, strings.Join(doubts, "; "), failure.GetCode(), failure.GetMessage())
		for i, cell := range cells {
			if cells[i] = defuse(cell); forExcel && fragileNumber.MatchString(cell) {
				cells[i] = "'" + cell
			}
		}
		err = cmp.Or(err, writer.Write(cells))
	}
	writer.Flush()
	return errors.Join(err, writer.Error())
}

var (
	// Spreadsheets set to Chinese or Japanese take the full-width signs for formulas too.
	formulaStart = regexp.MustCompile(`^\s*[-=+@－＝＋＠]`)
	plainNumber  = regexp.MustCompile(`^-\d+(\.\d+)?$`)
	// Excel keeps 15 digits, shows 12 or more with an exponent, and reads 12e34 as a number too.
	fragileNumber = regexp.MustCompile(`^(0\d+|\d{12,}|\d+[eE]\d+)$`)
)

// defuse keeps a spreadsheet from running a cell as a formula, and a terminal from obeying it. A negative amount stays a number.
func defuse(cell string) string {
	if cell = inert(cell); formulaStart.MatchString(cell) && !plainNumber.MatchString(cell) {
		return "'" + cell
	}
	return cell
}
