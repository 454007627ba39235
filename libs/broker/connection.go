package broker

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
)

// connection is one instance of librdkafka.
type connection struct {
	producer *kafka.Producer
	admin    *kafka.AdminClient
	// lastError is librdkafka's latest complaint, which names the cause where a time-out does not.
	lastError atomic.Pointer[kafka.Error]
	// replaced is closed when another connection has taken over.
	replaced, drained chan struct{}
}

// connect reports on broken if the producer fails for good.
func connect(config Config, broken chan<- error) (*connection, error) {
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
	opened := &connection{producer: producer, admin: admin, replaced: make(chan struct{}), drained: make(chan struct{})}
	go opened.watchErrors(broken)
	return opened, nil
}

func (c *connection) watchErrors(broken chan<- error) {
	defer close(c.drained)
	for event := range c.producer.Events() {
		failure, ok := event.(kafka.Error)
		switch {
		case !ok || failure.Code() == kafka.ErrAllBrokersDown:
		case failure.IsFatal():
			select {
			case broken <- fmt.Errorf("the Kafka producer cannot go on: %w", failure):
			default:
			}
		default:
			c.lastError.Store(&failure)
		}
	}
}

// answers reports whether the cluster can be reached within the time that reconnecting may take.
func (c *connection) answers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*maxReconnectBackoff)
	defer cancel()
	cluster, err := c.admin.DescribeCluster(ctx, requestTimeout(ctx))
	return err == nil && len(cluster.Nodes) > 0
}

// retire drops what is unacknowledged, and sends those who wait for it to the next connection.
func (c *connection) retire() {
	close(c.replaced)
	_ = c.producer.Purge(kafka.PurgeQueue | kafka.PurgeInFlight | kafka.PurgeNonBlocking) // What escapes is a duplicate.
}

func (c *connection) close() {
	c.admin.Close()
	c.producer.Close()
	<-c.drained
}
