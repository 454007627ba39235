package broker

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
)

// Probe checks that the cluster answers, that every topic exists, and that no publish is stuck.
func (c *Client) Probe(ctx context.Context) error {
	_, err := c.describe(ctx, c.config.Topics.All())
	return cmp.Or(err, c.stuck.cause())
}

func (c *Client) describe(ctx context.Context, topics []string) ([]kafka.TopicDescription, error) {
	described, err := c.admin().DescribeTopics(ctx, kafka.NewTopicCollectionOfTopicNames(topics), requestTimeout(ctx))
	if err != nil {
		return nil, c.unreachable(err)
	}
	c.current.Load().lastError.Store(nil)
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
	select {
	case c.unanswered <- struct{}{}:
	default:
	}
	if cause := c.current.Load().lastError.Load(); cause != nil {
		return fmt.Errorf("no answer from %s: %w", c.config.Brokers, *cause)
	}
	// A broker that wants TLS or a login just hangs up, which librdkafka does not report.
	return fmt.Errorf("no answer from %s (check the address, and whether it needs kafka.tls or kafka.sasl): %w", c.config.Brokers, err)
}

// CreateTopics creates the topics that are missing, and returns their names.
// It never adds partitions to an existing topic, since that would break the order of its keys.
func (c *Client) CreateTopics(ctx context.Context) (created []string, err error) {
	brokers, err := c.Brokers(ctx)
	if err != nil {
		return nil, err
	}
	replication := cmp.Or(c.config.Replication, Replication(brokers))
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
	if replication > brokers {
		return nil, fmt.Errorf("setting kafka.replication (DOCMESH_KAFKA_REPLICATION) is %d, and the brokers that are up number %d", replication, brokers)
	}
	results, err := c.admin().CreateTopics(ctx, wanted, kafka.SetAdminOperationTimeout(30*time.Second))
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

// Topic is how a topic is set up, and how it fares.
type Topic struct {
	Name       string
	Partitions int
	// Replicas and InSync are those of the partition that has the fewest.
	Replicas, InSync int
	Leaderless       int
}

// Topics describes the named topics.
func (c *Client) Topics(ctx context.Context, names ...string) ([]Topic, error) {
	described, err := c.describe(ctx, names)
	topics := make([]Topic, len(described))
	for i, one := range described {
		topic := Topic{Name: one.Name, Partitions: len(one.Partitions), Replicas: math.MaxInt, InSync: math.MaxInt}
		for _, partition := range one.Partitions {
			topic.Replicas, topic.InSync = min(topic.Replicas, len(partition.Replicas)), min(topic.InSync, len(partition.Isr))
			if partition.Leader == nil || partition.Leader.ID < 0 {
				topic.Leaderless++
			}
		}
		topics[i] = topic
	}
	return topics, err
}

// TopicSettings are those of a topic's settings that docmesh depends on.
type TopicSettings struct {
	// Retention and RetentionBytes, which is for each partition, are negative where there is no limit.
	Retention       time.Duration
	RetentionBytes  int64
	Compacted       bool
	MaxMessageBytes int64
	MinInSync       int64
	UncleanElection bool
}

// TopicSettings returns the settings in force for each named topic. It needs the DescribeConfigs permission.
func (c *Client) TopicSettings(ctx context.Context, names ...string) (map[string]TopicSettings, error) {
	resources := make([]kafka.ConfigResource, len(names))
	for i, name := range names {
		resources[i] = kafka.ConfigResource{Type: kafka.ResourceTopic, Name: name}
	}
	results, err := c.admin().DescribeConfigs(ctx, resources, requestTimeout(ctx))
	if err != nil {
		return nil, c.unreachable(err)
	}
	settings := make(map[string]TopicSettings, len(results))
	for _, result := range results {
		if result.Error.Code() != kafka.ErrNoError {
			return nil, fmt.Errorf("read the settings of topic %s: %w", result.Name, result.Error)
		}
		// Brokers that only speak Kafka's protocol leave some settings out.
		number := func(name string, otherwise int64) int64 {
			if value, err := strconv.ParseInt(result.Config[name].Value, 10, 64); err == nil {
				return value
			}
			return otherwise
		}
		retention := number("retention.ms", -1)
		if retention > math.MaxInt64/int64(time.Millisecond) {
			retention = -1
		}
		settings[result.Name] = TopicSettings{
			Retention: time.Duration(retention) * time.Millisecond, RetentionBytes: number("retention.bytes", -1),
			Compacted:       strings.Contains(result.Config["cleanup.policy"].Value, "compact"),
			MaxMessageBytes: number("max.message.bytes", math.MaxInt64), MinInSync: number("min.insync.replicas", 1),
			UncleanElection: result.Config["unclean.leader.election.enable"].Value == "true",
		}
	}
	return settings, nil
}

// Brokers counts the brokers that are up.
func (c *Client) Brokers(ctx context.Context) (int, error) {
	cluster, err := c.admin().DescribeCluster(ctx, requestTimeout(ctx))
	if err != nil {
		return 0, c.unreachable(err)
	}
	return len(cluster.Nodes), nil
}

// Replication is the number of replicas that suits a cluster of that many brokers.
func Replication(brokers int) int { return min(3, brokers) }
