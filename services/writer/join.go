package writer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/libs/telemetry"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// errEnded means that another writer finished a document first, and has cleared its parts.
var errEnded = errors.New("the run has ended")

// whole is a run whose document has arrived in full: in units, the parse first, or in the table under plan.
type whole struct {
	run   store.Run
	units []store.Unit
	plan  store.Plan
	// events are the timeline's lines for parts that were never stored.
	events []store.Event
}

// gather returns the documents that parts make whole. Most documents come in one part, and skip the table.
func (w writer) gather(ctx context.Context, parts []*docmeshv1.Part) ([]whole, error) {
	var (
		wholes  []whole
		partial []*docmeshv1.Part
	)
	for _, part := range parts {
		if part.GetPlan().GetUnits() > 1 || part.GetCount() > 1 {
			partial = append(partial, part)
			continue
		}
		wholes = append(wholes, whole{
			run:    store.RunOf(part.GetRun()),
			units:  []store.Unit{{ParserVersion: part.GetParserVersion(), OCRVersion: part.GetOcrVersion(), Data: part.GetData()}},
			events: []store.Event{store.EventOf(part)},
		})
	}
	if len(partial) == 0 {
		return wholes, nil
	}
	ctx, end := telemetry.Step(ctx, telemetry.Store)
	defer end()
	plans, err := w.Store.AddParts(ctx, partial)
	for _, plan := range plans {
		wholes = append(wholes, whole{run: plan.Run, plan: plan})
	}
	return wholes, err
}

// join puts the recognised pages into the parse.
func (w writer) join(ctx context.Context, whole whole) (*document.Document, result.Versions, error) {
	units := whole.units
	if units == nil {
		var err error
		if units, err = w.Store.Units(ctx, whole.plan); len(units) == 0 {
			return nil, result.Versions{}, cmp.Or(err, errEnded)
		}
	}
	parse := units[0]
	versions := result.Versions{Parser: parse.ParserVersion, OCR: parse.OCRVersion}
	doc, err := document.Unpack(parse.Data)
	if err != nil || len(units) == 1 {
		return doc, versions, err
	}
	var (
		recognised []document.Page
		engines    []string
	)
	for _, unit := range units[1:] {
		job, err := document.Unpack(unit.Data)
		if err != nil {
			return nil, versions, err
		}
		recognised, engines = append(recognised, job.Pages...), append(engines, unit.OCRVersion)
	}
	// A document that was read during an upgrade names both versions, and so is never reused.
	slices.Sort(engines)
	versions.OCR = strings.Join(slices.Compact(engines), "+")
	return doc, versions, doc.Fill(recognised)
}
