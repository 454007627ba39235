package stage

import (
	"context"
	"fmt"

	"github.com/docmesh/docmesh/libs/fault"
)

// A message that kills the whole service leaves nothing behind but a start that never finished, and so
// do the messages beside it. Starts are therefore counted in Redis: a message with several unfinished
// ones is a suspect and runs alone, and only a death while it is alone counts against it.

// watched handles a batch while counting its starts. It returns the messages that it handled;
// suspects found among them go back to the queue.
func (s *stage[T]) watched(ctx context.Context, batch []*Message[T]) (handled []*Message[T], results []Result, err error) {
	if s.handler.Terminal {
		results, err = s.call(ctx, s.handler.Handle, batch)
		return batch, results, err
	}
	if batch[0].suspect {
		results, err = s.runAlone(ctx, batch[0])
		return batch, results, err
	}

	s.Alone.RLock()
	defer s.Alone.RUnlock()
	for i, starts := range s.Cache.Add(ctx, 1, s.counters("starts", batch...)...) {
		if starts > int64(s.Policy.SuspectAfter) {
			batch[i].suspect = true
			s.work.push(singles, batch[i])
		} else {
			handled = append(handled, batch[i])
		}
	}
	if len(handled) == 0 {
		return nil, nil, nil
	}
	results, err = s.call(ctx, s.handler.Handle, handled)
	s.survived(ctx, succeeded(results, err), s.counters("starts", handled...))
	return handled, results, err
}

func (s *stage[T]) runAlone(ctx context.Context, message *Message[T]) ([]Result, error) {
	s.Alone.Lock()
	defer s.Alone.Unlock()
	counter := s.counters("alone", message)
	if deaths := s.Cache.Add(ctx, 1, counter...)[0] - 1; deaths >= int64(s.Policy.DeathsAlone) {
		message.history.triedAgain = true
		return nil, fault.New(fault.Crashed, "the %s died %d times with this document alone at work: give it more memory, or report the file",
			s.subscription.Stage, s.Policy.DeathsAlone)
	}
	s.Log.Warn().Func(s.describe(message)).Msg("running a message alone, because earlier starts of it never finished")
	results, err := s.call(ctx, s.handler.Handle, []*Message[T]{message})
	ok := succeeded(results, err)
	if ok {
		counter = append(counter, s.counters("starts", message)...)
	}
	s.survived(ctx, ok, counter)
	return results, err
}

// survived takes back a start. Only success also wipes out earlier ones: work that
// was cut short may not have reached the point where it kills.
func (s *stage[T]) survived(ctx context.Context, success bool, counters []string) {
	if success {
		s.Cache.Clear(ctx, counters...)
	} else {
		s.Cache.Add(ctx, -1, counters...)
	}
}

func succeeded(results []Result, err error) bool {
	for _, result := range results {
		if result.Err != nil {
			return false
		}
	}
	return err == nil
}

func (s *stage[T]) counters(kind string, messages ...*Message[T]) []string {
	names := make([]string, len(messages))
	for i, message := range messages {
		record := message.Record
		names[i] = fmt.Sprintf("%s:%s:%s:%d:%d", kind, s.subscription.Group, record.Topic, record.Partition, record.Offset)
	}
	return names
}
