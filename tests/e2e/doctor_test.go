package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/config"
	"github.com/docmesh/docmesh/libs/diagnosis"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/sizing"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/services/cli"
	"github.com/docmesh/docmesh/services/settings"
)

// operate runs a command with the settings that the services have.
func (p *pipeline) operate(args ...string) (status int, out, notes string) {
	p.t.Helper()
	var text []byte
	defaults := config.List(new(settings.Default()))
	for i, setting := range config.List(&p.settings) {
		if setting.Value() != defaults[i].Value() {
			text = fmt.Appendf(text, "%s: %q\n", setting.Path, setting.Value())
		}
	}
	file := filepath.Join(p.t.TempDir(), "docmesh.yaml")
	require.NoError(p.t, os.WriteFile(file, text, 0o600))
	var stdout, stderr strings.Builder
	return cli.Run(p.t.Context(), append([]string{"--config", file}, args...), &stdout, &stderr), stdout.String(), stderr.String()
}

// impatient flags count any wait as too long, and no server as slow, however busy the machine.
var impatient = []string{"doctor", "--window", "300ms", "--patience", "1ms", "--slow", "1h"}

// findings has a line "check stage task: problem action" for each finding.
type findings []string

func (f findings) have(parts ...string) bool {
	return slices.ContainsFunc(f, func(line string) bool {
		return strings.HasPrefix(line, parts[0]) && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) })
	})
}

func (p *pipeline) doctor(flags ...string) (found findings, verdicts map[string]diagnosis.Verdict) {
	p.t.Helper()
	status, out, notes := p.operate(slices.Concat(impatient, flags, []string{"--json"})...)
	var report diagnosis.Report
	require.NoError(p.t, json.Unmarshal([]byte(out), &report), notes)
	require.Equal(p.t, min(len(report.Findings), 1), status)
	for _, one := range report.Findings {
		found = append(found, fmt.Sprintf("%s %s %s: %s %s", one.Check, one.Stage, one.TaskID, one.Problem, one.Action))
	}
	verdicts = map[string]diagnosis.Verdict{}
	for _, check := range report.Checks {
		verdicts[check.Name] = check.Verdict
	}
	return found, verdicts
}

// diagnosed runs doctor until one report has every wanted finding, given as parts with " … " between them.
func (p *pipeline) diagnosed(wanted []string, flags ...string) (found findings) {
	p.t.Helper()
	for deadline := time.Now().Add(pipetest.Patience); ; {
		found, _ = p.doctor(flags...)
		missing := slices.DeleteFunc(slices.Clone(wanted), func(want string) bool { return found.have(strings.Split(want, " … ")...) })
		if len(missing) == 0 {
			return found
		}
		require.False(p.t, time.Now().After(deadline), "want %q in\n%s", missing, strings.Join(found, "\n"))
	}
}

func (p *pipeline) replay(filter store.LetterFilter) {
	p.t.Helper()
	filter.State = store.LetterOpen
	var letters []store.Letter
	pipetest.Await(p.t, "there is a letter to replay", func() bool {
		var err error
		letters, err = p.db.Store.Letters(p.t.Context(), filter, 0, 1<<62, 10)
		require.NoError(p.t, err)
		return len(letters) > 0
	})
	limits := store.ReplayLimits{Count: 5, Bytes: broker.MaxBytes, Topics: p.kafka.Config().Topics.All()}
	_, err := p.db.Store.Replay(p.t.Context(), letters, store.Order{By: "test"}, limits)
	require.NoError(p.t, err)
}

