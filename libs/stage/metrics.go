package stage

import (
	"container/list"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/docmesh/docmesh/libs/telemetry"
)

// The kinds of rebalance.
const (
	assigned = "assigned"
	revoked  = "revoked"
	lost     = "lost"
	stranded = "stranded"
)

type metrics struct {
	messages, paused, rebalances *prometheus.CounterVec
	steps                        *prometheus.HistogramVec
	duration                     prometheus.Histogram
	kafkaWait, workerWait        prometheus.Observer
	busy, partitions             prometheus.Gauge
	held                         held
}

func newMetrics(registry prometheus.Registerer, workers int) *metrics {
	factory := promauto.With(registry)
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauge := func(name, help string) prometheus.Gauge {
		return factory.NewGauge(prometheus.GaugeOpts{Name: name, Help: help})
	}
	waits := factory.NewHistogramVec(telemetry.Durations("docmesh_queue_wait_seconds",
		"Time that a message waited: in Kafka until it was polled, and then for a worker."), []string{"queue"})
	m := &metrics{
		messages:   counters("docmesh_messages_total", "Messages that left a stage, by outcome and cause.", "outcome", "class", "code"),
		paused:     counters("docmesh_paused_seconds_total", "Time for which a topic was paused because the stage was full.", "topic"),
		rebalances: counters("docmesh_rebalances_total", "Changes to the partitions of this replica.", "kind"),
		steps: factory.NewHistogramVec(telemetry.Durations("docmesh_step_duration_seconds",
			"Time of one step of the work, without the steps within it."), []string{"step"}),
		duration:  factory.NewHistogram(telemetry.Durations("docmesh_message_duration_seconds", "Time from polling a message to its outcome.")),
		kafkaWait: waits.WithLabelValues("kafka"), workerWait: waits.WithLabelValues("worker"),
		busy:       gauge("docmesh_workers_busy", "Workers that are at work."),
		partitions: gauge("docmesh_assigned_partitions", "Partitions that this replica owns."),
	}
	gauge("docmesh_workers", "Workers that this replica has.").Set(float64(workers))
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "docmesh_messages_in_flight", Help: "Messages polled and not yet finished."}, m.held.count)
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "docmesh_oldest_in_flight_age_seconds", Help: "Time since the oldest unfinished message was polled.",
	}, m.held.oldest)

	// A rate misses the first increase of a series that was not there at zero.
	m.messages.WithLabelValues(done, "", "")
	for _, kind := range []string{assigned, revoked, lost, stranded} {
		m.rebalances.WithLabelValues(kind)
	}
	return m
}

// held lists when each unfinished message was polled, the oldest first.
type held struct {
	mu    sync.Mutex
	times list.List
}

func (h *held) add(polled time.Time) *list.Element {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.times.PushBack(polled)
}

func (h *held) remove(entry *list.Element) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.times.Remove(entry)
}

func (h *held) count() float64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return float64(h.times.Len())
}

func (h *held) oldest() float64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	if first := h.times.Front(); first != nil {
		polled, _ := first.Value.(time.Time)
		return time.Since(polled).Seconds()
	}
	return 0
}
