// Package pipeline measures the whole pipeline, each service a process, on private servers: bursts beside
// the usual Java design, and how it behaves at scale.
package pipeline

import (
	"context"
	"errors"

	"github.com/docmesh/docmesh/tests/bench/measure"
)

// Parts lists the parts. Each has servers of its own, so that none inherits another's data or failure.
var Parts = []measure.Part{
	{Name: "burst-small", Run: onRig(smallBurst)},
	{Name: "burst-mix", Run: onRig(mixedBurst)},
	{Name: "burst-idle", Run: onRig(idlePipeline)},
	{Name: "scale-backlog", OnRequest: true, Run: onRig(backlog)},
	{Name: "scale-mixed", OnRequest: true, Run: onRig(longRun)},
	{Name: "scale-growth", OnRequest: true, Run: onRig(growth)},
	{Name: "scale-ocr", OnRequest: true, Run: onRig(longScans)},
	{Name: "scale-calls", OnRequest: true, Run: onRig(everyCall)},
}

func onRig(part func(context.Context, *rig) error) func(context.Context, measure.Options, *measure.Report) error {
	return func(ctx context.Context, options measure.Options, report *measure.Report) (err error) {
		r := &rig{Options: options, Report: report}
		defer func() { err = errors.Join(err, r.Cluster.Close()) }()
		if err := r.start(ctx); err != nil {
			return err
		}
		return part(ctx, r)
	}
}
