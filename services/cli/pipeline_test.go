package cli

import (
	"context"
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/services/settings"
)

func TestEveryWayOfAskingGivesTheSameResult(t *testing.T) {
	p := setup(t)
	p.start(textStages...)
	args := []string{"--json", "--biz-type", "invoice", "../../samples/invoice.pdf", "../../samples/contract-zh.docx", p.write("empty.pdf", ""), p.path("missing")}
	local, piped := p.run(append([]string{"extract"}, args...)...), p.run(append([]string{"submit", "--wait"}, args...)...)
	assert.Equal(t, []int{exitFailure, exitFailure}, []int{local.exit, piped.exit})

	lines := piped.lines(t)
	require.Len(t, lines, 4, piped.notes)
	invoice := lines[0]["taskId"].(string)
	for i, want := range local.lines(t) {
		if id, sent := lines[i]["taskId"].(string); sent {
			want["taskId"] = id
			got := p.ok("get", "--json", id)
			assert.JSONEq(t, p.get("/v1/tasks/"+id+"/result"), got.out)
			fetched := got.lines(t)[0]
			fetched["path"] = want["path"]
			assert.Equal(t, want, fetched)
		}
		assert.Equal(t, want, lines[i])
	}
	for _, format := range []string{"text", "markdown"} {
		assert.Equal(t, p.ok("extract", "--format", format, args[3]).out, p.ok("get", "--format", format, invoice).out)
	}
	assert.True(t, strings.HasPrefix(p.ok("get", "--original", invoice).out, "%PDF"))
	assert.Equal(t, exitFailure, p.run("get", lines[2]["taskId"].(string)).exit)
	assert.Regexp(t, `(?s)SUCCESS.*invoice\.pdf.*Field total +│ 318\.00.*registered.*classified.*ended`, p.ok("status", invoice).out)
	assert.Regexp(t, `invoice\.pdf │ \w{20} │ SUCCESS │ pdf +│ 1 +│ Invoice`, p.ok("submit", "--wait", args[3]).out)
	assert.Equal(t, 4, p.count("doc_task"), "a command that has run to its end starts a new batch the next time")
}

func TestAnInterruptedSubmitResumesAndSendsNothingTwice(t *testing.T) {
	// The rate keeps the first run from finishing, and shows that a command waits its turn.
	p := setup(t, func(s *settings.Settings) { s.Gateway.Rate = 30 })
	const files = bulkFiles + 20
	for number := range files {
		p.write(fmt.Sprintf("in/%d/%03d.txt", number%3, number), fmt.Sprint("note ", number%100))
	}
	ctx, interrupt := context.WithCancel(t.Context())
	first := make(chan outcome)
	go func() { first <- p.runUntil(ctx, "submit", "--wait", p.path("in")) }()
	pipetest.Await(t, "some are sent", func() bool { return p.count("doc_task") >= 20 })
	interrupt()
	stopped := <-first
	assert.Equal(t, exitInterrupted, stopped.exit)
	assert.Contains(t, stopped.notes, "run the same command again")

	second := make(chan outcome)
	before := p.count("doc_task")
	go func() { second <- p.run("submit", "--wait", "--json", p.path("in")) }()
	pipetest.Await(t, "the second run sends", func() bool { return p.count("doc_task") > min(before+20, files-1) })
	p.link.Cut()
	p.start(textStages...)
	p.link.Mend()
	resumed := <-second
	require.Zero(t, resumed.exit, resumed.notes)
	assert.Regexp(t, `(?s)Resuming batch.*\d+ of 120 files had been sent before.*120 SUCCESS`, resumed.notes)
	assert.Len(t, resumed.lines(t), files)
	assert.Equal(t, []int{files, files, 1}, []int{
		p.count("docmesh_task WHERE bulk"), p.count("docmesh_upload"), p.count("(SELECT DISTINCT batch_id FROM doc_task) AS batches"),
	})
	assert.Equal(t, 1, p.count("doc_task WHERE file_name = '1/004.txt'"))

	batch := pipetest.Value[string](t, p.db, `SELECT min(batch_id) FROM doc_task`)
	p.write("in/1/004.txt", "changed")
	assert.Contains(t, p.ok("submit", "--batch", batch, p.path("in")).notes, "119 of 120 files had been sent before")
	assert.Regexp(t, `(?s)SUCCESS │ +121 .*121 of 121 tasks ended\.`, p.ok("status", "--batch", batch, "--watch").out)
	assert.Len(t, p.ok("status", "--batch", batch, "--list", "--limit", "0", "--json").lines(t), files+1)
	assert.Contains(t, p.ok("status").notes, "Showing the first 50")
}

