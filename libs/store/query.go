package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/result"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// Task is a task as users see it.
type Task struct {
	ID     string
	Status result.Status
	Run    int32
	// Ended is true once the present run has ended and its ending is no longer held.
	Ended        bool
	Deleted      bool
	StorageKey   string
	FileName     string
	BizType      string
	BatchID      string
	OrderKey     []byte
	StatedSHA256 string
	SHA256       string
	RetryCount   int32
	ReplayCount  int32
	CreatedAt    time.Time
	UpdatedAt    time.Time
	FinishedAt   *time.Time
	// Summary is empty until the status is final. It lists members only where Result gave it.
	Summary result.Summary
}

// ConflictsWith reports whether other reuses the task's id for another file.
func (t Task) ConflictsWith(other *docmeshv1.Task) bool {
	return (&registered{StorageKey: t.StorageKey, StatedSHA256: t.StatedSHA256, VerifiedSHA256: t.SHA256}).conflictsWith(other)
}

const (
	hasEnded = `(NOT running AND finished_at IS NOT NULL)`
	// taskColumns selects a Task. An operator on its summary may follow.
	taskColumns = `task_id, status, run, ` + hasEnded + `, deleted_at IS NOT NULL, storage_key, file_name, biz_type, batch_id,
		order_key, stated_sha256, coalesce(file_sha256, ''), retry_count, replay_count, created_at, updated_at, finished_at,
		coalesce(CASE WHEN finished_at IS NOT NULL THEN parse_result END, '{}')`
	selectTasks = `SELECT ` + taskColumns + ` - 'members' FROM docmesh_task `
)

// Task returns one task, or ErrNotFound if there is none or it was deleted.
func (s *Store) Task(ctx context.Context, id string) (Task, error) {
	found, err := collectOne(ctx, s.pool, pgx.RowToStructByPos[Task], selectTasks+`WHERE task_id = $1 AND deleted_at IS NULL`, id)
	return found, describe("look up the task", err)
}

func collectOne[T any](ctx context.Context, db querier, scan pgx.RowToFunc[T], sql string, args ...any) (found T, err error) {
	rows, err := db.Query(ctx, sql, args...)
	if err != nil {
		return found, err
	}
	return pgx.CollectOneRow(rows, scan)
}

// Known returns the tasks that have these ids, deleted ones included.
func (s *Store) Known(ctx context.Context, ids []string) (map[string]Task, error) {
	found, err := collect(ctx, s.pool, pgx.RowToStructByPos[Task], selectTasks+`WHERE task_id = ANY($1)`, ids)
	known := make(map[string]Task, len(found))
	for _, task := range found {
		known[task.ID] = task
	}
	return known, describe("look up tasks", err)
}

// Ended returns those of the tasks that have ended or were deleted.
func (s *Store) Ended(ctx context.Context, ids []string) ([]Task, error) {
	found, err := collect(ctx, s.pool, pgx.RowToStructByPos[Task],
		selectTasks+`WHERE task_id = ANY($1) AND (`+hasEnded+` OR deleted_at IS NOT NULL)`, ids)
	return found, describe("look for ended tasks", err)
}

// TaskFilter chooses the tasks that meet all of its conditions. A zero field is no condition.
type TaskFilter struct {
	IDs       []string
	Statuses  []string
	BizType   string
	BatchID   string
	ErrorCode string
	// Name is a part, in any case, of the file name or else of the storage key, or is how the storage key starts.
	Name         string
	Since, Until *time.Time
	Versions     result.Versions
}

// Place is a position in the list of tasks. The zero Place is its start.
type Place struct {
	CreatedAt time.Time
	ID        string
}

// Place returns where the list goes on after the task.
func (t Task) Place() Place { return Place{t.CreatedAt, t.ID} }

// Tasks returns up to limit of the chosen tasks that come after a place, newest first.
func (s *Store) Tasks(ctx context.Context, filter TaskFilter, after Place, limit int) ([]Task, error) {
	// No plan is cached, so the planner drops each condition that is not in use.
	found, err := collect(ctx, s.pool, pgx.RowToStructByPos[Task], selectTasks+`
		WHERE deleted_at IS NULL
			AND (coalesce(cardinality(@ids::text[]), 0) = 0 OR task_id = ANY(@ids))
			AND (coalesce(cardinality(@statuses::text[]), 0) = 0 OR status = ANY(@statuses))
			AND (@biz_type = '' OR lower(biz_type) = lower(@biz_type))
			AND (@batch = '' OR batch_id = @batch)
			AND (@code = '' OR status IN ('FAILED', 'REJECTED') AND parse_result #>> '{error,code}' = @code)
			AND (@name = '' OR strpos(lower(coalesce(nullif(file_name, ''), storage_key)), lower(@name)) > 0 OR starts_with(storage_key, @name))
			AND (@since::timestamptz IS NULL OR created_at >= @since) AND (@until::timestamptz IS NULL OR created_at < @until)
			AND (@parser = '' OR parser_version = @parser) AND (@ocr = '' OR ocr_version = @ocr) AND (@rules = '' OR rules_version = @rules)
			AND (@after_id = '' OR (created_at, task_id) < (@after, @after_id))
		ORDER BY created_at DESC, task_id DESC LIMIT @limit`,
		pgx.StrictNamedArgs{
			"ids": filter.IDs, "statuses": filter.Statuses, "biz_type": filter.BizType, "batch": filter.BatchID,
			"code": filter.ErrorCode, "name": filter.Name, "since": filter.Since, "until": filter.Until,
			"parser": filter.Versions.Parser, "ocr": filter.Versions.OCR, "rules": filter.Versions.Rules,
			"after": after.CreatedAt, "after_id": after.ID, "limit": limit,
		})
	return found, describe("list tasks", err)
}

