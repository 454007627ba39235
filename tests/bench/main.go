// Command bench measures docmesh beside its peers, and prints the figures as Markdown.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/docmesh/docmesh/libs/localstack/install"
	"github.com/docmesh/docmesh/tests/bench/measure"
	"github.com/docmesh/docmesh/tests/bench/peers"
	"github.com/docmesh/docmesh/tests/bench/pipeline"
	"github.com/docmesh/docmesh/tests/bench/sizes"
)

var parts = slices.Concat(peers.Parts, []measure.Part{sizes.Part}, pipeline.Parts)

func main() {
	o := measure.Options{Cores: runtime.GOMAXPROCS(0)}
	flag.StringVar(&o.Corpus, "corpus", "samples", "`folder` of documents; a manifest.jsonl in it, or in its parent, adds accuracy")
	flag.StringVar(&o.Docmesh, "docmesh", "bin/docmesh", "the `program` to measure")
	flag.IntVar(&o.Rounds, "rounds", 2, "timed runs of each contender")
	flag.IntVar(&o.Shrink, "shrink", 1, "divide the sizes of generated inputs by this, for a quick look")
	names := flag.String("parts", "", "comma-separated `names`, of "+partNames())
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, *names)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o measure.Options, names string) error {
	if o.Rounds < 1 || o.Shrink < 1 {
		return errors.New("ROUNDS and SHRINK must be at least 1")
	}
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	for _, path := range []*string{&o.Corpus, &o.Docmesh} {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
		if _, err := os.Stat(*path); err != nil {
			return err
		}
	}
	if o.Cache, err = install.UserCache(os.Stderr); err != nil {
		return err
	}
	report := &measure.Report{Out: os.Stdout}
	report.Say("%s", describeMachine(o.Cores))
	defer report.Close()
	var failures []error
	for _, part := range chosen {
		started := time.Now()
		if err := runPart(ctx, part, o, report); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			report.Say("The part `%s` failed.", part.Name)
			failures = append(failures, fmt.Errorf("%s: %w", part.Name, err))
		}
		measure.Progress("The part %s took %s.", part.Name, time.Since(started).Round(time.Second))
	}
	return errors.Join(failures...)
}

func runPart(ctx context.Context, part measure.Part, o measure.Options, report *measure.Report) (err error) {
	if o.Scratch, err = os.MkdirTemp("", "docmesh-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(o.Scratch)
	return part.Run(ctx, o, report)
}

func choose(names string) (chosen []measure.Part, err error) {
	if names == "" {
		return slices.DeleteFunc(slices.Clone(parts), func(part measure.Part) bool { return part.OnRequest }), nil
	}
	for name := range strings.SplitSeq(names, ",") {
		before := len(chosen)
		for _, part := range parts {
			if strings.HasPrefix(part.Name+"-", strings.TrimSpace(name)+"-") {
				chosen = append(chosen, part)
			}
		}
		if len(chosen) == before {
			return nil, fmt.Errorf("there is no part %q: use %s", name, partNames())
		}
	}
	return chosen, nil
}

func partNames() string {
	var names []string
	for _, part := range parts {
		names = append(names, part.Name)
	}
	return strings.Join(names, ", ")
}
