// Package daemon runs a program in the background and finds it again from another process.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
)

const pollInterval = 50 * time.Millisecond

// ErrExited reports a program that ended before it was ready.
var ErrExited = errors.New("it exited")

// Daemon is a program that may or may not be running.
type Daemon struct {
	// PIDFile holds three lines: the pid, the process's identity, and its revision.
	PIDFile string
	LogFile string
}

// Process is a running daemon.
type Process struct {
	PID int
	// Revision is what Start was given: the caller's summary of the program and its settings.
	// It is empty if the pid file was lost.
	Revision string
}

// Start runs cmd in a session of its own, with its output added to the log.
func (d Daemon) Start(cmd *exec.Cmd, revision string) error {
	log, err := os.OpenFile(d.LogFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setsid = true
	if err := cmd.Start(); err != nil {
		return err
	}
	identity, _ := d.identify(cmd.Process.Pid)
	err = renameio.WriteFile(d.PIDFile, fmt.Appendf(nil, "%d\n%s\n%s\n", cmd.Process.Pid, identity, revision), 0o600)
	go func() { _ = cmd.Wait() }() // Only reaps; Await reports an early exit.
	return err
}

// Await returns once probe succeeds. If the program exits or ctx ends first, the error shows the log's tail.
func (d Daemon) Await(ctx context.Context, probe func(context.Context) error) error {
	for {
		if _, running := d.Find(); !running {
			return d.withLog(ErrExited)
		}
		probeCtx, cancel := context.WithTimeout(ctx, 5*time.Second)
		err := probe(probeCtx)
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			if errors.Is(ctx.Err(), context.Canceled) {
				return ctx.Err()
			}
			return d.withLog(fmt.Errorf("it is still not ready: %w", err))
		case <-time.After(2 * pollInterval):
		}
	}
}

// Stop sends signal and waits for the exit; after grace it kills the process group.
// It signals only a process that Start made, whatever the pid file says.
func (d Daemon) Stop(signal syscall.Signal, grace time.Duration) error {
	if process, running := d.Find(); running {
		_ = syscall.Kill(process.PID, signal) // Whether it worked shows in the wait.
		if !d.exitsWithin(grace) {
			_ = syscall.Kill(-process.PID, syscall.SIGKILL)
		}
		if !d.exitsWithin(10 * time.Second) {
			return fmt.Errorf("process %d does not end: did another user start it?", process.PID)
		}
	}
	if err := os.Remove(d.PIDFile); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (d Daemon) exitsWithin(limit time.Duration) bool {
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(pollInterval) {
		if _, running := d.Find(); !running {
			return true
		}
	}
	return false
}

func (d Daemon) withLog(cause error) error {
	const tailBytes, tailLines = 8 << 10, 20
	log, err := os.Open(d.LogFile)
	if err != nil {
		return errors.Join(cause, err)
	}
	defer log.Close()
	_, _ = log.Seek(-tailBytes, io.SeekEnd) // A shorter log is read from its start.
	tail, err := io.ReadAll(log)
	if err != nil {
		return errors.Join(cause, err)
	}
	lines := strings.Split(strings.TrimSpace(string(tail)), "\n")
	lines = lines[max(0, len(lines)-tailLines):]
	return fmt.Errorf("%w; %s ends with:\n  %s", cause, d.LogFile, strings.Join(lines, "\n  "))
}
