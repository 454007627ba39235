package reader

import (
	"os/exec"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// startUnhurried starts a program whose timers may fire a millisecond late. Go's runtime looks at a
// process every 20 µs for a while after each call into C, which takes a twentieth of a worker's time.
func startUnhurried(command *exec.Cmd) error {
	// A child has the slack of the thread that starts it. Where that cannot be set, the worker is only slower.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(time.Millisecond), 0, 0, 0)
	const threadsDefault = 0
	defer func() { _ = unix.Prctl(unix.PR_SET_TIMERSLACK, threadsDefault, 0, 0, 0) }()
	return command.Start()
}
