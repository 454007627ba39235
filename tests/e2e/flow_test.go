package e2e

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/pipetest"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

func TestATaskAsUpstreamSystemsSendItGivesARowAndAnOutcome(t *testing.T) {
	p := setup(t)
	file, key := sample(t, "invoice.pdf"), p.prefix+"2024/05/17/采购 合同+1.pdf"
	hash := fmt.Sprintf("%x", sha256.Sum256(file))
	p.objects.Put(t, key, file)
	sent := fmt.Sprintf(`{"taskId": "task_202405170001", "bizType": "invoice", "docType": "docx", "storageKey": %q,
		"fileName": "采购合同-编号B1024.pdf", "fileSize": %d, "sha256": %q, "produceTime": 1715900000000, "tenant": {"id": 7}}`, key, len(file), hash)
	binary, err := proto.Marshal(&docmeshv1.Task{TaskId: "binary", StorageKey: key})
	require.NoError(t, err)
	topic := p.kafka.Config().Topics.Task
	p.publish(broker.Record{Topic: topic, Value: []byte(sent)}, broker.Record{Topic: topic, Value: binary})
	p.start(textStages...)

	assert.Equal(t, map[string]string{"task_202405170001": "SUCCESS", "binary": "SUCCESS"}, p.endings(2))
	row := pipetest.Value[map[string]any](t, p.db, `SELECT to_jsonb(doc_task) FROM doc_task WHERE task_id = 'task_202405170001'`)
	assert.Subset(t, row, map[string]any{
		"storage_key": key, "file_sha256": hash, "doc_type": "pdf", "retry_count": 0.0, "biz_type": "invoice",
		"file_name": "采购合同-编号B1024.pdf", "batch_id": nil, "error_code": nil,
	})
	assert.NotNil(t, row["finished_at"])
	assert.Equal(t, "318.00", pipetest.Value[string](t, p.db, `SELECT parse_result #>> '{fields,total,value}' FROM doc_task WHERE biz_type = 'invoice'`))
	assert.Contains(t, p.text("binary"), "Recycled copy paper")
	assert.Equal(t, sent, string(pipetest.Value[[]byte](t, p.db, `SELECT sent FROM docmesh_task WHERE biz_type = 'invoice'`)))
	for _, record := range p.done.Records() {
		assert.JSONEq(t, fmt.Sprintf(`{"taskId": %q, "run": 1, "status": "SUCCESS"}`, record.Key), string(record.Value))
	}
	assert.Regexp(t, `(?s)^fetcher registered.*fetcher fetched.*classifier classified pdf.*writer ended SUCCESS\n$`, p.timeline("binary"))
}

func archive(t *testing.T, members ...[]byte) []byte {
	t.Helper()
	var file bytes.Buffer
	zipper := zip.NewWriter(&file)
	for i, data := range members {
		member, err := zipper.Create(fmt.Sprint("member", i))
		require.NoError(t, err)
		_, err = member.Write(data)
		require.NoError(t, err)
	}
	require.NoError(t, zipper.Close())
	return file.Bytes()
}

