// Package survey gathers evidence about a pipeline straight from its servers, so that it needs no service to be up.
package survey

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/diagnosis"
	"github.com/docmesh/docmesh/libs/health"
)

// Flows looks at a stage's partitions twice, a window apart. Each look may take timeout.
func Flows(ctx context.Context, kafka *broker.Client, stage broker.Subscription, window, timeout time.Duration) ([]diagnosis.Flow, error) {
	look := func() (map[broker.Partition]broker.Position, time.Time, error) {
		positions, err := within(ctx, timeout, func(ctx context.Context) (map[broker.Partition]broker.Position, error) {
			return kafka.Positions(ctx, stage)
		})
		if err != nil {
			err = fmt.Errorf("the lag of the %s: %w", stage.Stage, err)
		}
		return positions, time.Now(), err
	}
	before, start, err := look()
	if err != nil {
		return nil, err
	}
	health.Sleep(ctx, window)
	after, end, err := look()
	var flows []diagnosis.Flow
	for partition, position := range after {
		flows = append(flows, diagnosis.Flow{Partition: partition, Before: before[partition], After: position, Window: end.Sub(start)})
	}
	slices.SortFunc(flows, func(a, b diagnosis.Flow) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Number, b.Number))
	})
	return flows, err
}

func within[T any](ctx context.Context, timeout time.Duration, ask func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return ask(ctx)
}
