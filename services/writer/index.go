package writer

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/search"
	"github.com/docmesh/docmesh/libs/store"
)

// While results are being stored, the indexer rests this many times as long as it works.
const indexerRest = 9

// quietAfter is longer than the gaps between the batches of a burst.
const quietAfter = 300 * time.Millisecond

// indexer keeps the search index up to date, with the time that documents leave over.
type indexer struct {
	// indexSome returns how many pages it took.
	indexSome func(context.Context) (int, error)
	// storedAt is when the writer last stored results, in Unix nanoseconds.
	storedAt atomic.Int64
}

func newIndexer(pages *store.Store) *indexer {
	var analyser search.Analyser
	return &indexer{indexSome: func(ctx context.Context) (int, error) { return pages.IndexPages(ctx, &analyser) }}
}

func (x *indexer) pass(ctx context.Context) (more bool, err error) {
	start := time.Now()
	pages, err := x.indexSome(ctx)
	if pages > 0 && start.Sub(time.Unix(0, x.storedAt.Load())) < quietAfter {
		health.Sleep(ctx, min(indexerRest*time.Since(start), 5*time.Second))
	}
	return pages > 0, err
}
