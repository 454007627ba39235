package measure

import (
	"fmt"
	"io"
	"math"

	"github.com/jedib0t/go-pretty/v6/table"
)

// Report prints Markdown as the figures come, and gathers the targets for one table at the end.
type Report struct {
	Out     io.Writer
	targets [][]string
}

// Section starts a part's figures.
func (r *Report) Section(title string) { r.Say("## %s", title) }

// Say prints a paragraph.
func (r *Report) Say(format string, args ...any) { fmt.Fprintf(r.Out, format+"\n\n", args...) }

// Table prints rows under a header.
func (r *Report) Table(header []string, rows ...[]string) {
	figures := table.NewWriter()
	figures.AppendHeader(cells(header))
	for _, row := range rows {
		figures.AppendRow(cells(row))
	}
	r.Say("%s", figures.RenderMarkdown())
}

func cells(texts []string) (row table.Row) {
	for _, text := range texts {
		row = append(row, text)
	}
	return row
}

// Target records an aim of some work, what was measured, and whether that meets the aim.
func (r *Report) Target(work, aim, measured string, met bool) {
	r.targets = append(r.targets, []string{work, aim, measured, map[bool]string{true: "met", false: "**missed**"}[met]})
}

// Unmeasured records an aim that this run could not judge.
func (r *Report) Unmeasured(work, aim, why string) {
	r.targets = append(r.targets, []string{work, aim, why, "not measured"})
}

// Close prints the targets.
func (r *Report) Close() {
	if len(r.targets) > 0 {
		r.Section("Targets")
		r.Table([]string{"Work", "Aim", "Measured", "Verdict"}, r.targets...)
	}
}

// Figure writes a number with three significant digits, or as a whole number if it has more.
func Figure(value float64) string {
	if value == 0 || math.IsInf(value, 0) || math.IsNaN(value) {
		return fmt.Sprint(value)
	}
	return fmt.Sprintf("%.*f", max(0, 2-int(math.Floor(math.Log10(math.Abs(value))))), value)
}

// Megabytes writes a size in MB of 2^20 bytes.
func Megabytes(bytes int64) string { return fmt.Sprint(bytes >> 20) }
