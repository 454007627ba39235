package gateway

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

func (s *server) ReprocessTasks(ctx context.Context, request *docmeshv1.ReprocessTasksRequest) (*docmeshv1.ReprocessTasksResponse, error) {
	present, err := s.Store.Components(ctx)
	if err != nil {
		return nil, err
	}
	do := func(tasks []store.Task, order store.Order) ([]*docmeshv1.TaskChange, error) {
		if request.GetOutdated() {
			tasks = slices.DeleteFunc(tasks, func(t store.Task) bool {
				return !t.Status.HasText() || whyReread(t, present) == "" && t.Summary.Versions.Rules == s.Rules.Version(t.BizType)
			})
		}
		changes, err := changesToWire(s.Store.Reprocess(ctx, idsOf(tasks), order))
		if err != nil || !order.DryRun {
			return changes, err
		}
		for _, change := range changes {
			t := tasks[slices.IndexFunc(tasks, func(t store.Task) bool { return t.ID == change.GetTaskId() })]
			if change.GetSkipped() != "" {
				continue
			}
			if change.Reread = whyReread(t, present); change.GetReread() == "" {
				if change.Differences, err = s.foresee(ctx, t); err != nil {
					return nil, err
				}
			}
		}
		return changes, nil
	}
	changes, next, err := s.operate(ctx, request, taskAction{rate: request.GetRate(), narrows: request.GetOutdated(), do: do})
	return &docmeshv1.ReprocessTasksResponse{Tasks: changes, NextPageToken: next}, err
}

// whyReread is "" if the classifier would reuse the task's text.
func whyReread(t store.Task, present map[store.Component]string) string {
	switch made := t.Summary.Versions; {
	case !t.Status.HasText():
		return "it has no text yet"
	case made.Parser != present[store.Parsers]:
		return "the parsers have changed"
	case made.OCR != "" && made.OCR != present[store.OCR]:
		return "the OCR engine has changed"
	default:
		return ""
	}
}

// foresee applies the present rules to a task's stored text, and compares.
func (s *server) foresee(ctx context.Context, t store.Task) ([]*docmeshv1.Difference, error) {
	if t.Summary.Versions.Rules == s.Rules.Version(t.BizType) {
		return nil, nil
	}
	t, doc, err := s.Store.Result(ctx, t.ID, store.PageRange{})
	if doc == nil {
		return nil, unless(err, store.ErrNotFound) // It was deleted meanwhile.
	}
	found := s.Rules.Extract(t.BizType, doc)
	status, _ := result.Summarise(doc, found.Fields, found.Rejection, result.Versions{})
	before, now := valuesOf(t.Status, t.Summary.Fields), valuesOf(status, found.Fields)
	names := maps.Clone(before)
	maps.Copy(names, now)
	var differences []*docmeshv1.Difference
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if before[name] != now[name] {
			differences = append(differences, &docmeshv1.Difference{Name: name, Before: before[name], After: now[name]})
		}
	}
	return differences, nil
}

func valuesOf(status result.Status, fields map[string]document.Field) map[string]string {
	values := map[string]string{"status": string(status)}
	for name, field := range fields {
		values["fields."+name] = field.Value + strings.Join(field.Candidates, " or ")
	}
	return values
}
