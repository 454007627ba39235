// Package sizes times `docmesh extract` on a generated file of every format, and on one ten times as large.
package sizes

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/docmesh/docmesh/libs/parsers"
	"github.com/docmesh/docmesh/tests/bench/measure"
)

// Part is the measurement.
var Part = measure.Part{Name: "sizes", Run: run}

const (
	smallLines, factor = 20_000, 10
	// linesPerPage also fills a slide, and a member of an archive.
	linesPerPage = 25
	// mostGrowth leaves room for noise and for processor caches. Quadratic work would grow a hundredfold.
	mostGrowth = 15
)

// generator writes a file that holds the lines, or at least the last of them.
type generator func(lines []string) ([]byte, error)

var generators = map[string]generator{
	"pdf": pdf, "ofd": ofd, "docx": docx, "xlsx": xlsx, "pptx": pptx, "odt": odt, "ods": ods, "odp": odp, "zip": archive,
	"doc": doc, "xls": xls, "ppt": ppt, "msg": msg,
	"png": picture(encodePNG), "jpeg": picture(encodeJPEG), "tiff": picture(encodeTIFF),
	"bmp": picture(encodeBMP), "gif": picture(encodeGIF), "webp": picture(encodeWebP),
	"txt":  framed("", "%s\n", ""),
	"md":   framed("# Orders\n\n", "- %s\n", ""),
	"csv":  framed("order,amount,paid\n", "%s,12.50,yes\n", ""),
	"html": framed("<!DOCTYPE html><html><body>", "<p>%s</p>\n", "</body></html>"),
	"xml":  framed(`<?xml version="1.0"?><orders>`, "<order>%s</order>\n", "</orders>"),
	"rtf":  framed(`{\rtf1\ansi `, `{\b %s}\par `, "}"),
	"eml":  framed("From: a@example.com\r\nTo: b@example.com\r\nSubject: Orders\r\n\r\n", "%s\r\n", ""),
}

func run(ctx context.Context, o measure.Options, report *measure.Report) error {
	small := max(smallLines/o.Shrink, linesPerPage)
	var rows [][]string
	var worstTime, worstMemory extreme
	for _, format := range parsers.Registry() {
		measure.Progress("Timing %s", format.Name)
		var costs [3]cost
		for i, lines := range []int{1, small, factor * small} {
			var err error
			if costs[i], err = costOf(ctx, o, format.Name, lines); err != nil {
				return fmt.Errorf("%s of %d lines: %w", format.Name, lines, err)
			}
		}
		least, usual, large := costs[0], costs[1], costs[2]
		// Start-up is taken off both, but its noise must not become the divisor.
		growth := float64(max(large.CPU-least.CPU, 0)) / float64(max(usual.CPU-least.CPU, least.CPU/4))
		worstTime.consider(growth, format.Name)
		worstMemory.consider(float64(large.PeakBytes)/float64(usual.PeakBytes), format.Name)
		rows = append(rows, []string{
			format.Name, measure.Figure(float64(large.fileBytes) / (1 << 20)),
			milliseconds(least.CPU), milliseconds(usual.CPU), milliseconds(large.CPU), fmt.Sprintf("%.1f", growth),
			measure.Megabytes(usual.PeakBytes), measure.Megabytes(large.PeakBytes),
		})
	}
	report.Section("Formats, small and large")
	report.Say("One call of `extract --json` on a generated file of one line, of %d lines (small) and of %d (large), start-up included. "+
		"A picture has one line to recognise, and %d pixels for each line. Growth compares large with small, less the one-line time. "+
		"Memory is that of the largest process. Each figure is the least of %d.", small, factor*small, pixelsPerLine, o.Rounds)
	report.Table([]string{"Format", "Large file MB", "One line CPU ms", "Small CPU ms", "Large CPU ms", "Growth", "Small peak MB", "Large peak MB"}, rows...)
	const work = "Every format, ten times the size"
	report.Target(work, fmt.Sprintf("linear time: at most %d times", mostGrowth), worstTime.String(), worstTime.value <= mostGrowth)
	report.Target(work, fmt.Sprintf("linear memory: at most %d times", factor), worstMemory.String(), worstMemory.value <= factor)
	return nil
}

func milliseconds(d time.Duration) string { return fmt.Sprint(d.Milliseconds()) }

type extreme struct {
	value  float64
	format string
}

func (e *extreme) consider(value float64, format string) {
	if value > e.value {
		*e = extreme{value, format}
	}
}

func (e extreme) String() string { return fmt.Sprintf("at worst %.1f times (%s)", e.value, e.format) }

type cost struct {
	measure.Usage
	fileBytes int
}

func costOf(ctx context.Context, o measure.Options, format string, count int) (least cost, err error) {
	path := filepath.Join(o.Scratch, "orders."+format)
	defer os.Remove(path)
	if least.fileBytes, err = generate(path, format, count); err != nil {
		return cost{}, err
	}
	for round := range o.Rounds {
		// The kernel's peak for a child starts from its parent's, so this process forgets its own.
		debug.FreeOSMemory()
		if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
			return cost{}, err
		}
		command := measure.Extract(ctx, o, "--json", path)
		printed, err := command.Output()
		if err != nil {
			return cost{}, fmt.Errorf("%w: %.500s", err, printed)
		}
		if err := check(printed, format, count); err != nil {
			return cost{}, err
		}
		state := command.ProcessState
		cpu, peak := state.UserTime()+state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss<<10
		if round > 0 {
			cpu, peak = min(cpu, least.CPU), min(peak, least.PeakBytes)
		}
		least.CPU, least.PeakBytes = cpu, peak
	}
	return least, nil
}

func line(number int) string { return fmt.Sprintf("Order %d is delivered before noon", number) }

func generate(path, format string, count int) (size int, err error) {
	if generators[format] == nil {
		return 0, fmt.Errorf("tests/bench/sizes has no generator for %s", format)
	}
	lines := make([]string, count)
	for i := range lines {
		lines[i] = line(i + 1)
	}
	data, err := generators[format](lines)
	if err != nil {
		return 0, err
	}
	return len(data), os.WriteFile(path, data, 0o600)
}

// check makes sure that the right parser went to the end of the file.
func check(printed []byte, format string, count int) error {
	var found struct{ DocType, Text string }
	if err := json.Unmarshal(printed, &found); err != nil {
		return err
	}
	if found.DocType != format || !strings.Contains(found.Text, line(count)) {
		return fmt.Errorf("it was read as %s, and its text ends in %q", found.DocType, found.Text[max(0, len(found.Text)-80):])
	}
	return nil
}

// each joins what the pattern makes of every line.
func each(pattern string, lines []string) string {
	var joined strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&joined, pattern, line)
	}
	return joined.String()
}

func framed(head, pattern, tail string) generator {
	return func(lines []string) ([]byte, error) { return []byte(head + each(pattern, lines) + tail), nil }
}

func pagesOf(lines []string) [][]string { return slices.Collect(slices.Chunk(lines, linesPerPage)) }
