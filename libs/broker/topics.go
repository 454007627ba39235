package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
)

// Probe checks that the cluster answers, that every topic exists, and that no publish is stuck.
func (c *Client) Probe(ctx context.Context) error {
	_, err := c.describe(ctx, c.config.Topics.All())
	return cmp.Or(err, c.stuck.cause())
}

func (c *Client) describe(ctx context.Context, topics []string) ([]kafka.TopicDescription, error) {
	described, err := c.admin.DescribeTopics(ctx, kafka.NewTopicCollectionOfTopicNames(topics), requestTimeout(ctx))
	if err != nil {
		return nil, c.unreachable(err)
	}
	c.lastError.Store(nil)
	for _, topic := range described.TopicDescriptions {
		switch topic.Error.Code() {
		case kafka.ErrNoError:
		case kafka.ErrUnknownTopicOrPart:
			return nil, fmt.Errorf("topic %s does not exist: run `docmesh migrate`", topic.Name)
		default:
			return nil, fmt.Errorf("topic %s: %w", topic.Name, topic.Error)
		}
	}
	return described.TopicDescriptions, nil
}

// requestTimeout makes librdkafka give up with ctx; it would otherwise keep an abandoned request for a minute.
func requestTimeout(ctx context.Context) kafka.AdminOptionRequestTimeout {
	return kafka.SetAdminRequestTimeout(timeLeft(ctx, 30*time.Second))
}

func timeLeft(ctx context.Context, most time.Duration) time.Duration {
	if deadline, ok := ctx.Deadline(); ok {
		return min(most, max(time.Until(deadline), time.Millisecond))
	}
	return most
}

func (c *Client) unreachable(err error) error {
	if cause := c.lastError.Load(); cause != nil {
		return fmt.Errorf("no answer from %s: %w", c.config.Brokers, *cause)
	}
	// A broker that wants TLS or a login just hangs up, which librdkafka does not report.
	return fmt.Errorf("no answer from %s (check the address, and whether it needs kafka.tls or kafka.sasl): %w", c.config.Brokers, err)
}

// CreateTopics creates the topics that are missing, and returns their names.
// It never adds partitions to an existing topic, since that would break the order of its keys.
func (c *Client) CreateTopics(ctx context.Context) (created []string, err error) {
	cluster, err := c.admin.DescribeCluster(ctx, requestTimeout(ctx))
	if err != nil {
		return nil, c.unreachable(err)
	}
	replication := cmp.Or(c.config.Replication, min(3, len(cluster.Nodes)))
	var wanted []kafka.TopicSpecification
	for _, topic := range c.config.Topics.All() {
		if _, err := c.describe(ctx, []string{topic}); err == nil {
			continue // Asking to create it would need a permission that users may not grant for their own topic.
		}
		wanted = append(wanted, kafka.TopicSpecification{
			Topic: topic, NumPartitions: c.config.Partitions, ReplicationFactor: replication,
			Config: map[string]string{"min.insync.replicas": strconv.Itoa(max(1, replication-1)), "cleanup.policy": "delete"},
		})
	}
	if len(wanted) == 0 {
		return nil, nil
	}
	results, err := c.admin.CreateTopics(ctx, wanted, kafka.SetAdminOperationTimeout(30*time.Second))
	if err != nil {
		return nil, fmt.Errorf("create topics: %w", err)
	}
	for _, result := range results {
		switch result.Error.Code() {
		case kafka.ErrNoError:
			created = append(created, result.Topic)
		case kafka.ErrTopicAlreadyExists:
		default:
			return created, fmt.Errorf("create topic %s: %w", result.Topic, result.Error)
		}
	}
	return created, nil
}

// Partition is one partition of a topic.
type Partition struct {
	Topic  string
	Number int32
}

// Position is how far a group has come in a partition.
type Position struct {
	// Next is the first offset that the group still has to finish: its commit, or the oldest offset that Kafka retains.
	Next int64
	// End is the offset that the next record will get.
	End int64
}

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
		at := Partition{*commit.Topic, commit.Partition}
		positions[at] = Position{Next: max(int64(commit.Offset), oldest[at]), End: ends[at]}
	}
	return positions, nil
}

// commits asks through a consumer that never joins the group. The admin call for this
// crashes librdkafka when the group's coordinator has moved or is not ready.
func (c *Client) commits(ctx context.Context, group string, partitions []kafka.TopicPartition) ([]kafka.TopicPartition, error) {
	properties, err := c.config.Client(kafka.ConfigMap{"group.id": group, "enable.auto.commit": false})
	if err != nil {
		return nil, err
	}
	onlooker, err := kafka.NewConsumer(properties)
	if err != nil {
		return nil, err
	}
	commits, err := onlooker.Committed(partitions, int(timeLeft(ctx, 10*time.Second).Milliseconds()))
	for _, commit := range commits {
		err = cmp.Or(err, commit.Error)
	}
	return commits, errors.Join(err, onlooker.Close())
}

func (c *Client) offsets(ctx context.Context, partitions []kafka.TopicPartition, which kafka.OffsetSpec) (map[Partition]int64, error) {
	request := make(map[kafka.TopicPartition]kafka.OffsetSpec, len(partitions))
	for _, partition := range partitions {
		request[partition] = which
	}
	listed, err := c.admin.ListOffsets(ctx, request, requestTimeout(ctx))
	if err != nil {
		return nil, fmt.Errorf("list offsets: %w", err)
	}
	offsets := make(map[Partition]int64, len(partitions))
	for partition, info := range listed.ResultInfos {
		if info.Error.Code() != kafka.ErrNoError {
			return nil, fmt.Errorf("list the offsets of %s: %w", *partition.Topic, info.Error)
		}
		offsets[Partition{*partition.Topic, partition.Partition}] = int64(info.Offset)
	}
	return offsets, nil
}
