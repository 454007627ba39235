package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
)

// tally is a contender's use over all rounds, and its texts from the last.
type tally struct {
	contender
	meter meter
	wall  time.Duration
	texts []string
}

// report prints Markdown.
func report(out io.Writer, o options, scans []scan, tallies []*tally) error {
	pages := 0
	var languages []string
	for _, s := range scans {
		pages += s.pages
		if s.Truth != "" && !slices.Contains(languages, s.Language) {
			languages = append(languages, s.Language)
		}
	}
	slices.Sort(languages)

	figures := table.NewWriter()
	header := table.Row{"", "Pages per CPU-second", "Pages per second", "Peak MB in a process"}
	for _, language := range languages {
		header = append(header, "F1 "+language)
	}
	figures.AppendHeader(header)
	read := float64(pages * o.rounds)
	for _, t := range tallies {
		row := table.Row{
			t.name, fmt.Sprintf("%.2f", read/t.meter.cpu.Seconds()), fmt.Sprintf("%.2f", read/t.wall.Seconds()), t.meter.peakBytes >> 20,
		}
		for _, language := range languages {
			score, err := meanF1(scans, t.texts, language)
			if err != nil {
				return err
			}
			row = append(row, fmt.Sprintf("%.3f", score))
		}
		figures.AppendRow(row)
	}

	fmt.Fprintf(out, "Pages: %d in %d files. Rounds: %d. Workers: %d. Processor: %s.\n\n%s\n\n",
		pages, len(scans), o.rounds, o.workers, processor(), figures.RenderMarkdown())
	for _, t := range tallies {
		fmt.Fprintf(out, "- %s: %s.\n", t.name, t.about)
	}
	for _, peer := range tallies[1:] {
		fmt.Fprintf(out, "\n%s reads %.2f times %s's pages per CPU-second.\n",
			tallies[0].name, peer.meter.cpu.Seconds()/tallies[0].meter.cpu.Seconds(), peer.name)
	}
	return nil
}

// meanF1 weighs alike each file of the language that has a true text.
func meanF1(scans []scan, texts []string, language string) (float64, error) {
	var sum, count float64
	for i, s := range scans {
		if s.Truth == "" || s.Language != language {
			continue
		}
		score, err := s.Score(texts[i])
		if err != nil {
			return 0, err
		}
		sum, count = sum+score, count+1
	}
	return sum / count, nil
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // The name is only a label.
	if name := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); name != nil {
		return string(name[1])
	}
	return "unknown"
}
