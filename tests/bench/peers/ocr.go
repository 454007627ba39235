package peers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/docmesh/docmesh/tests/bench/drivers"
	"github.com/docmesh/docmesh/tests/bench/measure"
)

// sampleFiles is the most that a peer reads with its defaults, which take several times as long.
const sampleFiles = 6

// heat is a set of scans, and what docmesh and some peers made of it.
type heat struct {
	scans, warmUp []file
	ours          *tally
	peers         []*tally
	excuses       []string
}

func compareOCR(ctx context.Context, o measure.Options, report *measure.Report) error {
	scans, err := findScans(o)
	if err != nil {
		return err
	}
	if len(scans) == 0 {
		report.Unmeasured("OCR", "twice the fastest peer of like accuracy", "the folder has no pictures or scanned PDFs")
		return nil
	}
	if err := os.CopyFS(o.Scratch, drivers.Files); err != nil {
		return err
	}
	own, peers, err := ocrContenders(ctx, o)
	if err != nil {
		return err
	}
	whole, sample := &heat{scans: scans, warmUp: warmUpOf(scans)}, &heat{scans: sampleOf(scans), warmUp: warmUpOf(scans)}
	for _, c := range slices.Concat([]contender{own}, peers) {
		heats := []*heat{whole}
		switch {
		case len(sample.scans) == len(scans):
		case c.choice == defaults:
			heats = []*heat{sample}
		case c.program == own.program:
			heats = append(heats, sample)
		}
		for _, h := range heats {
			if err := h.enter(ctx, c); err != nil {
				return err
			}
		}
	}
	if promoted := promotion(sample, whole); promoted != nil {
		if err := whole.enter(ctx, promoted.contender); err != nil {
			return err
		}
	}
	rivals := []*tally{whole.ours, whole.reference(), fastest(whole.peers, named(tesseractName))}
	for _, r := range slices.Repeat(slices.Compact(rivals), o.Rounds-1) {
		if r != nil {
			if err := whole.time(ctx, r); err != nil {
				return err
			}
		}
	}

	report.Section("OCR")
	report.Say("%d pages in %d files: the scans with a true text, or all if none has one. Rounds: %d for docmesh and the peers that the targets name, one for the others.", countPages(scans), len(scans), o.Rounds)
	whole.report(report)
	if sample.ours != nil {
		report.Say("The peers with their defaults, once, on an evenly spread sample of %d of those pages:", countPages(sample.scans))
		sample.report(report)
	}
	describe(report, slices.Concat([]contender{own}, peers), slices.Concat(ocrNotRun, whole.excuses, sample.excuses))
	whole.judge(report)
	return nil
}

func findScans(o measure.Options) ([]file, error) {
	files, err := survey(o.Corpus)
	if err != nil {
		return nil, err
	}
	scans := keep(files, file.isScan)
	// Speed and accuracy should describe the same pages.
	if known := keep(scans, func(f file) bool { return f.Truth != "" }); len(known) > 0 {
		scans = known
	}
	for i := range scans {
		if err := scans[i].draw(o.Scratch); err != nil {
			return nil, fmt.Errorf("draw %s: %w", scans[i].Path, err)
		}
	}
	return scans, nil
}

// sampleOf takes files at even steps, from those of one page if there are enough, language by language.
func sampleOf(scans []file) []file {
	if len(scans) <= sampleFiles {
		return scans
	}
	pool := keep(scans, func(f file) bool { return f.pages == 1 })
	if len(pool) < sampleFiles {
		pool = slices.Clone(scans)
	}
	slices.SortStableFunc(pool, func(a, b file) int { return cmp.Compare(a.Language, b.Language) })
	sample := make([]file, sampleFiles)
	for i := range sample {
		sample[i] = pool[(2*i+1)*len(pool)/(2*sampleFiles)]
	}
	return sample
}

// warmUpOf is a scan of each language in the sample, since Tesseract loads them one by one.
func warmUpOf(scans []file) []file {
	return slices.CompactFunc(slices.Clone(sampleOf(scans)), func(a, b file) bool { return a.Language == b.Language })
}

// enter gives a contender its first round. A peer that fails is excused.
func (h *heat) enter(ctx context.Context, c contender) error {
	r := &tally{contender: c}
	err := h.time(ctx, r)
	switch {
	case c.program == "docmesh":
		h.ours = r
		return err
	case err != nil:
		h.excuses = append(h.excuses, excuse(c, err))
	default:
		h.peers = append(h.peers, r)
	}
	return ctx.Err()
}

// time starts the contender anew, so that only one holds its models in memory.
func (h *heat) time(ctx context.Context, r *tally) error {
	s, err := r.start(ctx, h.warmUp)
	if err != nil {
		return err
	}
	defer s.close()
	if err := r.time(ctx, s, h.scans); err != nil {
		return err
	}
	scores := map[string][]float64{}
	for i, f := range h.scans {
		if f.Truth != "" {
			score, err := f.Score(r.last.texts[i])
			if err != nil {
				return err
			}
			scores[f.Language] = append(scores[f.Language], score)
		}
	}
	r.f1 = map[string]float64{}
	for language, list := range scores {
		r.f1[language] = mean(list)
	}
	return nil
}

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value / float64(len(values))
	}
	return sum
}

func (h *heat) languages() []string { return slices.Sorted(maps.Keys(h.ours.f1)) }

func (h *heat) report(report *measure.Report) {
	header := slices.Clone(costHeader)
	for _, language := range h.languages() {
		header = append(header, "F1 "+language)
	}
	var rows [][]string
	for _, r := range slices.Concat([]*tally{h.ours}, h.peers) {
		row := r.costRow()
		for _, language := range h.languages() {
			row = append(row, fmt.Sprintf("%.3f", r.f1[language]))
		}
		rows = append(rows, append(row, fmt.Sprint(len(r.last.failures))))
	}
	report.Table(append(header, "Pages refused"), rows...)
}
