package stage

import (
	"sync"
	"time"
)

// A request to Kafka serves one partition, and costs far more than a small record in it. So a busy stage
// publishes on a beat, and the next stage gets its work in batches too. A quiet one publishes at once.
const (
	beat          = 100 * time.Millisecond
	atOncePerBeat = 4
)

// pacer is safe for concurrent use.
type pacer struct {
	mu sync.Mutex
	// The present beat ends at end, and has had count calls. busy says that the one before it had too many.
	end   time.Time
	count int
	busy  bool
}

// delay returns how long the caller should wait.
func (p *pacer) delay(now time.Time) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !now.Before(p.end) {
		p.busy = p.count > atOncePerBeat && now.Sub(p.end) < beat
		p.end, p.count = now.Add(beat), 0
	}
	if p.count++; p.busy || p.count > atOncePerBeat {
		return p.end.Sub(now)
	}
	return 0
}
