package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
)

// Partition is one partition of a topic.
type Partition struct {
	Topic  string
	Number int32
}

func (p Partition) String() string { return fmt.Sprintf("%s/%d", p.Topic, p.Number) }

func (p Partition) at(offset int64) kafka.TopicPartition {
	return kafka.TopicPartition{Topic: &p.Topic, Partition: p.Number, Offset: kafka.Offset(offset)}
}

func partitionOf(place kafka.TopicPartition) Partition {
	return Partition{*place.Topic, place.Partition}
}

// Position is how far a group has come in a partition.
type Position struct {
	// Next is the first offset that the group still has to finish: its commit, or the oldest offset that Kafka retains.
	Next int64
	// End is the offset that the next record will get.
	End int64
	// Oldest is the first offset that Kafka retains. Committed is negative if the group has no commit.
	Oldest, Committed int64
}

// Lag counts the offsets that the group still has to finish. The commit is read after the end, and may have passed it.
func (p Position) Lag() int64 { return max(p.End-p.Next, 0) }

// Positions returns a stage's position in every partition that it consumes.
func (c *Client) Positions(ctx context.Context, subscription Subscription) (map[Partition]Position, error) {
	topics, err := c.describe(ctx, subscription.Topics)
	if err != nil {
		return nil, err
	}
	var partitions []kafka.TopicPartition
	for _, topic := range topics {
		for _, partition := range topic.Partitions {
			partitions = append(partitions, kafka.TopicPartition{Topic: &topic.Name, Partition: int32(partition.Partition)})
		}
	}
	oldest, err := c.offsets(ctx, partitions, kafka.EarliestOffsetSpec)
	if err != nil {
		return nil, err
	}
	ends, err := c.offsets(ctx, partitions, kafka.LatestOffsetSpec)
	if err != nil {
		return nil, err
	}
	commits, err := c.commits(ctx, subscription.Group, partitions)
	if err != nil {
		return nil, fmt.Errorf("read the commits of %s: %w", subscription.Group, err)
	}
	positions := make(map[Partition]Position, len(partitions))
	for _, commit := range commits {
		at, offset := partitionOf(commit), int64(commit.Offset)
		positions[at] = Position{Next: max(offset, oldest[at]), End: ends[at], Oldest: oldest[at], Committed: offset}
	}
	return positions, nil
}

// asOnlooker calls use with a consumer that never joins the group, and commits only when told to.
func (c *Client) asOnlooker(group string, use func(*kafka.Consumer) error) error {
	properties, err := c.config.Client(kafka.ConfigMap{
		"group.id": group, "enable.auto.commit": false, "auto.offset.reset": "earliest", "enable.partition.eof": true,
		// It reads a few records of each partition, not a backlog.
		"max.partition.fetch.bytes": 32 << 10, "queued.min.messages": 100, "fetch.queue.backoff.ms": 10, "fetch.wait.max.ms": 100,
	})
	if err != nil {
		return err
	}
	onlooker, err := kafka.NewConsumer(properties)
	if err != nil {
		return err
	}
	return errors.Join(use(onlooker), onlooker.Close())
}

// commits asks through a consumer. The admin call for this crashes librdkafka when the group's coordinator has moved or is not ready.
func (c *Client) commits(ctx context.Context, group string, partitions []kafka.TopicPartition) (commits []kafka.TopicPartition, err error) {
	err = c.asOnlooker(group, func(onlooker *kafka.Consumer) error {
		commits, err = onlooker.Committed(partitions, int(timeLeft(ctx, 10*time.Second).Milliseconds()))
		return firstError(err, commits)
	})
	return commits, err
}

// firstError also finds a failure that librdkafka reports for one partition alone.
func firstError(err error, partitions []kafka.TopicPartition) error {
	for _, partition := range partitions {
		err = cmp.Or(err, partition.Error)
	}
	return err
}

