package telemetry

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"
)

// StepName is a label's value, so these are all there are.
type StepName string

// The steps of a document's journey.
const (
	Register StepName = "register"
	Download StepName = "download"
	// ReaderWait is the wait for a free worker process.
	ReaderWait StepName = "reader_wait"
	Parse      StepName = "parse"
	OCR        StepName = "ocr"
	Fields     StepName = "fields"
	Store      StepName = "store"
	Publish    StepName = "publish"
)

// Durations describes a histogram of seconds, from a millisecond to hours.
func Durations(name, help string) prometheus.HistogramOpts {
	return prometheus.HistogramOpts{Name: name, Help: help, Buckets: []float64{
		.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2, 4, 8, 15, 30, 60, 120, 300, 600, 1800, 3600, 4 * 3600,
	}}
}

// StepObserver is told of each step when it ends.
type StepObserver func(name StepName, took time.Duration)

type timingKey struct{}

type timing struct {
	observe StepObserver
	// nested is the time spent in steps within this one.
	nested atomic.Int64
}

// ObserveSteps has observe told of each step that is taken in ctx.
func ObserveSteps(ctx context.Context, observe StepObserver) context.Context {
	return context.WithValue(ctx, timingKey{}, &timing{observe: observe})
}

// Step times a piece of work until end is called, and gives it a span. Its time leaves out that of
// the steps within it, so that steps add up. Outside ObserveSteps it does nothing.
func Step(ctx context.Context, name StepName) (_ context.Context, end func()) {
	outer, observed := ctx.Value(timingKey{}).(*timing)
	if !observed {
		return ctx, func() {}
	}
	var span trace.Span
	if Detailed(ctx) {
		ctx, span = Tracer().Start(ctx, string(name))
	}
	own, start := &timing{observe: outer.observe}, time.Now()
	return context.WithValue(ctx, timingKey{}, own), func() {
		took := time.Since(start)
		outer.nested.Add(int64(took))
		own.observe(name, max(took-time.Duration(own.nested.Load()), 0))
		if span != nil {
			span.End()
		}
	}
}
