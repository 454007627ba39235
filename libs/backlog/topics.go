package backlog

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/docmesh/docmesh/libs/broker"
)

var (
	partitionLabels = []string{"stage", "topic", "partition"}

	lag         = describe("docmesh_partition_lag", "Offsets that a stage has yet to finish.", partitionLabels...)
	startOffset = describe("docmesh_partition_start_offset", "The oldest offset that Kafka retains.", partitionLabels...)
	nextOffset  = describe("docmesh_partition_committed_offset", "The first offset that a stage has yet to finish.", partitionLabels...)
	endOffset   = describe("docmesh_partition_end_offset", "The offset that the next record will get.", partitionLabels...)
	oldest      = describe("docmesh_partition_oldest_age_seconds", "Age of the first unfinished record, by its timestamp.", partitionLabels...)

	retention      = describe("docmesh_topic_retention_seconds", "How long Kafka keeps a record. Absent if there is no limit.", "topic")
	retentionBytes = describe("docmesh_topic_retention_bytes", "How much Kafka keeps of a partition. Absent if there is no limit.", "topic")

	topicGauges = []*prometheus.Desc{lag, startOffset, nextOffset, endOffset, oldest, retention, retentionBytes}
)

func (c *collector) readTopics(ctx context.Context, found *survey) error {
	var (
		asking errgroup.Group
		topics []string
	)
	for _, subscription := range c.kafka.Config().Route().InOrder() {
		topics = append(topics, subscription.Topics...)
		asking.Go(func() error { return c.readStage(ctx, found, subscription) })
	}
	settings, err := c.kafka.TopicSettings(ctx, topics...)
	for topic, limits := range settings {
		if limits.Retention >= 0 {
			found.add(retention, limits.Retention.Seconds(), topic)
		}
		if limits.RetentionBytes >= 0 {
			found.add(retentionBytes, float64(limits.RetentionBytes), topic)
		}
	}
	return errors.Join(asking.Wait(), err)
}

func (c *collector) readStage(ctx context.Context, found *survey, subscription broker.Subscription) error {
	positions, err := c.kafka.Positions(ctx, subscription)
	if err != nil {
		return err
	}
	add := func(gauge *prometheus.Desc, at broker.Partition, value float64) {
		found.add(gauge, value, subscription.Stage, at.Topic, strconv.Itoa(int(at.Number)))
	}
	waiting := map[broker.Partition]int64{}
	for at, position := range positions {
		add(lag, at, float64(position.Lag()))
		add(startOffset, at, float64(position.Oldest))
		add(nextOffset, at, float64(position.Next))
		add(endOffset, at, float64(position.End))
		if position.Lag() > 0 {
			waiting[at] = position.Next
		} else {
			add(oldest, at, 0)
		}
	}
	first, err := c.kafka.Peek(ctx, subscription.Group, waiting, 1)
	for at, records := range first {
		if written := records[0].Time; !written.IsZero() {
			add(oldest, at, max(time.Since(written), 0).Seconds())
		}
	}
	return err
}
