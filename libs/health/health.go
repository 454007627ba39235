// Package health tells an outage from one document's bad luck, by probing what a service depends on.
package health

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rs/zerolog"
)

// Config sets the pace of probing.
type Config struct {
	Interval       time.Duration `yaml:"interval"        min:"10ms" doc:"Time between probes of PostgreSQL, S3 and Kafka while all is well."`
	OutageInterval time.Duration `yaml:"outage_interval" min:"10ms" doc:"Time between probes during an outage."`
	Timeout        time.Duration `yaml:"timeout"         min:"10ms" doc:"How long a probe may take."`
	Reminder       time.Duration `yaml:"reminder"        min:"10ms" doc:"Time between log lines about one outage."`
}

// DefaultConfig notices an outage within seconds and costs little when idle.
func DefaultConfig() Config {
	return Config{Interval: 15 * time.Second, OutageInterval: time.Second, Timeout: 10 * time.Second, Reminder: 30 * time.Second}
}

// Dependency is something that a service cannot work without. Its probe must not depend on any one document.
type Dependency struct {
	Name  string
	Probe func(context.Context) error
}

// Monitor probes dependencies now and then, and at once when asked.
type Monitor struct {
	config       Config
	dependencies []Dependency
	log          zerolog.Logger
	asked        chan struct{}
	metrics      metrics

	mu sync.Mutex
	// cause is why the service cannot work, or nil.
	cause error
	// lastOutage is when a probe last failed.
	lastOutage time.Time
	// probedAt is when the latest finished round of probes began; probed closes when the next one finishes.
	probedAt time.Time
	probed   chan struct{}
}

// NewMonitor returns a monitor that reports an outage until its first probes pass.
func NewMonitor(config Config, log zerolog.Logger, dependencies ...Dependency) *Monitor {
	return &Monitor{
		config: config, dependencies: dependencies, log: log, metrics: newMetrics(),
		asked: make(chan struct{}, 1), cause: errors.New("starting"), probed: make(chan struct{}),
	}
}

// Run probes until ctx ends.
func (m *Monitor) Run(ctx context.Context) error {
	var began, reminded time.Time
	for {
		start := time.Now()
		cause := m.probe(ctx)
		if ctx.Err() != nil {
			return nil // Stopping is no failure.
		}
		m.record(start, cause)

		wait := m.config.Interval
		switch {
		case cause != nil:
			wait = m.config.OutageInterval
			if began.IsZero() {
				began = start
			}
			if time.Since(reminded) >= m.config.Reminder {
				reminded = time.Now()
				m.log.Warn().Str("class", "outage").Err(cause).Dur("duration", time.Since(began)).Msg("work is paused until this is put right")
			}
		case !began.IsZero():
			m.log.Info().Dur("duration", time.Since(began)).Msg("the outage is over")
			began, reminded = time.Time{}, time.Time{}
		}

		// However many documents fail, probes keep a small distance.
		spacing := min(wait, 100*time.Millisecond)
		Sleep(ctx, spacing)
		select {
		case <-ctx.Done():
		case <-m.asked:
		case <-time.After(wait - spacing):
		}
	}
}

func (m *Monitor) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, m.config.Timeout)
	defer cancel()
	causes := make([]error, len(m.dependencies))
	var probes sync.WaitGroup
	for i, dependency := range m.dependencies {
		probes.Go(func() {
			err := dependency.Probe(ctx)
			m.metrics.probed(dependency.Name, err)
			if err != nil {
				causes[i] = fmt.Errorf("%s: %w", dependency.Name, err)
			}
		})
	}
	probes.Wait()
	return errors.Join(causes...)
}

func (m *Monitor) record(start time.Time, cause error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if m.cause != nil && !m.lastOutage.IsZero() {
		m.metrics.outage.Add(now.Sub(m.lastOutage).Seconds())
	}
	m.cause, m.probedAt = cause, start
	if cause != nil {
		m.lastOutage = now
	}
	close(m.probed)
	m.probed = make(chan struct{})
}

// Cause returns why the service cannot work at present, or nil.
func (m *Monitor) Cause() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.cause
}

// Wait returns once there is no outage, or with ctx's error.
func (m *Monitor) Wait(ctx context.Context) error {
	return m.await(ctx, func() bool { return m.cause == nil })
}

// OutageSince reports whether a probe has failed since start, which would explain the failure of
// work that began then. It waits for a probe that begins after the call.
func (m *Monitor) OutageSince(ctx context.Context, start time.Time) (outage bool) {
	now := time.Now()
	err := m.await(ctx, func() bool {
		if outage = m.lastOutage.After(start); outage || m.probedAt.After(now) {
			return true
		}
		select {
		case m.asked <- struct{}{}:
		default:
		}
		return false
	})
	return outage && err == nil
}

// await calls done, under the lock, now and after each round of probes until it is true.
func (m *Monitor) await(ctx context.Context, done func() bool) error {
	for ctx.Err() == nil {
		m.mu.Lock()
		finished, probed := done(), m.probed
		m.mu.Unlock()
		if finished {
			return nil
		}
		select {
		case <-ctx.Done():
		case <-probed:
		}
	}
	return ctx.Err()
}

// Repeat calls pass until ctx ends: at once while it reports more to do or wake fires, and otherwise
// every interval. It holds off during an outage, and logs other failures now and then.
func (m *Monitor) Repeat(ctx context.Context, interval time.Duration, wake <-chan struct{}, pass func(context.Context) (more bool, err error)) error {
	var logged time.Time
	for m.Wait(ctx) == nil {
		start := time.Now()
		more, err := pass(ctx)
		switch {
		case ctx.Err() != nil:
		case err != nil:
			if !m.OutageSince(ctx, start) && time.Since(logged) >= m.config.Reminder {
				logged = time.Now()
				m.log.Error().Err(err).Msg("background work failed and will be tried again")
			}
			Sleep(ctx, m.config.OutageInterval)
		case !more:
			select {
			case <-ctx.Done():
			case <-wake:
			case <-time.After(interval):
			}
		}
	}
	return nil
}

// Insist calls work until it succeeds or ctx ends, in the manner of Repeat.
func (m *Monitor) Insist(ctx context.Context, work func(context.Context) error) {
	trying, stop := context.WithCancel(ctx)
	defer stop()
	_ = m.Repeat(trying, 0, nil, func(context.Context) (bool, error) { // Repeat has no error of its own.
		err := work(ctx)
		if err == nil {
			stop()
		}
		return false, err
	})
}

// Sleep waits for duration, or until ctx ends.
func Sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
