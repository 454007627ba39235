package stage

import (
	"context"
	"slices"
	"sync"
)

// singles is the lane whose items are taken one at a time. No topic has this name.
const singles = " singles"

// queue hands out items from its lanes in turn, so that none starves. Back-pressure bounds it.
type queue[T any] struct {
	mu    sync.Mutex
	lanes map[string][]T
	// turns lists the lanes that have items.
	turns  []string
	filled chan struct{}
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
		if items := q.pop(limit); items != nil {
			return items
		}
		select {
		case <-ctx.Done():
		case <-q.filled:
		}
	}
	return nil
}

func (q *queue[T]) pop(limit int) []T {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.turns) == 0 {
		return nil
	}
	lane := q.turns[0]
	if lane == singles {
		limit = 1
	}
	waiting := q.lanes[lane]
	items := slices.Clone(waiting[:min(limit, len(waiting))])
	clear(waiting[:len(items)])
	q.lanes[lane], q.turns = waiting[len(items):], q.turns[1:]
	if len(q.lanes[lane]) > 0 {
		q.turns = append(q.turns, lane)
	}
	if len(q.turns) > 0 {
		q.signal()
	}
	return items
}

func (q *queue[T]) signal() {
	select {
	case q.filled <- struct{}{}:
	default:
	}
}
