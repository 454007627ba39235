package broker

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"google.golang.org/protobuf/proto"

	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// The headers that docmesh writes.
const (
	TraceParentHeader = "traceparent"
	TraceStateHeader  = "tracestate"
	TaskIDHeader      = "docmesh-task-id"
	// RunHeader marks a task that the pipeline itself sent again, for that run.
	RunHeader = "docmesh-run"
	// AttemptsHeader and RoundHeader count a retried message's attempts and its trips through doc-retry.
	AttemptsHeader = "docmesh-attempts"
	RoundHeader    = "docmesh-retry"
	// RunStartHeader says, in Unix milliseconds, when the run's task entered Kafka.
	RunStartHeader = "docmesh-since"
)

// MaxBytes is the largest record that docmesh writes, safely under the broker's default limit of 1 MB.
const MaxBytes = 900 << 10

// Record is a Kafka record. A nil key or value is Kafka's null.
type Record struct {
	Topic     string
	Partition int32
	Offset    int64
	Key       []byte
	Value     []byte
	Headers   Headers
	// Time is a consumed record's timestamp, or zero if it has none.
	Time time.Time
}

// NewRecord encodes a message about a task, and carries on the trace and the run's start in ctx.
func NewRecord(ctx context.Context, topic, key, taskID string, message proto.Message) (Record, error) {
	value, err := proto.Marshal(message)
	if err != nil {
		return Record{}, fmt.Errorf("encode a message for %s: %w", topic, err)
	}
	record := Record{Topic: topic, Value: value, Headers: NewHeaders(taskID, Trace(ctx))}
	start, _ := ctx.Value(runStartKey{}).(time.Time)
	record.Headers.SetRunStart(start)
	if key != "" {
		record.Key = []byte(key)
	}
	return record, nil
}

// FromKafka converts a consumed message.
func FromKafka(message *kafka.Message) Record {
	at := message.TopicPartition
	record := Record{
		Topic: *at.Topic, Partition: at.Partition, Offset: int64(at.Offset),
		Key: message.Key, Value: message.Value, Headers: message.Headers,
	}
	if message.Timestamp.UnixMilli() > 0 {
		record.Time = message.Timestamp
	}
	return record
}

// Size is the bytes in the record's key, value and headers.
func (r Record) Size() int {
	size := len(r.Key) + len(r.Value)
	for _, header := range r.Headers {
		size += len(header.Key) + len(header.Value)
	}
	return size
}

// Wire converts the record for a retry or a dead letter.
func (r Record) Wire() *docmeshv1.Record {
	wire := &docmeshv1.Record{Topic: r.Topic, Partition: r.Partition, Offset: r.Offset, Key: r.Key, Value: r.Value}
	for _, header := range r.Headers {
		wire.Headers = append(wire.Headers, &docmeshv1.Header{Key: []byte(header.Key), Value: header.Value})
	}
	return wire
}

// FromWire reverses Wire.
func FromWire(wire *docmeshv1.Record) Record {
	record := Record{
		Topic: wire.GetTopic(), Partition: wire.GetPartition(), Offset: wire.GetOffset(), Key: wire.GetKey(), Value: wire.GetValue(),
	}
	for _, header := range wire.GetHeaders() {
		record.Headers = append(record.Headers, kafka.Header{Key: string(header.GetKey()), Value: header.GetValue()})
	}
	return record
}

// Headers is a record's headers.
type Headers []kafka.Header

// NewHeaders names a task and its trace. Either may be empty.
func NewHeaders(taskID, trace string) (headers Headers) {
	headers.Set(TaskIDHeader, taskID)
	headers.SetTrace(trace)
	return headers
}

// Get returns the last value of a header, or "".
func (h *Headers) Get(key string) string {
	for _, header := range slices.Backward(*h) {
		if header.Key == key {
			return string(header.Value)
		}
	}
	return ""
}

// Count reads a header that holds a count. Anything else is 0.
func (h *Headers) Count(key string) int32 {
	count, err := strconv.ParseUint(h.Get(key), 10, 24)
	if err != nil {
		return 0
	}
	return int32(count)
}

// Set replaces a header, so that a record does not grow with each retry. An empty value removes it.
func (h *Headers) Set(key, value string) {
	*h = slices.DeleteFunc(*h, func(header kafka.Header) bool { return header.Key == key })
	if value != "" {
		*h = append(*h, kafka.Header{Key: key, Value: []byte(value)})
	}
}
