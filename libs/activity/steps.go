package activity

import (
	"context"
	"strings"
	"time"
)

// What stages count beside their timed steps.
const (
	// Handled messages have the time that workers spent on them. Skipped ones had nothing left to do.
	Handled = "handled"
	Skipped = "skipped"
	// A parse counts its file's Bytes, its Pages, and the Scans that it leaves. OCR counts those that it Recognised.
	Bytes      = "bytes"
	Pages      = "pages"
	Scans      = "scans"
	Recognised = "recognised"
)

// Effort is how often something was done, and how long that took in all.
type Effort struct {
	Count int64
	Time  time.Duration
}

// Mean is the time of one, or 0.
func (e Effort) Mean() time.Duration { return e.Time / time.Duration(max(e.Count, 1)) }

// Efforts has an Effort for each step and each thing counted.
type Efforts map[string]Effort

// Add adds to one kind's sums.
func (e Efforts) Add(kind string, more Effort) {
	e[kind] = Effort{e[kind].Count + more.Count, e[kind].Time + more.Time}
}

func (e Efforts) toTally(tally map[string]int64) {
	for kind, effort := range e {
		tally[kind+":count"], tally[kind+":ns"] = effort.Count, int64(effort.Time)
	}
}

func (e Efforts) addTally(tally map[string]int64) {
	for field, count := range tally {
		if kind, found := strings.CutSuffix(field, ":count"); found {
			e.Add(kind, Effort{count, time.Duration(tally[kind+":ns"])})
		}
	}
}

// Spend adds to the stage's efforts. It does no I/O.
func (r *Recorder) Spend(kind string, effort Effort) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.efforts.Add(kind, effort)
}

// RecordStep counts one timed step, such as a download.
func (r *Recorder) RecordStep(step string, took time.Duration) { r.Spend(step, Effort{1, took}) }

type recorderKey struct{}

// Context returns a context whose counts go to this recorder.
func (r *Recorder) Context(ctx context.Context) context.Context {
	return context.WithValue(ctx, recorderKey{}, r)
}

// Count adds to a count of the stage that ctx belongs to, if it belongs to one.
func Count(ctx context.Context, kind string, count int64) {
	if r, ok := ctx.Value(recorderKey{}).(*Recorder); ok {
		r.Spend(kind, Effort{Count: count})
	}
}
