package cli

import (
	"context"
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/pipetest"
)

func TestExtractGivesALineForEachFileInOrder(t *testing.T) {
	u := newUser(t)
	u.write("in/b/发票.txt", "Invoice number: INV-7\nTotal: USD 318.00")
	u.write("in/a.txt", "A note.")
	u.write("in/empty.pdf", "")
	u.write("in/.DS_Store", "x")
	u.write("in/~$lock.docx", "x")
	require.NoError(t, os.Symlink("..", u.path("in/b/up")))
	require.NoError(t, os.Symlink("nowhere", u.path("in/dangling")))
	require.NoError(t, syscall.Mkfifo(u.path("in/pipe"), 0o600))

	got := u.run("extract", "--json", u.path("in"), u.path("missing.pdf"))
	lines := got.lines(t)
	assert.Equal(t, exitFailure, got.exit)
	assert.Equal(t, []any{u.path("in/a.txt"), u.path("in/b/发票.txt"), u.path("in/dangling"), u.path("in/empty.pdf"), u.path("in/pipe"), u.path("missing.pdf")},
		column(lines, "path"))
	assert.Equal(t, []any{"SUCCESS", "SUCCESS", "FAILED", "FAILED", "FAILED", "FAILED"}, column(lines, "status"))
	assert.Subset(t, lines[3]["error"], map[string]any{"class": "data", "code": "empty"})
	assert.Regexp(t, `(?s)Left out 2 hidden.*not_found +│ +3 .*empty +│ +1 .*6 files in .*: 2 SUCCESS, 4 FAILED`, got.notes)

	assert.Equal(t, outcome{out: "A note.\n"}, u.run("extract", u.path("in/a.txt")))
	assert.Contains(t, u.run("extract", "--biz-type", "invoice", "--format", "table", u.path("in/b/发票.txt")).out, "total=318.00")
	assert.Contains(t, u.ok("extract", "--biz-type", "invoce", u.path("in/a.txt")).notes, "has no rules")
	assert.Equal(t, "# Title\n\nBody.\n", u.ok("extract", "--format", "markdown", u.write("page.html", "<html><h1>Title</h1><p>Body.</p></html>")).out)
}

func TestANameCannotSteerTheTerminal(t *testing.T) {
	u := newUser(t)
	hostile := []string{u.write("\x1b[2J\u009b2J\u202egnp.txt", "text"), u.write("a\x1b]0;title\a\n.pdf", "")}
	for _, format := range []string{"table", "text", "json"} {
		got := u.run(append([]string{"extract", "--format", format}, hostile...)...)
		assert.Contains(t, got.out, "gnp.txt")
		assert.False(t, strings.ContainsAny(got.out+got.notes, "\x1b\a\u009b\u202e"), "%q", got)
	}
	assert.Equal(t, []any{hostile[0]}, column(u.ok("extract", "--json", hostile[0]).lines(t), "path"))
}

func TestAnExportForExcelKeepsEveryDigit(t *testing.T) {
	row := exported{TaskID: "007", File: "a.pdf", Status: "SUCCESS", Fields: map[string]document.Field{
		"number": {Value: "24442000000123456789"}, "total": {Value: "0.50"},
	}}
	for forExcel, want := range map[bool]string{
		false: "\n007,a.pdf,,SUCCESS,24442000000123456789,0.50,", true: "\n'007,a.pdf,,SUCCESS,'24442000000123456789,0.50,",
	} {
		var out strings.Builder
		require.NoError(t, (&app{out: &out}).writeCSV([]exported{row}, forExcel))
		assert.Contains(t, out.String(), want)
	}
}

func TestACellStaysTextInASpreadsheet(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "@x": "'@x", "-1-1": "'-1-1", "＝1": "'＝1", "\t=1": "'\t=1", "\r=1": "\uFFFD=1",
		"-318.00": "-318.00", "2024-05-17": "2024-05-17", "a=b": "a=b", "": "",
	} {
		assert.Equal(t, want, defuse(cell))
	}
	assert.Equal(t, "' +1", defuse(" +1"))
}

