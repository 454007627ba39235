package scheduler

import (
	"context"
	"time"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/stage"
)

// recovery finds the tasks that no message can finish, which age alone does not show.
//
// It sweeps the pipeline from the front. At each stage it notes where the topics end, and waits until
// the group has committed that far or Kafka has dropped the records. A stage commits a message only
// after its outputs are acknowledged, so whatever was under way when the sweep began is pushed ahead of
// it, into an ending or the retry table. A task that is still running afterwards, and has not been in
// that table since, is lost. A task in a backlog merely holds the sweep up.
type recovery struct {
	stage.Deps
	after  time.Duration
	stages []broker.Subscription

	// cutoff is set while a sweep is under way; it concerns the tasks sent before then.
	cutoff time.Time
	// passed counts the stages behind the sweep, and marks is where the next one's topics ended.
	passed int
	marks  map[broker.Partition]broker.Position
}

// step takes the sweep as far as it can go without waiting.
func (r *recovery) step(ctx context.Context) (more bool, err error) {
	if r.cutoff.IsZero() {
		cutoff, found, err := r.Store.Stalled(ctx, r.after)
		if err != nil || !found {
			return false, err
		}
		r.cutoff, r.passed = cutoff, 0
	}
	for ; r.passed < len(r.stages); r.passed++ {
		if caughtUp, err := r.caughtUp(ctx, r.stages[r.passed]); err != nil || !caughtUp {
			return false, err
		}
		r.marks = nil
	}
	recovered, err := r.Store.Recover(ctx, r.cutoff, rowBatch)
	if err != nil {
		return false, err
	}
	if recovered > 0 {
		r.Log.Warn().Int("tasks", recovered).Msg("recovered tasks whose messages are no longer in Kafka")
	}
	if recovered < rowBatch {
		r.cutoff = time.Time{}
	}
	return recovered == rowBatch, nil
}

func (r *recovery) caughtUp(ctx context.Context, subscription broker.Subscription) (bool, error) {
	positions, err := r.Broker.Positions(ctx, subscription)
	if err != nil {
		return false, err
	}
	if r.marks == nil {
		r.marks = positions
	}
	for partition, now := range positions {
		// A topic that was created anew may end before its mark.
		if now.Next < min(r.marks[partition].End, now.End) {
			return false, nil
		}
	}
	return true, nil
}
