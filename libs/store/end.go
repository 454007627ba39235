package store

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/result"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// Ending is how a run ended.
type Ending struct {
	Run     Run
	Status  result.Status
	Summary result.Summary
	// Document is set when Status has text.
	Document *document.Document
	// Actor names the stage or the operator in the timeline, where Events come before the ending.
	Actor  string
	Events []Event
}

// End stores endings, with their outcomes in the outbox, in one transaction.
// It reports for each whether its run was still allowed to write.
func (s *Store) End(ctx context.Context, endings []Ending) (stored []bool, err error) {
	encoded := make([]encodedEnding, len(endings))
	for i, ending := range endings {
		if encoded[i], err = encodeEnding(ending); err != nil {
			return nil, err
		}
	}
	err = s.transact(ctx, "store results", func(tx pgx.Tx) error {
		tasks, err := lockTasks(ctx, tx, column(endings, func(e Ending) string { return e.Run.TaskID }))
		if err != nil {
			return err
		}
		stored, err = end(ctx, tx, tasks, encoded)
		return err
	})
	return stored, err
}

// encodedEnding is ready to write: the slow work is done before any lock is taken.
type encodedEnding struct {
	Ending
	summary []byte
	outline []byte
	pages   []pageRow
	task    *lockedTask
}

func encodeEnding(ending Ending) (encoded encodedEnding, err error) {
	encoded.Ending = ending
	if encoded.summary, err = json.Marshal(ending.Summary); err != nil {
		return encoded, fmt.Errorf("encode the result: %w", err)
	}
	if ending.Document != nil {
		encoded.outline, encoded.pages, err = splitDocument(ending.Run.TaskID, ending.Document)
	}
	return encoded, err
}

// keepsResult is true of a reprocess that gave no text: the earlier result stays.
func (e encodedEnding) keepsResult() bool { return e.task.Status.HasText() && !e.Status.HasText() }

// end is the one way in which a run ends. The caller has locked the tasks.
func end(ctx context.Context, tx pgx.Tx, tasks map[string]*lockedTask, endings []encodedEnding) ([]bool, error) {
	stored := make([]bool, len(endings))
	var accepted []encodedEnding
	for i, ending := range endings {
		ending.task = tasks[ending.Run.TaskID]
		if stored[i] = ending.task.accepts(ending.Run); stored[i] {
			ending.task.Running = false
			accepted = append(accepted, ending)
		}
	}
	if len(accepted) == 0 {
		return stored, nil
	}
	if err := replacePages(ctx, tx, accepted); err != nil {
		return nil, err
	}

	var (
		batch    pgx.Batch
		events   timeline
		outcomes []outcome
		lines    [][]byte
	)
	queueResults(&batch, accepted)
	for _, ending := range accepted {
		task := ending.task
		for _, event := range ending.Events {
			events.add(ending.Run, event)
		}
		events.add(ending.Run, Event{Actor: ending.Actor, Kind: "ended", Detail: ending.describe()})
		if ending.Run.Number > 1 {
			queueReplayEnd(&batch, ending.Run, ending.Status)
		}
		if task.InLine {
			lines = append(lines, task.OrderKey)
		} else {
			outcomes = append(outcomes, outcome{
				TaskID: task.TaskID, Run: task.Run, Status: ending.Status, Error: ending.Summary.Error,
				OrderKey: task.OrderKey, Trace: task.Trace, ResultKept: ending.keepsResult(),
			})
		}
	}
	events.queue(&batch)
	if len(lines) > 0 {
		queueRelease(&batch, lines, &outcomes)
		if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
			return nil, err
		}
		batch = pgx.Batch{}
	}
	if err := queueOutcomes(&batch, outcomes); err != nil {
		return nil, err
	}
	return stored, tx.SendBatch(ctx, &batch).Close()
}

func (e encodedEnding) describe() string {
	detail := string(e.Status)
	if e.Summary.Error != nil {
		detail += ", " + e.Summary.Error.Error()
	}
	if e.keepsResult() {
		detail += "; the earlier result stays"
	}
	return detail
}

