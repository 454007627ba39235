package pipeline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/tests/bench/measure"
	"github.com/docmesh/docmesh/tests/harness"
)

// ocrReplica is an OCR service with one worker, whose downloads are counted.
type ocrReplica struct {
	name string
	pid  int

	mu        sync.Mutex
	downloads map[string]int
}

func (r *rig) startOCR(ctx context.Context, name string) (*ocrReplica, error) {
	replica := &ocrReplica{name: name, downloads: map[string]int{}}
	proxy := harness.StoreProxy(r.Servers.Address(localstack.S3), func(request *http.Request) bool {
		replica.mu.Lock()
		defer replica.mu.Unlock()
		replica.downloads[path.Base(request.URL.Path)]++
		return true
	})
	r.Defer(func() error {
		proxy.Close()
		return nil
	})
	// As in a container with one core.
	stack, err := r.replica(name, "DOCMESH_S3_ENDPOINT="+proxy.URL, "DOCMESH_READER_WORKERS=1", "GOMAXPROCS=1")
	if err == nil {
		err = stack.Start(ctx, ocr)
		replica.pid, _ = stack.PID(ocr)
	}
	return replica, err
}

// jobs counts the OCR jobs that the replica has logged for the tasks whose ids start with prefix.
func (o *ocrReplica) jobs(r *rig, prefix string) (count int, err error) {
	log, err := os.ReadFile(filepath.Join(r.Scratch, o.name, "logs", "ocr.log"))
	for line := range bytes.Lines(log) {
		if bytes.Contains(line, []byte(`"task_id":"`+prefix)) && bytes.Contains(line, []byte(`"outcome":"done"`)) {
			count++
		}
	}
	return count, err
}

// longScan has pages of every shape, with a few lines each. One in fifty is as large as A4 at 200 dpi.
func (a *author) longScan(pages int) file {
	return a.bind(200, repeat(pages, func(place int) file {
		if place%50 == 0 {
			return a.picture(1400+a.random.IntN(500), 2000+a.random.IntN(600), 6)
		}
		return a.picture(420+a.random.IntN(380), 130+a.random.IntN(370), 2)
	})...)
}

// longScans gives two OCR replicas five long scans, and short ones while those wait.
func longScans(ctx context.Context, r *rig) error {
	a := newAuthor()
	measure.Progress("Drawing the scans")
	long := repeat(5, func(int) file { return a.longScan(r.sized(1000, 40)) })
	flood := repeat(r.sized(100, 20), func(int) file { return a.picture(600, 200, 2) })
	others := slices.DeleteFunc(slices.Clone(localstack.Services), func(name localstack.Name) bool { return name == ocr })
	if err := errors.Join(a.err, r.upload(ctx, slices.Concat(long, flood)), r.services.Start(ctx, others...)); err != nil {
		return err
	}
	var replicas []*ocrReplica
	for _, name := range []string{"ocr-1", "ocr-2"} {
		replica, err := r.startOCR(ctx, name)
		if err != nil {
			return err
		}
		replicas = append(replicas, replica)
	}
	if err := r.awaitShared(ctx, len(replicas)); err != nil {
		return err
	}

	var held []int64
	stop := every(ctx, 200*time.Millisecond, func() error {
		_, first := measure.Sample(replicas[0].pid)
		_, second := measure.Sample(replicas[1].pid)
		held = append(held, max(first, second))
		return nil
	})
	bulk := r.newBatch(docmeshInlet, long)
	lanes, err := r.crossLanes(ctx, a, bulk, flood, replicas)
	var wall time.Duration
	if err == nil {
		wall, err = bulk.awaitJobs(ctx)
	}
	if err = errors.Join(err, stop()); err != nil {
		return err
	}
	f1, err := bulk.check(ctx)
	if err != nil {
		return err
	}
	pages, _ := countPages(long)
	cpu, _ := measure.Sample(replicas[0].pid, replicas[1].pid)
	r.Section("Long scans")
	r.Say("Two OCR replicas of one worker each read %d scans of %d pages in %s s and %s s of their CPU, with an F1 of %.3f. The pages vary in size and have few lines.",
		len(long), pages/len(long), seconds(wall), seconds(cpu), f1)
	r.reportFlatness(held)
	r.reportLanes(lanes, len(flood))
	return r.reportSpread(bulk, replicas)
}

// reportFlatness compares the end of the run with its second fifth, since the first fills the engine's caches.
func (r *rig) reportFlatness(held []int64) {
	const mostBytes, mostGrowth = 500 << 20, 1.1
	fifths := repeat(5, func(i int) []int64 { return held[i*len(held)/5 : (i+1)*len(held)/5] })
	row := func(name string, share float64) []string {
		return append([]string{name}, repeat(5, func(i int) string { return measure.Megabytes(quantile(fifths[i], share)) })...)
	}
	r.Table([]string{"MB in the larger replica, by fifth of the run", "1", "2", "3", "4", "5"}, row("Median", 0.5), row("Peak", 1))
	growth := float64(quantile(fifths[4], 0.5)) / float64(quantile(fifths[1], 0.5))
	r.judge("OCR memory over 5,000 pages", "under 500 MB a core, and flat within a tenth",
		fmt.Sprintf("peak %s MB, median %+.0f %%", measure.Megabytes(slices.Max(held)), 100*(growth-1)), slices.Max(held) < mostBytes && growth <= mostGrowth)
}

func (r *rig) reportSpread(bulk *batch, replicas []*ocrReplica) error {
	var (
		rows          [][]string
		mostDownloads int
		leastShare    = 1.0
	)
	for i, scan := range bulk.files {
		row := []string{fmt.Sprintf("%d, %s MB", i+1, measure.Figure(float64(len(scan.content))/(1<<20)))}
		var jobs []int
		for _, replica := range replicas {
			count, err := replica.jobs(r, bulk.id(i))
			if err != nil {
				return err
			}
			replica.mu.Lock()
			downloads := replica.downloads[scan.key]
			replica.mu.Unlock()
			jobs, mostDownloads = append(jobs, count), max(mostDownloads, downloads)
			row = append(row, fmt.Sprint(count), fmt.Sprint(downloads))
		}
		rows, leastShare = append(rows, row), min(leastShare, float64(slices.Min(jobs))/float64(jobs[0]+jobs[1]))
	}
	r.Table([]string{"Scan", "Jobs of replica 1", "Its downloads", "Jobs of replica 2", "Its downloads"}, rows...)
	r.judge("A scan of 1,000 pages", "spread over the replicas, each downloading it at most once",
		fmt.Sprintf("at least %.0f %% each, downloads: %d at most", 100*leastShare, mostDownloads), leastShare >= 0.25 && mostDownloads <= 1)
	return nil
}
