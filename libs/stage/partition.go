package stage

import (
	"container/list"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// partition is one tenure of a Kafka partition: work from an earlier tenure cannot move a later one's offsets.
type partition struct {
	ctx    context.Context // Its life is the tenure's.
	cancel context.CancelFunc
	// running counts the work that a revocation waits for.
	running sync.WaitGroup

	mu      sync.Mutex
	offsets offsets
	leaving bool
	// committed is guarded by the consumer's commit lock instead.
	committed int64
}

func newPartition(ctx context.Context) *partition {
	p := &partition{}
	p.ctx, p.cancel = context.WithCancel(ctx)
	return p
}

// enter reports whether work may begin. If so, the caller owes a call of running.Done.
func (p *partition) enter() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.leaving {
		p.running.Add(1)
	}
	return !p.leaving
}

// leave stops further work from beginning.
func (p *partition) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.leaving = true
}

func (p *partition) withOffsets(use func(*offsets)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	use(&p.offsets)
}

// messageOverhead stands for the memory that a held message takes beyond its own bytes.
const messageOverhead = 4 << 10

// load is how much of one topic a stage holds.
type load struct {
	messages, bytes atomic.Int64
	// eased is signalled whenever the load falls.
	eased chan struct{}
	// paused belongs to the poll loop, as does counted, the time up to which pausedFor is true.
	paused    bool
	counted   time.Time
	pausedFor prometheus.Counter
}

func (l *load) countPause() {
	if l.paused {
		now := time.Now()
		l.pausedFor.Add(now.Sub(l.counted).Seconds())
		l.counted = now
	}
}

func (l *load) add(messages, bytes int64) {
	l.messages.Add(messages)
	l.bytes.Add(bytes)
	if messages < 0 {
		select {
		case l.eased <- struct{}{}:
		default:
		}
	}
}

// reaches reports whether the load is at least the given share of either limit.
func (l *load) reaches(config Config, share float64) bool {
	return float64(l.messages.Load()) >= share*float64(config.MaxMessages) || float64(l.bytes.Load()) >= share*float64(config.MaxBytes)
}

// ticket is a message's claim on its partition's offsets and its topic's load.
type ticket struct {
	partition *partition
	started   *list.Element
	load      *load
	bytes     int64
}

// close gives the load back. Only a finished message lets the commit pass it.
func (t *ticket) close(finished bool) {
	if finished {
		t.partition.withOffsets(func(o *offsets) { o.finish(t.started) })
	}
	t.load.add(-1, -t.bytes)
}
