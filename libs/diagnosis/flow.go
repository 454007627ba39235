package diagnosis

import (
	"slices"
	"time"

	"github.com/docmesh/docmesh/libs/broker"
)

// Flow is a group's position in one partition, seen twice.
type Flow struct {
	broker.Partition
	Before, After broker.Position
	Window        time.Duration
}

// waited reports whether one record stayed unfinished for the whole window.
func (f Flow) waited() bool { return f.After.Next < min(f.Before.End, f.After.End) }

func (f Flow) stalled() bool { return f.waited() && f.After.Next == f.Before.Next }

// OfTopic picks the flows of one topic.
func OfTopic(flows []Flow, topic string) []Flow {
	return slices.DeleteFunc(slices.Clone(flows), func(flow Flow) bool { return flow.Topic != topic })
}

// Trend is what becomes of a lag.
type Trend string

// A Stalled lag had work throughout and committed none.
const (
	Drained   Trend = "drained"
	Shrinking Trend = "shrinking"
	Steady    Trend = "steady"
	Growing   Trend = "growing"
	Stalled   Trend = "stalled"
)

// Pace is how some partitions fare together.
type Pace struct {
	Lag int64 `json:"lag"`
	// In and Out are the offsets written and committed in a second.
	In    float64 `json:"inPerSecond"`
	Out   float64 `json:"outPerSecond"`
	Trend Trend   `json:"trend"`
	// DrainSeconds is nil unless the lag is gone or going.
	DrainSeconds *float64 `json:"drainSeconds"`
}

// PaceOf adds flows up.
func PaceOf(flows ...Flow) Pace {
	var (
		pace   Pace
		waited bool
	)
	for _, flow := range flows {
		pace.Lag += flow.After.Lag()
		// A topic that is created anew, or a group that is rewound, goes backwards.
		pace.In += float64(max(flow.After.End-flow.Before.End, 0)) / flow.Window.Seconds()
		pace.Out += float64(max(flow.After.Next-flow.Before.Next, 0)) / flow.Window.Seconds()
		waited = waited || flow.waited()
	}
	const noise = 1.05
	switch {
	case pace.Lag == 0:
		pace.Trend, pace.DrainSeconds = Drained, new(0.0)
	case pace.Out == 0 && waited:
		pace.Trend = Stalled
	case pace.Out > noise*pace.In:
		pace.Trend, pace.DrainSeconds = Shrinking, new(float64(pace.Lag)/(pace.Out-pace.In))
	case pace.In > noise*pace.Out:
		pace.Trend = Growing
	default:
		pace.Trend = Steady
	}
	return pace
}
