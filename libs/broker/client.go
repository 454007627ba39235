package broker

import (
	"context"
	"sync/atomic"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
)

// Client publishes records and asks about topics. It is safe for concurrent use.
type Client struct {
	config  Config
	current atomic.Pointer[connection]
	// retired connections stay open until Close, since a call may still be inside them.
	retired []*connection
	stuck   stuckPublishes
	// unanswered hears of a request that got no answer.
	unanswered chan struct{}
	broken     chan error
}

// Open prepares a client. It connects in the background, so the cluster need not be up yet.
func Open(config Config) (*Client, error) {
	client := &Client{config: config, unanswered: make(chan struct{}, 1), broken: make(chan error, 1)}
	first, err := connect(config, client.broken)
	if err != nil {
		return nil, err
	}
	client.current.Store(first)
	return client, nil
}

// Config returns the settings that the client was opened with.
func (c *Client) Config() Config { return c.config }

func (c *Client) admin() *kafka.AdminClient { return c.current.Load().admin }

// Watch keeps a long-lived client connected. It returns nil when ctx ends, or an error when the
// producer has failed for good and the process must restart.
func (c *Client) Watch(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-c.broken:
			return err
		case <-c.unanswered:
			c.replaceIfLost(ctx)
		}
	}
}

// replaceIfLost replaces a connection that gets no answer where a new one does.
// After a broker's restart, librdkafka can forget every broker and never look for one again.
func (c *Client) replaceIfLost(ctx context.Context) {
	fresh, err := connect(c.config, c.broken)
	if err != nil {
		return // The next unanswered request tries again.
	}
	if !fresh.answers(ctx) || c.current.Load().answers(ctx) {
		fresh.close()
		return
	}
	lost := c.current.Swap(fresh)
	lost.retire()
	c.retired = append(c.retired, lost)
}

// Close drops whatever is unacknowledged. Watch must have returned.
func (c *Client) Close() {
	for _, opened := range append(c.retired, c.current.Load()) {
		opened.close()
	}
}
