// Package peers compares `docmesh extract` with other readers, on the files of a folder.
//
// Every contender is started and warmed up first. The clock then runs while it reads the same
// files as the others, on the same cores, and its start-up is reported apart.
package peers

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/docmesh/docmesh/tests/bench/measure"
)

// Parts are the comparisons.
var Parts = []measure.Part{{Name: "ocr", Run: compareOCR}, {Name: "text", Run: compareText}}

// contender is a program with one choice of settings.
type contender struct {
	// program and version name what is run. choice names the settings.
	program, version, choice string
	// settings tell the reader how this choice differs from the program's defaults.
	settings string
	// warmUp is how much longer it must read before it is at its best.
	warmUp time.Duration
	// start installs the program if need be, and warms it up with the files.
	start func(ctx context.Context, warmUp []file) (session, error)
}

const defaults, tuned = "defaults", "tuned"

func (c contender) String() string { return c.program + ", " + c.choice }

// session is a contender that is ready to read.
type session interface {
	read(ctx context.Context, files []file) (lap, error)
	close()
}

// lap is one timed reading of some files.
type lap struct {
	measure.Usage
	// startUp is the time from the start of the program to its first result.
	startUp time.Duration
	// texts has an entry for each file, and failures one for each that the program refused.
	texts    []string
	failures []string
}

// tally is a contender's use over all rounds, and its texts from the last.
type tally struct {
	contender
	last  lap
	usage measure.Usage
	pages int
	// f1 is the mean for each language in which the scans have true texts.
	f1 map[string]float64
}

func (t *tally) time(ctx context.Context, s session, files []file) (err error) {
	if t.last, err = s.read(ctx, files); err != nil {
		return fmt.Errorf("%s: %w", t, err)
	}
	t.usage, t.pages = t.usage.Plus(t.last.Usage), t.pages+countPages(files)
	measure.Progress("%s: %d pages in %.1f s, %.1f CPU-s", t, countPages(files), t.last.Wall.Seconds(), t.last.CPU.Seconds())
	if failures := t.last.failures; len(failures) > 0 {
		measure.Progress("%s failed %d times, first on %s", t, len(failures), failures[0])
	}
	return nil
}

// speed is in pages a second.
func (t *tally) speed() float64 { return float64(t.pages) / t.usage.Wall.Seconds() }

// cost is in milliseconds of CPU time a page.
func (t *tally) cost() float64 { return 1000 * t.usage.CPU.Seconds() / float64(t.pages) }

var costHeader = []string{"Reader", "Pages a second", "CPU ms a page", "Peak MB", "Start-up s"}

func (t *tally) costRow() []string {
	return []string{
		t.String(), measure.Figure(t.speed()), measure.Figure(t.cost()),
		measure.Megabytes(t.usage.PeakBytes), fmt.Sprintf("%.2f", t.last.startUp.Seconds()),
	}
}

// times says how many times as fast as the peer docmesh is.
func times(ours, peer *tally) string {
	return fmt.Sprintf("%.2f times %s (%.2f by CPU time)", ours.speed()/peer.speed(), peer, peer.cost()/ours.cost())
}

// best is the tally with the highest score of those that pass, or nil.
func best(tallies []*tally, passes func(*tally) bool, score func(*tally) float64) (found *tally) {
	for _, t := range tallies {
		if passes(t) && (found == nil || score(t) > score(found)) {
			found = t
		}
	}
	return found
}

func fastest(tallies []*tally, passes func(*tally) bool) *tally {
	return best(tallies, passes, (*tally).speed)
}

func all(*tally) bool { return true }

func named(program string) func(*tally) bool {
	return func(t *tally) bool { return t.program == program }
}

// judgeSpeed records the aim of being factor times as fast as a peer, which is nil if it did not run.
func judgeSpeed(report *measure.Report, work, aim string, ours, peer *tally, factor float64) {
	if peer == nil {
		report.Unmeasured(work, aim, "the peer did not run")
		return
	}
	report.Target(work, aim, times(ours, peer), ours.speed() >= factor*peer.speed())
}

// describe lists versions and settings, and then what was not run and why.
func describe(report *measure.Report, contenders []contender, notRun []string) {
	var rows [][]string
	for _, c := range contenders {
		rows = append(rows, []string{c.String(), c.version, c.settings})
	}
	report.Table([]string{"Reader", "Version", "Settings"}, rows...)
	if len(notRun) > 0 {
		report.Say("Not run:\n\n- %s", strings.Join(notRun, "\n- "))
	}
}

// excuse words the failure of a peer for the report, and gives the user the whole of it.
func excuse(c contender, err error) string {
	measure.Progress("%s did not run: %v", c, err)
	first, _, _ := strings.Cut(err.Error(), "\n")
	return fmt.Sprintf("%s: %s.", c, first)
}
