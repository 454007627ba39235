package pipeline

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/tests/bench/measure"
)

// contender is one way of working through files.
type contender struct {
	name string
	// own names its processes, as against the servers'.
	own []localstack.Name
	run func(ctx context.Context, files []file) (outcome, error)

	// total adds up the rounds, and walls lists them.
	total outcome
	walls []time.Duration
}

// pipeline is docmesh with nothing to reuse. Its search index is left unfinished, so as to take nothing from the next contender.
func (r *rig) pipeline() *contender {
	return &contender{name: "docmesh", own: localstack.Services, run: func(ctx context.Context, files []file) (outcome, error) {
		o, err := r.newBatch(docmeshInlet, files).run(ctx, r.running())
		if err != nil {
			return o, err
		}
		return o, r.forget(ctx)
	}}
}

func (r *rig) peer(ctx context.Context, workers int) (*contender, error) {
	watched, log, err := r.startPeer(ctx, workers)
	return &contender{name: "Java consumer", own: []localstack.Name{java}, run: func(ctx context.Context, files []file) (outcome, error) {
		o, err := r.newBatch(peerInlet, files).run(ctx, watched)
		if err != nil {
			return o, withLog(err, log)
		}
		_, err = r.SQL.Exec(ctx, `TRUNCATE peer_result`)
		return o, err
	}}, err
}

// race warms each contender up, and then gives them the files in turn.
func (r *rig) race(ctx context.Context, warmUp, files []file, contenders ...*contender) error {
	for _, c := range contenders {
		measure.Progress("Warming up %s", c.name)
		if _, err := c.run(ctx, warmUp); err != nil {
			return fmt.Errorf("warm up %s: %w", c.name, err)
		}
	}
	for round := range r.Rounds {
		for _, c := range contenders {
			o, err := c.run(ctx, files)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			measure.Progress("Round %d of %d: %s took %s s", round+1, r.Rounds, c.name, seconds(o.wall))
			c.add(o)
		}
	}
	return nil
}

func (c *contender) add(o outcome) {
	if c.total.used == nil {
		c.total.used = usages{}
	}
	for name, used := range o.used {
		c.total.used[name] = c.total.used[name].Plus(used)
	}
	c.total.wall, c.total.f1, c.walls = c.total.wall+o.wall, o.f1, append(c.walls, o.wall)
}

func (c *contender) wall() time.Duration { return c.total.wall / time.Duration(len(c.walls)) }

// cpu is the mean of a round.
func (c *contender) cpu(names ...localstack.Name) time.Duration {
	return c.total.used.cpu(names...) / time.Duration(len(c.walls))
}

// speedOver is how many times as fast c was.
func (c *contender) speedOver(other *contender) float64 {
	return other.wall().Seconds() / c.wall().Seconds()
}

func (r *rig) raceTable(files []file, contenders ...*contender) {
	pages, scanned := countPages(files)
	header := []string{"", "Seconds", "Range", "Pages a second", "CPU seconds", "of them the servers'", "Peak MB, servers aside"}
	if scanned > 0 {
		header = append(header, "F1 of the scans")
	}
	var rows [][]string
	for _, c := range contenders {
		f1 := "no known text"
		if c.total.f1 > 0 {
			f1 = fmt.Sprintf("%.3f", c.total.f1)
		}
		rows = append(rows, []string{
			c.name, seconds(c.wall()), seconds(slices.Min(c.walls)) + " to " + seconds(slices.Max(c.walls)),
			measure.Figure(float64(pages) / c.wall().Seconds()), seconds(c.cpu(slices.Concat(c.own, localstack.Servers)...)),
			seconds(c.cpu(localstack.Servers...)), measure.Megabytes(c.total.used.peak(c.own...)), f1,
		}[:len(header)])
	}
	r.Table(header, rows...)
}
