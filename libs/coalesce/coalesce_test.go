package coalesce

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestALoneCallGoesAtOnceAndACrowdGoesTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sizes []int
		group := Group[int, int]{Gap: time.Second, Flush: func(_ context.Context, calls []int) (doubles []int) {
			sizes = append(sizes, len(calls))
			for _, call := range calls {
				doubles = append(doubles, 2*call)
			}
			return doubles
		}}
		began := time.Now()
		assert.Equal(t, 14, group.Do(t.Context(), 7))
		assert.Zero(t, time.Since(began))

		var callers sync.WaitGroup
		for call := range 20 {
			callers.Go(func() { assert.Equal(t, 2*call, group.Do(t.Context(), call)) })
		}
		callers.Wait()
		assert.Equal(t, []int{1, 20}, sizes)
		assert.Equal(t, time.Second, time.Since(began))
	})
}

func TestAStuckBatchHoldsUpNeitherLaterOnesNorACallerThatGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		group := Group[string, string]{Gap: time.Second, Flush: func(ctx context.Context, calls []string) []string {
			if calls[0] == "stuck" {
				<-ctx.Done()
				return nil
			}
			return calls
		}}
		group.Do(t.Context(), "first")
		go func() { assert.Empty(t, group.Do(t.Context(), "stuck")) }()
		synctest.Wait()
		impatient, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		assert.Empty(t, group.Do(impatient, "neighbour"))
		assert.Equal(t, "later", group.Do(t.Context(), "later"))
	})
}
