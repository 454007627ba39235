package peers

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/docmesh/docmesh/tests/bench/drivers"
	"github.com/docmesh/docmesh/tests/bench/measure"
)

const (
	// A contender goes through the files as often as fills lapTime.
	lapTime = 1500 * time.Millisecond
	// mostFiles keeps docmesh's command line within the kernel's limit.
	mostFiles = 5000
)

var officeFormats = []string{"docx", "xlsx", "pptx", "doc", "xls", "ppt", "odt", "ods", "odp", "rtf"}

func compareText(ctx context.Context, o measure.Options, report *measure.Report) error {
	files, err := survey(o.Corpus)
	if err != nil {
		return err
	}
	if err := os.CopyFS(o.Scratch, drivers.Files); err != nil {
		return err
	}
	ofOffice, ofPDF, err := textPeers(o)
	if err != nil {
		return err
	}
	own := []contender{docmesh(o, false, "text, as the peers give"), docmesh(o, true, "also every page, and every line with its box")}
	notRun := []string{"liteparse on Office files: it has LibreOffice convert them to PDF.", "pdf-oxide on Office files: it converts them to PDF."}
	report.Section("Text of PDF and Office files")
	for _, kind := range []struct {
		name    string
		formats []string
		peers   []contender
		// The second aim is to reach this share of the speed of the fastest peer that passes.
		aim    string
		share  float64
		passes func(*tally) bool
	}{
		{"PDF", []string{"pdf"}, ofPDF, "within 1.3 times bare PDFium's time: 0.77 times its speed", 1 / 1.3, named(pdfiumName)},
		{"Office", officeFormats, ofOffice, "level with the fastest peer", 1, all},
	} {
		work := "Text of " + kind.name + " files"
		chosen := keep(files, func(f file) bool { return len(f.scans) == 0 && slices.Contains(kind.formats, f.format) })
		if countPages(chosen) == 0 {
			report.Unmeasured(work, kind.aim, "the folder has none that needs no OCR")
			continue
		}
		chosen = chosen[:min(len(chosen), mostFiles)]
		tallies, excuses, err := raceText(ctx, o, slices.Concat(own, kind.peers), chosen)
		if err != nil {
			return err
		}
		notRun = append(notRun, excuses...)
		report.Say("%s: %d files that need no OCR, with %d pages. Rounds: %d.", kind.name, len(chosen), countPages(chosen), o.Rounds)
		reportText(report, tallies, chosen)
		ours, peers := tallies[0], tallies[len(own):]
		judgeSpeed(report, work, "three times Tika", ours, fastest(peers, named(tikaName)), 3)
		judgeSpeed(report, work, kind.aim, ours, fastest(peers, kind.passes), kind.share)
	}
	describe(report, slices.Concat(own, ofPDF), notRun)
	return nil
}

// raceText keeps every contender running, so that the JVMs stay warm while the rounds alternate.
func raceText(ctx context.Context, o measure.Options, contenders []contender, files []file) (tallies []*tally, excuses []string, err error) {
	var turns []func() error
	for _, c := range contenders {
		measure.Progress("Warming up %s", c)
		var passes int
		s, err := c.start(ctx, files)
		if err == nil {
			defer s.close()
			passes, err = warm(ctx, s, files, c.warmUp)
		}
		if err != nil && (c.program == "docmesh" || ctx.Err() != nil) {
			return nil, nil, err
		} else if err != nil {
			excuses = append(excuses, excuse(c, err))
			continue
		}
		t := &tally{contender: c}
		tallies, turns = append(tallies, t), append(turns, func() error { return t.time(ctx, s, slices.Repeat(files, passes)) })
	}
	for _, turn := range slices.Repeat(turns, o.Rounds) {
		if err := turn(); err != nil {
			return nil, nil, err
		}
	}
	return tallies, excuses, nil
}

// warm reads the files for that long, and at least twice. It returns how many passes over them fill a lap.
func warm(ctx context.Context, s session, files []file, duration time.Duration) (passes int, err error) {
	for started, laps := time.Now(), 0; laps < 2 || time.Since(started) < duration; laps++ {
		done := max(passes, 1)
		timed, err := s.read(ctx, slices.Repeat(files, done))
		if err != nil {
			return 0, err
		}
		passes = min(int(lapTime*time.Duration(done)/timed.Wall)+1, mostFiles/len(files))
	}
	return passes, nil
}

func reportText(report *measure.Report, tallies []*tally, files []file) {
	var rows [][]string
	for _, t := range tallies {
		found, phrases := 0, 0
		for i, f := range files {
			found, phrases = found+f.Found(t.last.texts[i]), phrases+len(f.Contains)
		}
		accuracy := "no manifest"
		if phrases > 0 {
			accuracy = fmt.Sprintf("%d of %d", found, phrases)
		}
		passes := len(t.last.texts) / len(files)
		rows = append(rows, append(t.costRow(), accuracy, fmt.Sprint(len(t.last.failures)/passes)))
	}
	report.Table(slices.Concat(costHeader, []string{"Phrases found", "Files refused"}), rows...)
}
