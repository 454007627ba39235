package cli

import (
	"bytes"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// logInterval is the time between progress lines where there is no terminal to redraw.
const logInterval = 5 * time.Second

// progress is a bar with the rate, the time left and the failures. It is safe for concurrent use.
type progress struct {
	mu     sync.Mutex
	bar    *progressbar.ProgressBar
	verb   string
	failed int
}

// newProgress counts up to total, or without end if that is -1.
func (a *app) newProgress(verb, unit string, total int64) *progress {
	sink := a.notes
	options := []progressbar.Option{
		progressbar.OptionSetDescription(verb), progressbar.OptionSetWidth(24), progressbar.OptionShowCount(),
		progressbar.OptionSetPredictTime(true), progressbar.OptionThrottle(100 * time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionClearOnFinish(),
		progressbar.OptionShowIts(), progressbar.OptionSetItsString(unit),
	}
	if terminalWidth(a.notes) == 0 {
		sink = &progressLog{out: a.notes, printed: time.Now()}
	}
	bar := progressbar.NewOptions64(total, append(options, progressbar.OptionSetWriter(sink))...)
	bar.StartWithoutRender() // Or the rate would leave out the wait for the first item.
	return &progress{verb: verb, bar: bar}
}

// advance counts items as done, of which some failed.
func (p *progress) advance(done, failed int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.failed += failed; failed > 0 {
		p.bar.Describe(fmt.Sprintf("%s, %d failed", p.verb, p.failed))
	}
	_ = p.bar.Add(done) // A bar that cannot be drawn is no reason to stop.
}

// aside wipes the bar while write runs; the next advance draws it again.
func (p *progress) aside(write func() error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.close()
	return write()
}

func (p *progress) close() { _ = p.bar.Clear() }

// progressLog turns a bar's redrawing into a line now and then.
type progressLog struct {
	out     io.Writer
	printed time.Time
}

func (l *progressLog) Write(frame []byte) (int, error) {
	if line := bytes.TrimSpace(frame); len(line) > 0 && time.Since(l.printed) >= logInterval {
		l.printed = time.Now()
		fmt.Fprintf(l.out, "%s\n", line)
	}
	return len(frame), nil
}
