package stage

import (
	"context"
	"slices"
	"sync"
	"time"
)

// singles is the lane whose items are taken one at a time. No topic has this name.
const singles = " singles"

// batchGap is the least time before a batch that is not full, so that a busy stage does not pay for many small ones.
const batchGap = 25 * time.Millisecond

// queue hands out items from its lanes in turn, so that none starves. Back-pressure bounds it.
type queue[T any] struct {
	mu    sync.Mutex
	lanes map[string][]T
	// turns lists the lanes that have items.
	turns  []string
	filled chan struct{}
	// taken is when items were last handed out.
	taken time.Time
}

func newQueue[T any]() *queue[T] {
	return &queue[T]{lanes: map[string][]T{}, filled: make(chan struct{}, 1)}
}

func (q *queue[T]) push(lane string, item T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.lanes[lane]) == 0 {
		q.turns = append(q.turns, lane)
	}
	q.lanes[lane] = append(q.lanes[lane], item)
	q.signal()
}

// take waits for items and returns up to limit of them, oldest first. It returns none once ctx has ended.
func (q *queue[T]) take(ctx context.Context, limit int) []T {
	for ctx.Err() == nil {
		items, early := q.pop(limit)
		if items != nil {
			return items
		}
		var due <-chan time.Time
		if early > 0 {
			due = time.After(early)
		}
		select {
		case <-ctx.Done():
		case <-q.filled:
		case <-due:
		}
	}
	return nil
}

// pop returns items, or else how much too early it is for those that wait.
func (q *queue[T]) pop(limit int) (items []T, early time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.turns) == 0 {
		return nil, 0
	}
	lane := q.turns[0]
	if lane == singles {
		limit = 1
	}
	waiting := q.lanes[lane]
	if early = batchGap - time.Since(q.taken); early > 0 && len(waiting) < limit {
		return nil, early
	}
	q.taken = time.Now()
	items = slices.Clone(waiting[:min(limit, len(waiting))])
	clear(waiting[:len(items)])
	q.lanes[lane], q.turns = waiting[len(items):], q.turns[1:]
	if len(q.lanes[lane]) > 0 {
		q.turns = append(q.turns, lane)
	}
	if len(q.turns) > 0 {
		q.signal()
	}
	return items, 0
}

func (q *queue[T]) signal() {
	select {
	case q.filled <- struct{}{}:
	default:
	}
}
