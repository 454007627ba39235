package workload

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

const taskTopic = "doc-task"

// Message is a record to send. One with neither a task nor a refusal is a duplicate.
type Message struct {
	Topic      string
	Key, Value []byte

	// Task is set on the first message for a task, and OrderKey if that task stands in a line.
	Task     *Task
	OrderKey string
	// Refusal is the code with which the message must be archived.
	Refusal string
}

// Messages returns the feed for a seed, in order.
func (w *Workload) Messages(random *rand.Rand) ([]Message, error) {
	var feed, firsts []Message
	for round, deck := range random.Perm(len(w.Tasks) / deckSize) {
		for _, place := range random.Perm(deckSize) {
			message, err := first(&w.Tasks[deck*deckSize+place], random)
			if err != nil {
				return nil, err
			}
			feed, firsts = append(feed, message), append(firsts, message)
		}
		// One task is sent again while under way, and one at any time later.
		for _, earlier := range [][]Message{firsts[len(firsts)-deckSize:], firsts} {
			original := earlier[random.IntN(len(earlier))]
			feed = append(feed, Message{Topic: taskTopic, Key: original.Key, Value: original.Value})
		}
		// Only a key makes sure that the conflict is read after the task that it contradicts.
		if original := firsts[random.IntN(len(firsts))]; original.Key != nil {
			value := fmt.Appendf(nil, `{"taskId": %q, "storageKey": "text/another.txt"}`, original.Task.ID)
			feed = append(feed, Message{Topic: taskTopic, Key: original.Key, Value: value, Refusal: "conflict"})
		}
		feed = append(feed, malformed(round))
	}
	return feed, nil
}

func first(task *Task, random *rand.Rand) (message Message, err error) {
	sent := &docmeshv1.Task{TaskId: task.ID, StorageKey: task.StorageKey, BizType: task.BizType}
	if !task.Readable() || random.IntN(2) == 0 {
		sent.FileSize, sent.Sha256 = int64(task.Size), task.SHA256
	}
	if random.IntN(5) == 0 {
		sent.Priority = "bulk"
	}
	message = Message{Topic: taskTopic, Task: task}
	switch draw := random.IntN(10); {
	case draw == 0:
		// Neither key: Kafka's client picks the partition.
	case draw <= 2:
		message.OrderKey = fmt.Sprint("hot-", draw)
		sent.OrderKey = message.OrderKey
	case draw <= 4:
		message.OrderKey = fmt.Sprint("customer-", random.IntN(100)) // The record's key alone.
	default:
		message.Key = []byte(task.ID)
	}
	if message.OrderKey != "" {
		message.Key = []byte(message.OrderKey)
	}
	if random.IntN(2) == 0 {
		message.Value, err = protojson.Marshal(sent)
	} else {
		message.Value, err = proto.Marshal(sent)
	}
	return message, err
}

// malformed returns each sort of refused message in turn. They share a hot key, and must not hold up its line.
func malformed(round int) Message {
	const junk = "\xff\x00\xfe not a message"
	start := fmt.Sprintf(`{"taskId": "refused-%d"`, round)
	valid := start + `, "storageKey": "text/any.txt"`
	sorts := [][2]string{
		{taskTopic, junk},
		{taskTopic, ""},
		{taskTopic, start},
		{taskTopic, start + "}"},
		{taskTopic, valid + `, "version": 99}`},
		{taskTopic, valid + `, "orderKey": "not the record's"}`},
	}
	for _, topic := range []string{"doc-fetched", "doc-ocr", "doc-parsed", "doc-retry", "doc-dlq"} {
		sorts = append(sorts, [2]string{topic, junk})
	}
	chosen := sorts[round%len(sorts)]
	if round%50 == 12 {
		// It fits in Kafka, but a dead letter around it does not.
		chosen = [2]string{taskTopic, valid + `, "note": "` + strings.Repeat("x", 950<<10) + `"}`}
	}
	return Message{Topic: chosen[0], Key: []byte("hot-1"), Value: []byte(chosen[1]), Refusal: "invalid_task"}
}
