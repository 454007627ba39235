// Command bench measures docmesh's OCR beside its peers, on the scans in a folder.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"time"
)

type options struct {
	corpus, docmesh, languages string
	rounds, workers            int
}

func main() {
	var o options
	flag.StringVar(&o.corpus, "corpus", "samples", "`folder` of scans; a manifest.jsonl in it, or in its parent, adds accuracy")
	flag.StringVar(&o.docmesh, "docmesh", "bin/docmesh", "the `program` to measure")
	flag.StringVar(&o.languages, "languages", "chi_sim+eng", "Tesseract's `data` for files whose language the manifest does not give")
	flag.IntVar(&o.rounds, "rounds", 2, "timed runs of each contender")
	flag.IntVar(&o.workers, "workers", runtime.GOMAXPROCS(0), "processes that each contender may use")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	if o.rounds < 1 || o.workers < 1 {
		return errors.New("-rounds and -workers must be at least 1")
	}
	scratch, err := os.MkdirTemp("", "docmesh-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	scans, err := findScans(o.corpus, scratch)
	if err != nil {
		return err
	}

	var tallies []*tally
	for _, open := range contenders {
		opened, err := open(o)
		if err != nil {
			return err
		}
		if _, err := opened.read(ctx, scans[:1], &meter{}); err != nil {
			return fmt.Errorf("warm up %s: %w", opened.name, err)
		}
		tallies = append(tallies, &tally{contender: opened})
	}
	for round := range o.rounds {
		for _, t := range tallies {
			fmt.Fprintf(os.Stderr, "Round %d of %d: %s\n", round+1, o.rounds, t.name)
			started := time.Now()
			if t.texts, err = t.read(ctx, scans, &t.meter); err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
			t.wall += time.Since(started)
		}
	}
	return report(os.Stdout, o, scans, tallies)
}
