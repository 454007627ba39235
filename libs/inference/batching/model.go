package batching

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/docmesh/docmesh/libs/inference"
)

// model is a session that any number of goroutines may run.
type model struct {
	// session and input belong to the goroutine that drains the queue.
	session inference.Session
	input   inference.Tensor

	mutex sync.Mutex
	queue []*item
	// started is when the run in progress began. It is zero while nobody drains the queue.
	started time.Time
	failure error
}

// item is one member of a batch.
type item struct {
	bytes   []byte
	outputs []inference.Tensor
	err     error
	done    *sync.WaitGroup
}

// Run implements inference.Session. The outputs are the caller's to keep.
func (m *model) Run(input inference.Tensor) ([]inference.Tensor, error) {
	if err := input.Check(); err != nil {
		return nil, err
	}
	if len(input.Bytes) == 0 || len(input.Shape) == 0 || !slices.Equal(input.Shape[1:], m.input.Shape[1:]) {
		return nil, fmt.Errorf("run model: it takes bytes in the shape %v, not %v", m.input.Shape, input.Shape)
	}
	var done sync.WaitGroup
	var items []*item
	for bytes := range slices.Chunk(input.Bytes, inference.Size(input.Shape[1:])) {
		items = append(items, &item{bytes: bytes, done: &done})
	}
	done.Add(len(items))
	m.mutex.Lock()
	if m.queue = append(m.queue, items...); m.started.IsZero() {
		m.started = time.Now()
		go m.drain()
	}
	m.mutex.Unlock()
	done.Wait()

	var outputs []inference.Tensor
	for _, it := range items {
		if it.err != nil {
			return nil, it.err
		}
		if outputs == nil {
			outputs = it.outputs
			continue
		}
		for i, output := range it.outputs {
			outputs[i].Shape[0]++
			outputs[i].Data = append(outputs[i].Data, output.Data...)
		}
	}
	return outputs, nil
}

// Close implements inference.Session. The model stays, for the others who share it.
func (*model) Close() error { return nil }

// drain never waits for a batch to fill: under load, it fills while the one before runs.
func (m *model) drain() {
	size := int(m.input.Shape[0])
	for items := m.take(size); len(items) > 0; items = m.take(size) {
		for i, it := range items {
			copy(m.input.Bytes[i*len(it.bytes):], it.bytes)
		}
		outputs, err := m.session.Run(m.input)
		if err != nil {
			m.mutex.Lock()
			m.failure = err
			m.mutex.Unlock()
		}
		for i, it := range items {
			for _, output := range outputs {
				each := len(output.Data) / size
				it.outputs = append(it.outputs, inference.Tensor{
					Shape: append([]int64{1}, output.Shape[1:]...), Data: slices.Clone(output.Data[i*each:][:each]),
				})
			}
			it.err = err
			it.done.Done()
		}
	}
}

func (m *model) take(most int) (items []*item) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	count := min(len(m.queue), most)
	items, m.queue, m.started = m.queue[:count], m.queue[count:], time.Now()
	if count == 0 {
		m.queue, m.started = nil, time.Time{}
	}
	return items
}

func (m *model) err() error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if !m.started.IsZero() && time.Since(m.started) > stuckAfter {
		return errors.New("run model: it does not end")
	}
	return m.failure
}
