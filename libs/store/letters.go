package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	"github.com/docmesh/docmesh/libs/fault"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// Letter is an archived dead letter without its bytes.
type Letter struct {
	ID     int64
	State  LetterState
	TaskID string
	// Run is 0 for a refused message.
	Run     int32
	BizType string
	Stage   string
	fault.Error
	Attempts  int32
	Topic     string
	Partition int32
	Offset    int64
	CreatedAt time.Time
	UpdatedAt time.Time
}

const letterColumns = `id, state, coalesce(task_id, ''), coalesce(run, 0), biz_type, stage, class, code, message, attempts,
	topic, kafka_partition, kafka_offset, created_at, updated_at`

// LetterFilter chooses the dead letters that meet all of its conditions. A zero field is no condition.
type LetterFilter struct {
	IDs          []int64
	State        LetterState
	TaskID       string
	Code         string
	Stage        string
	BizType      string
	BatchID      string
	Since, Until *time.Time
}

const chosenLetters = `
	FROM docmesh_dead_letter
	WHERE (coalesce(cardinality(@ids::bigint[]), 0) = 0 OR id = ANY(@ids)) AND (@state = '' OR state = @state)
		AND (@task = '' OR task_id = @task) AND (@code = '' OR code = @code) AND (@stage = '' OR stage = @stage)
		AND (@biz_type = '' OR lower(biz_type) = lower(@biz_type))
		AND (@batch = '' OR task_id IN (SELECT task_id FROM docmesh_task WHERE batch_id = @batch))
		AND (@since::timestamptz IS NULL OR created_at >= @since) AND (@until::timestamptz IS NULL OR created_at < @until)`

func (f LetterFilter) args(more pgx.StrictNamedArgs) pgx.StrictNamedArgs {
	args := pgx.StrictNamedArgs{
		"ids": f.IDs, "state": f.State, "task": f.TaskID, "code": f.Code, "stage": f.Stage,
		"biz_type": f.BizType, "batch": f.BatchID, "since": f.Since, "until": f.Until,
	}
	maps.Copy(args, more)
	return args
}

// Letters returns up to limit of the chosen dead letters with ids above after and up to last, oldest first.
func (s *Store) Letters(ctx context.Context, filter LetterFilter, after, last int64, limit int) ([]Letter, error) {
	letters, err := collect(ctx, s.pool, pgx.RowToStructByPos[Letter],
		`SELECT `+letterColumns+chosenLetters+` AND id > @after AND id <= @last ORDER BY id LIMIT @limit`,
		filter.args(pgx.StrictNamedArgs{"after": after, "last": last, "limit": limit}))
	return letters, describe("list dead letters", err)
}

// LastLetter returns the id of the newest dead letter, or 0.
func (s *Store) LastLetter(ctx context.Context) (id int64, err error) {
	err = s.pool.QueryRow(ctx, `SELECT coalesce(max(id), 0) FROM docmesh_dead_letter`).Scan(&id)
	return id, describe("look for the newest dead letter", err)
}

// Cause counts the dead letters of one stage and code.
type Cause struct {
	Stage, Code string
	Count       int32
	Example     string
	Newest      time.Time
}

// Causes counts the chosen dead letters, the most frequent cause first.
func (s *Store) Causes(ctx context.Context, filter LetterFilter) ([]Cause, error) {
	causes, err := collect(ctx, s.pool, pgx.RowToStructByPos[Cause],
		`SELECT stage, code, count(*), min(message), max(created_at)`+chosenLetters+` GROUP BY stage, code ORDER BY count(*) DESC, stage, code`, filter.args(nil))
	return causes, describe("count dead letters", err)
}

// Letter returns a dead letter and its original record.
func (s *Store) Letter(ctx context.Context, id int64) (Letter, *docmeshv1.Record, error) {
	type row struct {
		Letter
		Record []byte
	}
	found, err := collectOne(ctx, s.pool, pgx.RowToStructByPos[row], `SELECT `+letterColumns+`, record FROM docmesh_dead_letter WHERE id = $1`, id)
	record := &docmeshv1.Record{}
	if err == nil {
		err = proto.Unmarshal(found.Record, record)
	}
	return found.Letter, record, describe("read the dead letter", err)
}

// lockedLetter is what a transaction needs to decide about a dead letter.
type lockedLetter struct {
	ID     int64
	State  LetterState
	TaskID string
	Run    int32
	Topic  string
	Bytes  int
	// Resent counts the times that the same refused message was sent back.
	Resent int
}