func TestScansFanOutOverTheReplicasAndJoinInOrder(t *testing.T) {
	p := setup(t)
	p.settings.Classifier.JobPages, p.settings.Classifier.BulkPages, p.settings.Redis.Files = 1, 2, 0
	var downloads atomic.Int32
	p.intercept.Store(new(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/long") && r.Header.Get("Range") == "" {
			downloads.Add(1)
		}
		return false
	}))
	file := archive(t, sample(t, "scan-zh.jpg"), sample(t, "mixed.pdf"), sample(t, "scan-en.png"))
	p.submit("long", file, nil)
	p.start(append(textStages, "ocr")...)

	require.Equal(t, map[string]string{"long": "SUCCESS"}, p.endings(1))
	assert.Regexp(t, `(?s)纸质单据应当完整扫描.*reached the warehouse.*以上货物已清点完毕.*annual stocktaking`, p.text("long"))
	assert.Equal(t, []string{"ocr", "text", "ocr", "ocr"}, pipetest.Value[[]string](t, p.db, `SELECT array_agg(source ORDER BY number) FROM doc_page`))
	assert.Contains(t, pipetest.Value[string](t, p.db, `SELECT parse_result ->> 'engine' FROM doc_task`), "pp-ocr")
	assert.Len(t, pipetest.Follow(t, p.kafka.Config().Topics.OCRBulk).Await(t, 3), 3)
	assert.EqualValues(t, 3, downloads.Load(), "once each for the fetcher, the classifier and OCR")
	assert.Zero(t, p.count("docmesh_part"))

	p.submit("again", file, task{"bizType": "invoice"})
	p.outcomes(2)
	assert.Contains(t, p.timeline("again"), "reused")
	assert.Equal(t, p.text("long"), p.text("again"))

	// Another extension rules out the finished parse, which leaves the recognised pages.
	p.submit("renamed", file, task{"fileName": "a.zip"})
	p.outcomes(3)
	assert.Equal(t, 3, strings.Count(p.timeline("renamed"), "from the cache: 1"))
	assert.Equal(t, p.text("long"), p.text("renamed"))
}

func TestALargeResultTravelsInBoundedParts(t *testing.T) {
	p := setup(t)
	var file strings.Builder
	for file.Len() < 4<<20 {
		fmt.Fprintln(&file, rand.Text(), rand.Text())
	}
	p.submit("large", []byte(file.String()), nil)
	p.start(textStages...)

	require.Equal(t, map[string]string{"large": "SUCCESS"}, p.endings(1))
	assert.True(t, strings.Join(strings.Fields(file.String()), " ") == strings.Join(strings.Fields(p.text("large")), " "), "the text differs") //nolint:testifylint // A diff would be megabytes.
	for _, record := range pipetest.Follow(t, p.kafka.Config().Topics.Parsed).Await(t, 4) {
		assert.Less(t, record.Size(), 600<<10)
	}
}

func TestBadFilesFailAndBadMessagesAreArchivedWhileTheRestFlowOn(t *testing.T) {
	p := setup(t)
	p.settings.Reader.Limits.Bytes = 1 << 20
	p.submit("truncated", sample(t, "invoice.pdf")[:600], nil)
	p.submit("empty", nil, nil)
	p.submit("huge", make([]byte, 1<<20+1), nil)
	p.submit("wrong hash", note("x"), task{"sha256": strings.Repeat("AB", 32)})
	p.submit("wrong size", note("x"), task{"fileSize": 1})
	p.publish(p.record("missing", nil))
	p.submit("good", note("good"), task{"orderKey": "k"})
	p.publish(p.record("good", task{"orderKey": "k"}), p.record("good", task{"orderKey": "k", "storageKey": "another"}))
	p.publish(p.record("newer", task{"version": 2}), p.record("url", task{"storageKey": "http://127.0.0.1:1/a"}), p.record(strings.Repeat("x", 65), nil))
	topics := p.kafka.Config().Topics
	for _, topic := range []string{topics.Task, topics.Fetched, topics.Parsed, topics.Retry, topics.DLQ} {
		p.publish(broker.Record{Topic: topic, Value: []byte("\xff\x00 not a message")}, broker.Record{Topic: topic})
	}
	p.start(textStages...)

	assert.Equal(t, map[string]string{
		"good": "SUCCESS", "truncated": "FAILED corrupt", "empty": "FAILED empty", "huge": "FAILED too_large", "missing": "FAILED not_found",
		"wrong hash": "FAILED checksum_mismatch", "wrong size": "FAILED checksum_mismatch",
	}, p.endings(7))
	p.awaitDrained()
	assert.Equal(t, map[string]int{
		"classifier corrupt": 1, "classifier empty": 1, "fetcher too_large": 1, "fetcher not_found": 1, "fetcher checksum_mismatch": 2,
		"fetcher conflict": 1, "fetcher invalid_task": 5, "classifier invalid_task": 2, "writer invalid_task": 2,
		"retry-scheduler invalid_task": 2, "dlq-archiver invalid_task": 2,
	}, pipetest.Value[map[string]int](t, p.db, `
		SELECT jsonb_object_agg(cause, count) FROM (SELECT stage || ' ' || code AS cause, count(*) FROM docmesh_dead_letter GROUP BY 1) AS c`))
	assert.Len(t, p.done.Records(), 7)
}

