package reader

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"sync"

	"github.com/docmesh/docmesh/libs/ocr/engines"
	"github.com/docmesh/docmesh/libs/parsers/format"
)

// modelProcess is the worker that runs the OCR models for all the others, so that a GPU holds them
// once and their pages share its batches. It never sees a file, only pixels in fixed shapes: a
// file still ends no worker but its own, and a failure here is the machine's.
type modelProcess struct {
	mutex   sync.Mutex
	running *process
}

// socket says where the models are served, after it has replaced a process that is dead or unwell.
func (m *modelProcess) socket(ctx context.Context, config Config) (string, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.running != nil {
		if socket, err := m.ask(ctx); err == nil {
			return socket, nil
		}
	}
	var err error
	if m.running, err = startProcess(config); err != nil {
		return "", fmt.Errorf("%w: start the model process: %w", format.ErrUnavailable, err)
	}
	return m.ask(ctx)
}

// ask stops a process that does not answer that it is serving.
func (m *modelProcess) ask(ctx context.Context) (string, error) {
	j := &job{request: request{Operation: opServeModels, Socket: filepath.Join(m.running.tempDir, "models")}, timeout: wakeTimeout}
	death, err := m.running.run(ctx, j, math.MaxInt64)
	if death != nil {
		err = fmt.Errorf("%w: the model process ended (%s): %w: %s", format.ErrUnavailable, death.ending, death.cause, death.printed)
	}
	if err != nil {
		m.stop()
	}
	return j.request.Socket, err
}

func (m *modelProcess) stop() {
	if m.running != nil {
		m.running.stop()
		m.running = nil
	}
}

func (w *worker) serveModels(socket string) (err error) {
	if w.modelsHealth != nil {
		return w.modelsHealth()
	}
	w.config.OCR.Socket = socket
	w.modelsHealth, err = engines.Serve(w.config.OCR)
	return err
}
