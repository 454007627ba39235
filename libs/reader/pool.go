// Package reader reads documents in worker processes, so that a file which crashes
// native code, hangs it or exhausts memory fails alone.
package reader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/telemetry"
)

// ErrClosed is returned by calls that meet a closed Pool.
var ErrClosed = errors.New("the reader pool is closed")

// Pool runs jobs on worker processes, which start when first needed. It is safe for concurrent use.
//
// A call waits for a free worker, and its deadline starts when the worker has accepted the job. It
// returns a *fault.Error for a fault of the file, the context's error, or an error without a name
// for a fault of the machine.
type Pool struct {
	config Config
	// slots holds a token for each job that is running.
	slots   chan struct{}
	closing context.Context // It is the pool's lifetime, not a call's.
	close   context.CancelFunc
	closed  sync.Once

	mutex sync.Mutex
	// idle is a stack, so that a light load keeps to few workers.
	idle []*process

	models modelProcess
}

// NewPool validates config. It starts no process.
func NewPool(config Config) (*Pool, error) {
	if os.Getenv(workerVariable) != "" {
		return nil, errors.New("a worker process cannot have a pool: call reader.ServeIfWorker first in main")
	}
	if err := config.Validate(); err != nil {
		return nil, err
	}
	p := &Pool{config: config, slots: make(chan struct{}, config.Workers)}
	p.closing, p.close = context.WithCancel(context.Background())
	return p, nil
}

// Close ends running jobs with ErrClosed, and returns when every worker is gone.
func (p *Pool) Close() {
	p.close()
	p.closed.Do(func() {
		for range cap(p.slots) {
			p.slots <- struct{}{}
		}
		for _, worker := range p.idle {
			worker.stop()
		}
		p.models.stop()
	})
}

func (p *Pool) takeSlot(ctx context.Context) error {
	_, end := telemetry.Step(ctx, telemetry.ReaderWait)
	defer end()
	select {
	case p.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-p.closing.Done():
		return ErrClosed
	}
}

func (p *Pool) run(ctx context.Context, j *job) error {
	if err := p.takeSlot(ctx); err != nil {
		return err
	}
	defer func() { <-p.slots }()
	running, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.closing, cancel)()

	if j.request.Operation.needsEngine() && p.config.OCR.Shared() {
		var err error
		// Every job shares the process, so it must not end with this one.
		if j.request.Socket, err = p.models.socket(p.closing, p.config); err != nil {
			return cmp.Or(p.interrupted(ctx), err)
		}
	}
	for worker := p.takeIdle(); ; worker = nil {
		if err := p.interrupted(ctx); err != nil {
			p.release(worker)
			return err
		}
		if worker == nil {
			var err error
			if worker, err = startProcess(p.config); err != nil {
				return fmt.Errorf("%w: start a worker process: %w", format.ErrUnavailable, err)
			}
		}
		used := worker.used
		death, err := worker.run(running, j, p.config.MemoryBytes)
		if death == nil {
			// Native code may be in any state after a fault of the machine.
			if errors.Is(err, format.ErrUnavailable) {
				worker.stop()
			}
			p.release(worker)
			return err
		}
		if tryAnother := used && death.mayBeWorkersFault(); !tryAnother && p.interrupted(ctx) == nil {
			return death.blame(j, p.config.MemoryBytes)
		}
	}
}

func (p *Pool) interrupted(ctx context.Context) error {
	if p.closing.Err() != nil && ctx.Err() == nil {
		return ErrClosed
	}
	return ctx.Err()
}

func (p *Pool) takeIdle() *process {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	worker := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return worker
}

// release keeps a worker for the next job, unless it holds half of its memory limit with nothing to do.
func (p *Pool) release(worker *process) {
	if worker == nil || worker.stopped() {
		return
	}
	if worker.grown(p.config.MemoryBytes / 2) {
		worker.stop()
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle = append(p.idle, worker)
}

// grown spares a stream of small files the cost of a look after each.
func (p *process) grown(limit int64) bool {
	if time.Since(p.measured) < watchEvery {
		return false
	}
	p.measured = time.Now()
	return p.memory() > limit
}
