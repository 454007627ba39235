package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/tests/bench/measure"
)

// backlog starts the stages one at a time, so that each finds the whole backlog in its topic.
func backlog(ctx context.Context, r *rig) error {
	const distinct, leanBytes = 1000, 150 << 20
	a, stages := newAuthor(), []localstack.Name{fetcher, classifier, writer}
	files := repeat(r.sized(distinct, 10), func(int) file { return a.plain(2) })
	others := slices.DeleteFunc(slices.Clone(lean), func(name localstack.Name) bool { return slices.Contains(stages, name) })
	if err := errors.Join(r.upload(ctx, files), r.services.Start(ctx, others...)); err != nil {
		return err
	}
	var runs [2]usages
	for i, copies := range []int{10, 100} {
		measure.Progress("Queueing %d tasks", copies*len(files))
		b := r.newBatch(docmeshInlet, slices.Repeat(files, copies))
		if err := b.send(ctx); err != nil {
			return err
		}
		var err error
		if runs[i], err = r.drainInTurn(ctx, b); err != nil {
			return err
		}
		if _, err := b.check(ctx); err != nil {
			return err
		}
		if err := r.forget(ctx); err != nil {
			return err
		}
	}
	r.Section("A backlog")
	r.Say("Tasks for %d files of two lines wait in Kafka, and each stage is started only when the one before it has finished.", len(files))
	var (
		tenth, whole = runs[0], runs[1]
		rows         [][]string
		fullest      int64
		slowest      float64
	)
	for _, name := range slices.Concat(stages, others) {
		row := []string{string(name), "", "", measure.Megabytes(tenth.peak(name)), measure.Megabytes(whole.peak(name))}
		if slices.Contains(stages, name) {
			row[1], row[2] = seconds(tenth[name].Wall), seconds(whole[name].Wall)
			slowest = max(slowest, whole[name].Wall.Seconds()/tenth[name].Wall.Seconds())
		}
		if rows = append(rows, row); name != classifier {
			fullest = max(fullest, whole.peak(name))
		}
	}
	few, many := fmt.Sprint(10*len(files), " tasks"), fmt.Sprint(100*len(files), " tasks")
	r.Table([]string{"", "Seconds, " + few, many, "Peak MB, " + few, many}, rows...)
	r.judge("100,000 tasks queued", "under 150 MB for a service that parses nothing", measure.Megabytes(fullest)+" MB at most", fullest < leanBytes)
	r.judge("Ten times the backlog", linearAim, times(slowest)+" the time at most", slowest <= linear)
	return nil
}

func (r *rig) drainInTurn(ctx context.Context, b *batch) (usages, error) {
	all := usages{}
	for _, step := range []struct {
		stage  localstack.Name
		output string
	}{{fetcher, "doc-fetched"}, {classifier, "doc-parsed"}, {writer, "doc-done"}} {
		before, err := r.written(ctx, step.output)
		if err = errors.Join(err, r.services.Start(ctx, step.stage)); err != nil {
			return nil, err
		}
		used, err := r.running().during(func() error {
			return await(ctx, "pass the "+string(step.stage), func() (int, error) {
				now, err := r.written(ctx, step.output)
				return before + len(b.files) - now, err
			})
		})
		if err = errors.Join(err, r.services.Stop(step.stage)); err != nil {
			return nil, err
		}
		for name, usage := range used {
			all[name] = all[name].Plus(usage)
		}
	}
	return all, nil
}

// written counts the records that a topic has ever had.
func (r *rig) written(ctx context.Context, topic string) (count int, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	ends, err := kadm.NewClient(r.Kafka).ListEndOffsets(ctx, topic)
	ends.Each(func(end kadm.ListedOffset) { count += int(end.Offset) })
	return count, errors.Join(err, ends.Error())
}
