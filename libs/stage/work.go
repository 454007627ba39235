package stage

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/health"
)

// abandonAfter is how long a handler may ignore the end of its context before the stage goes on without it.
const abandonAfter = 2 * time.Second

func (s *stage[T]) workLoop(ctx context.Context) {
	for s.Health.Wait(ctx) == nil {
		s.whileOwned(s.work.take(ctx, s.config.Batch), func(batch []*Message[T]) { s.attempt(ctx, batch) })
	}
}

// whileOwned calls work with those of the messages whose partitions are still ours, and lets go of the rest.
func (s *stage[T]) whileOwned(messages []*Message[T], work func([]*Message[T])) {
	var owned []*Message[T]
	for _, message := range messages {
		if message.ticket.partition.enter() {
			defer message.ticket.partition.running.Done()
			owned = append(owned, message)
		} else {
			s.close(message, outcome{name: interrupted})
		}
	}
	if len(owned) > 0 {
		work(owned)
	}
}

// settleAside does the waiting that a failure needs without taking a worker.
func (s *stage[T]) settleAside(message *Message[T], settle func()) {
	if !message.ticket.partition.enter() {
		s.close(message, outcome{name: interrupted})
		return
	}
	s.goroutines.Go(func() {
		defer message.ticket.partition.running.Done()
		settle()
	})
}

func (s *stage[T]) attempt(ctx context.Context, batch []*Message[T]) {
	start := time.Now()
	defer s.noteStart(batch, start)()
	batch, results, err := s.watched(ctx, batch)
	if err != nil && len(batch) > 1 {
		for _, message := range batch {
			s.work.push(singles, message)
		}
		return
	}
	for i, message := range batch {
		result := Result{Err: err}
		if err == nil {
			result = results[i]
		}
		switch {
		case result.Err == nil && len(result.Outputs) == 0:
			s.succeed(message, result)
		case result.Err == nil && size(result.Outputs) <= maxAsideBytes:
			// The worker has not left the partition yet, so a revocation waits for this too.
			message.ticket.partition.running.Add(1)
			s.goroutines.Go(func() {
				defer message.ticket.partition.running.Done()
				time.Sleep(s.pace.delay(time.Now()))
				s.deliver(message, result, start)
			})
		default:
			s.deliver(message, result, start)
		}
	}
}

// maxAsideBytes bounds the outputs that wait for Kafka without a worker, since back-pressure does not count them.
const maxAsideBytes = 64 << 10

func size(records []broker.Record) (bytes int) {
	for _, record := range records {
		bytes += record.Size()
	}
	return bytes
}

// deliver publishes a result's outputs, and only then counts its message as done.
func (s *stage[T]) deliver(message *Message[T], result Result, start time.Time) {
	if result.Err == nil {
		result.Err = s.Broker.Publish(message.ctx, result.Outputs...)
	}
	if result.Err != nil {
		s.settleAside(message, func() { s.fail(message, result.Err, start) })
	} else {
		s.succeed(message, result)
	}
}

func (s *stage[T]) succeed(message *Message[T], result Result) {
	message.history.attempts++
	if result.Skipped != "" {
		s.close(message, outcome{name: skipped, reason: result.Skipped})
	} else {
		s.close(message, outcome{name: done})
	}
}

// call runs a handler under the deadline. It survives one that panics or never returns.
func (s *stage[T]) call(ctx context.Context, handle BatchFunc[T], batch []*Message[T]) ([]Result, error) {
	if len(batch) == 1 {
		ctx = batch[0].ctx // Only work that serves one partition ends with it.
	} else {
		var end func()
		ctx, end = s.traceBatch(ctx, batch)
		defer end()
	}
	ctx, cancel := context.WithTimeout(ctx, s.config.Deadline)
	defer cancel()

	type answer struct {
		results []Result
		err     error
	}
	answered := make(chan answer, 1)
	go func() {
		defer func() {
			if recover() != nil {
				// The panic's value is left out, since it may quote the document.
				s.Log.Error().Str("task_id", batch[0].TaskID).Stringer("trace_id", batch[0].span.SpanContext().TraceID()).
					Bytes("stack", debug.Stack()).Msg("the handler panicked")
				answered <- answer{err: fault.New(fault.Crashed, "the %s crashed on this document: please report it", s.subscription.Stage)}
			}
		}()
		results, err := handle(ctx, batch)
		answered <- answer{results, err}
	}()
	select {
	case a := <-answered:
		return a.results, a.err
	case <-ctx.Done():
	}
	select {
	case a := <-answered:
		return a.results, a.err
	case <-time.After(abandonAfter):
		if errors.Is(ctx.Err(), context.Canceled) {
			return nil, fmt.Errorf("abandon work: %w", ctx.Err())
		}
		return nil, fault.New(fault.Timeout, "the %s did not finish within its deadline of %s", s.subscription.Stage, s.config.Deadline)
	}
}

// admitBatch is the most messages that Admit sees at once.
const admitBatch = 500

func (s *stage[T]) admitLoop(ctx context.Context) {
	for ctx.Err() == nil {
		s.admit(ctx, s.arrivals.take(ctx, admitBatch))
	}
}

// admit keeps offset order, so unlike a worker it waits out each failure before it goes on.
// It gives up on a message only for a named cause: a message that is not admitted has no run to retry.
func (s *stage[T]) admit(ctx context.Context, batch []*Message[T]) {
	var waited history
	for len(batch) > 0 && s.Health.Wait(ctx) == nil {
		var (
			start = time.Now()
			err   error
		)
		waiting := slices.Clone(batch)
		batch = nil
		s.whileOwned(waiting, func(owned []*Message[T]) {
			var results []Result
			if results, err = s.call(ctx, s.handler.Admit, owned); err != nil {
				batch = owned
				return
			}
			for i, message := range owned {
				s.admitted(message, results[i])
			}
		})
		switch {
		case err == nil || batch[0].ctx.Err() != nil || s.Health.OutageSince(ctx, start):
		case len(batch) > 1:
			for i := range batch {
				s.admit(ctx, batch[i:i+1])
			}
			return
		case !couldBeOutage(err):
			s.admitted(batch[0], Result{Err: err})
			return
		default:
			s.noteAttempt(zerolog.WarnLevel, batch[0], err)
			health.Sleep(batch[0].ctx, s.Policy.decide(err, &waited, scope{terminal: true}).delay)
		}
	}
}

func (s *stage[T]) admitted(message *Message[T], result Result) {
	switch {
	case result.Err != nil:
		s.settleAside(message, func() { s.deadLetter(message, refusal(result.Err)) })
	case result.Skipped != "":
		s.succeed(message, result)
	default:
		s.work.push(message.Record.Topic, message)
	}
}