func (c *Client) offsets(ctx context.Context, partitions []kafka.TopicPartition, which kafka.OffsetSpec) (map[Partition]int64, error) {
	request := make(map[kafka.TopicPartition]kafka.OffsetSpec, len(partitions))
	for _, partition := range partitions {
		request[partition] = which
	}
	listed, err := c.admin().ListOffsets(ctx, request, requestTimeout(ctx))
	if err != nil {
		return nil, fmt.Errorf("list offsets: %w", err)
	}
	offsets := make(map[Partition]int64, len(partitions))
	for partition, info := range listed.ResultInfos {
		if info.Error.Code() != kafka.ErrNoError {
			return nil, fmt.Errorf("list the offsets of %s: %w", *partition.Topic, info.Error)
		}
		offsets[partitionOf(partition)] = int64(info.Offset)
	}
	return offsets, nil
}

// Peek reads up to count records from each partition, starting at its offset. It commits nothing in the group,
// which it names only because a consumer must name one that it may use.
func (c *Client) Peek(ctx context.Context, group string, from map[Partition]int64, count int) (map[Partition][]Record, error) {
	records := map[Partition][]Record{}
	if len(from) == 0 {
		return records, nil
	}
	return records, c.asOnlooker(group, func(onlooker *kafka.Consumer) error {
		var starts []kafka.TopicPartition
		reading := map[Partition]bool{}
		for partition, offset := range from {
			starts, reading[partition] = append(starts, partition.at(offset)), true
		}
		err := onlooker.Assign(starts)
		for ; err == nil && len(reading) > 0; err = cmp.Or(err, ctx.Err()) {
			var full kafka.TopicPartition
			switch event := onlooker.Poll(100).(type) {
			case *kafka.Message:
				at := partitionOf(event.TopicPartition)
				if err = event.TopicPartition.Error; err != nil || !reading[at] {
					continue
				}
				if records[at] = append(records[at], FromKafka(event)); len(records[at]) < count {
					continue
				}
				full = event.TopicPartition
			case kafka.PartitionEOF:
				full = kafka.TopicPartition(event)
			case kafka.Error:
				if event.Code() == kafka.ErrTopicAuthorizationFailed {
					err = event
				}
				continue
			default:
				continue
			}
			delete(reading, partitionOf(full))
			err = onlooker.Pause([]kafka.TopicPartition{full})
		}
		if err != nil {
			return fmt.Errorf("read the waiting records of %s: %w", group, err)
		}
		return nil
	})
}

// Membership is who is in a consumer group.
type Membership struct {
	// Count is in replicas, each of which has a member for each topic.
	Count int
	// Idle members have no partition.
	Idle        int
	Rebalancing bool
	// Owners has the host of each partition's consumer.
	Owners map[Partition]string
}

// Membership describes a stage's group. One that does not exist has no members.
func (c *Client) Membership(ctx context.Context, subscription Subscription) (Membership, error) {
	group, topics := subscription.Group, len(subscription.Topics)
	described, err := c.admin().DescribeConsumerGroups(ctx, []string{group}, requestTimeout(ctx))
	if err != nil {
		return Membership{}, c.unreachable(err)
	}
	membership := Membership{Owners: map[Partition]string{}}
	for _, one := range described.ConsumerGroupDescriptions {
		if code := one.Error.Code(); code != kafka.ErrNoError && code != kafka.ErrGroupIDNotFound {
			return Membership{}, fmt.Errorf("describe group %s: %w", group, one.Error)
		}
		membership.Count = (len(one.Members) + topics - 1) / topics
		membership.Rebalancing = one.State == kafka.ConsumerGroupStatePreparingRebalance || one.State == kafka.ConsumerGroupStateCompletingRebalance
		for _, member := range one.Members {
			if len(member.Assignment.TopicPartitions) == 0 {
				membership.Idle++
			}
			for _, partition := range member.Assignment.TopicPartitions {
				membership.Owners[partitionOf(partition)] = member.Host
			}
		}
	}
	return membership, nil
}