// settle locks dead letters after their tasks, and has decide deal with each open one, oldest first.
// decide queues its writes, and finish may queue more.
func (s *Store) settle(ctx context.Context, operation, event string, letters []Letter, order Order,
	decide func(*pgx.Batch, lockedLetter, *lockedTask) Change, finish func(*pgx.Batch),
) (changes []Change, err error) {
	err = s.transact(ctx, operation, func(tx pgx.Tx) error {
		tasks, err := lockTasks(ctx, tx, column(letters, func(l Letter) string { return l.TaskID }))
		if err != nil {
			return err
		}
		locked, err := collect(ctx, tx, pgx.RowToStructByPos[lockedLetter], `
			SELECT id, state, coalesce(task_id, ''), coalesce(run, 0), topic, octet_length(record),
				(SELECT count(*) FROM docmesh_dead_letter same WHERE same.digest = l.digest AND same.state = 'resent')
			FROM docmesh_dead_letter l WHERE id = ANY($1) ORDER BY id FOR UPDATE`, column(letters, func(l Letter) int64 { return l.ID }))
		if err != nil {
			return err
		}
		var batch pgx.Batch
		for _, letter := range locked {
			change := Change{Skipped: fmt.Sprintf("its state is %s, not open", letter.State)}
			if letter.State == LetterOpen {
				change = decide(&batch, letter, tasks[letter.TaskID])
			}
			change.TaskID, change.LetterID = letter.TaskID, letter.ID
			changes = append(changes, change)
		}
		if order.DryRun {
			return nil
		}
		finish(&batch)
		return tx.SendBatch(ctx, &batch).Close()
	})
	s.countSettled(event, order, changes, err)
	return changes, err
}

func queueLetterState(batch *pgx.Batch, id int64, state LetterState) {
	batch.Queue(`UPDATE docmesh_dead_letter SET state = $2, updated_at = now() WHERE id = $1`, id, state)
}

// ReplayLimits bound what is sent back.
type ReplayLimits struct {
	// Count is how often one task, or one refused message, may be replayed.
	Count int
	// Bytes is the size of the largest record that can be published.
	Bytes int
	// Topics are those that can be published to. A record for any other would hold up every retry behind it.
	Topics []string
}

// Replay starts a new run for each open letter that has one, and sends each refused message back as it was.
func (s *Store) Replay(ctx context.Context, letters []Letter, order Order, limits ReplayLimits) ([]Change, error) {
	var (
		restarts []restart
		sent     int
	)
	spent := fmt.Sprintf("it has had its %d replays: raise the maximum if the cause is now put right", limits.Count)
	decide := func(batch *pgx.Batch, letter lockedLetter, task *lockedTask) (change Change) {
		switch refused := letter.Run == 0; {
		case refused && letter.Resent >= limits.Count:
			return Change{Skipped: spent}
		case refused && letter.Bytes > limits.Bytes:
			return Change{Skipped: fmt.Sprintf("its record has more than the %d bytes that docmesh can send", limits.Bytes)}
		case refused && !slices.Contains(limits.Topics, letter.Topic):
			return Change{Skipped: fmt.Sprintf("its topic %q is no longer in the settings: send the task anew", letter.Topic)}
		case refused:
			batch.Queue(`INSERT INTO docmesh_retry (due_at, record) SELECT now() + $2, record FROM docmesh_dead_letter WHERE id = $1`,
				letter.ID, order.due(sent))
			queueLetterState(batch, letter.ID, LetterResent)
		case task == nil:
			return Change{Skipped: "its task no longer exists"}
		case restartObstacle(task) != "":
			return Change{Skipped: "its task cannot start again: " + restartObstacle(task)}
		case task.ReplayCount >= limits.Count:
			return Change{Skipped: spent}
		default:
			task.startRun()
			change.Run = task.Run
			restarts = append(restarts, restart{
				Run{task.TaskID, task.Run}, order.due(sent), order.event("replay", fmt.Sprintf("dead letter %d, ", letter.ID)),
			})
			batch.Queue(`UPDATE docmesh_task SET replay_count = replay_count + 1 WHERE task_id = $1`, task.TaskID)
			queueLetterState(batch, letter.ID, LetterReplaying)
		}
		sent++
		return change
	}
	return s.settle(ctx, "replay dead letters", letterReplayed, letters, order, decide, func(batch *pgx.Batch) { queueRestarts(batch, restarts) })
}

// Discard closes open dead letters, and leaves their tasks as they are.
func (s *Store) Discard(ctx context.Context, letters []Letter, order Order) ([]Change, error) {
	var events timeline
	return s.settle(ctx, "discard dead letters", letterDiscarded, letters, order, func(batch *pgx.Batch, letter lockedLetter, task *lockedTask) Change {
		queueLetterState(batch, letter.ID, LetterDiscarded)
		if letter.Run != 0 && task != nil {
			events.add(Run{task.TaskID, task.Run}, order.event("discard", fmt.Sprintf("dead letter %d, ", letter.ID)))
		}
		return Change{}
	}, events.queue)
}
