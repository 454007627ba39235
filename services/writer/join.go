package writer

import (
	"context"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// whole is every unit of a run's document, the parse first.
type whole struct {
	run   store.Run
	units []store.Unit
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
	plans, err := w.Store.AddParts(ctx, partial)
	if err != nil {
		return nil, err
	}
	for _, plan := range plans {
		units, err := w.Store.Units(ctx, plan)
		if err != nil {
			return nil, err
		}
		if len(units) > 0 {
			wholes = append(wholes, whole{run: plan.Run, units: units})
		}
	}
	return wholes, nil
}

// join puts the recognised pages into the parse.
func (w whole) join() (*document.Document, result.Versions, error) {
	parse := w.units[0]
	versions := result.Versions{Parser: parse.ParserVersion, OCR: parse.OCRVersion}
	doc, err := document.Unpack(parse.Data)
	if err != nil || len(w.units) == 1 {
		return doc, versions, err
	}
	var (
		recognised []document.Page
		engines    []string
	)
	for _, unit := range w.units[1:] {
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
