package gateway

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/pipetest"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// addPart plays the writer for one of the three units of a task's plan.
func (f *fixture) addPart(id string, unit int32, doc *document.Document) {
	part := &docmeshv1.Part{
		Run: f.run(id).Wire(), Plan: &docmeshv1.Plan{Id: "plan", Units: 3}, Unit: unit, Count: 1, Data: must(document.Pack(doc)), MadeAt: timestamppb.Now(),
	}
	if unit == 0 {
		part.ParserVersion = "p1"
	}
	must(f.db.Store.AddParts(f.t.Context(), []*docmeshv1.Part{part}))
}

func TestAWatchTellsWhereATaskIsAtEachStep(t *testing.T) {
	f := setup(t)
	const id = "a/b:合同 100%"
	f.register(&docmeshv1.Task{TaskId: "ahead", OrderKey: "k"}, &docmeshv1.Task{TaskId: id, OrderKey: "k"})
	watch := must(f.tasks.WatchTask(f.ctx, &docmeshv1.WatchTaskRequest{TaskId: id}))
	await := func(want string) *docmeshv1.TaskStatus {
		for {
			update, err := watch.Recv()
			require.NoError(t, err, "waiting for %s", want)
			p := update.GetTask().GetProgress()
			if fmt.Sprintf("%s %s %d/%d", update.GetTask().GetStatus(), p.GetWaitingFor(), p.GetOcrPagesDone(), p.GetOcrPages()) == want {
				return update.GetTask()
			}
		}
	}
	await("PROCESSING fetcher 0/0")
	must(f.db.Store.Verify(t.Context(), f.run(id), "hash", 1))
	await("PROCESSING classifier 0/0")

	scanned := pagesOf("", "", "", "text")
	for i := range 3 {
		scanned.Pages[i].Scans = []document.Scan{{Index: i}}
	}
	f.addPart(id, 0, scanned)
	await("PROCESSING ocr 0/3")
	f.addPart(id, 1, pagesOf("one", "two"))
	assert.Contains(t, await("PROCESSING ocr 2/3").GetProgress().GetDescription(), "2 of 3 pages")

	require.NoError(t, f.db.Store.Schedule(t.Context(), []*docmeshv1.Retry{{
		Run: f.run(id).Wire(), Record: &docmeshv1.Record{Topic: "doc-ocr"}, Stage: "ocr", DelayMs: time.Hour.Milliseconds(),
	}}))
	assert.WithinDuration(t, time.Now().Add(time.Hour), await("PROCESSING retry 2/3").GetProgress().GetRetryAt().AsTime(), pipetest.Patience)
	f.db.Exec(t, `DELETE FROM docmesh_retry`)
	f.addPart(id, 2, pagesOf("three"))
	await("PROCESSING writer 3/3")

	f.finish(id, pagesOf("secret until released"))
	assert.Equal(t, "ahead", await("PROCESSING order 0/0").GetProgress().GetBehindTaskId())
	held := f.http("GET", "/v1/tasks/"+url.PathEscape(id)+"/result", "")
	assert.Equal(t, http.StatusAccepted, held.code)
	assert.Equal(t, map[string]any{"taskId": id, "status": "PROCESSING"}, held.json)

	f.fail("ahead", fault.Corrupt)
	assert.True(t, await("SUCCESS  0/0").GetEnded())
	assert.ErrorIs(t, second(watch.Recv()), io.EOF)
	assert.Regexp(t, `(?s)fetcher registered.*fetcher fetched.*classifier classified.*ocr recognised.*ocr retry.*writer ended SUCCESS$`, f.timeline(id))
	assert.Equal(t, id, f.http("GET", "/v1/tasks/"+url.PathEscape(id), "").json["taskId"])
	assert.Contains(t, f.http("GET", "/v1/tasks/ahead/watch", "").body, `"corrupt"`)
}

