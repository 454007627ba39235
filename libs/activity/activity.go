// Package activity adds up what all replicas of a stage did in the last minutes, in Redis.
//
// A stage has one tally for each Step of time in which it worked. A tally expires with the Window,
// and has a count for each kind of failure, kind of work and bucket of durations, so its size is bounded.
package activity

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"sync"
	"time"

	"github.com/docmesh/docmesh/libs/cache"
)

// A Summary covers Window, in steps of Step. Its rate covers RateWindow.
const (
	Step       = 5 * time.Second
	Window     = 5 * time.Minute
	RateWindow = time.Minute
)

const (
	flushInterval = time.Second
	// Bucket n holds the durations up to growth^n milliseconds. The last one reaches past two days.
	growth  = 1.1
	buckets = 200

	retriedField = "retried"
	failedField  = "failed"
)

// Outcome is how a message left a stage.
type Outcome int

// A Retried message went to the retry topic, and a Failed one became a dead letter.
const (
	Finished Outcome = iota
	Retried
	Failed
)

func tallyName(stage string, at time.Time) string {
	return fmt.Sprint("activity:", stage, ":", at.Truncate(Step).Unix())
}

// Recorder gathers one replica's counts in memory. It is safe for concurrent use.
type Recorder struct {
	cache *cache.Cache
	stage string

	mu      sync.Mutex
	counts  counts
	efforts Efforts
}

type counts struct {
	durations [buckets]int64
	outcomes  [Failed + 1]int64
}

// NewRecorder returns a recorder for a stage. Its counts reach Redis while Run runs.
func NewRecorder(redis *cache.Cache, stage string) *Recorder {
	return &Recorder{cache: redis, stage: stage, efforts: Efforts{}}
}

// Record counts a message. It does no I/O.
func (r *Recorder) Record(outcome Outcome, took time.Duration) {
	milliseconds := max(float64(took)/float64(time.Millisecond), 1)
	bucket := min(int(math.Ceil(math.Log(milliseconds)/math.Log(growth))), buckets-1)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.counts.durations[bucket]++
	r.counts.outcomes[outcome]++
}

// Run sends the counts every second, and once more when ctx ends. Without Redis they are dropped.
func (r *Recorder) Run(ctx context.Context) {
	ticker := time.NewTicker(flushInterval)
	defer ticker.Stop()
	for running := true; running; {
		select {
		case <-ctx.Done():
			running = false
		case <-ticker.C:
		}
		r.flush(ctx, time.Now())
	}
}

func (r *Recorder) flush(ctx context.Context, now time.Time) {
	r.mu.Lock()
	taken, efforts := r.counts, r.efforts
	r.counts, r.efforts = counts{}, Efforts{}
	r.mu.Unlock()
	if taken == (counts{}) && len(efforts) == 0 {
		return
	}
	tally := cache.Tally{retriedField: taken.outcomes[Retried], failedField: taken.outcomes[Failed]}
	efforts.toTally(tally)
	for bucket, count := range taken.durations {
		if count > 0 {
			tally[strconv.Itoa(bucket)] = count
		}
	}
	r.cache.AddTally(ctx, tallyName(r.stage, now), tally, Window+Step)
}
