package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/fields"
	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m,
		// The S3 clients keep idle connections, and have no Close.
		goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"), goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"))
}

const bootstrapSecret = "the-bootstrap-secret"

// fixture is a gateway on real servers. No stage runs: a test plays them through the store, and so holds any state still.
type fixture struct {
	t       *testing.T
	config  Config
	deps    Deps
	db      pipetest.Database
	objects pipetest.Objects
	probes  []health.Dependency
	log     *lockedBuffer
	// prefix is for the test's own objects.
	prefix string
	offset int64

	address string
	stop    func()
	// ctx carries the bootstrap token.
	ctx     context.Context
	conn    *grpc.ClientConn
	tasks   docmeshv1.TaskServiceClient
	letters docmeshv1.DeadLetterServiceClient
	access  docmeshv1.AccessServiceClient
}

// setup starts a gateway, after tune has changed what it likes.
func setup(t *testing.T, tune ...func(*fixture)) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{t: t, config: DefaultConfig(), db: pipetest.Postgres(t), objects: pipetest.S3(t), prefix: pipetest.Name() + "/"}
	f.config.Listen, f.config.UploadPrefix, f.config.Timeout = "127.0.0.1:0", f.prefix+"uploads/", pipetest.Patience
	redis, err := cache.Open(pipetest.Redis(t), zerolog.Nop())
	require.NoError(t, err)
	t.Cleanup(redis.Close)
	rules, err := fields.Open("")
	require.NoError(t, err)
	f.deps = Deps{Store: f.db.Store, Bucket: f.objects.Bucket, Cache: redis, Rules: rules, Token: bootstrapSecret, MaxBytes: 4 << 20}
	for _, change := range tune {
		change(f)
	}
	if f.deps.Broker == nil {
		f.deps.Broker = pipetest.Kafka(t)
	}
	f.start()
	return f
}

// replica starts another gateway on the same data.
func (f *fixture) replica() *fixture {
	other := *f
	other.start()
	return &other
}

func (f *fixture) start() {
	t := f.t
	f.log = &lockedBuffer{}
	probing := health.DefaultConfig()
	probing.OutageInterval, probing.Timeout = 20*time.Millisecond, pipetest.Patience
	deps := f.deps
	deps.Log, deps.Health, deps.Ready = zerolog.New(f.log), health.NewMonitor(probing, zerolog.Nop(), f.probes...), func() {}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, deps.Health.Run(ctx)) })
	running.Go(func() { assert.NoError(t, Run(ctx, f.config, deps)) })
	f.stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(f.stop)
	pipetest.Await(t, "the gateway listens", func() bool {
		f.address = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(f.log.String())
		return f.address != "" && deps.Health.Cause() == nil
	})

	conn, err := grpc.NewClient("passthrough:///"+f.address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	f.conn = conn
	f.ctx = f.as(bootstrapSecret)
	f.tasks, f.letters, f.access = docmeshv1.NewTaskServiceClient(f.conn), docmeshv1.NewDeadLetterServiceClient(f.conn), docmeshv1.NewAccessServiceClient(f.conn)
}

func (f *fixture) as(secret string) context.Context {
	return metadata.AppendToOutgoingContext(f.t.Context(), "authorization", "Bearer "+secret)
}

type lockedBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// answer is an HTTP response, with its body decoded if it is a JSON object.
type answer struct {
	code   int
	header http.Header
	body   string
	json   map[string]any
}

func (a answer) reason() any {
	if streamed, ok := a.json["error"].(map[string]any); ok {
		a.json = streamed
	}
	if details, _ := a.json["details"].([]any); len(details) > 0 {
		return details[0].(map[string]any)["reason"]
	}
	return nil
}

// http sends a request with the bootstrap token. headers are names and values in turn.
func (f *fixture) http(method, path, body string, headers ...string) answer {
	f.t.Helper()
	return f.send(method, path, strings.NewReader(body), headers...)
}

