package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"

	"github.com/docmesh/docmesh/libs/telemetry"
)

const (
	// stuckAfter is how long a publish may go unacknowledged before that counts as an outage.
	stuckAfter = 20 * time.Second
	republish  = time.Second
)

// stuckPublishes is what the probe knows about a cluster that describes its topics but takes no writes.
type stuckPublishes struct {
	count atomic.Int32
	// refusal is the broker's latest reason, if it gave one.
	refusal atomic.Pointer[error]
}

func (s *stuckPublishes) cause() error {
	if s.count.Load() <= 0 {
		return nil
	}
	if refusal := s.refusal.Load(); refusal != nil {
		return *refusal
	}
	return fmt.Errorf("a write has gone unacknowledged for %s: a partition may lack a leader or in-sync replicas", stuckAfter)
}

// Publish sends records, in order within each key, and waits until the broker has acknowledged them all.
// It waits through an outage and through refusals, such as of a permission, that are not about a record's size.
// If ctx ends first, the records may still arrive.
func (c *Client) Publish(ctx context.Context, records ...Record) error {
	ctx, end := telemetry.Step(ctx, telemetry.Publish)
	defer end()
	slow := time.AfterFunc(stuckAfter, func() { c.stuck.count.Add(1) })
	defer func() {
		if !slow.Stop() && c.stuck.count.Add(-1) == 0 {
			c.stuck.refusal.Store(nil)
		}
	}()
	for {
		err := c.current.Load().publish(ctx, records)
		failure, _ := errors.AsType[kafka.Error](err)
		switch failure.Code() {
		case kafka.ErrNoError, kafka.ErrMsgSizeTooLarge, kafka.ErrRecordListTooLarge, kafka.ErrInvalidRecord:
			return err
		default:
			c.stuck.refusal.Store(&err)
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(republish):
		}
	}
}

func (c *connection) publish(ctx context.Context, records []Record) error {
	reports := make(chan kafka.Event, len(records))
	for _, record := range records {
		err := c.producer.Produce(&kafka.Message{
			TopicPartition: kafka.TopicPartition{Topic: &record.Topic, Partition: kafka.PartitionAny},
			Key:            record.Key, Value: record.Value, Headers: record.Headers,
		}, reports)
		if err != nil {
			return fmt.Errorf("publish to %s: %w", record.Topic, err)
		}
	}
	var failure error
	for range records {
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for Kafka's acknowledgement: %w", ctx.Err())
		case <-c.replaced:
			return kafka.NewError(kafka.ErrTransport, "the connection was replaced", false)
		case event := <-reports:
			if report, ok := event.(*kafka.Message); ok && report.TopicPartition.Error != nil {
				failure = cmp.Or(failure, fmt.Errorf("publish to %s: %w", *report.TopicPartition.Topic, report.TopicPartition.Error))
			}
		}
	}
	return failure
}
