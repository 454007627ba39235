package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/tests/bench/measure"
)

// Ten times the work counts as linear up to this, which allows for noise. Quadratic growth would be 100.
const (
	linear    = 13
	linearAim = "linear: 13 times at most"
)

// growth sends single files, and then ones ten times as large.
func growth(ctx context.Context, r *rig) error {
	if err := r.services.Start(ctx, localstack.Services...); err != nil {
		return err
	}
	a := newAuthor()
	var (
		rows             [][]string
		slowest, fullest float64
	)
	for _, kind := range []struct {
		name  string
		usual int
		make  func(size int) file
	}{
		{"PDF, %d pages", 500, func(pages int) file { return a.pdf(pages, pageLines) }},
		{"Word, %d paragraphs", 15_000, func(count int) file { return a.word(a.lines(count, lineWords, english, " ")) }},
		{"Text, %d lines", 30_000, a.plain},
	} {
		var runs [3]outcome
		size := r.sized(kind.usual, 10)
		// The first run warms up.
		for i, size := range []int{size, size, 10 * size} {
			files := []file{kind.make(size)}
			files[0].bizType = "contract"
			if err := errors.Join(a.err, r.upload(ctx, files)); err != nil {
				return err
			}
			var err error
			if runs[i], err = r.pipeline().run(ctx, files); err != nil {
				return err
			}
			if used := runs[i].used; i > 0 {
				rows = append(rows, []string{
					fmt.Sprintf(kind.name, size), measure.Figure(float64(len(files[0].content)) / (1 << 20)), seconds(runs[i].wall), seconds(used.cpu(everything...)),
					measure.Megabytes(used.peak(fetcher)), measure.Megabytes(used.peak(classifier)), measure.Megabytes(used.peak(writer)),
				})
			}
		}
		slowest = max(slowest, runs[2].wall.Seconds()/runs[1].wall.Seconds())
		for _, name := range []localstack.Name{fetcher, classifier, writer} {
			fullest = max(fullest, float64(runs[2].used.peak(name))/float64(runs[1].used.peak(name)))
		}
	}
	r.Section("Ten times the pages and bytes")
	r.Say("One file at a time, with the fields of a contract looked for. A service's peak includes what it still holds from the rows above.")
	r.Table([]string{"", "File MB", "Seconds", "CPU seconds, servers included", "Peak MB: fetcher", "classifier", "writer"}, rows...)
	r.judge("Ten times the pages and bytes", linearAim, fmt.Sprintf("%s the time and %s the memory at most", times(slowest), times(fullest)),
		max(slowest, fullest) <= linear)
	return nil
}
