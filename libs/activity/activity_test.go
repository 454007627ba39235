package activity

import (
	"context"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/pipetest"
)

func setup(t *testing.T) *cache.Cache {
	t.Helper()
	redis, err := cache.Open(pipetest.Redis(t), zerolog.Nop())
	require.NoError(t, err)
	t.Cleanup(redis.Close)
	return redis
}

func TestReplicasAddUp(t *testing.T) {
	redis, now := setup(t), time.Now().Truncate(Step)
	first, second, other := NewRecorder(redis, "ocr"), NewRecorder(redis, "ocr"), NewRecorder(redis, "writer")
	for n := range 107 {
		first.Record(Finished, time.Duration(n)*time.Millisecond)
	}
	first.flush(t.Context(), now)
	for range 3 {
		second.Record(Failed, 2*time.Second)
	}
	second.flush(t.Context(), now)
	for range 10 {
		second.Record(Retried, 2*time.Second)
	}
	second.flush(t.Context(), now.Add(-2*RateWindow))
	second.Record(Failed, 1000*time.Hour)
	second.flush(t.Context(), now.Add(-Window))
	other.Record(Failed, time.Second)
	other.flush(t.Context(), now)

	summary, err := Read(t.Context(), redis, "ocr", now)
	require.NoError(t, err)
	assert.Equal(t, []int64{120, 10, 3}, []int64{summary.Messages, summary.Retried, summary.Failed})
	assert.InDelta(t, 110/(RateWindow-Step).Seconds(), summary.Rate, 1e-9)
	assert.InDelta(t, 2.1, summary.P95.Seconds(), 0.1)
	assert.Equal(t, []int64{10, 110}, []int64{summary.History[35], summary.History[59]})
}

func TestIdleStageWritesNothingAndStoppingOneFlushes(t *testing.T) {
	redis := setup(t)
	recorder, now := NewRecorder(redis, "ocr"), time.Now()
	recorder.flush(t.Context(), now)
	tallies, err := redis.Tallies(t.Context(), []string{tallyName("ocr", now)})
	require.NoError(t, err)
	assert.Empty(t, tallies[0])

	recorder.Record(Finished, 0)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	recorder.Run(stopped)
	summary, err := Read(t.Context(), redis, "ocr", time.Now())
	require.NoError(t, err)
	assert.Equal(t, []any{int64(1), time.Millisecond}, []any{summary.Messages, summary.P95})
}

func TestReadReportsThatRedisIsGone(t *testing.T) {
	redis := setup(t)
	redis.Close()
	_, err := Read(t.Context(), redis, "ocr", time.Now())
	assert.ErrorContains(t, err, "Redis")
}
