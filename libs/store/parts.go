package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// RunOf converts a message's run.
func RunOf(run *docmeshv1.Run) Run { return Run{run.GetTaskId(), run.GetNumber()} }

// Wire converts a run for a message.
func (r Run) Wire() *docmeshv1.Run { return &docmeshv1.Run{TaskId: r.TaskID, Number: r.Number} }

// Plan is one division of a run's document into units.
type Plan struct {
	Run
	ID string
}

// PlanOf returns the plan that a part belongs to.
func PlanOf(part *docmeshv1.Part) Plan { return Plan{RunOf(part.GetRun()), part.GetPlan().GetId()} }

// EventOf is the line that a unit's part adds to the timeline.
func EventOf(part *docmeshv1.Part) Event {
	event := Event{At: part.GetMadeAt().AsTime(), Actor: "ocr", Kind: "recognised", Detail: part.GetSummary()}
	if part.GetUnit() == 0 {
		event.Actor, event.Kind = "classifier", "classified"
	}
	return event
}

// Unit is the packed output of the classifier or of one OCR job.
type Unit struct {
	ParserVersion string
	OCRVersion    string
	Data          []byte
}

// AddParts keeps the parts of current runs, and returns the plans among theirs that are now whole.
// The tasks' locks make sure that, of two writers with a plan's last two parts, one sees it whole.
func (s *Store) AddParts(ctx context.Context, parts []*docmeshv1.Part) (whole []Plan, err error) {
	err = s.transact(ctx, "store parts", func(tx pgx.Tx) error {
		tasks, err := lockTasks(ctx, tx, column(parts, func(p *docmeshv1.Part) string { return p.GetRun().GetTaskId() }))
		if err != nil {
			return err
		}
		var (
			batch pgx.Batch
			plans []Plan
		)
		for _, part := range parts {
			plan, event := PlanOf(part), EventOf(part)
			if !tasks[plan.TaskID].accepts(plan.Run) {
				continue
			}
			batch.Queue(`
				WITH added AS (
					INSERT INTO docmesh_part VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
					ON CONFLICT DO NOTHING RETURNING task_id, run, slice
				)
				INSERT INTO docmesh_event SELECT task_id, $12, run, $13, $14, $15 FROM added WHERE slice = 0`,
				plan.TaskID, plan.Number, plan.ID, part.GetUnit(), part.GetDigest(), part.GetIndex(), part.GetCount(),
				part.GetPlan().GetUnits(), part.GetParserVersion(), part.GetOcrVersion(), part.GetData(),
				event.At, event.Actor, event.Kind, event.Detail)
			if !slices.Contains(plans, plan) {
				plans = append(plans, plan)
			}
		}
		for _, plan := range plans {
			batch.Queue(`SELECT coalesce(count(*) = max(units), false) FROM (`+wholeUnits+`) AS u`, plan.TaskID, plan.Number, plan.ID).
				QueryRow(func(row pgx.Row) error {
					var complete bool
					err := row.Scan(&complete)
					if complete {
						whole = append(whole, plan)
					}
					return err
				})
		}
		return tx.SendBatch(ctx, &batch).Close()
	})
	return whole, err
}

// wholeUnits picks, for each unit of a plan, one attempt whose slices have all arrived.
const wholeUnits = `
	SELECT DISTINCT ON (unit) unit, digest, max(units) AS units FROM docmesh_part
	WHERE task_id = $1 AND run = $2 AND plan = $3
	GROUP BY unit, digest HAVING count(*) = max(slices) ORDER BY unit, digest`

// Units returns a whole plan's units in order, or none if its run has ended meanwhile.
func (s *Store) Units(ctx context.Context, plan Plan) ([]Unit, error) {
	units, err := collect(ctx, s.pool, pgx.RowToStructByPos[Unit], `
		SELECT max(parser_version), max(ocr_version), string_agg(data, '' ORDER BY slice)
		FROM docmesh_part JOIN (`+wholeUnits+`) AS u USING (unit, digest)
		WHERE task_id = $1 AND run = $2 AND plan = $3
		GROUP BY unit ORDER BY unit`, plan.TaskID, plan.Number, plan.ID)
	return units, describe("read parts", err)
}

// BizTypes returns the business type of each of the runs that may still write.
func (s *Store) BizTypes(ctx context.Context, runs []Run) (map[Run]string, error) {
	type row struct {
		Run
		BizType string
	}
	rows, err := collect(ctx, s.pool, pgx.RowToStructByPos[row],
		`SELECT task_id, run, biz_type FROM docmesh_task WHERE task_id = ANY($1) AND running`,
		column(runs, func(r Run) string { return r.TaskID }))
	types := make(map[Run]string, len(rows))
	for _, r := range rows {
		types[r.Run] = r.BizType
	}
	return types, describe("look up business types", err)
}
