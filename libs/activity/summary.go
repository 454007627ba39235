package activity

import (
	"context"
	"math"
	"strconv"
	"time"

	"github.com/docmesh/docmesh/libs/cache"
)

// Summary is what a stage's replicas did within the Window.
type Summary struct {
	// History counts the messages that left the stage in each Step, oldest first. The last step is still running.
	History []int64
	// Rate is in messages a second.
	Rate float64
	// P95 is at most a tenth too high. It is zero without messages.
	P95 time.Duration
	// Messages includes the Retried and the Failed.
	Messages, Retried, Failed int64
	Efforts                   Efforts
}

// Read sums up a stage's Window that ends now.
func Read(ctx context.Context, redis *cache.Cache, stage string, now time.Time) (Summary, error) {
	const steps, rateSteps = int(Window / Step), int(RateWindow / Step)
	names := make([]string, steps)
	for i := range names {
		names[i] = tallyName(stage, now.Add(-time.Duration(steps-1-i)*Step))
	}
	tallies, err := redis.Tallies(ctx, names)
	if err != nil {
		return Summary{}, err
	}
	summary := Summary{History: make([]int64, steps), Efforts: Efforts{}}
	var durations [buckets]int64
	for i, tally := range tallies {
		for field, count := range tally {
			if bucket, err := strconv.ParseUint(field, 10, 0); err == nil && bucket < buckets {
				durations[bucket] += count
				summary.History[i] += count
			}
		}
		summary.Efforts.addTally(tally)
		summary.Messages += summary.History[i]
		summary.Retried += tally[retriedField]
		summary.Failed += tally[failedField]
		if i >= steps-rateSteps {
			summary.Rate += float64(summary.History[i])
		}
	}
	summary.Rate /= (RateWindow - Step + now.Sub(now.Truncate(Step))).Seconds()

	rank := (95*summary.Messages + 99) / 100
	for bucket := 0; rank > 0; bucket++ {
		rank -= durations[bucket]
		summary.P95 = time.Duration(math.Pow(growth, float64(bucket)) * float64(time.Millisecond))
	}
	return summary, nil
}