func TestRulesCheckNamesTheLine(t *testing.T) {
	u := newUser(t)
	good := u.write("rules/invoice.yaml", u.ok("rules", "show", "invoice").out)
	assert.Contains(t, u.ok("rules", "check", good).out, "no mistakes")
	u.write("rules/order.yaml", "fields:\n  total:\n    type: money\n")
	got := u.run("rules", "check", "--json", u.path("rules"))
	assert.Equal(t, exitFailure, got.exit)
	assert.Contains(t, got.out, "order.yaml:3")
}

func TestAMistakeIsExplained(t *testing.T) {
	u := newUser(t)
	for args, want := range map[string]string{
		"sumbit": "Did you mean", "dlq lsit": "unknown command", "serve everything": "invalid argument", "extract": "at least 1",
		"extract --format pdf a": "want one of table", "submit": "name files", "submit --prefix a b": "name files", "submit --format text a": "--wait",
		"status --since soon": "such as 90m", "delete --yes --batch= --status FAILED": "--batch is empty", "rules check": "name a rule file",
	} {
		got := u.run(strings.Fields(args)...)
		assert.Equal(t, exitUsage, got.exit, args)
		assert.Contains(t, got.notes, want, args)
	}
	assert.Contains(t, u.run("status").notes, "set DOCMESH_URL and DOCMESH_TOKEN")

	closed := pipetest.NewLink(t, "")
	closed.Cut()
	u.write("settings.yaml", "token: x\nurl: http://"+closed.Address())
	got := u.run("submit", u.write("a.txt", "a"))
	assert.Equal(t, exitFailure, got.exit)
	assert.Contains(t, got.notes, "no answer from a gateway at http://"+closed.Address())
}

func TestEveryCommandHasHelpExamplesAndCompletion(t *testing.T) {
	u := newUser(t)
	var check func(*cobra.Command)
	check = func(command *cobra.Command) {
		assert.NotEmpty(t, command.Short, command.CommandPath())
		assert.True(t, command.HasSubCommands() || strings.Contains(command.Example, command.CommandPath()), command.CommandPath())
		for _, child := range command.Commands() {
			check(child)
		}
	}
	check(new(app).root())
	assert.Contains(t, u.ok("completion", "bash").out, "__start_docmesh")
	var out lockedText
	require.Zero(t, Run(t.Context(), []string{"__complete", "status", "--status", ""}, &out, &out))
	assert.Contains(t, out.String(), "REJECTED")
}

func TestTimesAreReadAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]time.Time{
		"90m": time.Now().Add(-90 * time.Minute), "7d": time.Now().Add(-7 * 24 * time.Hour),
		"2024-05-17": time.Date(2024, 5, 17, 0, 0, 0, 0, time.Local), "2024-05-17 09:30": time.Date(2024, 5, 17, 9, 30, 0, 0, time.Local),
		"2024-05-17T09:30:00+08:00": time.Date(2024, 5, 17, 1, 30, 0, 0, time.UTC),
	} {
		var got *timestamppb.Timestamp
		require.NoError(t, moment{&got, -1}.Set(text))
		assert.WithinDuration(t, want, got.AsTime(), time.Minute, text)
	}
}

func TestInOrderKeepsTheOrderAndStopsAtAnError(t *testing.T) {
	items, broken, secondDone := make([]int, 1000), errors.New("broken"), make(chan struct{})
	for i := range items {
		items[i] = i
	}
	var used []int
	err := inOrder(t.Context(), items, 4, func(_ context.Context, item int) (int, error) {
		switch item {
		case 0:
			<-secondDone
		case 1:
			close(secondDone)
		case 500:
			return 0, broken
		}
		return item, nil
	}, func(item int) error {
		used = append(used, item)
		return nil
	})
	assert.ErrorIs(t, err, broken)
	assert.InDelta(t, 450, len(used), 50)
	assert.Equal(t, items[:len(used)], used)
}
