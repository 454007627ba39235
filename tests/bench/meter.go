package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// meter adds up what processes use, the children that they waited for included.
type meter struct {
	mutex sync.Mutex
	cpu   time.Duration
	// peakBytes is the most that any one process held.
	peakBytes int64
}

// run returns what the command prints.
func (m *meter) run(command *exec.Cmd) ([]byte, error) {
	var complaints bytes.Buffer
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", filepath.Base(command.Path), err, &complaints)
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.cpu += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	m.peakBytes = max(m.peakBytes, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10)
	return output, nil
}
