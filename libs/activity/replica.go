package activity

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/docmesh/docmesh/libs/cache"
)

// Replica is what one replica of a stage says of itself, each second: what Kafka's offsets cannot tell.
type Replica struct {
	ID   string `json:"id"`
	Host string `json:"host"`
	// Running counts the workers that are at work.
	Workers int `json:"workers"`
	Running int `json:"running"`
	// Outage is why work is paused, if it is.
	Outage string `json:"outage,omitempty"`
	Heads  []Head `json:"heads,omitempty"`
}

// Head is the first offset of a partition that a replica has not finished.
type Head struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
	// The rest is set once work on that message has begun. Age is how long ago that was.
	TaskID    string        `json:"taskId,omitempty"`
	Age       time.Duration `json:"age,omitempty"`
	Failures  int           `json:"failures,omitempty"`
	LastError string        `json:"lastError,omitempty"`
}

// A board is left behind with each Step, and with it the notes of replicas that have gone.
func boardName(stage string, at time.Time) string { return tallyName(stage, at) + ":replicas" }

// Announce posts a replica's note. Without Redis it is dropped.
func (r *Recorder) Announce(ctx context.Context, replica Replica) {
	if note, err := json.Marshal(replica); err == nil {
		r.cache.Post(ctx, boardName(r.stage, time.Now()), replica.ID, note, 3*Step)
	}
}

// Replicas returns the latest note of each replica of a stage that has posted one within the last two steps.
func Replicas(ctx context.Context, redis *cache.Cache, stage string, now time.Time) ([]Replica, error) {
	notes, err := redis.Notes(ctx, boardName(stage, now.Add(-Step)), boardName(stage, now))
	replicas := make([]Replica, len(notes))
	for i, id := range slices.Sorted(maps.Keys(notes)) {
		if err := json.Unmarshal([]byte(notes[id]), &replicas[i]); err != nil {
			return nil, fmt.Errorf("read a replica's note: %w", err)
		}
	}
	return replicas, err
}