func TestDoctorPassesAHealthyPipelineAndNamesWhatThenGoesWrongInIt(t *testing.T) {
	p := setup(t)
	p.settings.Retry.RoundDelay, p.settings.Retry.MaxDelay, p.settings.S3.StallTimeout = time.Hour, time.Hour, time.Hour
	p.start("fetcher", "classifier", "dlq-archiver")
	stopWriter := p.start("writer", "retry-scheduler")
	p.submitNotes("a", "b", "c")
	p.submit("scan", sample(t, "scan-en.png"), nil)
	p.outcomes(3)
	p.diagnosed([]string{"consumers ocr … no replica … lag of 1 … docmesh serve ocr"})
	pipetest.Await(t, "plan refuses to do without OCR's time", func() bool {
		status, _, notes := p.operate("plan", "--rate", "6000", "--live")
		return status == 1 && strings.Contains(notes, "none has been recognised")
	})

	p.start("ocr")
	p.outcomes(4)
	p.awaitDrained()
	p.awaitCount("docmesh_outbox", 0)
	var (
		status int
		out    string
	)
	pipetest.Await(t, "every stage has started and joined its group", func() bool {
		status, out, _ = p.operate(impatient...)
		return !strings.Contains(out, "starting") && !strings.Contains(out, "no replica") && !strings.Contains(out, "rebalancing")
	})
	assert.Zero(t, status, out)
	assert.Regexp(t, `(?s)│ fetcher +│ 1 +│ +3 │ +0 │ drained.*Found nothing to do`, out)
	assert.Equal(t, 11, strings.Count(out, "│ ok"), out)

	var plan sizing.Plan
	pipetest.Await(t, "the stages' times are in Redis", func() bool {
		status, out, _ = p.operate("plan", "--rate", "3600", "--live", "--json")
		return status == 0 && json.Unmarshal([]byte(out), &plan) == nil && plan.Documents == 4 && plan.OCRJobs > 0
	})
	assert.Equal(t, []float64{1, 0.25, 0.25}, []float64{plan.Pages, plan.OCRPages, plan.OCRJobs})
	assert.EqualValues(t, len(sample(t, "scan-en.png"))+3*len(note("a")), 4*plan.Bytes)
	ocr := plan.Stages[2]
	assert.Positive(t, ocr.Busy)
	assert.InEpsilon(t, ocr.PerPage/4, ocr.Busy, 1e-6, "one document a second, and a scanned page in every fourth")

	// One download hangs, at the head of an order key. Five files are empty, five objects fail, and a message is no task.
	release := make(chan time.Time)
	t.Cleanup(func() { close(release) })
	p.intercept.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/it's stuck") {
			select {
			case <-release:
			case <-r.Context().Done():
			}
		}
		throttled := strings.Contains(r.URL.Path, "/throttled")
		if throttled {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return throttled
	}))
	p.submit("it's stuck", note("stuck"), task{"orderKey": "acme"})
	p.submit("behind", note("behind"), task{"orderKey": "acme"})
	for i := range 5 {
		p.submit(fmt.Sprint("empty", i), nil, nil)
		p.submitNotes(fmt.Sprint("throttled", i))
	}
	p.publish(p.record("", nil))
	for range 2 {
		p.replay(store.LetterFilter{TaskID: "empty0"})
		p.replay(store.LetterFilter{Code: "invalid_task"})
	}
	found := p.diagnosed([]string{
		`stuck fetcher it's stuck: … stands at offset … docmesh cancel 'it'\''s stuck'`,
		"bad_data classifier … has 5 with empty … dlq list --code empty",
		"slow_dependency fetcher … 5 tasks are being retried … 503",
		"replay_loop  empty0: … replayed 2 times", "replay_loop … sent back 2 times … invalid_task",
		`order_key  it's stuck: … "acme" … behind it: 1`,
	})
	assert.False(t, found.have("slowest_step fetcher"), "more replicas would not help: %q", found)
	patient, _ := p.doctor("--patience", "1h")
	assert.False(t, patient.have("stuck") || patient.have("order_key"), "%q", patient)

	// With the writer and the scheduler gone, work waits in tables. Then a session of the user's holds a row that the archiver needs.
	stopWriter()
	p.db.Exec(t, `UPDATE docmesh_retry SET due_at = now()`)
	p.submit("unannounced", nil, nil)
	p.awaitCount("doc_task WHERE task_id = 'unannounced' AND status = 'FAILED'", 1)
	session, err := p.db.SQL.Begin(t.Context())
	require.NoError(t, err)
	_, err = session.Exec(t.Context(), `SELECT FROM docmesh_task WHERE task_id = 'a' FOR UPDATE`)
	require.NoError(t, err)
	defer func() { assert.NoError(t, session.Rollback(context.Background())) }()
	p.publish(p.record("a", nil))
	p.diagnosed([]string{
		"stuck writer … An outcome has waited", "stuck retry-scheduler … has been due", "consumers writer", "consumers retry-scheduler",
		fmt.Sprintf("slow_dependency … session %d has held up", session.Conn().PgConn().PID()),
	}, "--slow", "100ms")
}

