package survey

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/fields"
	"github.com/docmesh/docmesh/libs/reader"
	"github.com/docmesh/docmesh/libs/sizing"
	"github.com/docmesh/docmesh/services/settings"
)

// Sample is files to be timed here, with the pipeline's parsers, OCR engine and rules.
type Sample struct {
	Files   []reader.Input
	BizType string
	// Done is told of each file whose reading has ended, from several goroutines.
	Done func(failed bool)
}

// specimen is a file on its way through the measurement. It has no document once it has failed.
type specimen struct {
	reader.Input
	doc *document.Document
}

// stopwatch adds up the time of calls from several goroutines.
type stopwatch struct{ atomic.Int64 }

func (s *stopwatch) since(start time.Time) { s.Add(int64(time.Since(start))) }

// Profile reads the files with every worker busy, as in a burst, but with no call waiting for one.
// A file that fails counts with the time that it took.
func (s Sample) Profile(ctx context.Context, config settings.Settings) (sizing.Profile, error) {
	rules, err := fields.Open(config.Rules)
	if err != nil {
		return sizing.Profile{}, err
	}
	pool, err := reader.NewPool(config.Reader)
	if err != nil {
		return sizing.Profile{}, err
	}
	defer pool.Close()
	workers := config.Reader.Workers

	var (
		parsing, recognising, finishing  stopwatch
		bytes, pages, scans, jobs, whole atomic.Int64
	)
	finish := func(doc *document.Document) error {
		defer s.Done(doc == nil)
		if doc == nil {
			return nil
		}
		defer finishing.since(time.Now())
		whole.Add(1)
		rules.Extract(s.BizType, doc)
		_, err := document.Pack(doc)
		return err
	}

	specimens := make([]specimen, len(s.Files))
	err = timed(ctx, workers, len(specimens), pool.CheckParsers, func(ctx context.Context, i int) error {
		info, err := os.Stat(s.Files[i].Path)
		if err != nil {
			return err
		}
		bytes.Add(info.Size())
		start := time.Now()
		doc, err := pool.Parse(ctx, s.Files[i])
		if parsing.since(start); err != nil {
			return errors.Join(ofTheMachine(s.Files[i], err), finish(nil))
		}
		if pages.Add(int64(len(doc.Pages))); len(doc.Scans()) == 0 {
			return finish(doc)
		}
		specimens[i] = specimen{s.Files[i], doc}
		return nil
	})
	if err != nil {
		return sizing.Profile{}, err
	}

	specimens = slices.DeleteFunc(specimens, func(one specimen) bool { return one.doc == nil })
	err = timed(ctx, workers, len(specimens), pool.CheckOCR, func(ctx context.Context, i int) error {
		one := specimens[i]
		var recognised []document.Page
		for job := range slices.Chunk(one.doc.Scans(), config.Classifier.JobPages) {
			start := time.Now()
			some, err := pool.Recognise(ctx, one.Input, job)
			recognising.since(start)
			scans.Add(int64(len(job)))
			if jobs.Add(1); err != nil {
				return errors.Join(ofTheMachine(one.Input, err), finish(nil))
			}
			recognised = append(recognised, some...)
		}
		if one.doc.Fill(recognised) != nil {
			return finish(nil)
		}
		return finish(one.doc)
	})
	if err != nil {
		return sizing.Profile{}, err
	}
	if whole.Load() == 0 {
		return sizing.Profile{}, errors.New("none of the files could be read, so they tell nothing: `docmesh extract` says why")
	}

	each := func(total *atomic.Int64) float64 { return float64(total.Load()) / float64(len(s.Files)) }
	route := config.Kafka.Route()
	return sizing.Profile{
		Source: "sample", Documents: int64(len(s.Files)), Pages: each(&pages), OCRPages: each(&scans), OCRJobs: each(&jobs), Bytes: each(&bytes),
		Costs: []sizing.Cost{
			computed(route.Classifier.Stage, time.Duration(each(&parsing.Int64)), each(&pages)),
			computed(sizing.OCR, time.Duration(each(&recognising.Int64)), each(&scans)),
			computed(route.Writer.Stage, time.Duration(each(&finishing.Int64)), each(&pages)),
		},
	}, nil
}

// timed does count pieces of work, after it has warmed up the workers: a replica starts its processes and loads its models once.
func timed(ctx context.Context, workers, count int, warmUp func(context.Context) error, work func(context.Context, int) error) error {
	together := func(count int, work func(context.Context, int) error) error {
		group, running := errgroup.WithContext(ctx)
		group.SetLimit(workers)
		for i := 0; i < count && running.Err() == nil; i++ {
			group.Go(func() error { return work(running, i) })
		}
		return errors.Join(group.Wait(), ctx.Err())
	}
	if err := together(min(workers, count), func(ctx context.Context, _ int) error { return warmUp(ctx) }); err != nil {
		return err
	}
	return together(count, work)
}

// ofTheMachine drops a failure that is the file's own.
func ofTheMachine(file reader.Input, err error) error {
	if fault.From(err) != nil {
		return nil
	}
	return fmt.Errorf("read %s: %w", file.Path, err)
}