func (f *fixture) send(method, path string, body io.Reader, headers ...string) answer {
	f.t.Helper()
	request, err := http.NewRequestWithContext(f.t.Context(), method, "http://"+f.address+path, body)
	require.NoError(f.t, err)
	request.Header.Set("Authorization", "Bearer "+bootstrapSecret)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(f.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(f.t, err)
	got := answer{code: response.StatusCode, header: response.Header, body: string(data)}
	_ = json.Unmarshal(data, &got.json)
	return got
}

// must returns a call's response, and fails the test with a panic if there is none.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func second[T any](_ T, err error) error { return err }

func assertRefused(t *testing.T, err error, code codes.Code, reason fault.Code) {
	t.Helper()
	assert.Equal(t, fmt.Sprint(code, " ", reason), fmt.Sprint(status.Code(err), " ", Reason(err)), "%v", err)
}

// register plays the fetcher for tasks whose storage key is their id, unless they have one.
func (f *fixture) register(tasks ...*docmeshv1.Task) {
	f.t.Helper()
	_, err := f.db.Store.Register(f.t.Context(), each(tasks, func(one *docmeshv1.Task) store.Arrival {
		if f.offset++; one.GetStorageKey() == "" {
			one.StorageKey = f.prefix + one.GetTaskId()
		}
		arrival := store.Arrival{Submission: store.Submission{Task: one, Sent: []byte("sent " + one.GetTaskId())}, Offset: f.offset}
		if one.GetOrderKey() != "" {
			arrival.OrderKey = []byte(one.GetOrderKey())
		}
		return arrival
	}))
	require.NoError(f.t, err)
}

func (f *fixture) run(id string) store.Run {
	f.t.Helper()
	return store.Run{TaskID: id, Number: f.task(id).GetRun()}
}

func pagesOf(texts ...string) *document.Document {
	doc := &document.Document{Type: "txt", Metadata: document.Metadata{PageCount: len(texts)}}
	for i, text := range texts {
		doc.Pages = append(doc.Pages, document.Page{Number: i + 1, Source: document.FromText, Text: text})
	}
	return doc
}

// finish plays the writer for a task's present run, with parsers of version p1 and the gateway's rules.
func (f *fixture) finish(id string, doc *document.Document) {
	f.t.Helper()
	found := f.deps.Rules.Extract(f.task(id).GetBizType(), doc)
	ended, summary := result.Summarise(doc, found.Fields, found.Rejection, result.Versions{Parser: "p1", Rules: found.Version})
	stored, err := f.db.Store.End(f.t.Context(), []store.Ending{{Run: f.run(id), Status: ended, Summary: summary, Document: doc, Actor: "writer"}})
	require.NoError(f.t, err)
	require.True(f.t, stored[0])
}

// letterOf is the dead letter of a run, or of a refused message if run is nil.
func (f *fixture) letterOf(run *docmeshv1.Run, code fault.Code) *docmeshv1.DeadLetter {
	f.offset++
	return &docmeshv1.DeadLetter{
		Run: run, TaskId: run.GetTaskId(), Stage: "fetcher", Attempts: 1, Failure: fault.New(code, "the cause").Wire(),
		Record: &docmeshv1.Record{Topic: f.deps.Broker.Config().Topics.Task, Offset: f.offset, Value: []byte("message of " + run.GetTaskId())},
	}
}

// fail plays the archiver for a task's present run.
func (f *fixture) fail(id string, code fault.Code) {
	f.t.Helper()
	f.archive(f.letterOf(f.run(id).Wire(), code))
}

func (f *fixture) archive(letters ...*docmeshv1.DeadLetter) {
	f.t.Helper()
	require.NoError(f.t, f.db.Store.Archive(f.t.Context(), letters))
}

func (f *fixture) task(id string) *docmeshv1.TaskStatus {
	f.t.Helper()
	response, err := f.tasks.GetTask(f.ctx, &docmeshv1.GetTaskRequest{TaskId: id})
	require.NoError(f.t, err)
	return response.GetTask()
}

func (f *fixture) timeline(id string) string {
	f.t.Helper()
	return strings.Join(each(f.task(id).GetTimeline(), func(e *docmeshv1.TimelineEvent) string {
		return fmt.Sprint(e.GetRun(), " ", e.GetActor(), " ", e.GetKind(), " ", e.GetDetail())
	}), "\n")
}

func (f *fixture) count(rows string) int {
	f.t.Helper()
	return pipetest.Value[int](f.t, f.db, "SELECT count(*) FROM "+rows)
}

// outcomes lists the outbox as "id run status".
func (f *fixture) outcomes() []string {
	f.t.Helper()
	return pipetest.Value[[]string](f.t, f.db, `
		SELECT ARRAY(SELECT concat_ws(' ', task_id, v ->> 'run', v ->> 'status')
		FROM docmesh_outbox, LATERAL (SELECT convert_from(value, 'UTF8')::jsonb AS v) AS decoded ORDER BY id)`)
}

// object returns an object's content, or "(none)".
func (f *fixture) object(key string) string {
	f.t.Helper()
	var content bytes.Buffer
	_, err := f.objects.Bucket.Download(f.t.Context(), key, 1<<30, &content)
	if fault.Is(err, fault.NotFound) {
		return "(none)"
	}
	require.NoError(f.t, err)
	return content.String()
}

// upload sends a file over gRPC, in pieces.
func (f *fixture) upload(ctx context.Context, options *docmeshv1.UploadRequest, pieces ...string) (*docmeshv1.UploadResponse, error) {
	stream, err := f.tasks.Upload(ctx)
	if err != nil {
		return nil, err
	}
	_ = stream.Send(options) // CloseAndRecv tells why a send failed.
	for _, piece := range pieces {
		_ = stream.Send(&docmeshv1.UploadRequest{Data: []byte(piece)})
	}
	return stream.CloseAndRecv()
}

func numbered(count int, like func(id string) *docmeshv1.Task) (tasks []*docmeshv1.Task) {
	for number := range count {
		tasks = append(tasks, like(fmt.Sprintf("t%04d", number)))
	}
	return tasks
}