func TestDoctorAndLagExplainABacklog(t *testing.T) {
	p := setup(t)
	p.settings.Fetcher.Workers = 1
	p.objects.Put(t, p.prefix+"file", note("file"))
	flood := func(name string, count int, more task) {
		records := make([]broker.Record, count)
		for i := range records {
			id := fmt.Sprint(name, i)
			more["storageKey"] = p.prefix + "file"
			if records[i] = p.record(id, more); records[i].Key == nil {
				records[i].Key = []byte(id)
			}
		}
		p.publish(records...)
	}
	p.intercept.Store(new(func(_ http.ResponseWriter, r *http.Request) bool {
		time.Sleep(50 * time.Millisecond) // The store is far away.
		if strings.HasSuffix(r.URL.Path, "/file") {
			// Publishes wait side by side, so with many more downloads, one stall of Kafka would outweigh them all.
			time.Sleep(200 * time.Millisecond)
		}
		return false
	}))

	flood("hot", 2000, task{"orderKey": "acme"})
	stop := p.start("fetcher")
	p.diagnosed([]string{`hot_partition fetcher … Key "acme" has 100%`}, "--patience", "3s")
	pipetest.Await(t, "lag tells when the fetcher will have caught up", func() bool {
		status, out, notes := p.operate("lag", "fetcher", "--window", "300ms")
		require.Zero(t, status, notes)
		return assert.Equal(t, 2, strings.Count(out, p.settings.Kafka.Groups.Fetcher), "the topic, and its one partition with a lag") &&
			strings.Count(out, "shrinking") == 2 && !strings.Contains(out, "not at this rate")
	})

	flood("even", 4000, task{})
	found := p.diagnosed([]string{"slowest_step fetcher … slowest step is download … fetcher.workers"}, "--patience", "1m")
	assert.False(t, found.have("hot_partition"), "%q", found)
	p.diagnosed([]string{"slow_dependency … A probe of S3", "slow_dependency fetcher … waiting for S3"}, "--patience", "1m", "--slow", "40ms")
	stop()

	// Kafka drops the backlog, and the commits are left behind it.
	topics, admin := p.settings.Kafka.Topics, pipetest.Admin(t)
	_, err := admin.DeleteRecords(t.Context(), partitionsAt(kafka.OffsetEnd, topics.Task, topics.Fetched))
	require.NoError(t, err)
	_, err = admin.AlterConsumerGroupOffsets(t.Context(),
		[]kafka.ConsumerGroupTopicPartitions{{Group: p.settings.Kafka.Groups.Writer, Partitions: partitionsAt(7, topics.Parsed)}})
	require.NoError(t, err)
	p.diagnosed([]string{"commits fetcher … Kafka dropped offsets … never saw them", "commits writer … is 7, past the end", "stuck  hot … its message is gone"})

	// The tasks are sent again and lost again. Then a fetcher waits long between its tries at a missing object.
	for range 2 {
		_, err = p.db.Store.Recover(t.Context(), time.Now(), 10_000)
		require.NoError(t, err)
		p.db.Exec(t, `DELETE FROM docmesh_retry`)
	}
	p.settings.Retry.Delays = []time.Duration{time.Hour}
	p.start("fetcher")
	p.publish(p.record("missing", nil))
	p.diagnosed([]string{"replay_loop … lost its message 2 times", "stuck fetcher missing: … has been failing … not_found"})
}

