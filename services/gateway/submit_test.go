package gateway

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc/codes"

	"github.com/docmesh/docmesh/libs/pipetest"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

func describeReceipts(receipts []*docmeshv1.Receipt) []string {
	return each(receipts, func(r *docmeshv1.Receipt) string {
		return fmt.Sprint(r.GetStatus(), r.GetError().GetCode(), " ", r.GetDuplicate())
	})
}

func TestSubmittingByKeyIsSafeToRepeat(t *testing.T) {
	f := setup(t)
	const upstream = `{"taskId": "a", "bizType": "contract", "docType": "pdf", "storageKey": "2024/a.pdf", "fileSize": 5, "produceTime": 1715900000000}`
	assert.JSONEq(t, `{"taskId": "a", "status": "NEW", "duplicate": false}`, f.http("POST", "/v1/tasks", upstream).body)
	assert.JSONEq(t, `{"taskId": "a", "status": "NEW", "duplicate": true}`, f.http("POST", "/v1/tasks", upstream).body)
	assert.Equal(t, http.StatusConflict, f.http("POST", "/v1/tasks", `{"taskId": "a", "storageKey": "other"}`).code)
	assert.Equal(t, "invalid_task", f.http("POST", "/v1/tasks", "").reason())
	assert.Contains(t, f.http("POST", "/v1/tasks", `{"taskId": "d", "storageKey": "d", "priority": "blk"}`).body, `want \"bulk\", or none`)

	bulk := must(f.tasks.SubmitTasks(f.ctx, &docmeshv1.SubmitTasksRequest{Tasks: []*docmeshv1.Task{
		{TaskId: "a", StorageKey: "2024/a.pdf"}, {TaskId: "b", StorageKey: "b"}, {TaskId: "b", StorageKey: "b"}, {TaskId: "b", StorageKey: "c"},
		{TaskId: "no key"}, {TaskId: "nul\x00", StorageKey: "x"}, {TaskId: "borrowed", StorageKey: f.config.UploadPrefix + "x"}, {TaskId: "c", StorageKey: "b"},
	}}))
	assert.Equal(t, []string{
		"NEW true", "NEW false", "NEW true", "conflict false", "invalid_task false", "invalid_task false", "invalid_task false", "NEW false",
	}, describeReceipts(bulk.GetReceipts()))
	assert.Len(t, pipetest.Follow(t, f.deps.Broker.Config().Topics.Task).Await(t, 3), 3)
	assert.Equal(t, []string{"c", "a"}, must(f.tasks.FindAccepted(f.ctx, &docmeshv1.FindAcceptedRequest{TaskIds: []string{"c", "no key", "a"}})).GetTaskIds())

	many := numbered(MaxItems+1, func(id string) *docmeshv1.Task { return &docmeshv1.Task{TaskId: id, StorageKey: id} })
	assertRefused(t, second(f.tasks.SubmitTasks(f.ctx, &docmeshv1.SubmitTasksRequest{Tasks: many})), codes.InvalidArgument, "invalid_request")
	must(f.tasks.SubmitTasks(f.ctx, &docmeshv1.SubmitTasksRequest{Tasks: many[1:]}))
	assert.Equal(t, 3+MaxItems, f.count("doc_task WHERE status = 'NEW'"))
}

func TestAPrefixIsSubmittedOnceAndAgainWhereItHasChanged(t *testing.T) {
	f := setup(t)
	for _, key := range []string{"a.txt", "deep/发票 1.txt"} {
		f.objects.Put(t, f.prefix+key, []byte(key))
	}
	must(f.upload(f.ctx, &docmeshv1.UploadRequest{}, "an uploaded copy lies under the prefix too"))
	submit := func() []string {
		page := must(f.tasks.SubmitPrefix(f.ctx, &docmeshv1.SubmitPrefixRequest{Prefix: f.prefix, BatchId: "backfill", Priority: "bulk"}))
		assert.Empty(t, page.GetNextPageToken())
		return describeReceipts(page.GetReceipts())
	}
	assert.Equal(t, []string{"NEW false", "NEW false"}, submit())
	f.objects.Put(t, f.prefix+"a.txt", []byte("changed"))
	assert.Equal(t, []string{"NEW false", "NEW true"}, submit())
	assert.Equal(t, 3, f.count("docmesh_task WHERE batch_id = 'backfill' AND bulk"))
	assertRefused(t, second(f.tasks.SubmitPrefix(f.ctx, &docmeshv1.SubmitPrefixRequest{Prefix: f.prefix})), codes.InvalidArgument, "invalid_request")
}