func TestABrokenRuleRejectsAndKeepsTheText(t *testing.T) {
	p := setup(t)
	p.settings.Rules = t.TempDir()
	rule := "fields:\n  order_number:\n    type: identifier\n    labels: [Order number]\n    required: true\n"
	require.NoError(t, os.WriteFile(filepath.Join(p.settings.Rules, "order.yaml"), []byte(rule), 0o600))
	p.submit("with", []byte("Order number: A-1024"), task{"bizType": "order"})
	p.submit("without", note("without"), task{"bizType": "order"})
	p.start(textStages...)

	assert.Equal(t, map[string]string{"with": "SUCCESS", "without": "REJECTED rule_failed"}, p.endings(2))
	assert.Equal(t, string(note("without")), p.text("without"))
	assert.Zero(t, p.count("docmesh_dead_letter"))
}

func TestASourceThatChangesMidwayFailsItsTask(t *testing.T) {
	p := setup(t)
	p.settings.Redis.Files = 0
	p.submitNotes("a")
	p.start("fetcher")
	p.awaitCount("doc_task WHERE file_sha256 IS NOT NULL", 1)
	p.objects.Put(t, p.prefix+"a", note("b"))
	p.start(textStages[1:]...)
	assert.Equal(t, map[string]string{"a": "FAILED checksum_mismatch"}, p.endings(1))
}

func TestAnOrderKeyIsKeptThroughRetriesFailuresAndTheOCRBypass(t *testing.T) {
	p := setup(t)
	var failures atomic.Int32
	p.failReads(func(path string) bool { return strings.HasSuffix(path, "/2 flaky") && failures.Add(1) <= 4 })
	ordered := task{"orderKey": "customer"}
	p.submit("1 scan", sample(t, "scan-en.png"), ordered)
	p.submit("2 flaky", note("2"), ordered)
	p.submit("3 empty", nil, ordered)
	p.objects.Put(t, p.prefix+"4 by record key", note("4"))
	keyed := p.record("4 by record key", nil)
	keyed.Key = []byte("customer")
	p.publish(keyed)
	p.submit("other", note("other"), task{"orderKey": "another customer"})
	stop := p.start(textStages...)

	p.awaitCount("docmesh_task WHERE held_status IS NOT NULL", 3)
	assert.Equal(t, "other", p.outcomes(1)[0].TaskID)
	assert.Equal(t, 4, p.count("doc_task WHERE status = 'PROCESSING' AND parse_result IS NULL AND error_code IS NULL"))
	assert.Empty(t, p.text("2 flaky"))
	p.awaitCount("docmesh_outbox", 0) // An outcome that is not cleared yet would be sent again.
	stop()

	p.start(append(textStages, "ocr")...)
	var order []string
	for _, event := range p.outcomes(5)[1:] {
		order = append(order, event.TaskID)
	}
	want := []string{"1 scan", "2 flaky", "3 empty", "4 by record key"}
	assert.Equal(t, want, order)
	assert.Equal(t, want, pipetest.Value[[]string](t, p.db, `SELECT array_agg(task_id ORDER BY finished_at) FROM doc_task WHERE task_id <> 'other'`))
	assert.Equal(t, "customer", string(p.done.Records()[4].Key))
	assert.Equal(t, "FAILED empty", p.endings(5)["3 empty"])
}
