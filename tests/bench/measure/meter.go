package measure

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

// Usage is what some processes and all their descendants took.
type Usage struct {
	Wall, CPU time.Duration
	// PeakBytes is the most resident memory that they held together.
	PeakBytes int64
}

// Plus is the usage of two runs, one after the other.
func (u Usage) Plus(next Usage) Usage {
	return Usage{Wall: u.Wall + next.Wall, CPU: u.CPU + next.CPU, PeakBytes: max(u.PeakBytes, next.PeakBytes)}
}

// Meter measures running processes from outside, so that it treats every contender alike.
type Meter struct {
	roots   []int
	started time.Time
	before  time.Duration
	stop    chan struct{}
	peak    chan int64
}

const sampleEvery = 100 * time.Millisecond

// Watch starts to measure the processes and their descendants. The roots must not be reaped before Stop.
func Watch(roots ...int) *Meter {
	m := &Meter{roots: roots, stop: make(chan struct{}), peak: make(chan int64)}
	var peak int64
	m.before, peak = Sample(roots...)
	m.started = time.Now()
	go func() {
		for tick := time.Tick(sampleEvery); ; {
			select {
			case <-tick:
				_, held := Sample(roots...)
				peak = max(peak, held)
			case <-m.stop:
				m.peak <- peak
				return
			}
		}
	}()
	return m
}

// Stop gives the usage since Watch. The kernel counts CPU time in hundredths of a second.
func (m *Meter) Stop() Usage {
	wall := time.Since(m.started)
	close(m.stop)
	cpu, held := Sample(m.roots...)
	return Usage{Wall: wall, CPU: cpu - m.before, PeakBytes: max(held, <-m.peak)}
}

// Sample gives the CPU time so far of the processes and their descendants, reaped ones included,
// and the memory that they hold now. What the processes of one tree may share counts once.
func Sample(roots ...int) (cpu time.Duration, bytes int64) {
	const tick = 10 * time.Millisecond
	for _, root := range roots {
		var mostShared uint64
		for _, pid := range tree(root) {
			// A process that has just ended is counted through its parent.
			process, err := procfs.NewProc(pid)
			if err != nil {
				continue
			}
			if stat, err := process.Stat(); err == nil {
				cpu += time.Duration(int(stat.UTime+stat.STime)+stat.CUTime+stat.CSTime) * tick
			}
			if status, err := process.NewStatus(); err == nil {
				bytes += int64(status.RssAnon)
				mostShared = max(mostShared, status.RssFile+status.RssShmem)
			}
		}
		bytes += int64(mostShared)
	}
	return cpu, bytes
}

func tree(root int) []int {
	pids := []int{root}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", root)) // The pattern is well formed.
	for _, list := range lists {
		children, _ := os.ReadFile(list) // The thread may have ended.
		for child := range strings.FieldsSeq(string(children)) {
			if pid, err := strconv.Atoi(child); err == nil {
				pids = append(pids, tree(pid)...)
			}
		}
	}
	return pids
}
