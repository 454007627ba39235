package gateway

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/libs/task"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// form builds a multipart body of names and values in turn. A name with a dot is a file's.
func form(parts ...string) (body, contentType string) {
	var buffer bytes.Buffer
	writer := multipart.NewWriter(&buffer)
	for i := 0; i < len(parts); i += 2 {
		if strings.Contains(parts[i], ".") {
			must(io.WriteString(must(writer.CreateFormFile("file", parts[i])), parts[i+1]))
		} else {
			must(0, writer.WriteField(parts[i], parts[i+1]))
		}
	}
	must(0, writer.Close())
	return buffer.String(), writer.FormDataContentType()
}

func TestAnAcceptedUploadIsInTheBucketAndInKafka(t *testing.T) {
	f := setup(t)
	sent := pipetest.Follow(t, f.deps.Broker.Config().Topics.Task)
	const trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	large := strings.Repeat("0123456789", spoolMemory/8)
	must(f.upload(f.ctx, &docmeshv1.UploadRequest{TaskId: "pieces", OrderKey: "customer", Data: []byte("first ")}, large, "", " last"))

	// curl calls any --data-binary a form.
	raw := f.http("POST", "/v1/documents?bizType=invoice&batch_id=may", "a=b&c", "Content-Type", "application/x-www-form-urlencoded",
		"Content-Disposition", `attachment; filename="raw.txt"`, "traceparent", trace, "tracestate", "acme=1")
	require.Equal(t, http.StatusOK, raw.code, raw.body)
	generated := raw.json["taskId"].(string)
	assert.Equal(t, "/v1/tasks/"+generated, raw.header.Get("Location"))

	body, contentType := form("taskId", "form", "采购合同.txt", "in a form", "bizType", "contract")
	require.Equal(t, http.StatusOK, f.http("POST", "/v1/documents", body, "Content-Type", contentType).code)

	got := map[string]string{}
	for _, record := range sent.Await(t, 3) {
		one, err := task.Decode(record.Key, record.Value)
		require.NoError(t, err)
		content := f.object(one.GetStorageKey())
		assert.Equal(t, fmt.Sprintf("%x %d", sha256.Sum256([]byte(content)), len(content)), fmt.Sprint(one.GetSha256(), " ", one.GetFileSize()))
		assert.Equal(t, "NEW", f.task(one.GetTaskId()).GetStatus())
		got[string(record.Key)] = strings.Join([]string{one.GetFileName(), one.GetBizType(), one.GetBatchId(), strings.Replace(content, large, "…", 1)}, "|")
		if one.GetTaskId() == generated {
			assert.Contains(t, record.Headers.Get(broker.TraceParentHeader), trace[:35])
			assert.Equal(t, "acme=1", record.Headers.Get(broker.TraceStateHeader))
		}
	}
	assert.Equal(t, map[string]string{
		"customer": "|||first … last", generated: "raw.txt|invoice|may|a=b&c", "form": "采购合同.txt|contract||in a form",
	}, got)
}

func TestAnIDMakesAnUploadSafeToRepeat(t *testing.T) {
	f := setup(t)
	send := func(id, content string) (*docmeshv1.UploadResponse, error) {
		return f.upload(f.ctx, &docmeshv1.UploadRequest{TaskId: id}, content)
	}
	assert.False(t, must(send("a", "one")).GetDuplicate())
	f.finish("a", pagesOf("one"))
	again := must(send("a", "one"))
	assert.True(t, again.GetDuplicate())
	assert.Equal(t, "SUCCESS", again.GetStatus())
	assertRefused(t, second(send("a", "two")), codes.AlreadyExists, fault.Conflict)
	assert.Equal(t, "one", f.object(f.task("a").GetStorageKey()))
	assert.Equal(t, 1, f.count("docmesh_upload"))
	assert.Len(t, pipetest.Follow(t, f.deps.Broker.Config().Topics.Task).Await(t, 1), 1)

	var (
		rivals  sync.WaitGroup
		mu      sync.Mutex
		winners []string
	)
	for _, content := range []string{"1", "2", "3", "4", "5", "6"} {
		rivals.Go(func() {
			if _, err := send("raced", content); Reason(err) != fault.Conflict && assert.NoError(t, err) {
				mu.Lock()
				defer mu.Unlock()
				winners = append(winners, content)
			}
		})
	}
	rivals.Wait()
	assert.Equal(t, []string{f.object(f.task("raced").GetStorageKey())}, winners)
}

