package pipeline

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/tests/bench/measure"
)

// longRun sends one long burst of every sort of file, and reports what the servers had to hold.
func longRun(ctx context.Context, r *rig) error {
	const lines = 10
	a := newAuthor()
	files := repeat(r.sized(50_000, 200), func(place int) (f file) {
		switch place % 200 {
		case 0:
			f = a.picture(600, 300, 3)
		case 1:
			f = a.broken()
		case 2:
			f = a.pdf(20, lines)
		default:
			f = a.small(place, lines)
		}
		f.bizType = []string{"", "contract", "invoice"}[place%3]
		return f
	})
	if err := errors.Join(a.err, r.upload(ctx, files), r.services.Start(ctx, localstack.Services...)); err != nil {
		return err
	}
	var connections int
	stop := every(ctx, time.Second, func() error {
		now, err := value[int](ctx, r, `SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'`)
		connections = max(connections, now-int(r.SQL.Stat().TotalConns()))
		return err
	})
	measure.Progress("Sending %d tasks", len(files))
	b := r.newBatch(docmeshInlet, files)
	o, err := b.run(ctx, r.running())
	if err == nil {
		err = r.awaitIndex(ctx)
	}
	searchable := time.Since(b.sent)
	if err = errors.Join(err, stop()); err != nil {
		return err
	}
	var size, index int64
	err = r.SQL.QueryRow(ctx, `SELECT pg_database_size(current_database()), pg_total_relation_size('docmesh_search')`).Scan(&size, &index)
	if err != nil {
		return err
	}
	info := r.redis.InfoMap(ctx, "memory")
	redisBytes, err := strconv.ParseInt(info.Item("Memory", "used_memory_peak"), 10, 64)
	if err = errors.Join(info.Err(), err); err != nil {
		return err
	}

	pages, scanned := countPages(files)
	r.Section("A long mixed run")
	r.Say("%d distinct files with %d pages of up to 100 words: PDF, Word and plain text, %d small scans and as many broken files. "+
		"Two thirds have their fields looked for.", len(files), pages, scanned)
	r.Table([]string{"", "Measured"},
		[]string{"First message to last row", seconds(o.wall) + " s"},
		[]string{"First message to every page searchable", seconds(searchable) + " s"},
		[]string{"CPU to the last row, servers included", seconds(o.used.cpu(everything...)) + " s"},
		[]string{"Peak Redis memory", measure.Megabytes(redisBytes) + " MB"},
		[]string{"Database", fmt.Sprintf("%s MB, %s of them for search", measure.Megabytes(size), measure.Megabytes(index))},
		[]string{"Most PostgreSQL connections", fmt.Sprint(connections)},
		[]string{"Peak memory: fetcher, classifier, writer", fmt.Sprintf("%d, %d and %d MB", o.used.peak(fetcher)>>20, o.used.peak(classifier)>>20, o.used.peak(writer)>>20)},
	)
	return nil
}

// every calls look in the background, with a pause after each call, until it fails or stop is called.
func every(ctx context.Context, pause time.Duration, look func() error) (stop func() error) {
	looking, cancel := context.WithCancel(ctx)
	failure := make(chan error)
	go func() {
		var err error
		for ; err == nil && looking.Err() == nil; health.Sleep(looking, pause) {
			err = look()
		}
		failure <- err
	}()
	return func() error {
		cancel()
		return <-failure
	}
}
