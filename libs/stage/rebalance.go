package stage

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/health"
)

// rebalance runs inside Poll, and hears only of the partitions that change hands.
// The client discards its error, so it logs its own.
func (c *consumer) rebalance(client *kafka.Consumer, event kafka.Event) error {
	switch event := event.(type) {
	case kafka.AssignedPartitions:
		c.joining, c.joined = time.Time{}, time.Now()
		if err := c.assign(event.Partitions); err != nil {
			c.log.Error().Err(err).Msg("could not take on partitions")
		}
	case kafka.RevokedPartitions:
		var keys []broker.Partition
		for _, partition := range event.Partitions {
			if c.owned[at(partition)] != nil {
				keys = append(keys, at(partition))
			}
		}
		// Lost partitions may have another owner already: waiting or committing would only get in its way.
		kind, grace := revoked, c.settings.RevokeGrace
		if client.AssignmentLost() {
			kind, grace = lost, 0
		}
		c.metrics.rebalances.WithLabelValues(kind).Inc()
		c.release(keys, grace, kind != lost)
		c.joining = time.Now()
		c.log.Info().Int("partitions", len(event.Partitions)).Bool("lost", kind == lost).Msg("partitions revoked")
	}
	return nil
}

func (c *consumer) assign(partitions []kafka.TopicPartition) error {
	if len(partitions) == 0 {
		return nil
	}
	c.metrics.rebalances.WithLabelValues(assigned).Inc()
	c.log.Info().Int("partitions", len(partitions)).Msg("partitions assigned")
	if err := c.kafka.IncrementalAssign(partitions); err != nil {
		return err
	}
	for _, partition := range partitions {
		c.own(at(partition))
	}
	if c.load.paused {
		return c.kafka.Pause(partitions)
	}
	// librdkafka remembers a pause from an earlier tenure.
	return c.kafka.Resume(partitions)
}

func (c *consumer) own(key broker.Partition) {
	c.ownership.Lock()
	defer c.ownership.Unlock()
	if c.owned[key] == nil {
		c.metrics.partitions.Inc()
	}
	c.owned[key] = newPartition(c.working)
}

// snapshot may be called from outside the poll loop.
func (c *consumer) snapshot() map[broker.Partition]*partition {
	c.ownership.Lock()
	defer c.ownership.Unlock()
	return maps.Clone(c.owned)
}

func (c *consumer) partitions() []broker.Partition { return slices.Collect(maps.Keys(c.owned)) }

// release gives up partitions. Queued messages are dropped, and running ones have until grace is over.
func (c *consumer) release(keys []broker.Partition, grace time.Duration, commit bool) {
	leaving := map[broker.Partition]*partition{}
	c.ownership.Lock()
	for _, key := range keys {
		leaving[key] = c.owned[key]
		leaving[key].leave()
		delete(c.owned, key)
	}
	c.metrics.partitions.Sub(float64(len(keys)))
	c.ownership.Unlock()

	idle, cancel := context.WithCancel(c.working)
	go func() {
		defer cancel()
		for _, partition := range leaving {
			partition.running.Wait()
		}
	}()
	health.Sleep(idle, grace)
	for _, partition := range leaving {
		partition.cancel()
	}
	if commit && len(leaving) > 0 {
		c.committer.commitLast(leaving, c.settings.SessionTimeout)
	}
}
