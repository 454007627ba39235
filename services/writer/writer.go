// Package writer joins a document's parts, extracts its fields, stores results in batches, and
// publishes every ending's outcome from the outbox. It reads doc-parsed and writes doc-done.
package writer

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/fields"
	"github.com/docmesh/docmesh/libs/part"
	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/libs/stage"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/libs/telemetry"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// Config sizes the writer.
type Config struct {
	stage.Config `yaml:",inline"`

	OutboxInterval time.Duration `yaml:"outbox_interval" min:"10ms" doc:"Time between looks into the outbox for endings that other services stored."`
	IndexInterval  time.Duration `yaml:"index_interval"  min:"10ms" doc:"Time between looks for pages that the search index lacks."`
}

// DefaultConfig has few workers, so that batches grow under load.
func DefaultConfig() Config {
	return Config{
		Config:         stage.Config{Workers: 3, Batch: 100, MaxMessages: 1000, MaxBytes: 8 << 20, Deadline: 10 * time.Minute},
		OutboxInterval: 500 * time.Millisecond,
		IndexInterval:  500 * time.Millisecond,
	}
}

// maxHeldText ends a batch early, since a few kilobytes of parts can unpack to a very large document.
const maxHeldText = 8 << 20

type message = stage.Message[*docmeshv1.Part]

type writer struct {
	stage.Deps
	rules *fields.Library
	// ended wakes the outbox's publisher.
	ended   chan struct{}
	index   *indexer
	metrics *metrics
}

// Run stores results and publishes outcomes until ctx ends.
func Run(ctx context.Context, deps stage.Deps, config Config, rules *fields.Library) error {
	w := writer{deps, rules, make(chan struct{}, 1), newIndexer(deps.Store), newMetrics(deps.Metrics)}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return deps.Health.Repeat(ctx, config.OutboxInterval, w.ended, w.publishOutcomes) })
	group.Go(func() error { return deps.Health.Repeat(ctx, config.IndexInterval, nil, w.index.pass) })
	group.Go(func() error {
		return stage.Run(ctx, deps, deps.Broker.Config().Route().Writer, config.Config,
			stage.Handler[*docmeshv1.Part]{Decode: stage.Decode(part.Valid), Handle: w.write})
	})
	return group.Wait()
}

// write ends the runs that these parts make whole. A crash before the end is safe: the parts
// come again, and find their plan whole again.
func (w writer) write(ctx context.Context, messages []*message) ([]stage.Result, error) {
	runs := make([]store.Run, len(messages))
	starts := make(map[store.Run]time.Time, len(messages))
	for i, message := range messages {
		runs[i], starts[message.Run] = message.Run, message.Record.RunStart()
	}
	bizTypes, err := w.Store.BizTypes(ctx, runs)
	if err != nil {
		return nil, err
	}

	results := make([]stage.Result, len(messages))
	var parts []*docmeshv1.Part
	for i, message := range messages {
		if _, current := bizTypes[message.Run]; current {
			parts = append(parts, message.Body)
		} else {
			results[i] = stage.Stale()
		}
	}
	wholes, err := w.gather(ctx, parts)
	if err != nil {
		return nil, err
	}

	var (
		endings []store.Ending
		held    int
	)
	for _, whole := range wholes {
		ending, err := w.finish(ctx, whole, bizTypes[whole.run])
		switch {
		case errors.Is(err, errEnded):
			continue
		case fault.From(err) != nil:
			results[slices.Index(runs, whole.run)].Err = err
			continue
		case err != nil:
			return nil, err
		}
		endings = append(endings, ending)
		for _, page := range ending.Document.Pages {
			held += len(page.Text)
		}
		if held > maxHeldText {
			if err := w.end(ctx, endings, starts); err != nil {
				return nil, err
			}
			endings, held = nil, 0
		}
	}
	return results, w.end(ctx, endings, starts)
}

func (w writer) end(ctx context.Context, endings []store.Ending, starts map[store.Run]time.Time) error {
	if len(endings) == 0 {
		return nil
	}
	w.index.storedAt.Store(time.Now().UnixNano())
	ctx, end := telemetry.Step(ctx, telemetry.Store)
	defer end()
	stored, err := w.Store.End(ctx, endings)
	if err != nil {
		return err
	}
	for i, ending := range endings {
		if stored[i] {
			w.metrics.stored(ending, starts[ending.Run])
		}
	}
	select {
	case w.ended <- struct{}{}:
	default:
	}
	return nil
}

func (w writer) finish(ctx context.Context, whole whole, bizType string) (store.Ending, error) {
	doc, versions, err := w.join(ctx, whole)
	if err != nil {
		return store.Ending{}, err
	}
	_, end := telemetry.Step(ctx, telemetry.Fields)
	found := w.rules.Extract(bizType, doc)
	end()
	versions.Rules = found.Version
	status, summary := result.Summarise(doc, found.Fields, found.Rejection, versions)
	return store.Ending{Run: whole.run, Status: status, Summary: summary, Document: doc, Actor: "writer", Events: whole.events}, nil
}
