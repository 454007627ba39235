package daemon

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Positions in /proc/<pid>/stat, counted from after the program's name.
const (
	statState     = 0
	statSession   = 3
	statThreads   = 17
	statStartTime = 19
)

// Find returns the daemon's process, if it is running.
func (d Daemon) Find() (Process, bool) {
	content, _ := os.ReadFile(d.PIDFile) // An unreadable file names no process.
	if lines := strings.Split(string(content), "\n"); len(lines) >= 3 {
		pid, _ := strconv.Atoi(lines[0]) // There is no process 0.
		if identity, alive := d.identify(pid); alive && identity == lines[1] {
			return Process{PID: pid, Revision: lines[2]}, true
		}
	}
	return d.findByLog()
}

// identify tells a process from all others that have had its pid, by the boot and the clock tick
// at which it began. The folder's inode keeps a copy of the pid file from claiming it as well.
func (d Daemon) identify(pid int) (identity string, alive bool) {
	stat, alive := readStat(pid)
	var folder syscall.Stat_t
	if !alive || syscall.Stat(filepath.Dir(d.PIDFile), &folder) != nil {
		return "", false
	}
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // The tick alone is nearly as good.
	return fmt.Sprint(strings.TrimSpace(string(boot)), " ", stat[statStartTime], " ", folder.Ino), true
}

// findByLog finds a process as Start leaves it: leading a session, with the log as its output.
func (d Daemon) findByLog() (Process, bool) {
	log, err := os.Stat(d.LogFile)
	if err != nil {
		return Process{}, false
	}
	entries, _ := os.ReadDir("/proc") // What cannot be listed cannot be found.
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if stat, alive := readStat(pid); !alive || stat[statSession] != entry.Name() {
			continue
		}
		if output, err := os.Stat(fmt.Sprintf("/proc/%d/fd/1", pid)); err == nil && os.SameFile(output, log) {
			return Process{PID: pid}, true
		}
	}
	return Process{}, false
}

func readStat(pid int) (fields []string, alive bool) {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return nil, false
	}
	text := string(content)
	fields = strings.Fields(text[strings.LastIndexByte(text, ')')+1:]) // The name may hold spaces and brackets.
	if len(fields) <= statStartTime {
		return nil, false
	}
	// A zombie's ports and files stay open until its last other thread is gone.
	return fields, fields[statState] != "Z" || fields[statThreads] != "1"
}
