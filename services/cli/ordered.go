package cli

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// inOrder works on several items at once, and hands each outcome to use in the items' order.
// It stops at the first error.
func inOrder[Item, Outcome any](ctx context.Context, items []Item, workers int,
	work func(context.Context, Item) (Outcome, error), use func(Outcome) error,
) error {
	// Workers may run this far ahead of a slow item, which bounds the outcomes held in memory.
	const leadPerWorker = 16
	pending := make(chan chan Outcome, leadPerWorker*workers)
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(workers + 1)
	group.Go(func() error {
		for next := range pending {
			select {
			case outcome := <-next:
				if err := use(outcome); err != nil {
					return err
				}
			case <-running.Done():
				return running.Err()
			}
		}
		return nil
	})
	for _, item := range items {
		next := make(chan Outcome, 1)
		select {
		case pending <- next:
		case <-running.Done():
		}
		if running.Err() != nil {
			break
		}
		group.Go(func() error {
			outcome, err := work(running, item)
			if err == nil {
				next <- outcome
			}
			return err
		})
	}
	close(pending)
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