func TestABadUploadIsRefusedAndLeavesNothing(t *testing.T) {
	f := setup(t, func(f *fixture) { f.deps.MaxBytes = 10 })
	assertRefused(t, second(f.upload(f.ctx, &docmeshv1.UploadRequest{}, "123456", "78901")), codes.ResourceExhausted, fault.TooLarge)
	assertRefused(t, second(f.upload(f.ctx, &docmeshv1.UploadRequest{FileSize: 3}, "12")), codes.InvalidArgument, fault.ChecksumMismatch)

	t.Run("a stated size is refused before any byte", func(t *testing.T) {
		stream := must(f.tasks.Upload(f.ctx))
		require.NoError(t, stream.Send(&docmeshv1.UploadRequest{FileSize: 11}))
		assertRefused(t, stream.RecvMsg(&docmeshv1.UploadResponse{}), codes.ResourceExhausted, fault.TooLarge)

		request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+f.address+uploadPath, iotest.ErrReader(errors.New("the body was asked for"))))
		request.ContentLength, request.Close = 1<<30, true
		request.Header = http.Header{"Expect": {"100-continue"}, "Authorization": {"Bearer " + bootstrapSecret}}
		response, err := (&http.Transport{ExpectContinueTimeout: pipetest.Patience}).RoundTrip(request)
		require.NoError(t, err)
		defer response.Body.Close()
		assert.Equal(t, http.StatusRequestEntityTooLarge, response.StatusCode)
	})

	assert.Equal(t, http.StatusRequestEntityTooLarge, f.send("POST", uploadPath, io.MultiReader(strings.NewReader("chunked, and too long"))).code)
	for query, reason := range map[string]string{
		"biztype=invoice": "invalid_request", "bizType=%00": "invalid_task", "taskId=" + strings.Repeat("x", 65): "invalid_task",
		"sha256=" + strings.Repeat("0", 64): "checksum_mismatch", "bizType=%zz": "invalid_request",
		"priority=blk": "invalid_task", "taskId=.": "invalid_task", "taskId=..": "invalid_task", "batchId=..": "invalid_task",
	} {
		got := f.http("POST", uploadPath+"?"+query, "file")
		assert.Equal(t, []any{http.StatusBadRequest, reason}, []any{got.code, got.reason()}, query)
	}
	for message, parts := range map[string][]string{
		"no file": {"bizType", "a"}, "more than one": {"a.txt", "1", "b.txt", "2"}, "no parameter": {"a.txt", "1", "colour", "red"},
	} {
		body, contentType := form(parts...)
		assert.Contains(t, f.http("POST", uploadPath, body, "Content-Type", contentType).body, message)
	}
	body, contentType := form("a.txt", "12345")
	brokenOff, _, _ := strings.Cut(body, "345")
	assert.Contains(t, f.http("POST", uploadPath, brokenOff, "Content-Type", contentType).body, "nothing was accepted")

	assert.Zero(t, f.count("docmesh_task")+f.count("docmesh_upload"))
	assert.Equal(t, http.StatusOK, f.http("POST", uploadPath, "just fits!").code)
}

func TestASilentSenderLosesItsPlace(t *testing.T) {
	f := setup(t, func(f *fixture) { f.config.Transfers, f.config.Timeout = 1, 3*time.Second })
	probe := func() error { return second(f.upload(f.ctx, &docmeshv1.UploadRequest{FileSize: 2}, "1")) }
	var silent docmeshv1.TaskService_UploadClient
	pipetest.Await(t, "the only place is taken", func() bool {
		silent = must(f.tasks.Upload(f.ctx))
		_ = silent.Send(&docmeshv1.UploadRequest{Data: []byte("a start")})
		return Reason(probe()) == "rate_limited"
	})
	require.Error(t, silent.RecvMsg(&docmeshv1.UploadResponse{}))
	pipetest.Await(t, "the place is free", func() bool { return Reason(probe()) == fault.ChecksumMismatch })
	assert.Zero(t, f.count("docmesh_task"))
}

func TestATaskThatKafkaHasNotAcknowledgedIsNotAccepted(t *testing.T) {
	f := setup(t, func(f *fixture) {
		link := pipetest.NewLink(t, "")
		link.Cut()
		config := broker.DefaultConfig()
		config.Brokers = link.Address()
		f.deps.Broker, f.config.Timeout = must(broker.Open(config)), 2*time.Second
		t.Cleanup(f.deps.Broker.Close)
	})
	var got answer
	pipetest.Await(t, "PostgreSQL answers within the short time-out", func() bool {
		got = f.http("POST", "/v1/tasks", `{"taskId": "a", "storageKey": "a.pdf"}`)
		return got.reason() != "unavailable"
	})
	assert.Equal(t, []any{http.StatusServiceUnavailable, "unacknowledged", "1"}, []any{got.code, got.reason(), got.header.Get("Retry-After")})
	assert.Zero(t, f.count("docmesh_task"))
}

