package peers

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/tests/bench/measure"
)

// extract is the command as users call it. It cannot be kept running, so each lap is one call
// that reads the warm-up files, a run of markers, and then the timed files. The clock starts
// when the first marker is printed.
type extract struct {
	measure.Options
	asJSON bool
	warmUp []file
}

// markersPerCore is more than the files that the command works on ahead of its output,
// so that it has touched no timed file when the clock starts.
const markersPerCore = 40

func docmesh(o measure.Options, asJSON bool, settings string) contender {
	c := contender{program: "docmesh", version: "this checkout", choice: "`extract`", settings: settings}
	if asJSON {
		c.choice = "`extract --json`"
	}
	c.start = func(_ context.Context, warmUp []file) (session, error) {
		// Workers start and load their models when first needed, so there must be work for all of them.
		return extract{o, asJSON, slices.Repeat(warmUp, (2*o.Cores-1)/len(warmUp)+1)}, nil
	}
	return c
}

func (extract) close() {}

func (e extract) read(ctx context.Context, files []file) (lap, error) {
	marker, markerText := filepath.Join(e.Scratch, "marker.txt"), rand.Text()
	if err := os.WriteFile(marker, []byte(markerText), 0o600); err != nil {
		return lap{}, err
	}
	command := measure.Extract(ctx, e.Options, slices.Concat(paths(e.warmUp), slices.Repeat([]string{marker}, markersPerCore*e.Cores), paths(files))...)
	if e.asJSON {
		command.Args = append(command.Args, "--json")
	}
	timed, printed, err := runFrom(command, markerText)
	if err != nil {
		return lap{}, err
	}
	// What follows the last marker's line belongs to the timed files.
	_, printed, _ = bytes.Cut(printed[bytes.LastIndex(printed, []byte(markerText)):], []byte("\n"))
	if e.asJSON {
		timed.texts, err = splitJSON(printed, files)
	} else {
		timed.texts, err = splitText(string(printed), files)
	}
	return timed, err
}

func paths(files []file) (list []string) {
	for _, f := range files {
		list = append(list, f.Path)
	}
	return list
}

// runFrom measures a command from the first line that holds marker, and returns what it prints after that line.
func runFrom(command *exec.Cmd, marker string) (timed lap, printed []byte, err error) {
	var complaints bytes.Buffer
	command.Stderr = &complaints
	pipe, err := command.StdoutPipe()
	if err != nil {
		return lap{}, nil, err
	}
	started := time.Now()
	if err := command.Start(); err != nil {
		return lap{}, nil, err
	}
	output := bufio.NewReader(pipe)
	_, _ = output.Peek(1) // An error comes again with the next read.
	timed.startUp = time.Since(started)
	for line := ""; err == nil && !strings.Contains(line, marker); {
		line, err = output.ReadString('\n')
	}
	if err == nil {
		meter := measure.Watch(command.Process.Pid)
		printed, err = io.ReadAll(output)
		timed.Usage = meter.Stop()
	}
	if failure := command.Wait(); failure != nil {
		return lap{}, nil, fmt.Errorf("%w\n%s", failure, &complaints)
	}
	return timed, printed, err
}

func splitJSON(printed []byte, files []file) ([]string, error) {
	decoder, texts := json.NewDecoder(bytes.NewReader(printed)), make([]string, len(files))
	for i, f := range files {
		var found result.Result
		if err := decoder.Decode(&found); err != nil {
			return nil, fmt.Errorf("read the result for %s: %w", f.Path, err)
		}
		if found.Text == nil {
			return nil, fmt.Errorf("no text for %s", f.Path)
		}
		texts[i] = *found.Text
	}
	return texts, nil
}

func splitText(printed string, files []file) ([]string, error) {
	texts := make([]string, len(files))
	for i, f := range slices.Backward(files) {
		heading := "==> " + f.Path + " <==\n"
		at := strings.LastIndex(printed, heading)
		if at < 0 {
			return nil, fmt.Errorf("no text for %s", f.Path)
		}
		printed, texts[i] = printed[:at], printed[at+len(heading):]
	}
	return texts, nil
}
