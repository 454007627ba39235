package pipeline

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/tests/bench/measure"
	"github.com/docmesh/docmesh/tests/harness"
)

// mixedBurst races on files with a fifth of their pages scanned.
func mixedBurst(ctx context.Context, r *rig) error {
	a := newAuthor()
	scans, origin, err := a.fullPages(r.Corpus, r.sized(66, 4))
	if err != nil {
		return err
	}
	var digital []file
	for pages := 0; pages < 4*len(scans); pages += digital[len(digital)-1].pages {
		digital = append(digital, a.small(len(digital), pageLines))
	}
	warmUp, files := slices.Concat(scans[:4], digital), slices.Concat(scans, digital)
	a.random.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	if err := errors.Join(a.err, r.upload(ctx, files), r.services.Start(ctx, localstack.Services...)); err != nil {
		return err
	}
	// One more than the cores, so that none idles while Tesseract starts.
	peer, err := r.peer(ctx, r.Cores+1)
	if err != nil {
		return err
	}
	ours, alone := r.pipeline(), &contender{name: "`docmesh extract`", own: []localstack.Name{command}, run: r.extract}
	if err := r.race(ctx, warmUp, files, ours, peer, alone); err != nil {
		return err
	}
	pages, scanned := countPages(files)
	r.Section("A mixed burst")
	r.Say("%d distinct files with %d pages, %d of them scanned: %s, half of them inside PDF files. "+
		"The Java consumer is told each scan's language. The time of `extract` includes its start.", len(files), pages, scanned, origin)
	r.raceTable(files, ours, peer, alone)
	r.judge("Burst with a fifth of the pages scanned", "four times the Java consumer", times(ours.speedOver(peer)), ours.speedOver(peer) >= 4)
	share := ours.speedOver(alone)
	r.judge("Cost of the mesh", "85 % of the throughput of `docmesh extract`", fmt.Sprintf("%.0f %%", 100*share), share >= 0.85)

	predicted, err := r.plan(ctx, files)
	if err == nil {
		r.Say("`docmesh plan` predicts %s s for these files, and the pipeline took %s s.", seconds(predicted), seconds(ours.wall()))
	}
	return err
}

// command names a run of the command line among the processes.
const command localstack.Name = "command"

// folder writes files into a new folder.
func (r *rig) folder(files []file) (string, error) {
	folder, err := os.MkdirTemp(r.Scratch, "files")
	for _, f := range files {
		if err == nil {
			err = harness.WriteFile(filepath.Join(folder, f.key), f.content)
		}
	}
	return folder, err
}

func (r *rig) extract(ctx context.Context, files []file) (o outcome, err error) {
	folder, err := r.folder(files)
	if err != nil {
		return o, err
	}
	extract := r.services.Command(ctx, "extract", "--json")
	for _, f := range files {
		extract.Args = append(extract.Args, filepath.Join(folder, f.key))
	}
	var printed, complaints bytes.Buffer
	extract.Stdout, extract.Stderr = &printed, &complaints
	if err := extract.Start(); err != nil {
		return o, err
	}
	meter := measure.Watch(extract.Process.Pid)
	err = extract.Wait()
	used := meter.Stop()
	if err != nil {
		return o, fmt.Errorf("%w: %s", err, &complaints)
	}
	used.CPU = extract.ProcessState.UserTime() + extract.ProcessState.SystemTime()
	o.wall, o.used = used.Wall, usages{command: used}
	lines := json.NewDecoder(&printed)
	o.f1, err = score(files, func(int) string {
		var read struct{ Text string }
		_ = lines.Decode(&read) // A line that is missing has no text, which the score shows.
		return read.Text
	})
	return o, err
}

func (r *rig) plan(ctx context.Context, files []file) (time.Duration, error) {
	folder, err := r.folder(files)
	if err != nil {
		return 0, err
	}
	printed, err := harness.Output(r.services.Command(ctx, "plan", "--json", "--rate", "6000",
		"--burst", fmt.Sprint(len(files)), "--processors", fmt.Sprint(r.Cores), folder))
	if err != nil {
		return 0, err
	}
	var plan struct {
		Burst struct{ OneMachineSeconds float64 }
	}
	if err := json.Unmarshal(printed, &plan); err != nil || plan.Burst.OneMachineSeconds <= 0 {
		return 0, errors.Join(fmt.Errorf("plan predicts no time in %.200q", printed), err)
	}
	return time.Duration(plan.Burst.OneMachineSeconds * float64(time.Second)), nil
}
