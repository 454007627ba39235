package writer

import (
	"context"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/store"
)

const outboxBatch = 1000

// publishOutcomes sends one batch from the outbox to doc-done.
func (w writer) publishOutcomes(ctx context.Context) (more bool, err error) {
	sent, err := w.Store.DrainOutbox(ctx, outboxBatch, func(outgoing []store.Outgoing) error {
		records := make([]broker.Record, len(outgoing))
		for i, outcome := range outgoing {
			records[i] = broker.Record{
				Topic: w.Broker.Config().Topics.Done, Key: outcome.Key, Value: outcome.Value,
				Headers: broker.NewHeaders(outcome.TaskID, outcome.Trace),
			}
		}
		err := w.Broker.Forward(ctx, records...)
		if err == nil {
			w.metrics.published(outgoing)
		}
		return err
	})
	return sent == outboxBatch, err
}
