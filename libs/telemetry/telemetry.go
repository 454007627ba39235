// Package telemetry sets up a process's logs and traces, and times the steps of its work.
package telemetry

import (
	"io"
	"time"

	"github.com/rs/zerolog"
)

// LogConfig says what is logged.
type LogConfig struct {
	Level string `yaml:"level" oneof:"debug info warn error" doc:"Least severe level that is logged. At info, each message gets a line."`
}

// DefaultLogConfig logs a line for each message.
func DefaultLogConfig() LogConfig { return LogConfig{Level: "info"} }

// NewLogger returns a logger that writes JSON lines, with durations in milliseconds.
func NewLogger(config LogConfig, out io.Writer) (zerolog.Logger, error) {
	level, err := zerolog.ParseLevel(config.Level)
	stamp := zerolog.HookFunc(func(event *zerolog.Event, _ zerolog.Level, _ string) {
		event.Str(zerolog.TimestampFieldName, time.Now().UTC().Format("2006-01-02T15:04:05.000Z"))
	})
	return zerolog.New(out).Level(level).Hook(stamp), err
}
