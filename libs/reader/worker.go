package reader

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/ocr"
	"github.com/docmesh/docmesh/libs/ocr/engines"
	"github.com/docmesh/docmesh/libs/parsers"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/walk"
)

// ServeIfWorker never returns in a process that a Pool started. Workers are the
// running program again, so it is the first line of main and of TestMain.
func ServeIfWorker() {
	serveIfWorker(parsers.Registry(), engines.Open)
}

func serveIfWorker(registry walk.Registry, openEngine func(engines.Config) (ocr.Engine, error)) {
	tempDir := os.Getenv(workerVariable)
	if tempDir == "" {
		return
	}
	// A service manager signals every process at once, and the parent needs its workers to finish their files.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	// When the machine runs out of memory, the kernel should pick a worker. Elsewhere than Linux this fails.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	syscall.CloseOnExec(requestsFD)
	syscall.CloseOnExec(repliesFD)

	go func() {
		w := &worker{registry: registry, openEngine: openEngine}
		w.channel = newChannel(os.NewFile(requestsFD, "requests"), os.NewFile(repliesFD, "replies"))
		fmt.Fprintln(os.Stderr, w.serve())
		leave(tempDir)
	}()
	// Stdin ends when the parent does, and is watched apart so that a hung parser ends too.
	_, _ = io.Copy(io.Discard, os.Stdin)
	leave(tempDir)
}

// leave ends the worker, and the programs that it started with it.
func leave(tempDir string) {
	_ = os.RemoveAll(tempDir)
	_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL)
	os.Exit(1)
}

type worker struct {
	*channel
	registry   walk.Registry
	openEngine func(engines.Config) (ocr.Engine, error)
	config     Config
	engine     ocr.Engine
	// modelsHealth is set in the model process.
	modelsHealth func() error
}

// serve answers requests until the pipes fail.
func (w *worker) serve() error {
	if err := w.decoder.Decode(&w.config); err != nil {
		return err
	}
	// The collector works harder near the limit, so that garbage never counts against a file.
	debug.SetMemoryLimit(w.config.MemoryBytes * 2 / 3)
	for {
		var next request
		if err := w.decoder.Decode(&next); err != nil {
			return err
		}
		outcome := w.prepare(next)
		if err := w.send(reply{Kind: accepted}, nil); err != nil {
			return err
		}
		content, err := w.payload(next.Size)
		if err != nil {
			return err
		}
		if outcome == nil {
			outcome = w.handle(next, content)
		}
		last := reply{Kind: finished, Failure: fault.From(outcome)}
		if outcome != nil && last.Failure == nil {
			last.Unavailable = outcome.Error()
		}
		if err := w.send(last, nil); err != nil {
			return err
		}
	}
}

// prepare loads what an operation needs, before any file can be blamed for a crash in doing so.
func (w *worker) prepare(next request) error {
	operation := next.Operation
	if operation == opCheckParsers || operation == opCheckOCR {
		if err := w.registry.Check(); err != nil {
			return err
		}
	}
	switch {
	case operation == opServeModels:
		return w.serveModels(next.Socket)
	case operation.needsEngine():
		return w.loadEngine(next.Socket)
	default:
		return nil
	}
}

func (w *worker) loadEngine(socket string) (err error) {
	if w.engine != nil && socket != w.config.OCR.Socket {
		_ = w.engine.Close() // Its model process is gone.
		w.engine = nil
	}
	if w.engine == nil {
		defer spareMemory()()
		w.config.OCR.Socket = socket
		w.engine, err = w.openEngine(w.config.OCR)
	}
	return err
}

func (w *worker) handle(next request, content []byte) error {
	file := format.File{Name: next.Name, Limits: w.config.Limits}
	file.SectionReader = io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
	if next.Path != "" {
		source, err := os.Open(next.Path)
		if err != nil {
			return err
		}
		defer source.Close()
		info, err := source.Stat()
		if err != nil {
			return err
		}
		file.SectionReader = io.NewSectionReader(source, 0, info.Size())
	}
	switch next.Operation {
	case opParse:
		doc, err := w.registry.ParseWatched(file, func(path []int) error {
			if i := slices.IndexFunc(next.Skip, func(s skipped) bool { return slices.Equal(s.Path, path) }); i >= 0 {
				return next.Skip[i].Cause
			}
			_ = w.send(reply{Kind: reading, Member: path}, nil) // A broken pipe fails the result too.
			return nil
		})
		if err != nil {
			return err
		}
		return w.queueResult(0, doc)
	case opRecognise:
		defer spareMemory()()
		return w.registry.Render(file, next.Scans, w.recognise)
	case opDraw:
		return w.draw(file, next)
	default:
		return nil
	}
}

func (w *worker) recognise(drawn walk.Drawn) error {
	page := document.Page{Failure: drawn.Failure}
	if drawn.Failure == nil {
		// The parent enforces the deadline, by ending this process.
		found, err := w.engine.Recognise(context.Background(), drawn.Raster.Image)
		if err != nil {
			return fmt.Errorf("recognise a page: %w", err)
		}
		page = assemble(drawn.Raster, found, w.engine.Name(), w.config.LowConfidence)
	}
	if err := w.queueResult(drawn.Position, &document.Document{Pages: []document.Page{page}}); err != nil {
		return err
	}
	// Each page that arrives starts the deadline of the next.
	return w.out.Flush()
}

func (w *worker) queueResult(position int, doc *document.Document) error {
	payload, err := document.Marshal(doc)
	if err != nil {
		return err
	}
	return w.queue(reply{Kind: result, Position: position, Size: len(payload)}, payload)
}