func TestDoctorFindsFaultsOfTopicsAndGroups(t *testing.T) {
	p := setup(t)
	topics := p.settings.Kafka.Topics
	set := func(topic string, values map[string]string) kafka.ConfigResource {
		return kafka.ConfigResource{Type: kafka.ResourceTopic, Name: topic, Config: kafka.StringMapToConfigEntries(values, kafka.AlterOperationSet)}
	}
	_, err := pipetest.Admin(t).AlterConfigs(t.Context(), []kafka.ConfigResource{
		set(topics.Task, map[string]string{"retention.ms": "-1"}),
		set(topics.Parsed, map[string]string{"cleanup.policy": "compact", "max.message.bytes": "100000", "unclean.leader.election.enable": "true"}),
		set(topics.OCR, map[string]string{"retention.ms": fmt.Sprint((150 * time.Hour).Milliseconds())}),
	})
	require.NoError(t, err)

	// The fetcher never commits, and has a replica too many. A consumer that does no work holds the classifier's partitions.
	p.settings.Consumer.CommitInterval = time.Hour
	for range 4 {
		p.start("fetcher")
	}
	client, err := p.settings.Kafka.Client(kafka.ConfigMap{"group.id": p.settings.Kafka.Groups.Classifier, "enable.auto.commit": false})
	require.NoError(t, err)
	idler, err := kafka.NewConsumer(client)
	require.NoError(t, err)
	defer idler.Close()
	require.NoError(t, idler.Subscribe(topics.Fetched, nil))
	pipetest.Await(t, "the groups have settled", func() bool {
		idler.Poll(10)
		owned, _ := idler.Assignment()
		group, err := p.kafka.Membership(t.Context(), p.settings.Kafka.Route().Fetcher)
		return err == nil && len(owned) == 3 && group.Count == 4 && group.Idle == 1 && len(group.Owners) == 3
	})
	p.submitNotes("a")
	producer, err := kafka.NewProducer(&kafka.ConfigMap{"bootstrap.servers": p.settings.Kafka.Brokers, "log_level": 0})
	require.NoError(t, err)
	defer producer.Close()
	require.NoError(t, producer.Produce(&kafka.Message{
		TopicPartition: kafka.TopicPartition{Topic: &topics.OCR}, Timestamp: time.Now().Add(-100 * time.Hour),
	}, nil))

	found := p.diagnosed([]string{
		"topics … " + topics.Task + " … retention.tombstones", "topics … " + topics.Parsed + " … cleanup.policy=delete",
		"topics … max.message.bytes is 100000", "topics … unclean", "topics ocr … has waited 100h … drops it after",
		"stuck classifier a: … no replica reports work on it",
		"commits fetcher … up to offset 1, but the commit stays at 0 … consumer.commit_interval",
		"consumers fetcher … 4 replicas for 3 partitions",
	})
	assert.False(t, found.have("stuck fetcher"), "its work is finished: %q", found)
	assert.True(t, found[0:1].have("topics") && found[len(found)-1:].have("consumers"), "causes come first: %q", found)

	// With Kafka alone up, lag is as it was, and doctor says what it can.
	nobody := pipetest.NewLink(t, p.settings.Kafka.Brokers)
	nobody.Cut()
	p.settings.URL, p.settings.S3.Endpoint = "http://"+nobody.Address(), "http://"+nobody.Address()
	p.settings.Postgres.URL, p.settings.Redis.URL = "postgres://docmesh:secret@"+nobody.Address()+"/db", "redis://"+nobody.Address()
	found, verdicts := p.doctor()
	for _, name := range []string{"PostgreSQL", "S3", "Redis", "the gateway"} {
		assert.True(t, found.have("dependencies", "Cannot use "+name), "%s in %q", name, found)
	}
	assert.NotContains(t, strings.Join(found, ""), "secret")
	assert.Equal(t, []diagnosis.Verdict{diagnosis.Found, diagnosis.Unknown}, []diagnosis.Verdict{verdicts["consumers"], verdicts["bad_data"]})
	status, out, _ := p.operate("lag", "ocr", "--window", "1ms", "--json")
	require.Zero(t, status)
	assert.JSONEq(t, fmt.Sprintf(`{"stage": "ocr", "group": %q, "topic": %q, "partition": 0, "oldest": 0, "committed": null, "end": 1,
		"lag": 1, "inPerSecond": 0, "outPerSecond": 0, "trend": "stalled", "drainSeconds": null}`, p.settings.Kafka.Groups.OCR, topics.OCR),
		strings.Split(out, "\n")[0])
	assert.Equal(t, 6, strings.Count(out, "\n"))

	p.settings.Kafka.Brokers, p.settings.Probe.Timeout = nobody.Address(), 200*time.Millisecond
	status, out, _ = p.operate(impatient...)
	assert.Equal(t, 1, status)
	assert.Regexp(t, `(?s)Cannot use Kafka.*Consumers +│ unknown.*What to do:\n 1\. Put Kafka right`, out)
	status, _, notes := p.operate("lag")
	assert.Equal(t, 1, status)
	assert.Contains(t, notes, "no answer from "+nobody.Address())
}
