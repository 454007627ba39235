package gateway

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/fields"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

func TestCancelEndsARunInItsPlaceInLine(t *testing.T) {
	f := setup(t)
	f.register(&docmeshv1.Task{TaskId: "first", OrderKey: "k"}, &docmeshv1.Task{TaskId: "second", OrderKey: "k"}, &docmeshv1.Task{TaskId: "free"})
	must(f.upload(f.ctx, &docmeshv1.UploadRequest{TaskId: "unfetched", OrderKey: "k"}, "file"))
	run := f.run("free")
	for _, id := range []string{"free", "second", "unfetched"} {
		require.Equal(t, http.StatusOK, f.http("POST", "/v1/tasks/"+id+"/cancel", "").code)
	}
	assert.Equal(t, []string{"free 1 CANCELLED"}, f.outcomes())
	assert.False(t, must(f.db.Store.Current(t.Context(), run)), "queued OCR jobs go by this")
	assert.Contains(t, f.timeline("free"), "1 operator cancel by bootstrap\n1 operator ended CANCELLED")

	f.finish("first", pagesOf("text"))
	assert.Equal(t, []string{"free 1 CANCELLED", "first 1 SUCCESS", "second 1 CANCELLED", "unfetched 1 CANCELLED"}, f.outcomes())
	assertRefused(t, second(f.tasks.CancelTasks(f.ctx, &docmeshv1.CancelTasksRequest{TaskId: "first"})), codes.FailedPrecondition, "skipped")
	assertRefused(t, second(f.tasks.CancelTasks(f.ctx, &docmeshv1.CancelTasksRequest{TaskId: "none"})), codes.NotFound, fault.NotFound)
}

func TestAMistypedRequestChangesNothing(t *testing.T) {
	f := setup(t)
	f.register(&docmeshv1.Task{TaskId: "a"})
	for _, request := range [][2]string{
		{"/v1/bulk/delete", ""}, {"/v1/bulk/delete", `{"filter": {}}`}, {"/v1/bulk/delete", `{"filter": {"batchId": ""}}`},
		{"/v1/bulk/delete", `{"filter": {"all": true, "batch": "x"}}`}, {"/v1/bulk/delete?dryRun=true", `{"filter": {"all": true}}`},
		{"/v1/tasks/a/cancel", `{"filter": {"all": true}}`}, {"/v1/bulk/replay", `{}`}, {"/v1/bulk/reprocess", `{"filter": {"all": true}, "rate": -1}`},
	} {
		assert.Equal(t, "invalid_request", f.http("POST", request[0], request[1]).reason(), request)
	}
	for _, inGBK := range []string{"/v1/search?q=%BA%CF%CD%AC", "/v1/tasks/%BA%CF"} {
		assert.Equal(t, "invalid_request", f.http("GET", inGBK, "").reason(), inGBK)
	}
	assert.Equal(t, http.StatusOK, f.http("DELETE", "/v1/tasks/a?dryRun=true", "").code)
	assert.Equal(t, http.StatusOK, f.http("POST", "/v1/tasks/a/cancel", `{"dryRun": true}`).code)
	assert.Equal(t, "PROCESSING", f.task("a").GetStatus())
}

// fromNewerClient gives a message a field that this build does not have.
func fromNewerClient[Message proto.Message](message Message) Message {
	message.ProtoReflect().SetUnknown(protowire.AppendString(protowire.AppendTag(nil, 999, protowire.BytesType), "a condition"))
	return message
}

func TestAConditionThatTheGatewayDoesNotKnowWidensNothing(t *testing.T) {
	f := setup(t)
	f.register(&docmeshv1.Task{TaskId: "a"})
	f.fail("a", fault.Corrupt)
	for _, err := range []error{
		second(f.letters.DiscardDeadLetters(f.ctx, &docmeshv1.DiscardDeadLettersRequest{Filter: fromNewerClient(&docmeshv1.LetterFilter{})})),
		second(f.tasks.ReprocessTasks(f.ctx, fromNewerClient(&docmeshv1.ReprocessTasksRequest{Filter: &docmeshv1.TaskFilter{All: true}}))),
		second(f.tasks.DeleteTasks(f.ctx, &docmeshv1.DeleteTasksRequest{Filter: fromNewerClient(&docmeshv1.TaskFilter{})})),
	} {
		assertRefused(t, err, codes.InvalidArgument, "invalid_request")
	}
	assert.Equal(t, []int{1, 1}, []int{f.count("doc_task WHERE status = 'FAILED'"), f.count("docmesh_dead_letter WHERE state = 'open'")})
}

