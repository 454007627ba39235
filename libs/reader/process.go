package reader

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/docmesh/docmesh/libs/native"
)

// workerVariable makes the program a worker. Its value is the worker's temporary folder.
const workerVariable = "DOCMESH_WORKER_DIR"

// inherited is all that a worker learns of the environment: where libraries, fonts, models and GPUs are.
var inherited = []string{
	"PATH", "HOME", "XDG_CACHE_HOME", "LD_LIBRARY_PATH", "FONTCONFIG_PATH", "FONTCONFIG_FILE",
	"CUDA_VISIBLE_DEVICES", "GOCOVERDIR", native.DirVariable,
}

// process is the parent's handle on a worker. One job holds it at a time.
type process struct {
	*channel
	command *exec.Cmd
	pipes   []*os.File
	tempDir string
	printed printed
	// used is set once the worker has been given a job.
	used bool
	// measured is when its memory was last looked at between jobs.
	measured time.Time
}

// executable is the running program, even after an upgrade has replaced its file.
func executable() (string, error) {
	const running = "/proc/self/exe"
	if _, err := os.Stat(running); err == nil {
		return running, nil
	}
	return os.Executable()
}

func startProcess(config Config) (_ *process, err error) {
	program, err := executable()
	if err != nil {
		return nil, err
	}
	p := &process{command: &exec.Cmd{Path: program, Args: []string{"docmesh-worker"}}}
	if p.tempDir, err = os.MkdirTemp("", "docmesh-worker-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			p.stop()
		}
	}()
	// The third pipe is the worker's stdin. It carries nothing: its end tells the worker that the parent is gone.
	var read, write [3]*os.File
	for i := range read {
		if read[i], write[i], err = os.Pipe(); err != nil {
			return nil, err
		}
		p.pipes = append(p.pipes, read[i], write[i])
	}
	p.channel = newChannel(read[1], write[0])
	p.command.ExtraFiles, p.command.Stdin = []*os.File{read[0], write[1]}, read[2]
	p.command.Stderr, p.command.WaitDelay = &p.printed, time.Second
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.command.Env = []string{workerVariable + "=" + p.tempDir, "TMPDIR=" + p.tempDir, "TZ=UTC"}
	p.command.Env = append(p.command.Env, frugalMalloc...)
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			p.command.Env = append(p.command.Env, name+"="+value)
		}
	}
	if err := startUnhurried(p.command); err != nil {
		return nil, err
	}
	if err := errors.Join(read[0].Close(), write[1].Close(), read[2].Close()); err != nil {
		return nil, err
	}
	return p, p.queue(config, nil)
}

// stop ends the worker and the programs that it started, and says how it ended.
// Only stop reaps the worker, so its id cannot have passed to another process.
func (p *process) stop() (ending string) {
	if p.command.Process != nil && p.command.ProcessState == nil {
		_ = syscall.Kill(-p.command.Process.Pid, syscall.SIGKILL) // It may be dead already.
		_ = p.command.Wait()                                      // ProcessState says the same.
	}
	for _, pipe := range p.pipes {
		_ = pipe.Close() // Some are closed already.
	}
	_ = os.RemoveAll(p.tempDir) // A folder that stays behind does not change the job's outcome.
	return p.command.ProcessState.String()
}

func (p *process) stopped() bool { return p.command.ProcessState != nil }

// memory is what the worker holds in RAM, less the files that it maps. It is 0 without /proc.
func (p *process) memory() int64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", p.command.Process.Pid))
	if err != nil {
		return 0
	}
	var size, resident, shared int64
	if _, err := fmt.Sscan(string(status), &size, &resident, &shared); err != nil {
		return 0
	}
	return (resident - shared) * int64(os.Getpagesize())
}

// printed keeps the start of what a worker wrote to stderr during its current job.
type printed struct {
	mutex sync.Mutex
	text  []byte
}

func (p *printed) Write(text []byte) (int, error) {
	const keep = 2 << 10
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.text = append(p.text, text[:min(len(text), keep-len(p.text))]...)
	return len(text), nil
}

func (p *printed) take() []byte {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	text := p.text
	p.text = nil
	return bytes.TrimSpace(text)
}
