package broker

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
)

// Client publishes records and asks about topics. It is safe for concurrent use.
type Client struct {
	config   Config
	producer *kafka.Producer
	admin    *kafka.AdminClient
	// lastError is librdkafka's latest complaint, which names the cause where a time-out does not.
	lastError atomic.Pointer[kafka.Error]
	stuck     stuckPublishes
	broken    chan error
	drained   chan struct{}
}

// Open prepares a client. It connects in the background, so the cluster need not be up yet.
func Open(config Config) (*Client, error) {
	properties, err := config.Client(kafka.ConfigMap{
		"enable.idempotence": true,
		// With no time-out, a record is never given up while a later one gets through.
		"message.timeout.ms": 0,
		// Java's partitioner, so that one key goes to one partition whoever sends it.
		"partitioner":               "murmur2_random",
		"linger.ms":                 1,
		"go.delivery.report.fields": "none",
		// A topic that does not exist yet is an outage, so its records wait for it.
		"topic.metadata.propagation.max.ms": int(time.Hour.Milliseconds()),
		"go.events.channel.size":            1000,
		"go.produce.channel.size":           1,
	})
	if err != nil {
		return nil, err
	}
	producer, err := kafka.NewProducer(properties)
	if err != nil {
		return nil, fmt.Errorf("create the Kafka producer: %w", err)
	}
	admin, err := kafka.NewAdminClientFromProducer(producer)
	if err != nil {
		producer.Close()
		return nil, fmt.Errorf("create the Kafka admin client: %w", err)
	}
	client := &Client{config: config, producer: producer, admin: admin, broken: make(chan error, 1), drained: make(chan struct{})}
	go client.watchErrors()
	return client, nil
}

func (c *Client) watchErrors() {
	defer close(c.drained)
	for event := range c.producer.Events() {
		failure, ok := event.(kafka.Error)
		switch {
		case !ok || failure.Code() == kafka.ErrAllBrokersDown:
		case failure.IsFatal():
			select {
			case c.broken <- fmt.Errorf("the Kafka producer cannot go on: %w", failure):
			default:
			}
		default:
			c.lastError.Store(&failure)
		}
	}
}

// Config returns the settings that the client was opened with.
func (c *Client) Config() Config { return c.config }

// Watch returns nil when ctx ends, or an error when the producer has failed for good and the process must restart.
func (c *Client) Watch(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case err := <-c.broken:
		return err
	}
}

// Close drops whatever is unacknowledged.
func (c *Client) Close() {
	c.admin.Close()
	c.producer.Close()
	<-c.drained
}