func TestDeleteLeavesOnlyATombstone(t *testing.T) {
	f := setup(t)
	ctx, shelves, hash := t.Context(), f.deps.Cache, fmt.Sprintf("%x", sha256.Sum256([]byte("same content")))
	for _, id := range []string{"doomed", "twin"} {
		must(f.upload(f.ctx, &docmeshv1.UploadRequest{TaskId: id, FileName: id + "-name.txt"}, "same content"))
		must(f.db.Store.Verify(ctx, f.run(id), hash, 1))
		f.finish(id, pagesOf("same content"))
	}
	f.objects.Put(t, f.prefix+"own", []byte("own"))
	f.register(&docmeshv1.Task{TaskId: "own"})
	late, key := f.letterOf(f.run("own").Wire(), fault.Corrupt), f.task("doomed").GetStorageKey()
	for _, entry := range []string{hash, "other"} {
		shelves.Files.Put(ctx, entry, []byte("file"))
		shelves.Pages.Put(ctx, entry+"/version/[] 0 false", []byte("page"))
	}

	for _, id := range []string{"doomed", "own"} {
		require.Equal(t, http.StatusOK, f.http("DELETE", "/v1/tasks/"+id, "").code)
		for _, path := range []string{"", "/result", "/file"} {
			assert.Equal(t, http.StatusNotFound, f.http("GET", "/v1/tasks/"+id+path, "").code)
		}
	}
	assert.Equal(t, []string{"(none)", "own"}, []string{f.object(key), f.object(f.prefix + "own")})
	for entry, want := range map[string]bool{hash: false, "other": true} {
		_, hasFile := shelves.Files.Get(ctx, entry)
		_, hasPage := shelves.Pages.Get(ctx, entry+"/version/[] 0 false")
		assert.Equal(t, []bool{want, want}, []bool{hasFile, hasPage}, entry)
	}
	assert.Contains(t, f.outcomes(), "own 1 CANCELLED")
	assert.Equal(t, "same content\n", f.http("GET", "/v1/tasks/twin/result?format=text", "").body)
	assert.Equal(t, "same content", f.http("GET", "/v1/tasks/twin/file", "").body)

	f.register(&docmeshv1.Task{TaskId: "doomed", StorageKey: key})
	f.archive(late)
	assertRefused(t, second(f.upload(f.ctx, &docmeshv1.UploadRequest{TaskId: "doomed"}, "same content")), codes.AlreadyExists, fault.Conflict)
	for _, table := range []string{"doc_task", "docmesh_page", "docmesh_event", "docmesh_dead_letter", "docmesh_upload"} {
		assert.Zero(t, f.count(table+" WHERE task_id <> 'twin'"), table)
	}
	assert.Zero(t, f.count("docmesh_task t WHERE t::text LIKE '%doomed-name%'"))
	// Bytes show as hexadecimal digits, in which the name would not be seen.
	assert.Zero(t, f.count("docmesh_task WHERE task_id = 'doomed' AND (sent <> '' OR outline IS NOT NULL OR parse_result IS NOT NULL)"))
	assert.Equal(t, "(none)", f.object(key))
}