// PageRange is the pages from First to Last. A zero side is open.
type PageRange struct{ First, Last int32 }

// Result returns a task and, if its status has text, its document with the pages in a range.
func (s *Store) Result(ctx context.Context, id string, pages PageRange) (Task, *document.Document, error) {
	type row struct {
		Task
		Outline []byte
		Texts   []string
		Layouts [][]byte
	}
	const inRange = ` FROM docmesh_page WHERE task_id = $1 AND number >= $2 AND ($3 = 0 OR number <= $3) ORDER BY number`
	found, err := collectOne(ctx, s.pool, pgx.RowToStructByPos[row], `
		SELECT `+taskColumns+`, outline, ARRAY(SELECT text`+inRange+`), ARRAY(SELECT layout`+inRange+`)
		FROM docmesh_task WHERE task_id = $1 AND deleted_at IS NULL`, id, pages.First, pages.Last)
	var doc *document.Document
	if err == nil && found.Status.HasText() {
		doc, err = joinDocument(found.Outline, found.Texts, found.Layouts)
	}
	return found.Task, doc, describe("read the result", err)
}

// Whereabouts is what the tables know of an unfinished run.
type Whereabouts struct {
	// Behind is set if the ending is held: it is the first task in the line.
	Behind  string
	RetryAt *time.Time
	Fetched bool
	// PlanID, if not empty, names the plan that is furthest on. Of its Units, Arrived have come.
	PlanID         string
	Units, Arrived int
}

// Whereabouts tells where a run is.
func (s *Store) Whereabouts(ctx context.Context, run Run) (Whereabouts, error) {
	found, err := collectOne(ctx, s.pool, pgx.RowToStructByPos[Whereabouts], `
		SELECT
			coalesce((SELECT task_id FROM docmesh_task WHERE t.held_status IS NOT NULL AND order_key = t.order_key
				AND order_seq IS NOT NULL ORDER BY order_seq LIMIT 1), ''),
			(SELECT min(due_at) FROM docmesh_retry WHERE task_id = $1 AND run = $2),
			EXISTS (SELECT FROM docmesh_event WHERE task_id = $1 AND run = $2 AND kind = 'fetched'),
			coalesce(plan, ''), coalesce(units, 0), coalesce(arrived, 0)
		FROM docmesh_task t LEFT JOIN (
			SELECT plan, max(units) AS units, count(DISTINCT unit) AS arrived FROM docmesh_part
			WHERE task_id = $1 AND run = $2 GROUP BY plan ORDER BY arrived DESC LIMIT 1
		) AS parts ON true
		WHERE task_id = $1`, run.TaskID, run.Number)
	return found, describe("find out where the task is", err)
}

// Tally counts the tasks of a batch that have one status and cause.
type Tally struct {
	Status     string
	ErrorCode  string
	Count      int32
	Unfinished int32
	// Recent tasks ended within the window. Busy is how long ago the first recent or unfinished one was sent.
	Recent int32
	Busy   time.Duration
}

// Batch counts a batch's tasks, the most frequent kind first.
func (s *Store) Batch(ctx context.Context, id string, window time.Duration) ([]Tally, error) {
	tallies, err := collect(ctx, s.pool, pgx.RowToStructByPos[Tally], `
		SELECT status, code, count(*), count(*) FILTER (WHERE NOT ended), count(*) FILTER (WHERE ended AND recent),
			coalesce(now() - min(sent_at) FILTER (WHERE recent OR NOT ended), '0')
		FROM (
			SELECT status, sent_at, `+hasEnded+` AS ended, updated_at > now() - $2::interval AS recent,
				coalesce(CASE WHEN status IN ('FAILED', 'REJECTED') THEN parse_result #>> '{error,code}' END, '') AS code
			FROM docmesh_task WHERE batch_id = $1 AND batch_id <> ''
		) AS tasks GROUP BY status, code ORDER BY count(*) DESC, status, code`, id, window)
	return tallies, describe("count the batch", err)
}

// Components returns the version that each component last announced.
func (s *Store) Components(ctx context.Context) (versions map[Component]string, err error) {
	err = s.pool.QueryRow(ctx, `SELECT coalesce(jsonb_object_agg(name, version), '{}') FROM docmesh_component`).Scan(&versions)
	return versions, describe("look up the components' versions", err)
}
