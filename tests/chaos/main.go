// Command chaos runs the pipeline on private servers, breaks things while it works, and checks that
// no task was lost, doubled or stuck. It then shows that the checker can fail. See docs/chaos.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/docmesh/docmesh/tests/chaos/check"
)

// sabotage stands among the seeds for the run that commits early.
const sabotage = "sabotage"

func main() {
	seeds := flag.String("seeds", "1 2 3 4 5 "+sabotage, "the runs to make: numbers, and "+sabotage+" for one that must lose tasks")
	flag.Parse()
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := runAll(ctx, strings.Fields(strings.ReplaceAll(*seeds, ",", " ")))
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func runAll(ctx context.Context, names []string) error {
	var seeds []uint64
	for _, name := range names {
		seed, err := strconv.ParseUint(name, 10, 64)
		if err == nil {
			seeds = append(seeds, seed)
		} else if name != sabotage {
			return fmt.Errorf("-seeds has %q: want whole numbers or %s", name, sabotage)
		}
	}
	if len(names) == 0 {
		return errors.New("-seeds names no run")
	}
	dir, err := os.MkdirTemp("", "docmesh-chaos-")
	if err != nil {
		return err
	}
	if len(seeds) > 0 {
		err = survive(ctx, filepath.Join(dir, "honest"), full, seeds...)
	}
	if err == nil && len(seeds) < len(names) {
		err = catchSabotage(ctx, filepath.Join(dir, sabotage))
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w\nThe logs and the data are kept in %s", err, dir)
	}
	return errors.Join(err, os.RemoveAll(dir))
}

// survive passes if the checker finds nothing after each seed's run.
func survive(ctx context.Context, dir string, s scenario, seeds ...uint64) error {
	r, err := newRig(ctx, dir, s)
	if err != nil {
		return err
	}
	for _, seed := range seeds {
		began := time.Now()
		findings, err := r.run(ctx, seed)
		if len(findings) > 0 {
			err = errors.Join(err, errors.New(findings.String()))
		}
		if err != nil {
			return fmt.Errorf("seed %d failed:\n%w", seed, err)
		}
		log.Printf("Seed %d passed in %s", seed, time.Since(began).Round(time.Second))
	}
	return nil
}

// catchSabotage passes only if the checker reports lost tasks after a run of a build that commits early.
func catchSabotage(ctx context.Context, dir string) error {
	r, err := newRig(ctx, dir, sabotaged)
	if err != nil {
		return err
	}
	findings, err := r.run(ctx, 1)
	if err != nil {
		return fmt.Errorf("the sabotaged run did not finish: %w", err)
	}
	if len(findings[check.NoneLost]) == 0 {
		return errors.New("offsets were committed early on purpose, yet the checker reports no lost task")
	}
	log.Printf("Sabotage was caught, as it must be. With offsets committed early, the checker reports:\n%s", findings)
	return nil
}