// queueResults stops each run and writes its result. A task that stands in a line only holds its status.
func queueResults(batch *pgx.Batch, endings []encodedEnding) {
	ids := func(e encodedEnding) string { return e.Run.TaskID }
	batch.Queue(`DELETE FROM docmesh_part WHERE task_id = ANY($1)`, column(endings, ids))
	batch.Queue(`DELETE FROM docmesh_retry WHERE id IN (SELECT id FROM docmesh_retry WHERE task_id = ANY($1) FOR UPDATE SKIP LOCKED)`,
		column(endings, ids))

	var replaced []encodedEnding
	for _, ending := range endings {
		if ending.keepsResult() {
			batch.Queue(`UPDATE docmesh_task SET running = false, updated_at = now() WHERE task_id = $1`, ending.Run.TaskID)
		} else {
			replaced = append(replaced, ending)
		}
	}
	batch.Queue(`
		UPDATE docmesh_task t
		SET running = false, updated_at = clock_timestamp(),
			status = CASE WHEN order_seq IS NULL THEN e.status ELSE t.status END,
			held_status = CASE WHEN order_seq IS NOT NULL THEN e.status END,
			finished_at = CASE WHEN order_seq IS NULL THEN clock_timestamp() END,
			parse_result = e.summary, outline = e.outline, doc_type = e.summary ->> 'docType',
			parser_version = e.summary #>> '{versions,parser}', ocr_version = e.summary #>> '{versions,ocr}',
			rules_version = e.summary #>> '{versions,rules}'
		FROM unnest($1::text[], $2::text[], $3::jsonb[], $4::bytea[]) AS e (task_id, status, summary, outline)
		WHERE t.task_id = e.task_id AND t.task_id = ANY($1)`,
		column(replaced, ids),
		column(replaced, func(e encodedEnding) string { return string(e.Status) }),
		column(replaced, func(e encodedEnding) json.RawMessage { return e.summary }),
		column(replaced, func(e encodedEnding) []byte { return e.outline }))
}

// outcome is an event for doc-done.
type outcome struct {
	TaskID     string
	Run        int32
	Status     result.Status
	Error      *fault.Error
	OrderKey   []byte
	Trace      string
	ResultKept bool
}

// queueRelease makes final every held task at the head of the given lines, and appends their outcomes in order.
func queueRelease(batch *pgx.Batch, orderKeys [][]byte, outcomes *[]outcome) {
	batch.Queue(`
		WITH lines AS MATERIALIZED (
			SELECT key, (
				SELECT order_seq FROM docmesh_task
				WHERE order_key = key AND order_seq IS NOT NULL AND held_status IS NULL ORDER BY order_seq LIMIT 1
			) AS first_unfinished
			FROM (SELECT DISTINCT unnest($1::bytea[]) AS key) AS keys
		), heads AS MATERIALIZED (
			SELECT task_id, row_number() OVER (ORDER BY order_seq) AS place
			FROM lines, LATERAL (
				SELECT task_id, order_seq FROM docmesh_task
				WHERE order_key = key AND order_seq < coalesce(first_unfinished, 9223372036854775807) OFFSET 0
			) AS held
		), released AS (
			UPDATE docmesh_task t
			SET status = held_status, held_status = NULL, order_seq = NULL, updated_at = statement_timestamp(),
				finished_at = statement_timestamp() + place * interval '1 microsecond'
			FROM heads WHERE t.task_id = heads.task_id
			RETURNING t.task_id, run, status, parse_result -> 'error' AS error, order_key, trace_parent, place
		)
		SELECT task_id, run, status, error, order_key, trace_parent, false FROM released ORDER BY place`, orderKeys,
	).Query(func(rows pgx.Rows) (err error) {
		*outcomes, err = pgx.AppendRows(*outcomes, rows, pgx.RowToStructByPos[outcome])
		return err
	})
}

func queueOutcomes(batch *pgx.Batch, outcomes []outcome) error {
	values := make([][]byte, len(outcomes))
	for i, o := range outcomes {
		event := &docmeshv1.Outcome{TaskId: o.TaskID, Run: o.Run, Status: string(o.Status), Error: o.Error.Wire(), ResultKept: o.ResultKept}
		text, err := protojson.Marshal(event)
		if err == nil {
			// protojson varies its spacing on purpose; this makes it compact.
			values[i], err = json.Marshal(json.RawMessage(text))
		}
		if err != nil {
			return fmt.Errorf("encode the outcome: %w", err)
		}
	}
	batch.Queue(`
		INSERT INTO docmesh_outbox (task_id, key, value, trace_parent)
		SELECT task_id, coalesce(key, convert_to(task_id, 'UTF8')), value, trace_parent
		FROM unnest($1::text[], $2::bytea[], $3::bytea[], $4::text[]) WITH ORDINALITY AS o (task_id, key, value, trace_parent, place)
		ORDER BY place`,
		column(outcomes, func(o outcome) string { return o.TaskID }),
		column(outcomes, func(o outcome) []byte { return o.OrderKey }),
		values,
		column(outcomes, func(o outcome) string { return o.Trace }))
	return nil
}
