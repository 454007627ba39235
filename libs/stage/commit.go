package stage

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/rs/zerolog"

	"github.com/docmesh/docmesh/libs/broker"
)

// committer makes all of a consumer's commits, one at a time, so that an older one cannot overtake a newer.
// A commit has no time-out and may never return, so nothing waits for one without a limit.
type committer struct {
	send       func([]kafka.TopicPartition) ([]kafka.TopicPartition, error)
	log        zerolog.Logger
	departures chan departure
	// began is when the commit under way was sent, or nil.
	began atomic.Pointer[time.Time]
}

// departure asks for the last commit of partitions that are being given up.
type departure struct {
	partitions map[broker.Partition]*partition
	committed  chan struct{}
}

func (c *committer) run(ctx context.Context, interval time.Duration, owned func() map[broker.Partition]*partition) {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(interval):
			c.commit(owned())
		case leaving := <-c.departures:
			c.commit(leaving.partitions)
			close(leaving.committed)
		}
	}
}

// commitLast waits for the commit, though no longer than limit.
func (c *committer) commitLast(partitions map[broker.Partition]*partition, limit time.Duration) {
	leaving, late := departure{partitions, make(chan struct{})}, time.After(limit)
	select {
	case <-late:
		return
	case c.departures <- leaving:
	}
	select {
	case <-late:
	case <-leaving.committed:
	}
}

// commit stores the finished prefix of each partition that has moved. A failure only means that
// some finished work may be repeated, and the next commit makes up for it.
func (c *committer) commit(partitions map[broker.Partition]*partition) {
	var moved []kafka.TopicPartition
	for key, partition := range partitions {
		partition.withOffsets(func(o *offsets) {
			if offset := o.committable(); offset > partition.committed {
				moved = append(moved, kafka.TopicPartition{Topic: &key.Topic, Partition: key.Number, Offset: kafka.Offset(offset)})
			}
		})
	}
	if len(moved) == 0 {
		return
	}
	c.began.Store(new(time.Now()))
	defer c.began.Store(nil)
	results, err := c.send(moved)
	if err != nil {
		c.log.Debug().Err(err).Msg("commit failed")
		return
	}
	for _, result := range results {
		if result.Error == nil {
			partitions[at(result)].committed = int64(result.Offset)
		}
	}
}