func TestAnOutageIsNamedWithoutItsSecrets(t *testing.T) {
	var (
		link   *pipetest.Link
		broken atomic.Bool
	)
	f := setup(t, func(f *fixture) {
		config := f.db.Config
		_, rest, _ := strings.Cut(config.URL, "@")
		server, _, _ := strings.Cut(rest, "/")
		link = pipetest.NewLink(t, server)
		config.URL = strings.Replace(config.URL, server, link.Address(), 1)
		f.deps.Store = must(store.Open(config))
		t.Cleanup(f.deps.Store.Close)
		f.probes = []health.Dependency{{Name: "PostgreSQL", Probe: func(ctx context.Context) error {
			if !broken.Load() {
				return nil
			}
			return f.deps.Store.Probe(ctx)
		}}}
	})
	serving := func() healthv1.HealthCheckResponse_ServingStatus {
		return must(healthv1.NewHealthClient(f.conn).Check(t.Context(), &healthv1.HealthCheckRequest{})).GetStatus()
	}
	assert.Equal(t, healthv1.HealthCheckResponse_SERVING, serving())
	link.Cut()
	broken.Store(true)

	assert.Equal(t, http.StatusServiceUnavailable, f.http("GET", "/v1/tasks/a", "").code)
	pipetest.Await(t, "the outage shows", func() bool { return serving() == healthv1.HealthCheckResponse_NOT_SERVING })
	for _, got := range []answer{f.http("GET", "/v1/tasks/a", ""), f.http("POST", uploadPath, "file"), f.http("GET", "/readyz", "")} {
		assert.Equal(t, http.StatusServiceUnavailable, got.code)
		assert.Contains(t, got.body, "cannot use PostgreSQL")
		assert.NotContains(t, got.body, "127.0.0.1")
	}
	assert.Equal(t, http.StatusOK, f.http("GET", "/healthz", "").code)
	password := strings.FieldsFunc(f.db.Config.URL, func(r rune) bool { return r == ':' || r == '@' })[2]
	assert.NotContains(t, f.log.String(), password)

	link.Mend()
	pipetest.Await(t, "uploads are accepted again", func() bool { return f.http("POST", uploadPath, "file").code == http.StatusOK })
}

func TestRetentionRemovesOnlyUploadedCopiesThatAreNoLongerNeeded(t *testing.T) {
	f := setup(t, func(f *fixture) { f.config.SweepInterval = 20 * time.Millisecond })
	keys := map[string]string{"own": f.prefix + "own", "unclaimed": f.config.UploadPrefix + "unclaimed"}
	for _, id := range []string{"old", "recent", "running", "failed"} {
		must(f.upload(f.ctx, &docmeshv1.UploadRequest{TaskId: id}, id))
		keys[id] = f.task(id).GetStorageKey()
	}
	f.objects.Put(t, keys["own"], []byte("own"))
	f.objects.Put(t, keys["unclaimed"], []byte("unclaimed"))
	require.NoError(t, f.db.Store.NoteUpload(t.Context(), keys["unclaimed"], "never acknowledged"))
	f.register(&docmeshv1.Task{TaskId: "own"})
	for _, id := range []string{"old", "recent", "own"} {
		f.finish(id, pagesOf(id))
	}
	f.fail("failed", fault.Corrupt)
	f.db.Exec(t, `UPDATE docmesh_task SET finished_at = finished_at - interval '2 days' WHERE task_id <> 'recent'`)
	f.db.Exec(t, `UPDATE docmesh_upload SET created_at = now() - interval '30 days'`)

	pipetest.Await(t, "the unclaimed copy goes", func() bool { return f.count("docmesh_upload") <= 4 })
	assert.Equal(t, "old", f.object(keys["old"]), "the default keeps it")

	f.stop()
	f.config.UploadRetention = 24 * time.Hour
	f.start()
	pipetest.Await(t, "the old copy goes", func() bool { return f.count("docmesh_upload") <= 3 })
	for id, key := range keys {
		if id == "old" || id == "unclaimed" {
			id = "(none)"
		}
		assert.Equal(t, id, f.object(key))
	}
	assert.Equal(t, "SUCCESS", f.task("old").GetStatus())
}
