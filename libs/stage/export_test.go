package stage

import (
	"context"
	"errors"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/docmesh/docmesh/libs/broker"
)

var ErrStranded = errStranded

// ConsumeWithHangingCommits finishes each message at once, and gets no answer to a commit until ctx ends.
func ConsumeWithHangingCommits(ctx context.Context, deps Deps, subscription broker.Subscription, config Config) error {
	source, err := newConsumer(ctx, deps, subscription.Group, subscription.Topics[0], config, newMetrics(prometheus.NewRegistry(), 1))
	if err != nil {
		return err
	}
	source.committer.send = func([]kafka.TopicPartition) ([]kafka.TopicPartition, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	err = source.run(ctx, func(_ broker.Record, ticket *ticket) { ticket.close(true) })
	if source.committer.began.Load() == nil {
		return errors.New("no commit hangs")
	}
	return err
}
