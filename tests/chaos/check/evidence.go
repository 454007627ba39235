package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

const doneTopic = "doc-done"

// topicsOf lists what each stage must have consumed.
var topicsOf = map[string][]string{
	"fetcher": {"doc-task"}, "classifier": {"doc-fetched"}, "ocr": {"doc-ocr", "doc-ocr-bulk"},
	"writer": {"doc-parsed"}, "retry-scheduler": {"doc-retry"}, "dlq-archiver": {"doc-dlq"},
}

// Group names a stage's consumer group.
func Group(stage string) string { return "docmesh-" + stage }

// Evidence is what the pipeline left behind.
type Evidence struct {
	Rows    []Row
	Letters []Letter
	// Outcomes are in the order of doc-done within each partition.
	Outcomes []Outcome
	Backlog
}

// Row is a task in doc_task, with its pages and what its timeline says.
type Row struct {
	ID, Status, Code string
	FinishedAt       *time.Time
	Pages            []Page
	Retries          int
	// The counts of lines in the timeline.
	Endings, Recoveries, OCRJobs int
}

// Letter is an archived dead letter.
type Letter struct {
	Position
	// TaskID is empty for a refused message, even one that names a task.
	TaskID      string
	Code, State string
	// Record holds the dead record's key and value among its bytes.
	Record []byte
}

// Outcome is a record of doc-done.
type Outcome struct {
	TaskID string
	Run    int
	Status string
	Error  struct{ Code string }

	Key       string `json:"-"`
	Partition int32  `json:"-"`
}

// Backlog is the work that waits.
type Backlog struct {
	// Lag is each stage's uncommitted records.
	Lag                    map[string]int64
	Parts, Outbox, Retries int
}

// Moving reports whether anything waits that will still be acted on.
func (b Backlog) Moving() bool {
	return b.Outbox+b.Retries > 0 || slices.Max(slices.Collect(maps.Values(b.Lag))) > 0
}

// Reader reads the servers, and writes nothing.
type Reader struct {
	SQL   *pgxpool.Pool
	Kafka *kgo.Client
}

// Gather reads everything. The pipeline should be at rest.
func (r Reader) Gather(ctx context.Context) (e Evidence, err error) {
	var failures [4]error
	e.Backlog, failures[0] = r.Backlog(ctx)
	e.Rows, failures[1] = query[Row](ctx, r.SQL, `
		SELECT task_id, status, coalesce(error_code, ''), finished_at,
			(SELECT json_agg(p ORDER BY number) FROM doc_page p WHERE p.task_id = t.task_id), retry_count, e.*
		FROM doc_task t, LATERAL (
			SELECT count(*) FILTER (WHERE kind = 'ended'), count(*) FILTER (WHERE kind = 'recovered'), count(*) FILTER (WHERE kind = 'recognised')
			FROM docmesh_event e WHERE e.task_id = t.task_id
		) e`)
	e.Letters, failures[2] = query[Letter](ctx, r.SQL, `
		SELECT topic, kafka_partition, kafka_offset, CASE WHEN run IS NULL THEN '' ELSE task_id END, code, state, record
		FROM docmesh_dead_letter`)
	e.Outcomes, failures[3] = r.outcomes(ctx)
	return e, errors.Join(failures[:]...)
}

func query[T any](ctx context.Context, pool *pgxpool.Pool, sql string) ([]T, error) {
	rows, err := pool.Query(ctx, sql)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}

// Ended counts the tasks that are final and the dead letters. It grows for as long as the pipeline gets somewhere.
func (r Reader) Ended(ctx context.Context) (count int, err error) {
	err = r.SQL.QueryRow(ctx, `SELECT count(finished_at) + (SELECT count(*) FROM docmesh_dead_letter) FROM doc_task`).Scan(&count)
	return count, err
}

// Backlog reads what waits. Work that moves between the tables and Kafka meanwhile can be missed.
func (r Reader) Backlog(ctx context.Context) (Backlog, error) {
	admin, backlog := kadm.NewClient(r.Kafka), Backlog{Lag: map[string]int64{}}
	commits := map[string]kadm.OffsetResponses{}
	for stage := range topicsOf {
		fetched, err := admin.FetchOffsets(ctx, Group(stage))
		if err = errors.Join(err, fetched.Error()); err != nil {
			return backlog, fmt.Errorf("read the commits of the %s: %w", stage, err)
		}
		commits[stage] = fetched
	}
	// The ends are read last, so that they include the outputs of everything committed.
	ends, err := r.ends(ctx, slices.Concat(slices.Collect(maps.Values(topicsOf))...)...)
	if err != nil {
		return backlog, err
	}
	for stage, topics := range topicsOf {
		for _, topic := range topics {
			for partition, end := range ends[topic] {
				backlog.Lag[stage] += end.Offset - max(0, commits[stage][topic][partition].At)
			}
		}
	}
	err = r.SQL.QueryRow(ctx, `
		SELECT (SELECT count(*) FROM docmesh_part), (SELECT count(*) FROM docmesh_outbox), (SELECT count(*) FROM docmesh_retry)`,
	).Scan(&backlog.Parts, &backlog.Outbox, &backlog.Retries)
	return backlog, err
}

func (r Reader) ends(ctx context.Context, topics ...string) (kadm.ListedOffsets, error) {
	ends, err := kadm.NewClient(r.Kafka).ListEndOffsets(ctx, topics...)
	if err = errors.Join(err, ends.Error()); err != nil {
		return nil, fmt.Errorf("read where the topics end: %w", err)
	}
	return ends, nil
}

func (r Reader) outcomes(ctx context.Context) ([]Outcome, error) {
	ends, err := r.ends(ctx, doneTopic)
	if err != nil {
		return nil, err
	}
	unread := ends[doneTopic]
	maps.DeleteFunc(unread, func(_ int32, end kadm.ListedOffset) bool { return end.Offset == 0 })
	consumer, err := kgo.NewClient(append(r.Kafka.Opts(), kgo.ConsumeTopics(doneTopic))...)
	if err != nil {
		return nil, err
	}
	defer consumer.Close()

	var outcomes []Outcome
	for len(unread) > 0 {
		fetches := consumer.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return nil, fmt.Errorf("read %s: %w", doneTopic, err)
		}
		for record := range fetches.RecordsAll() {
			outcome := Outcome{Key: string(record.Key), Partition: record.Partition}
			if err := json.Unmarshal(record.Value, &outcome); err != nil {
				return nil, fmt.Errorf("%s, partition %d, offset %d: %w", doneTopic, record.Partition, record.Offset, err)
			}
			outcomes = append(outcomes, outcome)
			if record.Offset+1 >= unread[record.Partition].Offset {
				delete(unread, record.Partition)
			}
		}
	}
	return outcomes, nil
}
