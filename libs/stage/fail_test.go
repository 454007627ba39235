package stage_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/stage"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

var errReset = errors.New("connection reset")

// deadLetters waits for count letters, and returns them by task.
func (r *rig) deadLetters(count int) map[string]*docmeshv1.DeadLetter {
	r.t.Helper()
	letters := map[string]*docmeshv1.DeadLetter{}
	for _, record := range pipetest.Follow(r.t, r.kafka.Config().Topics.DLQ).Await(r.t, count) {
		letter := &docmeshv1.DeadLetter{}
		require.NoError(r.t, proto.Unmarshal(record.Value, letter))
		letters[letter.GetTaskId()] = letter
	}
	return letters
}

func TestATransientFailureIsTriedInProcessAndThenScheduled(t *testing.T) {
	r := setup(t)
	r.send("", "blip", "broken")
	var blips atomic.Int32
	r.start(each(func(_ context.Context, m *message) error {
		if m.Body == "blip" && blips.Add(1) > 2 {
			return nil
		}
		return errReset
	}))

	retry := &docmeshv1.Retry{}
	require.NoError(t, proto.Unmarshal(pipetest.Follow(t, r.kafka.Config().Topics.Retry).Await(t, 1)[0].Value, retry))
	assert.Equal(t, "broken", string(retry.GetRecord().GetValue()))
	assert.Equal(t, []int32{4, 1}, []int32{retry.GetAttempts(), retry.GetRound()})
	assert.InEpsilon(t, 60_000, retry.GetDelayMs(), 0.2)
	assert.EqualValues(t, 3, r.awaitDone(1)[0]["attempt"])
	r.awaitLag(0)
}

func TestMessagesThatWaitToBeRetriedHoldUpNoOthers(t *testing.T) {
	r := setup(t)
	r.config.Workers, r.config.MaxMessages, r.deps.Policy.Delays = 1, 10, []time.Duration{time.Hour}
	r.send("one key", append(ids(50), "good")...)
	r.start(each(func(_ context.Context, m *message) error {
		if m.Body == "good" {
			return nil
		}
		return errReset
	}))
	r.awaitDone(1)
	assert.EqualValues(t, 51, r.lag())
}

func TestAnOutageSpendsNoAttemptAndEndsByItself(t *testing.T) {
	r := setup(t)
	r.send("", ids(30)...)
	var calls atomic.Int32
	r.start(each(func(context.Context, *message) error {
		if calls.Add(1) == 1 {
			r.down.Store(true)
		}
		if r.down.Load() {
			return fault.New(fault.NotFound, "not even this is the document's fault")
		}
		return nil
	}))
	pipetest.Await(t, "the outage is logged", func() bool { return len(r.log.where("class", "outage")) > 0 })
	assert.Never(t, func() bool { return calls.Load() > 40 || len(r.log.where("class", "outage")) > 1 }, time.Second, 50*time.Millisecond,
		"the stage should pause instead of spinning")
	assert.Equal(t, "the store: access denied", r.log.where("class", "outage")[0]["error"])

	// Only a probe that fails after an attempt began excuses it.
	probes := r.probes.Load()
	pipetest.Await(t, "a later probe has failed", func() bool { return r.probes.Load() > probes+1 })
	r.down.Store(false)
	for _, line := range r.awaitDone(30) {
		assert.EqualValues(t, 1, line["attempt"])
	}
}

func TestOneBadMessageDoesNotFailItsBatch(t *testing.T) {
	r := setup(t)
	r.config.Workers, r.config.Batch, r.deps.Policy.Rounds = 1, 50, 0
	r.send("one key", ids(100)...)
	var sharedBatch atomic.Bool
	r.start(handler{Handle: func(_ context.Context, batch []*message) ([]stage.Result, error) {
		if batch[0].Body == "id0" {
			time.Sleep(time.Second) // The rest queue up meanwhile.
		}
		if slices.Contains(stage.Bodies(batch), "id70") {
			sharedBatch.CompareAndSwap(false, len(batch) > 1)
			return nil, errors.New("violates a constraint")
		}
		return make([]stage.Result, len(batch)), nil
	}})

	assert.Equal(t, "retries_exhausted", r.deadLetters(1)["id70"].GetFailure().GetCode())
	r.awaitLag(0)
	assert.Len(t, r.log.where("outcome", "done"), 99)
	assert.True(t, sharedBatch.Load())
}

func TestAHandlerThatHangsOrPanicsFailsItsMessageAlone(t *testing.T) {
	r := setup(t)
	r.config.Deadline = 500 * time.Millisecond
	r.send("one key", "hangs", "panics", "good")
	r.start(each(func(_ context.Context, m *message) error {
		switch m.Body {
		case "hangs":
			<-t.Context().Done()
		case "panics":
			panic("the document's text")
		}
		return nil
	}))

	letters := r.deadLetters(2)
	for id, code := range map[string]string{"hangs": "timeout", "panics": "crashed"} {
		assert.Equal(t, code, letters[id].GetFailure().GetCode())
		assert.EqualValues(t, 2, letters[id].GetAttempts())
	}
	r.awaitLag(0)
	assert.Len(t, r.log.where("outcome", "done"), 1)
}

func TestARefusedMessageIsKeptWholeWhateverItsSize(t *testing.T) {
	r := setup(t)
	small := broker.Record{
		Topic: r.kafka.Config().Topics.Task, Key: []byte{0, 0xff}, Value: []byte("garbage\x00\xff"),
		Headers: broker.Headers{{Key: "odd\xff", Value: []byte{0}}, {Key: "null"}},
	}
	large := small
	large.Value = []byte("garbage" + strings.Repeat("x", 999_000))
	require.NoError(t, r.kafka.Publish(t.Context(), small, large))
	r.start(each(succeed))
	r.awaitLag(0)

	letter := r.deadLetters(1)[""]
	assert.Nil(t, letter.GetRun())
	assert.Equal(t, "invalid_task", letter.GetFailure().GetCode())
	kept := broker.FromWire(letter.GetRecord())
	small.Partition = kept.Partition
	assert.Equal(t, small, kept)

	archived := &docmeshv1.Record{}
	require.NoError(t, proto.Unmarshal(pipetest.Value[[]byte](t, r.db, `SELECT record FROM docmesh_dead_letter`), archived))
	assert.Equal(t, large.Value, archived.GetValue())
}
