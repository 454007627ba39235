package main

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/docmesh/docmesh/tests/chaos/check"
	"github.com/docmesh/docmesh/tests/chaos/workload"
)

// feed is the upstream system. It sends its messages in order, through any outage.
// One goroutine at a time may use it.
type feed struct {
	kafka    *kgo.Client
	messages []workload.Message
	sent     int

	// mu guards what the client's callbacks write.
	mu           sync.Mutex
	acknowledged map[int]check.Position
	failure      error
}

func newFeed(kafka *kgo.Client, messages []workload.Message) *feed {
	return &feed{kafka: kafka, messages: messages, acknowledged: map[int]check.Position{}}
}

func (f *feed) left() int { return len(f.messages) - f.sent }

// send queues the next count messages, or as many as are left.
func (f *feed) send(count int) {
	for range min(count, f.left()) {
		i, message := f.sent, f.messages[f.sent]
		f.sent++
		record := &kgo.Record{Topic: message.Topic, Key: message.Key, Value: message.Value}
		f.kafka.Produce(context.Background(), record, func(record *kgo.Record, err error) {
			f.mu.Lock()
			defer f.mu.Unlock()
			if err != nil {
				f.failure = cmp.Or(f.failure, fmt.Errorf("send message %d: %w", i, err))
			} else {
				f.acknowledged[i] = check.Position{Topic: record.Topic, Partition: record.Partition, Offset: record.Offset}
			}
		})
	}
}

// ledger lists what Kafka has acknowledged. calm holds the right pages for each storage key.
func (f *feed) ledger(calm map[string][]check.Page) (ledger check.Ledger, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i, message := range f.messages {
		switch position, acknowledged := f.acknowledged[i]; {
		case !acknowledged:
			err = cmp.Or(err, f.failure, fmt.Errorf("only %d of %d messages were acknowledged", len(f.acknowledged), len(f.messages)))
		case message.Task != nil:
			task := message.Task
			ledger.Tasks = append(ledger.Tasks, check.Task{
				ID: task.ID, OrderKey: message.OrderKey, Status: task.Status, Code: task.Code, Pages: calm[task.StorageKey],
			})
		case message.Refusal != "":
			ledger.Refused = append(ledger.Refused, check.Refused{Position: position, Key: message.Key, Value: message.Value, Code: message.Refusal})
		}
	}
	return ledger, err
}