func TestReprocessKeepsTheOldResultUntilTheNewOneIsStored(t *testing.T) {
	dir := t.TempDir()
	setRule := func(label string) {
		rule := "fields:\n  number:\n    type: identifier\n    required: true\n    labels: [" + label + "]\n"
		require.NoError(t, os.WriteFile(filepath.Join(dir, "order.yaml"), []byte(rule), 0o600))
	}
	setRule("Order")
	f := setup(t, func(f *fixture) { f.deps.Rules = must(fields.Open(dir)) })
	require.NoError(t, f.db.Store.Announce(t.Context(), store.Parsers, "p1"))
	f.register(&docmeshv1.Task{TaskId: "both", BizType: "order"}, &docmeshv1.Task{TaskId: "one", BizType: "order"},
		&docmeshv1.Task{TaskId: "plain"}, &docmeshv1.Task{TaskId: "failed"}, &docmeshv1.Task{TaskId: "running"})
	both := pagesOf("Order: A-1\nReference: B-2")
	must(f.db.Store.Verify(t.Context(), f.run("both"), "hash", 1))
	must(f.db.Store.Verify(t.Context(), f.run("failed"), "hash", 1))
	f.finish("both", both)
	f.finish("one", pagesOf("Order: A-1"))
	f.finish("plain", pagesOf("text"))
	f.fail("failed", fault.Corrupt)
	reprocess := func(request *docmeshv1.ReprocessTasksRequest) map[string]string {
		changes := map[string]string{}
		for _, change := range must(f.tasks.ReprocessTasks(f.ctx, request)).GetTasks() {
			changes[change.GetTaskId()] = change.GetSkipped() + change.GetReread()
			for _, d := range change.GetDifferences() {
				changes[change.GetTaskId()] += fmt.Sprintf("%s %s>%s;", d.GetName(), d.GetBefore(), d.GetAfter())
			}
		}
		return changes
	}
	assert.Empty(t, reprocess(&docmeshv1.ReprocessTasksRequest{Outdated: true}))

	setRule("Reference")
	require.NoError(t, f.deps.Rules.Reload())
	assert.Equal(t, map[string]string{"both": "fields.number A-1>B-2;", "one": "fields.number A-1>;status SUCCESS>REJECTED;"},
		reprocess(&docmeshv1.ReprocessTasksRequest{Outdated: true, DryRun: true}))
	require.NoError(t, f.db.Store.Announce(t.Context(), store.Parsers, "p2"))
	const changed = "the parsers have changed"
	assert.Equal(t, map[string]string{"both": changed, "one": changed, "plain": changed, "failed": "it has no text yet", "running": "it is still running"},
		reprocess(&docmeshv1.ReprocessTasksRequest{Filter: &docmeshv1.TaskFilter{All: true}, DryRun: true}))
	assert.Zero(t, f.count("docmesh_retry")+f.count("docmesh_task WHERE run > 1"))

	reprocess(&docmeshv1.ReprocessTasksRequest{Filter: &docmeshv1.TaskFilter{TaskIds: []string{"both", "one", "failed"}}})
	number := func(id string) string {
		found := must(f.tasks.GetResult(f.ctx, &docmeshv1.GetResultRequest{TaskId: id})).GetResult()
		return fmt.Sprint(found.GetStatus(), " ", found.GetFields()["number"].GetValue(), " ", f.task(id).GetEnded(), " ", f.task(id).GetSha256())
	}
	assert.Equal(t, []string{"SUCCESS A-1 false hash", "PROCESSING  false "}, []string{number("both"), number("failed")})
	assert.Equal(t, 3, f.count("docmesh_retry JOIN docmesh_task USING (task_id, run) WHERE run = 2 AND record IS NULL AND bulk"))
	assert.Contains(t, f.timeline("both"), "2 operator reprocess by bootstrap")
	f.finish("both", both)
	f.fail("one", fault.NotFound)
	assert.Equal(t, []string{"SUCCESS B-2 true hash", "SUCCESS A-1 true "}, []string{number("both"), number("one")})
}

func TestALargeRequestGoesInPagesAtOneRate(t *testing.T) {
	f := setup(t)
	const total = 2*actionPage + 50
	f.register(numbered(total, func(id string) *docmeshv1.Task { return &docmeshv1.Task{TaskId: id, BatchId: "may"} })...)
	f.register(&docmeshv1.Task{TaskId: "other"})
	filter := &docmeshv1.TaskFilter{BatchId: "may"}
	var sizes []int
	for token := ""; len(sizes) == 0 || token != ""; {
		page := must(f.tasks.CancelTasks(f.ctx, &docmeshv1.CancelTasksRequest{Filter: filter, PageToken: token}))
		sizes, token = append(sizes, len(page.GetTasks())), page.GetNextPageToken()
	}
	assert.Equal(t, []int{actionPage, actionPage, 50}, sizes)
	assert.Equal(t, total, f.count("doc_task WHERE status = 'CANCELLED'"))

	for token, first := "", true; first || token != ""; first = false {
		token = must(f.tasks.ReprocessTasks(f.ctx, &docmeshv1.ReprocessTasksRequest{Filter: filter, Rate: 0.1, PageToken: token})).GetNextPageToken()
	}
	assert.Equal(t, total, f.count("docmesh_retry"))
	assert.InDelta(t, 10*(total-1), pipetest.Value[float64](t, f.db, `SELECT extract(epoch FROM max(due_at) - min(due_at)) FROM docmesh_retry`), 60)
}
