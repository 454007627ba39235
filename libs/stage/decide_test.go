package stage

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/docmesh/docmesh/libs/fault"
)

const endless = 99

// journey lists what is decided about a message that fails the same way every time.
func journey(err error, may scope) (steps []string) {
	var past history
	for len(steps) < endless {
		switch next := DefaultPolicy().decide(err, &past, may); {
		case next.viaTopic:
			steps = append(steps, "topic")
		case next.failure != nil:
			return append(steps, fmt.Sprintf("%s %s", next.failure.Class, next.failure.Code))
		default:
			steps = append(steps, next.delay.Truncate(time.Second).String())
		}
	}
	return steps
}

func TestEachClassOfFailureTakesItsOwnRoute(t *testing.T) {
	t.Parallel()
	reset, usual := errors.New("connection reset"), scope{retryTopic: true}
	named := func(code fault.Code) error { return fmt.Errorf("wrapped: %w", fault.New(code, "why")) }

	assert.Equal(t, []string{"1s", "5s", "15s", "topic", "topic", "topic", "topic", "topic", "topic", "topic", "topic", "transient retries_exhausted"},
		journey(reset, usual))
	assert.Equal(t, []string{"1s", "5s", "15s", "transient retries_exhausted"}, journey(reset, scope{}))
	assert.Equal(t, []string{"1s", "5s", "15s", "data not_found"}, journey(named(fault.NotFound), usual))
	assert.Equal(t, []string{"0s", "data crashed"}, journey(named(fault.Crashed), usual))
	assert.Equal(t, []string{"0s", "data timeout"}, journey(named(fault.Timeout), usual))
	assert.Equal(t, []string{"data encrypted"}, journey(named(fault.Encrypted), usual))
	assert.Len(t, journey(named(fault.Crashed), scope{terminal: true}), endless, "a terminal stage never gives up")
}

func TestTripsThroughTheRetryTopicAreMinutesApartWithJitter(t *testing.T) {
	t.Parallel()
	for round, want := range map[int32]time.Duration{1: time.Minute, 2: 2 * time.Minute, 5: 16 * time.Minute, 8: 30 * time.Minute, 900: 30 * time.Minute} {
		delay := DefaultPolicy().roundDelay(round)
		assert.InEpsilon(t, want, delay, 0.2, "round %d", round)
		assert.NotEqual(t, delay, DefaultPolicy().roundDelay(round))
	}
}
