package writer

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/libs/stage"
	"github.com/docmesh/docmesh/libs/store"
)

func TestTheIndexerRestsOnlyWhileResultsArrive(t *testing.T) {
	const work = 100 * time.Millisecond
	index := &indexer{indexSome: func(context.Context) (int, error) {
		time.Sleep(work)
		return 1, nil
	}}
	w := writer{Deps: stage.Deps{Store: pipetest.Postgres(t).Store}, index: index}
	require.NoError(t, w.end(t.Context(), []store.Ending{{Run: store.Run{TaskID: "a", Number: 1}, Status: result.Success}}, nil))
	storedAt := time.Unix(0, index.storedAt.Load())

	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(storedAt))
		for _, want := range []time.Duration{10 * work, work} {
			start := time.Now()
			more, err := index.pass(t.Context())
			require.NoError(t, err)
			assert.True(t, more)
			assert.Equal(t, want, time.Since(start))
		}
	})
}
