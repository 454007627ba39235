package reader

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/ocr"
	"github.com/docmesh/docmesh/libs/ocr/engines"
	"github.com/docmesh/docmesh/libs/parsers"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/walk"
)

// parentVariable makes the test program a service with a pool, which can be frozen or killed.
const parentVariable = "READER_TEST_PARENT"

// TestMain's workers are the real ones, with one more format and one more engine to choose from.
func TestMain(m *testing.M) {
	serveIfWorker(append(walk.Registry{unruly}, parsers.Registry()...), openEngine)
	if command := os.Getenv(parentVariable); command != "" {
		runParent(command)
		return
	}
	goleak.VerifyTestMain(m)
}

const (
	// shortTimeout is a deadline that a test outlasts, and that a job meets even if its worker stalls for a second.
	shortTimeout = 2 * time.Second
	// memoryLimit is that of setup's workers.
	memoryLimit = 256 << 20
)

func runParent(command string) {
	config := DefaultConfig()
	if command == "freeze-parent" {
		config.ParseTimeout = shortTimeout
	}
	pool, _ := NewPool(config)
	defer pool.Close()
	_, err := pool.Parse(context.Background(), do(command))
	fmt.Print(err)
}

func do(command string) Input { return Input{Bytes: []byte("!" + command)} }

// unruly misbehaves as native code might, in the way that the file names. Its text is the worker's id.
var unruly = format.Format{
	Name: "unruly",
	MIME: []string{"text/plain"},
	Accepts: func(file format.File) bool {
		first := make([]byte, 1)
		_, _ = file.Read(first)
		return first[0] == '!'
	},
	Parse: func(file format.File, out format.Output) error {
		content, _ := io.ReadAll(file)
		command, argument, _ := strings.Cut(string(content[1:]), " ")
		text := strconv.Itoa(os.Getpid())
		switch command {
		case "crash":
			_ = syscall.Kill(os.Getpid(), syscall.SIGSEGV)
			time.Sleep(time.Hour)
		case "hang":
			child := exec.Command("sleep", "3600")
			_ = errors.Join(child.Start(), os.WriteFile(os.TempDir()+"/litter", nil, 0o600))
			announce(argument, os.Getpid(), child.Process.Pid)
			time.Sleep(time.Hour)
		case "freeze":
			_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
			time.Sleep(time.Hour) // The signal may take a moment to reach this thread.
		case "freeze-parent":
			// The parent looks at its clock before the freeze, and again after it.
			time.Sleep(4 * watchEvery)
			_ = syscall.Kill(os.Getppid(), syscall.SIGSTOP)
			time.Sleep(shortTimeout)
			_ = syscall.Kill(os.Getppid(), syscall.SIGCONT)
			time.Sleep(4 * watchEvery)
		case "dawdle":
			time.Sleep(shortTimeout / 8)
		case "hold":
			megabytes, _ := strconv.Atoi(argument)
			hold(megabytes)
		case "allocate":
			text = string(make([]byte, len(content)<<42))
		case "print":
			fmt.Println("noise")
			fmt.Fprintln(os.Stderr, strings.Repeat("noise", 100_000))
		case "environment":
			text = strings.Join(os.Environ(), "\n")
		case "unavailable":
			return fmt.Errorf("no library: %w", format.ErrUnavailable)
		}
		return out.Page(document.Page{Text: text})
	},
}

func announce(path string, ids ...any) {
	if path != "" {
		_ = errors.Join(os.WriteFile(path+".new", fmt.Append(nil, ids...), 0o600), os.Rename(path+".new", path))
	}
}

// held is the bytes that hold has taken in this worker.
var held int

// hold takes memory behind the Go runtime's back. Past the limit, it waits to be seen.
func hold(megabytes int) {
	memory, _ := syscall.Mmap(-1, 0, megabytes<<20, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	for i := 0; i < len(memory); i += os.Getpagesize() {
		memory[i] = 1
	}
	if held += len(memory); held > memoryLimit {
		time.Sleep(time.Hour)
	}
}

// The widths of picture at which widthEngine misbehaves.
const (
	slowWidth   = 301
	greedyWidth = 302
	hangWidth   = 303
)

// The values of Config.OCR.Languages that choose a test's engine.
const (
	widths      = "widths"
	crashOnLoad = "crash"
)

func openEngine(config engines.Config) (ocr.Engine, error) {
	switch config.Languages {
	case widths:
		return widthEngine{}, nil
	case crashOnLoad:
		panic("no such instruction")
	default:
		return engines.Open(config)
	}
}

// widthEngine reads the width of a picture, so that a test sees which picture went where.
type widthEngine struct{}

func (widthEngine) Name() string { return widths }
func (widthEngine) Close() error { return nil }

func (widthEngine) Recognise(_ context.Context, page image.Image) (ocr.Result, error) {
	width := page.Bounds().Dx()
	switch width {
	case slowWidth:
		time.Sleep(shortTimeout / 8)
	case greedyWidth:
		hold(300)
	case hangWidth:
		time.Sleep(time.Hour)
	}
	return ocr.Result{Aspect: 1, Lines: []document.Line{{Text: strconv.Itoa(width), Box: document.Box{0.1, 0.1, 0.5, 0.2}, Confidence: 0.5}}}, nil
}
