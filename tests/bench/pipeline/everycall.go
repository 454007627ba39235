package pipeline

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/tests/bench/measure"
	"github.com/docmesh/docmesh/tests/harness"
)

// everyCall times the commands and the API with small inputs on a small database, and with large ones on a million pages.
func everyCall(ctx context.Context, r *rig) error {
	a := newAuthor()
	history := r.newBatch(docmeshInlet, repeat(500, func(int) file { return a.pdf(4, 3) }))
	if err := errors.Join(a.err, r.services.Start(ctx, localstack.Services...), r.store(ctx, history)); err != nil {
		return err
	}
	size, copies := r.sized(1000, 2), r.sized(499, 1)
	small, smallErr := r.timeCalls(ctx, a, history, 1)
	measure.Progress("Multiplying the pages")
	if err := errors.Join(r.services.Start(ctx, fetcher), r.awaitRest(ctx), r.multiply(ctx, history, copies, copies/5)); err != nil {
		return errors.Join(smallErr, err)
	}
	pages, err := value[int](ctx, r, `SELECT count(*) FROM docmesh_search`)
	if err != nil {
		return err
	}
	large, largeErr := r.timeCalls(ctx, a, history, size)

	r.Section("Every command and call")
	r.Say("Milliseconds; for a call that only reads, the median of three. `lag` and `doctor` watch for a set time. Small: 2,000 pages stored, a file of one page, one task to act on, "+
		"and a batch HISTORY of 500. Large: %d pages of 25 words stored (those 2,000, copied in SQL), a file of %d pages, as many files or tasks to act on "+
		"(one call to the API acts on 200), and a batch of %d. Left out: `serve` and `models pull`.", pages, size, len(history.files)*(1+copies/5))
	cell := func(took time.Duration) string {
		if took == 0 {
			return "failed"
		}
		return milliseconds(took)
	}
	all := slices.Concat(interactive, reads, trips, changes)
	r.Table([]string{"", "Small", "Large"}, repeat(len(all), func(i int) []string { return []string{all[i].name(), cell(small[all[i]]), cell(large[all[i]])} })...)
	waits := repeat(len(interactive), func(i int) time.Duration { return large[interactive[i]] })
	r.judge("Status, list and search at a million pages", "interactive: under a second", milliseconds(slices.Max(waits))+" ms at most",
		slices.Min(waits) > 0 && slices.Max(waits) < time.Second)
	return errors.Join(smallErr, largeErr)
}

// store takes batches through the pipeline and into the index.
func (r *rig) store(ctx context.Context, batches ...*batch) error {
	for _, b := range batches {
		if err := r.upload(ctx, b.files); err != nil {
			return err
		}
		if _, err := b.run(ctx, nil); err != nil {
			return err
		}
	}
	return r.awaitIndex(ctx)
}

// awaitRest waits until no task is running and the index is whole.
func (r *rig) awaitRest(ctx context.Context) error {
	err := await(ctx, "end tasks", func() (int, error) { return value[int](ctx, r, `SELECT count(*) FROM docmesh_task WHERE running`) })
	return errors.Join(err, r.awaitIndex(ctx))
}

// timeCalls makes every call on inputs of that size, and leaves the fetcher stopped. A call that fails gets no time.
func (r *rig) timeCalls(ctx context.Context, a *author, history *batch, size int) (map[call]time.Duration, error) {
	words, err := r.prepareInputs(ctx, a, history, size)
	if err != nil {
		return nil, err
	}
	var failures []error
	took := map[call]time.Duration{}
	timeEach := func(calls []call, tries int) {
		for _, c := range calls {
			var err error
			tried := repeat(tries, func(int) (one time.Duration) {
				if err == nil {
					one, err = r.perform(ctx, c, words)
				}
				return one
			})
			if err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", c.name(), err))
			} else {
				took[c] = quantile(tried, 0.5)
			}
		}
	}
	measure.Progress("Timing the calls")
	timeEach(slices.Concat(interactive, reads), 3)
	timeEach(trips, 1)
	failures = append(failures, r.awaitRest(ctx), r.services.Stop(fetcher))
	timeEach(changes, 1)
	return took, errors.Join(failures...)
}

func (r *rig) perform(ctx context.Context, c call, words *strings.Replacer) (time.Duration, error) {
	line, wanted, _ := strings.Cut(string(c), " => ")
	var (
		parts  = strings.Fields(line)
		answer []byte
		err    error
	)
	for i, part := range parts {
		parts[i] = words.Replace(part)
	}
	began := time.Now()
	if strings.Contains(line, " /v1/") {
		answer, err = r.call(ctx, parts[0], strings.ReplaceAll(parts[1], `"`, "%22"), []byte(strings.Join(parts[2:], "")))
	} else {
		answer, err = harness.Output(r.services.Command(ctx, parts...))
	}
	took := time.Since(began)
	if err == nil && !bytes.Contains(answer, []byte(words.Replace(wanted))) {
		err = fmt.Errorf("the answer lacks %q: %.200q", wanted, answer)
	}
	return took, err
}

// prepareInputs makes what the words in capitals stand for.
func (r *rig) prepareInputs(ctx context.Context, a *author, history *batch, size int) (*strings.Replacer, error) {
	name := fmt.Sprint("size", size)
	read, unread := a.pdf(size, pageLines), a.pdf(size, pageLines)
	recent := r.newBatch(docmeshInlet, repeat(size, func(int) file {
		f := a.pdf(1, 3)
		f.key = name + "/" + f.key
		return f
	}))
	single := r.newBatch(docmeshInlet, []file{read})
	broken := repeat(5, func(int) *batch { return r.newBatch(docmeshInlet, repeat(size, func(int) file { return a.broken() })) })
	singles, err1 := r.folder([]file{read, unread})
	folder, err2 := r.folder(repeat(size, func(place int) file { return a.small(place, 3) }))
	ids, err3 := json.Marshal(repeat(size, recent.id))
	submissions, err4 := json.Marshal(repeat(size, func(i int) map[string]string {
		return map[string]string{"taskId": fmt.Sprint(name, "-", i), "storageKey": recent.files[i].key}
	}))
	rules, err5 := r.folder([]file{{key: "bills.yaml", content: []byte("extends: invoice\n")}})
	words := []string{
		"NAME", name, "HISTORY", history.name, "RECENT", recent.name, "TASK", single.id(0), "KEY", read.key, "BYTES", string(read.content),
		"FILE", filepath.Join(singles, read.key), "UNREAD", filepath.Join(singles, unread.key), "FOLDER", folder,
		"NUMBER", strings.Fields(history.files[0].text)[2], "IDS", string(ids), "SUBMISSIONS", string(submissions), "RULES", rules,
	}
	// The first broken batch stays open, for the calls that list letters.
	for i, b := range broken {
		words = append(words, fmt.Sprint("BROKEN", i), b.name)
	}
	return strings.NewReplacer(words...), errors.Join(a.err, err1, err2, err3, err4, err5, r.store(ctx, append(broken, recent, single)...))
}
