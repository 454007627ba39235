package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/task"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// Submission is a valid task as it was sent.
type Submission struct {
	Task     *docmeshv1.Task
	Sent     []byte
	OrderKey []byte
	// Trace is the traceparent and any tracestate, which the column trace_parent holds as one text.
	Trace string
}

// Arrival is a submission at its place in doc-task.
type Arrival struct {
	Submission
	Partition int32
	Offset    int64
	// Resent is the run for which the pipeline itself sent the task again, or 0.
	Resent int32
}

// Verdict is what registration makes of a record.
type Verdict int

// The verdicts of registration.
const (
	// Admitted records own their task's current run, and must be worked on.
	Admitted Verdict = iota
	// Duplicate records name a task that another record owns, or that has ended.
	Duplicate
	// Conflicting records reuse a task's id for another file.
	Conflicting
)

// Admission is the verdict on one record and, if it was admitted, what the fetcher needs.
type Admission struct {
	Verdict      Verdict
	Run          Run
	StorageKey   string
	FileName     string
	StatedSHA256 string
	StatedSize   int64
	// VerifiedSHA256 is empty until the file has been downloaded once.
	VerifiedSHA256 string
	Bulk           bool
}

// Accept shows tasks that Kafka has acknowledged as NEW. It leaves those that exist already as they are.
func (s *Store) Accept(ctx context.Context, submissions []Submission) error {
	var batch pgx.Batch
	queueInsert(&batch, submissions)
	return describe("record accepted tasks", s.pool.SendBatch(ctx, &batch).Close())
}

// Register judges records, which must be in offset order, and gives each new task its place in its order key's line.
func (s *Store) Register(ctx context.Context, arrivals []Arrival) ([]Admission, error) {
	admissions := make([]Admission, len(arrivals))
	err := s.transact(ctx, "register tasks", func(tx pgx.Tx) error {
		known := map[string]*registered{}
		var batch pgx.Batch
		batch.Queue(lockKeys(`SELECT unnest($1::bytea[])`), column(arrivals, func(a Arrival) []byte { return a.OrderKey }))
		queueInsert(&batch, column(arrivals, func(a Arrival) Submission { return a.Submission }))
		batch.Queue(`
			SELECT task_id, run, running, deleted_at IS NOT NULL, owner_partition, owner_offset,
				storage_key, file_name, stated_sha256, stated_size, coalesce(file_sha256, ''), bulk
			FROM docmesh_task WHERE task_id = ANY($1) ORDER BY task_id FOR UPDATE`,
			column(arrivals, func(a Arrival) string { return a.Task.GetTaskId() }),
		).Query(func(rows pgx.Rows) error {
			found, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[registered])
			for _, row := range found {
				known[row.TaskID] = row
			}
			return err
		})
		if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
			return err
		}

		var claims []Arrival
		for i, arrival := range arrivals {
			row := known[arrival.Task.GetTaskId()]
			if row == nil {
				return errors.New("a task's tombstone was purged during its registration")
			}
			if row.OwnerOffset == nil && row.Running && row.Run == 1 && !row.conflictsWith(arrival.Task) {
				row.OwnerPartition, row.OwnerOffset = &arrival.Partition, &arrival.Offset
				claims = append(claims, arrival)
			}
			admissions[i] = row.judge(arrival)
		}
		return claim(ctx, tx, claims)
	})
	// These classes of SQLSTATE are caused by a value: bad data, a broken constraint, a limit.
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && slices.Contains([]string{"22", "23", "54"}, failure.Code[:2]) {
		return nil, fault.New(fault.InvalidTask, "PostgreSQL cannot store this task: %s", failure.Message)
	}
	return admissions, err
}

