package store

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"google.golang.org/protobuf/proto"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/result"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// LetterState is what became of a dead letter.
type LetterState string

// The states of a dead letter.
const (
	// LetterOpen letters wait for an operator.
	LetterOpen LetterState = "open"
	// LetterSuperseded letters arrived after their run had ended some other way.
	LetterSuperseded LetterState = "superseded"
	// LetterReplaying letters end as resolved or failed again with their task's new run.
	LetterReplaying   LetterState = "replaying"
	LetterResolved    LetterState = "resolved"
	LetterFailedAgain LetterState = "failed_again"
	// LetterResent letters were refused messages, and went back to their topic as they were.
	LetterResent    LetterState = "resent"
	LetterDiscarded LetterState = "discarded"
)

// Archive keeps dead letters and fails the runs that they belong to, in one transaction.
// The letters' text fields must be free of NUL.
func (s *Store) Archive(ctx context.Context, letters []*docmeshv1.DeadLetter) error {
	var archived int64
	err := s.transact(ctx, "archive dead letters", func(tx pgx.Tx) error {
		tasks, err := lockTasks(ctx, tx, column(letters, (*docmeshv1.DeadLetter).GetTaskId))
		if err != nil {
			return err
		}
		var batch pgx.Batch
		for _, letter := range letters {
			task := tasks[letter.GetTaskId()]
			if task != nil && task.Deleted {
				continue
			}
			state := LetterOpen
			if letter.GetRun() != nil {
				failed, err := fail(ctx, tx, tasks, letter)
				if err != nil {
					return err
				}
				if !failed {
					state = LetterSuperseded
				}
			}
			if err := queueLetter(&batch, letter, task, state); err != nil {
				return err
			}
		}
		for _, insert := range batch.QueuedQueries {
			insert.Exec(func(tag pgconn.CommandTag) error {
				archived += tag.RowsAffected()
				return nil
			})
		}
		return tx.SendBatch(ctx, &batch).Close()
	})
	if err == nil {
		s.letters.WithLabelValues(letterReceived).Add(float64(len(letters)))
		s.letters.WithLabelValues(letterArchived).Add(float64(archived))
	}
	return err
}

func fail(ctx context.Context, tx pgx.Tx, tasks map[string]*lockedTask, letter *docmeshv1.DeadLetter) (bool, error) {
	ending, err := encodeEnding(Ending{
		Run: RunOf(letter.GetRun()), Status: result.Failed, Actor: letter.GetStage(),
		Summary: result.Summary{Error: fault.FromWire(letter.GetFailure())},
		Events:  []Event{{Actor: "dlq-archiver", Kind: "archived", Detail: fmt.Sprintf("after attempt %d at the %s", letter.GetAttempts(), letter.GetStage())}},
	})
	if err != nil {
		return false, err
	}
	stored, err := end(ctx, tx, tasks, []encodedEnding{ending})
	return err == nil && stored[0], err
}

func queueLetter(batch *pgx.Batch, letter *docmeshv1.DeadLetter, task *lockedTask, state LetterState) error {
	dead, failure := letter.GetRecord(), letter.GetFailure()
	record, err := proto.Marshal(dead)
	if err != nil {
		return err
	}
	digest := sha256.Sum256(dead.GetValue())
	var bizType string
	if task != nil {
		bizType = task.BizType
	}
	batch.Queue(`
		INSERT INTO docmesh_dead_letter (task_id, run, biz_type, stage, class, code, message, attempts,
			topic, kafka_partition, kafka_offset, record, digest, state)
		VALUES (nullif($1, ''), nullif($2, 0), $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
		ON CONFLICT DO NOTHING`,
		letter.GetTaskId(), letter.GetRun().GetNumber(), bizType, letter.GetStage(),
		failure.GetClass(), failure.GetCode(), failure.GetMessage(), letter.GetAttempts(),
		dead.GetTopic(), dead.GetPartition(), dead.GetOffset(), record, digest[:], state)
	return nil
}

// queueReplayEnd records, on the letters of a task's earlier runs, how a later run ended.
func queueReplayEnd(batch *pgx.Batch, run Run, status result.Status) {
	state := LetterOpen
	switch {
	case status.HasText():
		state = LetterResolved
	case status == result.Failed:
		state = LetterFailedAgain
	}
	batch.Queue(`
		UPDATE docmesh_dead_letter SET state = $3, updated_at = now()
		WHERE task_id = $1 AND run < $2 AND state IN ('open', 'replaying')`, run.TaskID, run.Number, state)
}
