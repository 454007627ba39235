package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/result"
)

// format is how results are printed.
type format string

const (
	asTable    format = "table"
	asText     format = "text"
	asMarkdown format = "markdown"
	asJSON     format = "json"
)

var formats = []string{string(asTable), string(asText), string(asMarkdown), string(asJSON)}

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "name" }

func (f *format) Set(name string) error {
	if !slices.Contains(formats, name) {
		return fmt.Errorf("want one of %s", strings.Join(formats, ", "))
	}
	*f = format(name)
	return nil
}

func formatFlag(command *cobra.Command, chosen format) *format {
	command.Flags().Var(&chosen, "format", "how to print results: "+strings.Join(formats, ", "))
	complete(command, "format", formats...)
	return &chosen
}

// tableRows is the most files that a table lists one by one.
const tableRows = 100

// report prints results as they come, and sums them up.
type report struct {
	*app
	format format
	// several is set if each result needs a heading.
	several bool
	began   time.Time
	table   *grid
	total   int
	counts  map[result.Status]int
	causes  map[string][]result.Result
}

func (a *app) newReport(chosen format) *report {
	if a.json {
		chosen = asJSON
	}
	return &report{app: a, format: chosen, began: time.Now(), counts: map[result.Status]int{}, causes: map[string][]result.Result{}}
}

// expect is told, before the first result, how many there will be.
func (r *report) expect(count int) {
	if r.several = count > 1; r.format == asTable && count <= tableRows {
		r.table = newGrid("File", "Task", "Status", "Type", "Pages", "Content")
	}
}

// needsText is false when only the status and the cause of each result will be shown.
func (r *report) needsText() bool { return r.format != asTable || r.table != nil }

func (r *report) add(found result.Result) error {
	r.total++
	r.counts[found.Status]++
	label := cmp.Or(found.Path, found.TaskID)
	if found.Status.Final() && found.Status != result.Success {
		r.causes[causeOf(found)] = append(r.causes[causeOf(found)],
			result.Result{Path: label, Summary: result.Summary{Error: found.Error}})
	}
	switch r.format {
	case asJSON:
		return r.printJSON(found)
	case asTable:
		if r.table != nil {
			r.addRow(found)
		}
		return nil
	default:
		return r.printText(label, found)
	}
}

func causeOf(found result.Result) string {
	if found.Error != nil {
		return string(found.Error.Code)
	}
	return strings.ToLower(string(found.Status))
}

// printText expects the result's text in the report's format.
func (r *report) printText(label string, found result.Result) error {
	if found.Text != nil {
		content := *found.Text
		if terminalWidth(r.out) > 0 {
			content = inert(content)
		}
		if r.several {
			content = fmt.Sprintf("==> %s <==\n%s\n", oneLine(label), content)
		}
		if _, err := fmt.Fprintln(r.out, content); err != nil {
			return err
		}
	}
	if found.Error != nil {
		r.note("%s: %s, %s", oneLine(label), found.Status, found.Error)
	} else if found.Status != result.Success {
		r.note("%s: %s", oneLine(label), found.Status)
	}
	fields := newGrid("Field", "Page", "Value")
	for _, name := range slices.Sorted(maps.Keys(found.Fields)) {
		fields.add(name, found.Fields[name].Page, describeField(found.Fields[name]))
	}
	return fields.print(r.notes)
}

func describeField(field document.Field) string {
	if field.Ambiguous != "" {
		return fmt.Sprintf("%s (%s)", strings.Join(field.Candidates, " or "), field.Ambiguous)
	}
	return field.Value
}

func (r *report) addRow(found result.Result) {
	var content any = excerpt("")
	switch {
	case found.Error != nil:
		content = found.Error.Error()
	case len(found.Fields) > 0:
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(found.Fields)) {
			pairs = append(pairs, name+"="+describeField(found.Fields[name]))
		}
		content = strings.Join(pairs, "; ")
	case found.Text != nil:
		const enough = 2000
		content = excerpt(strings.ToValidUTF8((*found.Text)[:min(len(*found.Text), enough)], ""))
	}
	const pathWidth = 36
	path := []rune(found.Path)
	if len(path) > pathWidth {
		path = append([]rune("…"), path[len(path)-pathWidth+1:]...)
	}
	r.table.add(string(path), found.TaskID, found.Status, found.DocType, describePages(found.Pages), content)
}

func describePages(pages []document.Page) string {
	recognised := 0
	for _, page := range pages {
		if page.Source == document.FromOCR {
			recognised++
		}
	}
	switch recognised {
	case len(pages):
		if recognised == 0 {
			return ""
		}
		return fmt.Sprintf("%d OCR", recognised)
	case 0:
		return fmt.Sprint(len(pages))
	default:
		return fmt.Sprintf("%d, %d OCR", len(pages), recognised)
	}
}

func (r *report) printTable() error {
	if r.table == nil {
		return nil
	}
	return r.table.print(r.out)
}

// finish prints the table and the sum. It returns errReported if any result ended other than in success.
func (r *report) finish() error {
	if err := r.printTable(); err != nil {
		return err
	}
	if r.several || r.format == asTable {
		if err := r.printCauses(); err != nil {
			return err
		}
		var counts []string
		for _, status := range []result.Status{result.Success, result.Rejected, result.Failed, result.Cancelled, result.Processing, result.New} {
			if count := r.counts[status]; count > 0 {
				counts = append(counts, fmt.Sprintf("%d %s", count, status))
			}
		}
		r.note("%s in %.1f s: %s.", plural(r.total, "file"), time.Since(r.began).Seconds(), strings.Join(counts, ", "))
	}
	if len(r.causes) > 0 {
		return errReported
	}
	return nil
}

func (r *report) printCauses() error {
	if !r.several {
		return nil
	}
	causes := slices.SortedFunc(maps.Keys(r.causes), func(a, b string) int {
		return cmp.Or(len(r.causes[b])-len(r.causes[a]), strings.Compare(a, b))
	})
	table := newGrid("Cause", "Files", "For example")
	for _, cause := range causes {
		first := r.causes[cause][0]
		example := first.Path
		if first.Error != nil {
			example += ": " + first.Error.Message
		}
		table.add(cause, len(r.causes[cause]), example)
	}
	return table.print(r.notes)
}