// queueInsert adds the tasks that do not exist yet; of several submissions of one task, the first counts.
func queueInsert(batch *pgx.Batch, submissions []Submission) {
	batch.Queue(`
		INSERT INTO docmesh_task (task_id, sent, storage_key, stated_sha256, stated_size, biz_type, file_name, batch_id,
			bulk, trace_parent, order_key, status)
		SELECT task_id, sent, storage_key, stated_sha256, stated_size, biz_type, file_name, batch_id,
			bulk, trace_parent, order_key, 'NEW'
		FROM unnest($1::text[], $2::bytea[], $3::text[], $4::text[], $5::bigint[], $6::text[], $7::text[], $8::text[],
			$9::bool[], $10::text[], $11::bytea[]) WITH ORDINALITY
			AS s (task_id, sent, storage_key, stated_sha256, stated_size, biz_type, file_name, batch_id,
				bulk, trace_parent, order_key, place)
		ORDER BY task_id COLLATE "C", place
		ON CONFLICT DO NOTHING`,
		column(submissions, func(s Submission) string { return s.Task.GetTaskId() }),
		column(submissions, func(s Submission) []byte { return s.Sent }),
		column(submissions, func(s Submission) string { return s.Task.GetStorageKey() }),
		column(submissions, func(s Submission) string { return s.Task.GetSha256() }),
		column(submissions, func(s Submission) int64 { return s.Task.GetFileSize() }),
		column(submissions, func(s Submission) string { return s.Task.GetBizType() }),
		column(submissions, func(s Submission) string { return s.Task.GetFileName() }),
		column(submissions, func(s Submission) string { return s.Task.GetBatchId() }),
		column(submissions, func(s Submission) bool { return strings.EqualFold(s.Task.GetPriority(), task.Bulk) }),
		column(submissions, func(s Submission) string { return s.Trace }),
		column(submissions, func(s Submission) []byte { return s.OrderKey }))
}

// claim makes each record the owner of its task, and draws places in line in the order given.
func claim(ctx context.Context, tx pgx.Tx, claims []Arrival) error {
	if len(claims) == 0 {
		return nil
	}
	_, err := tx.Exec(ctx, `
		WITH claims AS MATERIALIZED (
			SELECT *, nextval('docmesh_order_seq') AS place
			FROM unnest($1::text[], $2::int[], $3::bigint[]) AS c (task_id, kafka_partition, kafka_offset)
		), claimed AS (
			UPDATE docmesh_task t
			SET owner_partition = kafka_partition, owner_offset = kafka_offset, status = 'PROCESSING', updated_at = now(),
				order_seq = CASE WHEN order_key IS NOT NULL THEN place END
			FROM claims WHERE t.task_id = claims.task_id AND t.task_id = ANY($1)
		)
		INSERT INTO docmesh_event (task_id, run, actor, kind, detail)
		SELECT task_id, 1, 'fetcher', 'registered', format('partition %s, offset %s', kafka_partition, kafka_offset) FROM claims`,
		column(claims, func(a Arrival) string { return a.Task.GetTaskId() }),
		column(claims, func(a Arrival) int32 { return a.Partition }),
		column(claims, func(a Arrival) int64 { return a.Offset }))
	return err
}

// registered is a task's row as registration sees it.
type registered struct {
	TaskID         string
	Run            int32
	Running        bool
	Deleted        bool
	OwnerPartition *int32
	OwnerOffset    *int64
	StorageKey     string
	FileName       string
	StatedSHA256   string
	StatedSize     int64
	VerifiedSHA256 string
	Bulk           bool
}

func (r *registered) conflictsWith(other *docmeshv1.Task) bool {
	hash := cmp.Or(r.StatedSHA256, r.VerifiedSHA256)
	return other.GetStorageKey() != r.StorageKey || hash != "" && other.GetSha256() != "" && other.GetSha256() != hash
}

func (r *registered) judge(arrival Arrival) Admission {
	owns := r.OwnerOffset != nil && *r.OwnerOffset == arrival.Offset && *r.OwnerPartition == arrival.Partition
	switch {
	case r.Deleted:
		return Admission{Verdict: Duplicate}
	case r.conflictsWith(arrival.Task):
		return Admission{Verdict: Conflicting}
	case r.Running && (arrival.Resent == r.Run || owns && r.Run == 1):
		return Admission{
			Verdict: Admitted, Run: Run{r.TaskID, r.Run}, StorageKey: r.StorageKey, FileName: r.FileName,
			StatedSHA256: r.StatedSHA256, StatedSize: r.StatedSize, VerifiedSHA256: r.VerifiedSHA256, Bulk: r.Bulk,
		}
	default:
		return Admission{Verdict: Duplicate}
	}
}