func TestAnOperatorMendsReplaysReprocessesAndExports(t *testing.T) {
	p := setup(t, func(s *settings.Settings) { s.Reader.Limits.Bytes = 1000 })
	rule := func(label string) {
		p.write("rules/order.yaml", "fields:\n  number:\n    type: identifier\n    labels: ["+label+"]\n")
	}
	rule("Order")
	for _, name := range []string{"=1+1.txt", "lost.txt"} {
		p.objects.Put(t, p.prefix+"own/"+name, []byte("Order: A-1\nReference: B-2"))
	}
	backfill := []string{"submit", "--prefix", p.prefix + "own/", "--biz-type", "order", "--json"}
	ids := column(p.ok(backfill...).lines(t), "taskId")
	kept, lost := ids[0].(string), ids[1].(string)
	assert.Contains(t, p.ok("status", lost).out, "waiting for the fetcher")
	require.NoError(t, p.objects.Bucket.Delete(t.Context(), p.prefix+"own/lost.txt"))

	uploads := p.run("submit", "--json", p.write("=unwanted.txt", "x"), p.write("large.txt", strings.Repeat("x", 1001))).lines(t)
	assert.Subset(t, uploads[1]["error"], map[string]any{"code": "too_large"})
	unwanted := uploads[0]["taskId"].(string)
	assert.Contains(t, p.ok("cancel", unwanted).notes, "1 task cancelled")
	assert.Equal(t, exitFailure, p.run("cancel", unwanted).exit)
	assert.Contains(t, p.run("cancel", "unknown").notes, "no task matches unknown")

	p.start(textStages...)
	assert.Equal(t, []any{kept}, column(p.ok(append(backfill, "--wait")...).lines(t), "taskId"))
	assert.Contains(t, p.run("get", "--wait", lost).notes, "FAILED, not_found")
	assert.Regexp(t, `not_found │ fetcher │ +1 `, p.ok("dlq", "list", "--by-cause").out)
	letter := p.ok("dlq", "list", "--code", "not_found", "--since", "1h", "--json").lines(t)[0]["id"].(string)
	assert.Regexp(t, `(?s)topic \S+doc-task, partition \d, offset \d.*Key +│ "`+lost+`.*docmesh-task-id`, p.ok("dlq", "show", letter).out)
	assert.Contains(t, p.ok("dlq", "show", "--raw", letter).out, p.prefix+"own/lost.txt")

	p.objects.Put(t, p.prefix+"own/lost.txt", []byte("Order: C-3"))
	assert.Equal(t, exitUsage, p.run("dlq", "replay").exit)
	assert.Contains(t, p.ok("dlq", "replay", "--all", "--dry-run").notes, "1 dead letter would be replayed")
	p.ok("dlq", "replay", letter)
	assert.Equal(t, "Order: C-3\n", p.ok("get", "--wait", lost).out)
	assert.Equal(t, []any{"resolved"}, column(p.ok("dlq", "list", "--state", "all", "--json").lines(t), "state"))
	assert.Equal(t, exitFailure, p.run("dlq", "discard", letter).exit)

	rule("Reference")
	pipetest.Await(t, "the gateway has the new rule", func() bool {
		return strings.Contains(p.ok("reprocess", "--outdated", "--dry-run").out, "number: A-1 → B-2")
	})
	pipetest.Await(t, "the writer has it too", func() bool {
		p.ok("reprocess", kept)
		return strings.Contains(p.ok("status", "--watch", kept).out, "B-2")
	})
	assert.Contains(t, p.ok("status", kept).out, "reused")

	rows, err := csv.NewReader(strings.NewReader(p.ok("export", "--all").out)).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, [][]string{
		{"task_id", "file", "biz_type", "status", "number", "ambiguous", "error_code", "error_message"},
		{unwanted, "'=unwanted.txt", "", "CANCELLED", "", "", "", ""},
		{kept, p.prefix + "own/=1+1.txt", "order", "SUCCESS", "B-2", "", "", ""},
		{lost, p.prefix + "own/lost.txt", "order", "SUCCESS", "C-3", "", "", ""},
	}, rows)
	assert.Equal(t, []any{kept, lost}, column(p.ok("export", "--biz-type", "order", "--format", "jsonl").lines(t), "taskId"))
	assert.True(t, strings.HasPrefix(p.ok("export", "--all", "--excel").out, "\uFEFFtask_id"))

	assert.Equal(t, exitUsage, p.run("delete", "--biz-type", "order").exit)
	assert.Contains(t, p.ok("delete", "--biz-type", "order", "--yes").notes, "2 tasks deleted")
	assert.Equal(t, outcome{exit: exitFailure, notes: "docmesh: there is no task \"" + kept + "\"\n"}, p.run("get", kept))
}

func TestTokensAreMadeUsedAndRevoked(t *testing.T) {
	p := setup(t)
	erp := strings.TrimSpace(p.ok("token", "create", "erp", "--scope", "submit", "--expires", "30d").out)
	assert.NotContains(t, p.ok("token", "list").out, erp)
	file := p.write("a.txt", "a")

	p.useToken(erp)
	p.ok("submit", "--batch", "may", file)
	assert.Contains(t, p.run("status").notes, "token erp lacks the scope read")
	p.useToken(secret)
	p.ok("token", "revoke", "erp")
	assert.Equal(t, []any{"RevokeToken", "CreateToken"}, column(p.ok("audit", "--json").lines(t), "method"))
	p.useToken(erp)
	assert.Equal(t, outcome{exit: exitFailure, notes: "docmesh: token erp was revoked: check DOCMESH_TOKEN\n"}, p.run("submit", file))
}
