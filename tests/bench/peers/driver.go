package peers

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/docmesh/docmesh/tests/bench/measure"
)

// driver says how to run a peer behind the protocol of drivers/serve.py.
type driver struct {
	args, env []string
	// replicas is the number of processes, and depth how many requests each has open at a time.
	replicas, depth int
	// pinned gives each replica a core of its own.
	pinned bool
	// language names the language of a file as the peer does. It may be nil.
	language func(file) string
}

// offline turns off every report and download that a peer's libraries are known to make.
var offline = []string{"ORT_DISABLE_TELEMETRY=1", "HF_HUB_OFFLINE=1", "HF_HUB_DISABLE_TELEMETRY=1", "HF_XET_TELEMETRY_ENABLED=false", "DO_NOT_TRACK=1"}

// replicas is a running driver.
type replicas struct {
	driver
	processes []*process
	startUp   time.Duration
}

type process struct {
	*exec.Cmd
	requests io.Writer
	pipe     *os.File
	replies  *bufio.Reader
	printed  bytes.Buffer
}

type request struct{ language, path string }

type reply struct {
	failed bool
	text   []byte
}

// start has every replica read all of warmUp. The peer sees none of the user's settings, and has dir as its home.
func (d driver) start(ctx context.Context, dir string, warmUp []file) (session, error) {
	r, started := &replicas{driver: d}, time.Now()
	for core := range d.replicas {
		command := exec.CommandContext(ctx, d.args[0], d.args[1:]...)
		// Tika would run a tesseract that it found on PATH.
		command.Dir, command.Env = dir, append([]string{"HOME=" + dir, "TMPDIR=" + dir, "PATH=" + dir, "LANG=C.UTF-8"}, offline...)
		if command.Env = append(command.Env, d.env...); d.pinned {
			command.Env = append(command.Env, fmt.Sprint("BENCH_CORE=", core))
		}
		p, err := startProcess(command)
		if err != nil {
			r.close()
			return nil, err
		}
		r.processes = append(r.processes, p)
	}
	requests := d.requests(warmUp)
	err := r.each(requests[:1])
	r.startUp = time.Since(started)
	if err == nil {
		err = r.each(requests[1:])
	}
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func startProcess(command *exec.Cmd) (*process, error) {
	replies, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	p := &process{Cmd: command, pipe: replies, replies: bufio.NewReaderSize(replies, 64<<10)}
	p.Stdout, p.Stderr, p.ExtraFiles = &p.printed, &p.printed, []*os.File{theirs}
	p.SysProcAttr, p.WaitDelay = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}, time.Second
	if p.requests, err = p.StdinPipe(); err == nil {
		err = p.Start()
	}
	if err != nil {
		return nil, errors.Join(err, replies.Close())
	}
	return p, nil
}

func (d driver) requests(files []file) (requests []request) {
	for _, f := range files {
		language := "eng"
		if d.language != nil {
			language = d.language(f)
		}
		for _, path := range f.inputs() {
			requests = append(requests, request{language, path})
		}
	}
	return requests
}

// inputs are what a peer is given of the file.
func (f file) inputs() []string {
	if f.pictures != nil {
		return f.pictures
	}
	return []string{f.Path}
}

// each sends all the requests to every replica.
func (r *replicas) each(requests []request) error {
	var group errgroup.Group
	for _, p := range r.processes {
		group.Go(func() error { return p.work(requests, new(atomic.Int64), r.depth, make([]reply, len(requests))) })
	}
	return group.Wait()
}

func (r *replicas) read(_ context.Context, files []file) (lap, error) {
	requests := r.requests(files)
	replies := make([]reply, len(requests))
	var pids []int
	for _, p := range r.processes {
		pids = append(pids, p.Process.Pid)
	}
	var group errgroup.Group
	var taken atomic.Int64
	meter := measure.Watch(pids...)
	for _, p := range r.processes {
		group.Go(func() error { return p.work(requests, &taken, r.depth, replies) })
	}
	err := group.Wait()
	timed := lap{Usage: meter.Stop(), startUp: r.startUp}
	for _, f := range files {
		var pages []string
		for range f.inputs() {
			if replies[0].failed {
				timed.failures = append(timed.failures, fmt.Sprintf("%s: %s", f.Path, replies[0].text))
			} else {
				pages = append(pages, string(replies[0].text))
			}
			replies = replies[1:]
		}
		timed.texts = append(timed.texts, strings.Join(pages, "\n"))
	}
	if err == nil && len(timed.failures) == len(requests) {
		err = fmt.Errorf("it read no file\n%s", timed.failures[0])
	}
	return timed, err
}

// work takes the next of the requests whenever the process has room, until all are taken and its own are answered.
func (p *process) work(requests []request, taken *atomic.Int64, depth int, replies []reply) error {
	for open := 0; ; open-- {
		for ; open < depth; open++ {
			next := int(taken.Add(1) - 1)
			if next >= len(requests) {
				break
			}
			if _, err := fmt.Fprintln(p.requests, next, requests[next].language, requests[next].path); err != nil {
				return p.died()
			}
		}
		if open == 0 {
			return nil
		}
		var number, size int
		var outcome string
		if _, err := fmt.Fscanln(p.replies, &number, &outcome, &size); err != nil {
			return p.died()
		}
		replies[number] = reply{failed: outcome != "ok", text: make([]byte, size)}
		if _, err := io.ReadFull(p.replies, replies[number].text); err != nil {
			return p.died()
		}
	}
}

func (p *process) died() error {
	p.stop()
	return fmt.Errorf("its process ended (%s)\n%s", p.ProcessState, &p.printed)
}

func (p *process) stop() {
	// Each of these fails only if it was done before.
	_, _, _ = p.Process.Kill(), p.Wait(), p.pipe.Close()
}

func (r *replicas) close() {
	for _, p := range r.processes {
		p.stop()
	}
}
