// Package coalesce lets concurrent callers share one round trip to a server.
package coalesce

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// Group gathers calls into batches. A call that finds the group quiet goes at once.
// Batches may overlap, so a slow one holds up only its own callers.
type Group[In, Out any] struct {
	// Gap is the least time from one batch to the next. Without one, a batch has the callers that were ready together.
	Gap time.Duration
	// Flush answers a batch, in the context of its first caller. It returns nil if it has no answers.
	Flush func(context.Context, []In) []Out

	mu   sync.Mutex
	open *batch[In, Out]
	last time.Time
}

type batch[In, Out any] struct {
	calls   []In
	answers []Out
	done    chan struct{}
}

// Do returns the answer to call. That is zero if Flush has none, or if ctx ends first.
func (g *Group[In, Out]) Do(ctx context.Context, call In) (answer Out) {
	g.mu.Lock()
	if g.open == nil {
		g.open = &batch[In, Out]{done: make(chan struct{})}
	}
	b, place, wait := g.open, len(g.open.calls), g.Gap-time.Since(g.last)
	b.calls = append(b.calls, call)
	g.mu.Unlock()

	if place == 0 {
		g.lead(ctx, b, wait)
	} else {
		select {
		case <-b.done:
		case <-ctx.Done():
			return answer
		}
	}
	if b.answers == nil {
		return answer
	}
	return b.answers[place]
}

func (g *Group[In, Out]) lead(ctx context.Context, b *batch[In, Out], wait time.Duration) {
	defer close(b.done)
	time.Sleep(wait)
	runtime.Gosched()
	g.mu.Lock()
	g.open, g.last = nil, time.Now()
	g.mu.Unlock()
	b.answers = g.Flush(ctx, b.calls)
}
