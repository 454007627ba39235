package stage_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/stage"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/libs/telemetry"
)

func TestMain(m *testing.M) {
	if settings := os.Getenv(doomedVariable); settings != "" {
		runDoomed(settings)
	}
	if _, err := telemetry.StartTracing(context.Background(), "test", zerolog.Nop()); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

type (
	message = stage.Message[string]
	handler = stage.Handler[string]
)

// rig runs replicas of a stage that reads the task topic, where each record's value is its task's id.
type rig struct {
	t      *testing.T
	kafka  *broker.Client
	db     pipetest.Database
	redis  cache.Config
	config stage.Config
	deps   stage.Deps

	subscription broker.Subscription
	// down makes the probe fail.
	down   atomic.Bool
	probes atomic.Int32
	log    logLines
}

func setup(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{t: t, kafka: pipetest.Kafka(t), db: pipetest.Postgres(t), redis: pipetest.Redis(t), config: usualConfig()}
	r.deps, r.subscription = usualDeps(r.kafka, r.db.Store), r.kafka.Config().Route().Fetcher
	return r
}

func usualConfig() stage.Config {
	return stage.Config{Workers: 4, Batch: 1, MaxMessages: 100, MaxBytes: 64 << 20, Deadline: 10 * time.Minute}
}

func usualDeps(kafka *broker.Client, database *store.Store) stage.Deps {
	deps := stage.Deps{Consumer: stage.DefaultConsumerConfig(), Policy: stage.DefaultPolicy(), Broker: kafka, Store: database, Ready: func() {}}
	deps.Consumer.CommitInterval, deps.Consumer.FetchWait = 20*time.Millisecond, 50*time.Millisecond
	deps.Policy.Delays = []time.Duration{time.Millisecond, time.Millisecond, time.Millisecond}
	return deps
}

func decodeID(m *message) error {
	if strings.HasPrefix(string(m.Record.Value), "garbage") {
		return errors.New("not an id")
	}
	m.Body = strings.TrimSpace(string(m.Record.Value))
	m.TaskID, m.Run = m.Body, store.Run{TaskID: m.Body, Number: 1}
	return nil
}

func each(handle func(context.Context, *message) error) handler {
	return handler{Handle: stage.Each(func(ctx context.Context, m *message) stage.Result { return stage.Result{Err: handle(ctx, m)} })}
}

func runStage(ctx context.Context, deps stage.Deps, redis cache.Config, subscription broker.Subscription, config stage.Config, h handler, probe func(context.Context) error) error {
	var err error
	if deps.Cache, err = cache.Open(redis, deps.Log); err != nil {
		return err
	}
	defer deps.Cache.Close()
	probing := health.DefaultConfig()
	probing.OutageInterval = 20 * time.Millisecond
	deps.Health = health.NewMonitor(probing, deps.Log, health.Dependency{Name: "the store", Probe: probe})
	if deps.Metrics == nil {
		deps.Metrics = prometheus.NewRegistry()
	}
	deps.Health.ExportMetrics(deps.Metrics)

	monitoring, stop := context.WithCancel(context.WithoutCancel(ctx))
	var monitor sync.WaitGroup
	defer monitor.Wait()
	defer stop()
	monitor.Go(func() { _ = deps.Health.Run(monitoring) })
	h.Decode, deps.Alone = decodeID, &sync.RWMutex{}
	return stage.Run(ctx, deps, subscription, config, h)
}

// start runs a replica, and returns a function that stops it in order.
func (r *rig) start(h handler) (stop func()) {
	deps := r.deps
	deps.Log = zerolog.New(&r.log).Level(zerolog.InfoLevel)
	ctx, cancel := context.WithCancel(context.Background())
	var replica sync.WaitGroup
	replica.Go(func() {
		assert.NoError(r.t, runStage(ctx, deps, r.redis, r.subscription, r.config, h, func(context.Context) error {
			if r.probes.Add(1); r.down.Load() {
				return errors.New("access denied")
			}
			return nil
		}))
	})
	stop = func() {
		cancel()
		replica.Wait()
	}
	r.t.Cleanup(stop)
	return stop
}

// send publishes ids under one key, or spread over the partitions if key is empty.
func (r *rig) send(key string, ids ...string) {
	r.t.Helper()
	records := make([]broker.Record, len(ids))
	for i, id := range ids {
		records[i] = broker.Record{Topic: r.kafka.Config().Topics.Task, Key: []byte(key), Value: []byte(id)}
		if key == "" {
			records[i].Key = []byte(strings.TrimSpace(id))
		}
	}
	require.NoError(r.t, r.kafka.Publish(r.t.Context(), records...))
}

func ids(count int) (ids []string) {
	for i := range count {
		ids = append(ids, fmt.Sprint("id", i))
	}
	return ids
}

func (r *rig) lag() (lag int64) {
	r.t.Helper()
	positions, err := r.kafka.Positions(r.t.Context(), r.subscription)
	require.NoError(r.t, err)
	for _, position := range positions {
		lag += position.End - position.Next
	}
	return lag
}

func (r *rig) awaitLag(want int64) {
	r.t.Helper()
	pipetest.Await(r.t, fmt.Sprint("the lag is ", want), func() bool { return r.lag() == want })
}

func (r *rig) awaitDone(count int) []line {
	r.t.Helper()
	pipetest.Await(r.t, fmt.Sprint(count, " messages are done"), func() bool { return len(r.log.where("outcome", "done")) >= count })
	return r.log.where("outcome", "done")
}

type line = map[string]any

type logLines struct {
	mu    sync.Mutex
	lines []line
}

func (l *logLines) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, nil)
	return len(text), json.Unmarshal(text, &l.lines[len(l.lines)-1])
}

func (l *logLines) where(field string, value any) (found []line) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, line := range l.lines {
		if line[field] == value {
			found = append(found, line)
		}
	}
	return found
}
