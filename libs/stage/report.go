package stage

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"sync"
	"time"

	"github.com/docmesh/docmesh/libs/activity"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/health"
)

const reportInterval = time.Second

// worklog is what the workers are at, so that `docmesh doctor` can tell a message that is
// stuck from one that waits its turn, and both from one that is finished but not committed.
type worklog struct {
	mu      sync.Mutex
	running int
	tenures map[broker.Partition]*tenure
}

// tenure has the messages of a partition that are being handled, or have failed, by offset.
type tenure struct {
	partition *partition
	begun     map[int64]*effort
}

type effort struct {
	taskID    string
	since     time.Time
	failures  int
	lastError error
}

// report wraps the stage's handlers, so it comes before any worker starts. It then posts the replica's state until ctx ends.
func (s *stage[T]) report(ctx context.Context) {
	log := &worklog{tenures: map[broker.Partition]*tenure{}}
	s.handler.Handle = s.logged(log, s.handler.Handle, true)
	if s.handler.Admit != nil {
		s.handler.Admit = s.logged(log, s.handler.Admit, false)
	}
	host, _ := os.Hostname() // The name is a convenience.
	id := rand.Text()
	s.goroutines.Go(func() {
		for ; ctx.Err() == nil; health.Sleep(ctx, reportInterval) {
			replica := activity.Replica{ID: id, Host: host, Workers: s.config.Workers}
			replica.Running, replica.Heads = log.heads()
			if cause := s.Health.Cause(); cause != nil {
				replica.Outage = cause.Error()
			}
			s.activity.Announce(ctx, replica)
		}
	})
}

func (s *stage[T]) logged(log *worklog, handle BatchFunc[T], byWorker bool) BatchFunc[T] {
	workers := 0
	if byWorker {
		workers = 1
	}
	return func(ctx context.Context, batch []*Message[T]) (results []Result, err error) {
		start := time.Now()
		log.mu.Lock()
		log.running += workers
		for _, message := range batch {
			if begun := log.begun(message.Record, message.ticket.partition); begun[message.Record.Offset] == nil {
				begun[message.Record.Offset] = &effort{taskID: message.TaskID, since: start}
			}
		}
		log.mu.Unlock()

		defer func() {
			if byWorker {
				s.activity.Spend(activity.Handled, activity.Effort{Count: int64(len(batch)), Time: time.Since(start)})
			}
			log.mu.Lock()
			defer log.mu.Unlock()
			log.running -= workers
			for i, message := range batch {
				result := Result{Err: err}
				if err == nil && i < len(results) { // After a panic there is neither.
					result = results[i]
				}
				if result.Skipped != "" {
					s.activity.Spend(activity.Skipped, activity.Effort{Count: 1})
				}
				log.end(message.Record, message.ticket.partition, result.Err)
			}
		}()
		return handle(s.activity.Context(ctx), batch)
	}
}

// begun returns the messages of a record's tenure. Work that outlives its tenure does not displace the next one.
func (l *worklog) begun(record broker.Record, owner *partition) map[int64]*effort {
	key := broker.Partition{Topic: record.Topic, Number: record.Partition}
	if known := l.tenures[key]; known != nil && known.partition == owner {
		return known.begun
	}
	begun := map[int64]*effort{}
	if owner.ctx.Err() == nil {
		l.tenures[key] = &tenure{owner, begun}
	}
	return begun
}

func (l *worklog) end(record broker.Record, owner *partition, err error) {
	begun := l.begun(record, owner)
	if tried := begun[record.Offset]; tried != nil && err != nil {
		tried.failures, tried.lastError = tried.failures+1, err
	} else {
		delete(begun, record.Offset)
	}
}

// heads also forgets the partitions that have gone, and the failed messages that have been passed on.
func (l *worklog) heads() (running int, heads []activity.Head) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.tenures, func(_ broker.Partition, t *tenure) bool { return t.partition.ctx.Err() != nil })
	for key, t := range l.tenures {
		head := activity.Head{Topic: key.Topic, Partition: key.Number}
		unfinished := map[int64]*effort{}
		t.partition.withOffsets(func(o *offsets) {
			head.Offset = o.committable()
			for offset, tried := range t.begun {
				if offset >= head.Offset {
					unfinished[offset] = tried
				}
			}
		})
		t.begun = unfinished
		if tried := t.begun[head.Offset]; tried != nil {
			head.TaskID, head.Age, head.Failures = tried.taskID, time.Since(tried.since), tried.failures
			if tried.lastError != nil {
				head.LastError = fmt.Sprintf("%.300s", tried.lastError)
			}
		}
		heads = append(heads, head)
	}
	return l.running, heads
}
