package stage

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyABusyStageWaitsForTheBeat(t *testing.T) {
	var pace pacer
	start := time.Now()
	for range atOncePerBeat {
		assert.Zero(t, pace.delay(start))
	}
	assert.Equal(t, beat, pace.delay(start))
	assert.Equal(t, beat/4, pace.delay(start.Add(beat*3/4)), "all leave together")
	assert.Equal(t, beat, pace.delay(start.Add(beat)), "the stage is still busy")
	assert.Zero(t, pace.delay(start.Add(2*beat)), "the last beat was quiet")

	for range 2 * atOncePerBeat {
		pace.delay(start.Add(2 * beat))
	}
	assert.Zero(t, pace.delay(start.Add(time.Minute)), "the burst was long ago")
}
