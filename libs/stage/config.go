package stage

import (
	"errors"
	"math/rand/v2"
	"time"
)

// Config sizes one stage.
type Config struct {
	Workers     int           `yaml:"workers"      min:"1"    doc:"Messages, or batches, worked on at once."`
	Batch       int           `yaml:"batch"        min:"1"    doc:"Most messages in a batch. A batch waits to fill only within 25 ms of the last one."`
	MaxMessages int           `yaml:"max_messages" min:"1"    doc:"Messages held for each topic before its partitions are paused."`
	MaxBytes    int           `yaml:"max_bytes"    min:"1"    doc:"Bytes held for each topic before its partitions are paused."`
	Deadline    time.Duration `yaml:"deadline"     min:"10ms" doc:"How long one attempt at a message may take."`
}

// ConsumerConfig is how every stage behaves in its consumer group.
type ConsumerConfig struct {
	SessionTimeout  time.Duration `yaml:"session_timeout"   min:"1s"   doc:"How long a silent replica keeps its partitions."`
	MaxPollInterval time.Duration `yaml:"max_poll_interval" min:"1s"   doc:"How long the poll loop may stall. Slow documents do not count against it. A replica with no partition joins its group anew after this long."`
	FetchWait       time.Duration `yaml:"fetch_wait"        min:"1ms"  doc:"How long the broker holds a fetch when there is nothing to read."`
	CommitInterval  time.Duration `yaml:"commit_interval"   min:"10ms" doc:"Time between commits of finished work."`
	RevokeGrace     time.Duration `yaml:"revoke_grace"      min:"0s"   doc:"How long running work may go on when its partition moves to another replica."`
	ShutdownTimeout time.Duration `yaml:"shutdown_timeout"  min:"1s"   doc:"How long a service may take to stop. Running work gets three quarters of it."`
}

// DefaultConsumerConfig stops within Kubernetes' default grace period.
func DefaultConsumerConfig() ConsumerConfig {
	return ConsumerConfig{
		SessionTimeout: 20 * time.Second, MaxPollInterval: 5 * time.Minute, FetchWait: 250 * time.Millisecond,
		CommitInterval: 500 * time.Millisecond, RevokeGrace: 5 * time.Second, ShutdownTimeout: 25 * time.Second,
	}
}

// Validate checks what the fields' own bounds cannot.
func (c ConsumerConfig) Validate() error {
	if c.MaxPollInterval < c.SessionTimeout || c.MaxPollInterval <= c.RevokeGrace {
		return errors.New("setting consumer.max_poll_interval must be at least consumer.session_timeout, and more than consumer.revoke_grace")
	}
	return nil
}

// Policy is how every stage treats failures.
type Policy struct {
	Delays       []time.Duration `yaml:"delays"        doc:"Waits before each retry in process."`
	Rounds       int             `yaml:"rounds"        min:"0"   doc:"Most trips through the retry topic after those."`
	RoundDelay   time.Duration   `yaml:"round_delay"   min:"1ms" doc:"Wait before the first such trip. It doubles each time, give or take a fifth."`
	MaxDelay     time.Duration   `yaml:"max_delay"     min:"1ms" doc:"The wait doubles up to this."`
	SuspectAfter int             `yaml:"suspect_after" min:"1"   doc:"Unfinished starts after which a message runs alone."`
	DeathsAlone  int             `yaml:"deaths_alone"  min:"1"   doc:"Deaths of the service with a message running alone, after which it fails as crashed."`
}

// DefaultPolicy gives a failing message about two hours.
func DefaultPolicy() Policy {
	return Policy{
		Delays: []time.Duration{time.Second, 5 * time.Second, 15 * time.Second},
		Rounds: 8, RoundDelay: time.Minute, MaxDelay: 30 * time.Minute,
		SuspectAfter: 2, DeathsAlone: 3,
	}
}

// roundDelay is the wait before the given trip through the retry topic, from 1.
func (p Policy) roundDelay(round int32) time.Duration {
	delay := p.RoundDelay
	for ; round > 1 && delay < p.MaxDelay; round-- {
		delay *= 2
	}
	return time.Duration(float64(min(delay, p.MaxDelay)) * (0.8 + 0.4*rand.Float64()))
}
