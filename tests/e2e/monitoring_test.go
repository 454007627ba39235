package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/localstack/install"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
	"github.com/docmesh/docmesh/libs/pipetest"
)

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestEachAlertIsTestedAndHasARunbookEntry(t *testing.T) {
	t.Parallel()
	const tests = "../../deploy/prometheus/rules_test.yml"
	promtool, err := exec.LookPath("promtool")
	if err != nil {
		promtool = pipetest.Installed(t, install.Promtool, "usr/bin/promtool")
	}
	for _, args := range [][]string{{"check", "config", "../../deploy/prometheus/prometheus.yml"}, {"test", "rules", tests}} {
		output, err := exec.CommandContext(t.Context(), promtool, args...).CombinedOutput()
		assert.NoError(t, err, "%s", output)
	}
	alerts := strings.Split(readText(t, rulesFile), "- alert: ")[1:]
	require.NotEmpty(t, alerts)
	for _, alert := range alerts {
		name, _, _ := strings.Cut(alert, "\n")
		assert.Contains(t, alert, "/docs/runbook.md#"+strings.ToLower(name)+"\n")
		assert.Contains(t, readText(t, "../../docs/runbook.md"), "\n## "+name+"\n")
		assert.Regexp(t, `labels: '?ALERTS\{alertname="`+name+`"`, readText(t, tests), "no test sees it fire")
	}
}

const (
	producerTrace = "4bf92f3577b34da6a3ce929d0e0e4736"
	producerSpan  = "00f067aa0ba902b7"
	notes         = 12
)

// TestAPipelineIsSeenInPrometheusAndJaeger sends two waves, since a rate needs a scrape between two increases.
func TestAPipelineIsSeenInPrometheusAndJaeger(t *testing.T) {
	p := setup(t)
	front, back, archive := pipetest.FreeAddress(t), pipetest.FreeAddress(t), pipetest.FreeAddress(t)
	metrics, traces := startPrometheus(t, front, back, archive), startJaeger(t)
	p.limitRetention()
	p.settings.Classifier.JobPages = 1
	docmesh := p.shell()
	var flaky atomic.Int32
	p.failReads(func(path string) bool { return strings.HasSuffix(path, "/flaky") && flaky.Add(1) <= 4 })

	for i := range notes {
		p.submitNotes(fmt.Sprint("note", i))
	}
	p.submitNotes("flaky")
	p.publish(p.record("late", nil))
	p.submit("scan", sample(t, "scan-en.png"), nil)
	const first = notes + 3
	scheduler := p.startApart(back, append(traces.exporting("grpc"), "OTEL_SERVICE_NAME=back"), "writer", "retry-scheduler")
	p.startApart(archive, traces.exporting("http/protobuf"), "dlq-archiver")
	metrics.await(map[string]float64{
		`count(count by (instance) (docmesh_partition_lag))`:                            2,
		`sum(partition:docmesh_lag:max{stage="fetcher"})`:                               first,
		`sum(partition:docmesh_lag:max)`:                                                first,
		`max(partition:docmesh_retention_used:ratio{stage="fetcher"}) > bool 0`:         1,
		`count(ALERTS{alertname="DocmeshStageAbsent"})`:                                 1,
		`ALERTS{alertname="DocmeshStageAbsent", stage="fetcher"}`:                       1,
		`min(docmesh_backlog_readable) * count(docmesh_ready{stage=~"writer|retry.*"})`: 2,
	})

	stages := p.startApart(front, traces.exporting("http/protobuf"), "gateway", "fetcher", "classifier", "ocr")
	pipetest.Await(t, "the gateway is ready", func() bool { return fetch(t, "http://"+front+"/readyz") != "" })
	p.outcomes(first)
	assert.Contains(t, docmesh(0, "dlq", "list"), "not_found")
	metrics.await(map[string]float64{
		`sum(docmesh_outcomes_total)`:                                                   first,
		`max(docmesh_dead_letters_open)`:                                                1,
		`ALERTS{alertname="DocmeshNewDeadLetters", alertstate="firing"}`:                1,
		`docmesh_gateway_requests_total{method="ListDeadLetters", code="OK"}`:           1,
		`docmesh_messages_total{outcome="retry", class="transient"}`:                    1,
		`docmesh_messages_total{outcome="dead_letter", class="data", code="not_found"}`: 1,
	})

	picture := string(sample(t, "scan-en.png"))
	p.objects.Put(t, p.prefix+"pages", parsertest.Zip(t, "a.png", picture, "b.png", picture+"\x00"))
	traced := p.record("pages", nil)
	traced.Headers.Set(broker.TraceParentHeader, "00-"+producerTrace+"-"+producerSpan+"-01")
	p.publish(traced, p.record("absent", nil))
	p.objects.Put(t, p.prefix+"late", note("late"))
	docmesh(0, "dlq", "replay", "--task", "late")
	p.objects.Put(t, p.prefix+"copies/a", note("note0"))
	p.objects.Put(t, p.prefix+"copies/b", note("note1"))
	docmesh(0, "submit", "--prefix", p.prefix+"copies/")
	p.outcomes(first + 5)
	assert.Contains(t, docmesh(0, "dlq", "list"), "absent")
	metrics.await(map[string]float64{
		`docmesh_outcomes_total{status="SUCCESS"}`:                             first + 3,
		`docmesh_outcomes_total{status="FAILED"}`:                              2,
		`docmesh_end_to_end_seconds_count`:                                     first + 3,
		`docmesh_step_duration_seconds_count{step="reader_wait", stage="ocr"}`: 3,
		`docmesh_pages_total{source="ocr"}`:                                    3,
		`docmesh_step_duration_seconds_count{step="ocr"}`:                      3,
		`docmesh_cache_lookups_total{cache="result", result="hit"}`:            2,
		`sum(docmesh_dead_letters_total{event="received"})`:                    2,
		`sum(docmesh_dead_letters_total{event="archived"})`:                    2,
		`sum(docmesh_dead_letters_total{event="replayed"})`:                    1,
		`sum(partition:docmesh_lag:max)`:                                       0,
		`sum(partition:docmesh_committed_offset:max{stage="fetcher"})`:         first + 6,
		// The first wave's wait for a fetcher is part of its latency.
		`docmesh_end_to_end_seconds_sum > bool ignoring (stage, instance, queue) 0.5 * docmesh_queue_wait_seconds_sum{stage="fetcher", queue="kafka"}`: 1,
	})

	t.Run("dashboards", func(t *testing.T) { checkDashboards(t, metrics) })
	t.Run("rules", func(t *testing.T) { checkRules(t, metrics) })
	t.Run("reference", func(t *testing.T) { checkReference(t, metrics) })
	t.Run("traces", func(t *testing.T) { p.checkTraces(t, traces) })
	assert.Regexp(t, `"task_id":"pages".*"trace_id":"`+producerTrace, stages.output(t))

	scheduler.stop(t)
	metrics.await(map[string]float64{
		`count(count by (instance) (docmesh_partition_lag))`:              1,
		`count(count by (stage) (docmesh_partition_lag))`:                 6,
		`ALERTS{alertname="DocmeshStageAbsent", stage="retry-scheduler"}`: 1,
	})
}

