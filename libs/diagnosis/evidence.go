package diagnosis

import (
	"slices"
	"time"

	"github.com/docmesh/docmesh/libs/activity"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/store"
)

// Recent is how far back failures count.
const Recent = 15 * time.Minute

// Limits say what is too long.
type Limits struct {
	// Patience is how long work may wait, or one message take.
	Patience time.Duration
	// Slow is how long a server may take over a small request.
	Slow time.Duration
}

// Evidence is all that was seen. What could not be seen is nil.
type Evidence struct {
	Dependencies []Dependency

	Names         broker.Topics
	Brokers       int
	Topics        []broker.Topic
	TopicSettings map[string]broker.TopicSettings
	// Stages are in the order of a document's journey.
	Stages []Stage

	Backlog *store.Backlog
	Trouble *store.Trouble
	Locks   []store.Lock

	// CommitInterval and Tombstones are the settings of those names.
	CommitInterval, Tombstones time.Duration
}

// The dependencies, by name.
const (
	Kafka      = "Kafka"
	PostgreSQL = "PostgreSQL"
	Redis      = "Redis"
	S3         = "S3"
	Gateway    = "the gateway"
)

// Dependency is the outcome of a probe.
type Dependency struct {
	Name string
	Err  error
	Took time.Duration
}

// Stage is what was seen of one stage, at the start of the window and at its end.
type Stage struct {
	broker.Subscription
	Flows []Flow
	// Waiting has the first few unfinished records of each partition that has any.
	Waiting map[broker.Partition][]Waiting

	MembersBefore, Members   *broker.Membership
	ReplicasBefore, Replicas []activity.Replica
	Activity                 *activity.Summary
}

// String is the stage's name in a sentence.
func (s Stage) String() string {
	if s.Stage == "ocr" {
		return "OCR service"
	}
	return s.Stage
}

// Partitions are those of the stage's largest topic: the most replicas that can get work.
func (s Stage) Partitions() (most int) {
	for _, topic := range s.Topics {
		most = max(most, len(OfTopic(s.Flows, topic)))
	}
	return most
}

// Waiting is a record that a stage has yet to finish.
type Waiting struct {
	TaskID, Key string
	Age         time.Duration
}

// head returns the first unfinished record of a partition in which one waited throughout.
func (s Stage) head(flow Flow) Waiting {
	if records := s.Waiting[flow.Partition]; flow.waited() && len(records) > 0 {
		return records[0]
	}
	return Waiting{}
}

// wait is the age of the oldest such record.
func (s Stage) wait() (longest time.Duration) {
	for _, flow := range s.Flows {
		longest = max(longest, s.head(flow).Age)
	}
	return longest
}

// backlogged reports whether work has waited too long, or will have by the time that its turn comes.
func (s Stage) backlogged(limits Limits) bool {
	// A few slow messages give no rate to go by.
	const telling = 100
	pace := PaceOf(s.Flows...)
	return s.wait() > limits.Patience ||
		slices.ContainsFunc(s.Flows, Flow.waited) && pace.Lag >= telling && pace.Out > 0 && float64(pace.Lag)/pace.Out > limits.Patience.Seconds()
}

func (s Stage) absent() bool { return s.Members != nil && s.Members.Count == 0 }

// paused reports whether a replica is waiting out an outage, which is no fault of its messages.
func (s Stage) paused() bool {
	return slices.ContainsFunc(s.Replicas, func(replica activity.Replica) bool { return replica.Outage != "" })
}

// reportedHead is what the replica that has come furthest in a partition says of it.
func reportedHead(replicas []activity.Replica, partition broker.Partition) (found activity.Head, host string) {
	for _, replica := range replicas {
		for _, head := range replica.Heads {
			if head.Topic == partition.Topic && head.Partition == partition.Number && head.Offset >= found.Offset {
				found, host = head, replica.Host
			}
		}
	}
	return found, host
}

// uncommitted reports whether work that was finished before the window was still not committed after it.
func (s Stage) uncommitted(flow Flow) bool {
	head, _ := reportedHead(s.ReplicasBefore, flow.Partition)
	return flow.stalled() && head.Offset > flow.After.Next
}
