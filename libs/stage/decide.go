package stage

import (
	"time"

	"github.com/docmesh/docmesh/libs/fault"
)

// history is what a message has been through, its earlier trips through the retry topic included.
type history struct {
	attempts int32
	round    int32
	// triedAgain is set once a crash or a timeout has had its one more try.
	triedAgain bool
}

// scope is what may be done about a message's failure.
type scope struct {
	// retryTopic is false for a message without a run, which the scheduler could not keep.
	retryTopic bool
	// terminal messages are never given up.
	terminal bool
}

// decision is the next step: without a failure, another try in process after delay; with one,
// a trip through the retry topic if viaTopic is set, and otherwise a dead letter.
type decision struct {
	delay    time.Duration
	failure  *fault.Error
	viaTopic bool
}

// couldBeOutage reports whether a failure needs a probe before it is held against the message.
func couldBeOutage(err error) bool {
	return fault.From(err) == nil || fault.Is(err, fault.NotFound) || fault.Is(err, fault.Timeout)
}

// decide is the one place where a failure that is no outage is classed. It spends an attempt.
func (p Policy) decide(err error, past *history, may scope) decision {
	past.attempts++
	named := fault.From(err)
	inProcess := int(past.attempts) <= len(p.Delays)
	switch {
	case inProcess && (named == nil || named.Code == fault.NotFound || may.terminal):
		return decision{delay: p.Delays[past.attempts-1]}
	case may.terminal:
		return decision{delay: p.roundDelay(1)}
	case named != nil && (named.Code == fault.Crashed || named.Code == fault.Timeout) && !past.triedAgain:
		past.triedAgain = true
		return decision{}
	case named != nil:
		return decision{failure: named}
	case may.retryTopic && int(past.round) < p.Rounds:
		past.round++
		return decision{delay: p.roundDelay(past.round), failure: &fault.Error{Class: fault.Transient, Message: err.Error()}, viaTopic: true}
	default:
		return decision{failure: fault.New(fault.RetriesExhausted, "gave up after %d attempts; put the cause right, then replay the task: %v", past.attempts, err)}
	}
}
