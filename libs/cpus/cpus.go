// Package cpus tells how many processors the program may keep busy.
package cpus

import (
	"fmt"
	"io/fs"
	"os"
	"runtime"
)

// Count is the container's CPU limit, rounded up, or else the number of processors.
func Count() int { return count(runtime.GOMAXPROCS(0), os.DirFS("/sys/fs/cgroup")) }

// Go's own figure follows the limit but never falls below two, and a second OCR worker costs as much memory as the first.
func count(goProcessors int, cgroup fs.FS) int {
	// The first file is version 2's, and the others are version 1's. No limit is "max" or -1.
	for _, files := range [][]string{{"cpu.max"}, {"cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"}} {
		var text []byte
		for _, name := range files {
			content, _ := fs.ReadFile(cgroup, name) // A missing file sets no limit.
			text = append(text, content...)
		}
		var quota, period int
		if _, err := fmt.Sscan(string(text), &quota, &period); err == nil && quota > 0 && period > 0 {
			return min(goProcessors, (quota+period-1)/period)
		}
	}
	return goProcessors
}
