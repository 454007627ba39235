package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/docmesh/docmesh/libs/ocr/ocrtest"
	"github.com/docmesh/docmesh/tests/chaos/check"
	"github.com/docmesh/docmesh/tests/chaos/workload"
	"github.com/docmesh/docmesh/tests/harness"
)

// rig is what the runs of one scenario share: the program, the files and their text.
type rig struct {
	scenario
	dir, binary string
	workload    *workload.Workload
	// calm holds each good file's pages, by storage key, as read with nothing going wrong.
	calm map[string][]check.Page
}

func newRig(ctx context.Context, dir string, s scenario) (r *rig, err error) {
	// Outside the checkout, the program cannot find the stack of `make up`.
	r = &rig{scenario: s, dir: dir, binary: filepath.Join(dir, "bin", "docmesh")}
	if err := harness.WriteFile(filepath.Join(dir, "rules", workload.StrictBizType+".yaml"), []byte(workload.StrictRules)); err != nil {
		return nil, err
	}
	log.Print("Building docmesh")
	if err := build(ctx, r.binary, s.commitEarly); err != nil {
		return nil, err
	}
	log.Printf("Making the files of %d tasks, and reading them calmly", s.tasks)
	if r.workload, err = workload.New(s.tasks); err != nil {
		return nil, err
	}
	return r, r.readCalmly(ctx)
}

func (r *rig) environment() []string {
	return append(r.settings(), "DOCMESH_MODELS_DIR="+ocrtest.ModelsDir(), "DOCMESH_RULES="+filepath.Join(r.dir, "rules"))
}

func (r *rig) readCalmly(ctx context.Context) error {
	folder := filepath.Join(r.dir, "files")
	defer os.RemoveAll(folder)
	for _, task := range r.workload.Tasks {
		if task.Readable() {
			if err := harness.WriteFile(filepath.Join(folder, task.StorageKey), r.workload.Objects[task.StorageKey]); err != nil {
				return err
			}
		}
	}
	extract := exec.CommandContext(ctx, r.binary, "extract", "--json", folder)
	extract.Env = slices.Concat(os.Environ(), r.environment(), []string{"DOCMESH_READER_WORKERS=2"})
	lines, err := harness.Output(extract)
	if err != nil {
		return err
	}
	r.calm = map[string][]check.Page{}
	for line := range bytes.Lines(lines) {
		var read struct {
			Path  string
			Pages []check.Page
		}
		if err := json.Unmarshal(line, &read); err != nil {
			return fmt.Errorf("read the output of extract: %w", err)
		}
		r.calm[strings.TrimPrefix(read.Path, folder+"/")] = read.Pages
	}
	return nil
}

// run makes one run on servers of its own. After an error it still returns what the checker can find.
func (r *rig) run(ctx context.Context, seed uint64) (findings check.Findings, err error) {
	random := rand.New(rand.NewPCG(seed, 0))
	messages, err := r.workload.Messages(random)
	if err != nil {
		return nil, err
	}
	log.Printf("Seed %d: starting the servers and two replicas of each stage", seed)
	c := &cluster{}
	defer func() { err = errors.Join(err, c.Close()) }()
	if err := c.start(ctx, r, filepath.Join(r.dir, fmt.Sprint("seed-", seed))); err != nil {
		return nil, err
	}

	s := &storm{cluster: c, random: random, feed: newFeed(c.Kafka, messages)}
	err = s.rage(ctx, r.faults)

	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	evidence, unread := c.reader().Gather(ctx)
	if unread != nil {
		return nil, errors.Join(err, unread)
	}
	ledger, unsent := s.feed.ledger(r.calm)
	ledger.Strikes, ledger.Scans = s.strikes, r.scans
	seen := evidence.Tally()
	log.Printf("Checking %d messages, %d tasks (%d read by OCR, %d of them in parts; %d retried), %d dead letters and %d outcomes, after %d faults",
		len(messages), len(ledger.Tasks), seen.Scans, seen.InParts, seen.Retried, len(evidence.Letters), len(evidence.Outcomes), len(s.strikes))
	return check.Judge(ledger, evidence), errors.Join(err, unsent)
}

// patience is how long anything may go without progress. It is generous, for machines that are busy with other work.
const patience = 2 * time.Minute