func TestAWaitEndsWithItsTaskOrItsTimeOrTheGateway(t *testing.T) {
	f := setup(t)
	f.register(&docmeshv1.Task{TaskId: "a"}, &docmeshv1.Task{TaskId: "b"}, &docmeshv1.Task{TaskId: "gone"})
	start := time.Now()
	assert.Equal(t, "PROCESSING", f.http("GET", "/v1/tasks/a?wait=0.2s", "").json["status"])
	assert.Greater(t, time.Since(start), 200*time.Millisecond)
	assertRefused(t, second(f.tasks.GetTask(f.ctx, &docmeshv1.GetTaskRequest{TaskId: "none", Wait: durationpb.New(time.Hour)})), codes.NotFound, fault.NotFound)
	assert.Equal(t, http.StatusBadRequest, f.http("GET", "/v1/tasks/a%00", "").code)

	texts := make(chan string)
	go func() { texts <- f.http("GET", "/v1/tasks/a/result?wait=2m&format=text", "").body }()
	f.finish("a", pagesOf("done"))
	assert.Equal(t, "done\n", <-texts)

	must(f.tasks.DeleteTasks(f.ctx, &docmeshv1.DeleteTasksRequest{TaskId: "gone"}))
	waited := must(f.tasks.WaitTasks(f.ctx, &docmeshv1.WaitTasksRequest{TaskIds: []string{"a", "b", "gone", "none"}, Wait: durationpb.New(time.Hour)}))
	assert.Equal(t, []string{"a"}, each(waited.GetEnded(), (*docmeshv1.TaskStatus).GetTaskId))
	assert.Equal(t, []string{"gone"}, waited.GetDeletedTaskIds())

	watch := must(f.tasks.WatchTask(f.ctx, &docmeshv1.WatchTaskRequest{TaskId: "b"}))
	must(watch.Recv())
	f.stop()
	assertRefused(t, second(watch.Recv()), codes.Unavailable, "unavailable")
}

func TestListsFilterAndPage(t *testing.T) {
	f := setup(t)
	f.register(numbered(7, func(id string) *docmeshv1.Task { return &docmeshv1.Task{TaskId: id, BatchId: "may", BizType: "memo"} })...)
	between := time.Now().UTC().Format(time.RFC3339Nano)
	f.register(&docmeshv1.Task{TaskId: "late", FileName: "采购合同-B1024_%.pdf"})
	f.finish("t0001", pagesOf("text"))
	f.fail("t0002", fault.Corrupt)
	f.fail("t0003", fault.Encrypted)
	f.fail("t0004", fault.Encrypted)

	list := func(query string) (ids []string) {
		for token := ""; ; {
			got := f.http("GET", "/v1/tasks?pageSize=3&pageToken="+token+"&"+query, "")
			require.Equal(t, http.StatusOK, got.code, got.body)
			for _, one := range got.json["tasks"].([]any) {
				ids = append(ids, one.(map[string]any)["taskId"].(string))
			}
			if token = got.json["nextPageToken"].(string); token == "" {
				return ids
			}
		}
	}
	batch := []string{"t0006", "t0005", "t0004", "t0003", "t0002", "t0001", "t0000"}
	for query, want := range map[string][]string{
		"": slices.Concat([]string{"late"}, batch), "batchId=may": batch, "bizType=MEMO": batch, "until=" + between: batch,
		"since=" + between: {"late"}, "name=b1024_": {"late"}, "name=%25": {"late"}, "name=T0005": {"t0005"},
		"status=failed&status=SUCCESS": batch[2:6], "errorCode=corrupt": {"t0002"}, "parserVersion=p1": {"t0001"}, "batchId=june": nil,
	} {
		assert.Equal(t, want, list(query), query)
	}
	for _, query := range []string{"status=DONE", "pageToken=x", "batch=may", "since=yesterday"} {
		assert.Equal(t, "invalid_request", f.http("GET", "/v1/tasks?"+query, "").reason(), query)
	}

	f.db.Exec(t, `UPDATE docmesh_task SET sent_at = now() - interval '1 hour'`)
	counts := must(f.tasks.GetBatch(f.ctx, &docmeshv1.GetBatchRequest{BatchId: "may"}))
	assert.Equal(t, []string{"PROCESSING  3", "FAILED encrypted 2", "FAILED corrupt 1", "SUCCESS  1"}, each(counts.GetCounts(), func(c *docmeshv1.StatusCount) string {
		return fmt.Sprint(c.GetStatus(), " ", c.GetErrorCode(), " ", c.GetCount())
	}))
	assert.Equal(t, 45*time.Second, counts.GetTimeLeft().AsDuration(), "three are left, and four ended in a minute")
	assert.Equal(t, http.StatusNotFound, f.http("GET", "/v1/batches/june", "").code)
}
