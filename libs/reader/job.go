package reader

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

const (
	// watchEvery is how often a busy worker's time and memory are looked at.
	watchEvery = 25 * time.Millisecond
	// longestWatch is the most that the time between two looks counts towards a deadline.
	// A longer gap means that this process, and perhaps the worker with it, was frozen.
	longestWatch = 10 * watchEvery
	// startTimeout bounds the wait for a worker to accept a job, which may include loading models.
	startTimeout = 3 * time.Minute
	// wakeTimeout does so for a running worker that has nothing to load.
	wakeTimeout = 15 * time.Second
)

var (
	errPastDeadline = errors.New("it did not answer in time")
	errPastMemory   = errors.New("it needs more memory than the limit allows")

	// outOfMemory matches the last words of Go and C++ when the system refuses an allocation.
	outOfMemory = regexp.MustCompile(`fatal error: (runtime: )?(out of|cannot allocate) memory|too many address space collisions|std::bad_alloc`)
)

// job is one request to a worker.
type job struct {
	request request
	payload []byte
	// timeout is the time allowed for each result.
	timeout time.Duration
	// receive takes each result. After a second try it may see a position again.
	receive func(position int, doc *document.Document)
	picture Picture
	// member is the path of the member that the worker read last, and entered is since when.
	member  []int
	entered time.Time
}

// death is the end of a worker in the middle of a job.
type death struct {
	cause    error
	accepted bool
	ending   string
	printed  []byte
}

// run gives the job to the worker and watches it. Either the worker answers, with or without
// an error, or it is stopped and the death says why.
func (p *process) run(ctx context.Context, j *job, memoryLimit int64) (*death, error) {
	allowed := startTimeout
	if p.used && (j.request.Operation == opParse || j.request.Operation == opServeModels) {
		allowed = wakeTimeout
	}
	p.used, j.member = true, nil
	p.printed.take()
	var replies atomic.Int64
	var answer error
	done := make(chan error, 1)
	go func() { done <- p.exchange(j, &replies, &answer) }()

	watch := time.NewTicker(watchEvery)
	defer watch.Stop()
	var cause error
	var waited time.Duration
	for last, seen := time.Now(), int64(0); cause == nil; {
		select {
		case broken := <-done:
			if broken == nil {
				return nil, answer
			}
			return p.died(broken, replies.Load()), nil
		case <-ctx.Done():
			cause = ctx.Err()
		case <-watch.C:
			waited, last = waited+min(time.Since(last), longestWatch), time.Now()
			if now := replies.Load(); now != seen {
				seen, waited, allowed = now, 0, j.timeout
			}
			if waited > allowed {
				cause = errPastDeadline
			} else if p.memory() > memoryLimit {
				cause = errPastMemory
			}
		}
	}
	p.stop()
	<-done
	return p.died(cause, replies.Load()), nil
}

func (p *process) died(cause error, replies int64) *death {
	d := &death{cause: cause, accepted: replies > 0, ending: p.stop(), printed: p.printed.take()}
	if outOfMemory.Match(d.printed) {
		d.cause = errPastMemory
	}
	return d
}

// exchange sends the request and reads its replies. It returns an error if the worker stops making sense.
func (p *process) exchange(j *job, replies *atomic.Int64, answer *error) error {
	// A worker that turns the job down has read the payload, so a failed write means that it is dead.
	// Whether it had accepted the job by then is still to be read.
	sendErr := p.send(j.request, j.payload)
	for {
		var header reply
		if err := p.decoder.Decode(&header); err != nil {
			return errors.Join(sendErr, err)
		}
		if header.Kind == reading {
			j.member, j.entered = header.Member, time.Now()
			continue
		}
		replies.Add(1)
		switch {
		case header.Kind == result:
			payload, err := p.payload(header.Size)
			if err != nil {
				return err
			}
			doc, err := document.Unmarshal(payload)
			if err != nil {
				return err
			}
			j.receive(header.Position, doc)
		case header.Kind == picture:
			payload, err := p.payload(header.Size)
			if err != nil {
				return err
			}
			j.picture = Picture{JPEG: payload, TextOmitted: header.TextOmitted}
		case header.Failure != nil:
			*answer = header.Failure
		case header.Unavailable != "":
			*answer = unavailableError(header.Unavailable)
		}
		if header.Kind == finished {
			return sendErr
		}
	}
}

// unavailableError is a worker's report of a fault of the machine.
type unavailableError string

func (e unavailableError) Error() string { return string(e) }
func (e unavailableError) Unwrap() error { return format.ErrUnavailable }

// mayBeWorkersFault reports whether a new worker could do better: this one was
// gone before it saw the file, or holds memory from earlier files.
func (d *death) mayBeWorkersFault() bool {
	return !d.accepted || errors.Is(d.cause, errPastMemory)
}

// blame names the cause of a death in a worker that had no other excuse.
func (d *death) blame(j *job, memoryLimit int64) error {
	switch {
	case !d.accepted:
		// The worker has seen no document, so what it printed is safe to show.
		return fmt.Errorf("%w: a worker process did not start (%s): %w: %s", format.ErrUnavailable, d.ending, d.cause, d.printed)
	case errors.Is(d.cause, errPastMemory):
		return fault.New(fault.TooLarge,
			"reading the file needs more than %d MiB of memory; split it, or raise reader.memory_bytes", memoryLimit>>20)
	case errors.Is(d.cause, errPastDeadline) && j.request.Operation == opRecognise:
		return fault.New(fault.Timeout, "recognising one page took more than %s; scan it again at 300 dpi, or raise reader.page_timeout", j.timeout)
	case errors.Is(d.cause, errPastDeadline) && j.request.Operation == opDraw:
		return fault.New(fault.Timeout, "drawing the page took more than %s; download the file to see it", j.timeout)
	case errors.Is(d.cause, errPastDeadline):
		return fault.New(fault.Timeout, "parsing took more than %s; split the file or save it again, or raise reader.parse_timeout", j.timeout)
	default:
		return fault.New(fault.Crashed, "the process that read the file died (%s); open the file and save it again, or print it to PDF", d.ending)
	}
}