func (p *pipeline) limitRetention() {
	results, err := pipetest.Admin(p.t).IncrementalAlterConfigs(p.t.Context(), []kafka.ConfigResource{{
		Type: kafka.ResourceTopic, Name: p.kafka.Config().Topics.Task, Config: []kafka.ConfigEntry{{Name: "retention.bytes", Value: "1000000000"}},
	}})
	require.NoError(p.t, err)
	require.Equal(p.t, kafka.ErrNoError, results[0].Error.Code())
}

func checkDashboards(t *testing.T, metrics prometheus) {
	paths, err := filepath.Glob("../../deploy/grafana/dashboards/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	variables := strings.NewReplacer("$namespace", ".*", "$stage", ".*", "$__rate_interval", "10m")
	for _, path := range paths {
		var dashboard struct {
			Templating struct {
				List []struct{ Type, Query string }
			}
			Panels []struct {
				Title   string
				Targets []struct{ Expr string }
			}
		}
		require.NoError(t, json.Unmarshal([]byte(readText(t, path)), &dashboard))
		require.NotEmpty(t, dashboard.Panels)
		for _, variable := range dashboard.Templating.List {
			if variable.Type == "query" {
				metric, _, _ := strings.Cut(strings.TrimPrefix(variable.Query, "label_values("), ",")
				assert.NotEmpty(t, metrics.lately(metric), variable.Query)
			}
		}
		patiently(t, func(c *assert.CollectT) {
			for _, panel := range dashboard.Panels {
				assert.NotEmpty(c, panel.Targets, panel.Title)
				for _, target := range panel.Targets {
					// NaN, which a quantile of nothing gives, fails the comparison.
					assert.NotEmpty(c, metrics.values("("+variables.Replace(target.Expr)+") >= 0"), "%s: %s", panel.Title, target.Expr)
				}
			}
		})
	}
}

var selector = regexp.MustCompile(`[\w:]*docmesh_[\w:]+(\{[^}]*\})?`)

func checkRules(t *testing.T, metrics prometheus) {
	type rule struct{ Name, Query, Health string }
	groups := data[struct{ Groups []struct{ Rules []rule } }](t, metrics.api+"rules").Groups
	require.Len(t, groups, 1)
	for _, rule := range groups[0].Rules {
		assert.Equal(t, "ok", rule.Health, rule.Name)
		selectors := selector.FindAllString(rule.Query, -1)
		assert.NotEmpty(t, selectors, rule.Name)
		for _, series := range selectors {
			assert.NotEmpty(t, metrics.lately(series), "%s: %s", rule.Name, series)
		}
	}
}

// checkReference holds the docs to the metrics and labels that there are, which keeps an unbounded one from slipping in.
func checkReference(t *testing.T, metrics prometheus) {
	exported := map[string]bool{}
	for _, labels := range data[[]map[string]string](t, metrics.api+"series?match[]="+url.QueryEscape(`{__name__=~"docmesh_.*"}`)) {
		name := regexp.MustCompile(`_(bucket|sum|count)$`).ReplaceAllString(labels["__name__"], "")
		var own []string
		for label := range labels {
			if !slices.Contains([]string{"__name__", "job", "instance", "le", "stage"}, label) {
				own = append(own, label)
			}
		}
		exported[name] = true
		for _, label := range own {
			exported[name+" "+label] = true
		}
	}
	documented := map[string]bool{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(docmesh_\\w+)` \\|([^|]*)\\|").FindAllStringSubmatch(readText(t, "../../docs/monitoring.md"), -1) {
		documented[row[1]] = true
		for _, label := range regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(row[2], -1) {
			documented[row[1]+" "+label[1]] = true
		}
	}
	assert.Equal(t, exported, documented)
}

func (p *pipeline) checkTraces(t *testing.T, traces jaeger) {
	topics := p.kafka.Config().Topics
	done, resent := "send "+topics.Done, "send "+topics.Task
	copied := pipetest.Value[[]string](t, p.db, `SELECT array_agg(task_id) FROM doc_task WHERE storage_key LIKE '%/copies/%'`)
	require.Len(t, copied, 2)
	for id, wanted := range map[string]map[string]int{
		"pages":   {"fetcher": 1, "classifier": 1, "parse": 1, "ocr": 4, "writer": 3, done: 1},
		"flaky":   {"fetcher": 2, "retry-scheduler": 1, resent: 1, "S3.GetObject": 5, "classifier": 1, "writer": 1, done: 1},
		"late":    {"fetcher": 2, "dlq-archiver": 1, resent: 1, "classifier": 1, "writer": 1, done: 2},
		copied[0]: {"submit": 1, "fetcher": 1, "writer": 1, done: 1},
	} {
		patiently(t, func(c *assert.CollectT) {
			found := traces.spans("docmesh", id)
			require.Len(c, found, 1, "%s has one trace", id)
			counts, known := map[string]int{}, map[string]bool{producerSpan: id == "pages"}
			for _, span := range found[0] {
				known[span.SpanID] = true
				if _, counted := wanted[span.OperationName]; counted {
					counts[span.OperationName]++
				}
			}
			assert.Equal(c, wanted, counts, id)
			assert.True(c, slices.ContainsFunc(found[0], func(s span) bool { return s.OperationName == "SELECT" }), "%s has no SQL span", id)
			for _, span := range found[0] {
				for _, parent := range span.References {
					assert.True(c, parent.RefType != "CHILD_OF" || known[parent.SpanID], "%s: %s has lost its parent", id, span.OperationName)
				}
			}
			for _, record := range p.done.Records() {
				if record.Headers.Get(broker.TaskIDHeader) == id {
					assert.Contains(c, record.Headers.Get(broker.TraceParentHeader), found[0][0].TraceID)
				}
			}
			assert.Equal(c, id == "pages", found[0][0].TraceID == producerTrace)
		})
	}

	linked := func(operation string) (links int) {
		for _, trace := range data[[]struct{ Spans []span }](t, traces.api+"traces?service=docmesh&limit=1000&operation="+url.QueryEscape(operation)) {
			for _, span := range trace.Spans {
				for _, link := range span.References {
					if span.OperationName == operation && link.TraceID != span.TraceID {
						links++
					}
				}
			}
		}
		return links
	}
	// Each process exports its spans in its own time.
	patiently(t, func(c *assert.CollectT) {
		assert.Positive(c, linked("fetcher batch"), "the first wave was registered in batches")
		assert.Equal(c, linked("fetcher batch"), linked("fetcher"), "links go both ways")
		assert.Equal(c, 2, linked("submit"))
		assert.Equal(c, 2, linked("SubmitPrefix"))
		assert.ElementsMatch(c, []string{"docmesh", "back", "docmesh-dlq-archiver"}, data[[]string](t, traces.api+"services"))
	})

	everything := fetch(t, traces.api+"traces?service=docmesh&limit=1000")
	require.Positive(t, strings.Count(everything, "docmesh_page"), "the statement that stores text is among the spans")
	database, err := url.Parse(p.settings.Postgres.URL)
	require.NoError(t, err)
	password, _ := database.User.Password()
	for _, private := range []string{"note of", "stocktaking", password, p.settings.Token, os.Getenv("AWS_SECRET_ACCESS_KEY"), "Signature="} {
		assert.Zero(t, strings.Count(everything, private), "a span has %q", private)
	}
}
