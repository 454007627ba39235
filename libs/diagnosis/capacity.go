package diagnosis

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/docmesh/docmesh/libs/activity"
	"github.com/docmesh/docmesh/libs/telemetry"
)

// onDemand stages do nothing but consume, so they may be scaled to zero while nothing waits.
var onDemand = []string{"classifier", "ocr"}

const movePartitions = "move to a new topic with more partitions, since adding them in place breaks the order of keys"

func (e *examination) consumers() {
	for _, stage := range e.Stages {
		if stage.Members == nil || stage.Flows == nil {
			continue
		}
		members, partitions := stage.Members.Count, stage.Partitions()
		switch {
		case members == 0 && (slices.ContainsFunc(stage.Flows, Flow.waited) || !slices.Contains(onDemand, stage.Stage)):
			e.explain(stage, Finding{
				Problem: say("The %s has no replica in group %s, and a lag of %d.", stage, stage.Group, PaceOf(stage.Flows...).Lag),
				Action:  say("Start `docmesh serve %s`. If it is running, its log and /readyz say what it waits for.", stage.Stage),
			})
		case members > partitions && stage.Members.Idle > 0:
			e.find(Finding{
				Stage:   stage.Stage,
				Problem: say("The %s has %d replicas for %d partitions, so %d can get no work.", stage, members, partitions, members-partitions),
				Action:  say("Run at most %d replicas of the %s and give them more workers, or %s.", partitions, stage, movePartitions),
			})
		}
	}
}

func (e *examination) hotPartitions() {
	// A partition is hot with this lag at least, and several times the mean of the others.
	const least, times = 10, 4
	for _, stage := range e.Stages {
		if e.explained[stage.Stage] || !stage.backlogged(e.Limits) {
			continue
		}
		for _, topic := range stage.Topics {
			flows := OfTopic(stage.Flows, topic)
			if len(flows) < 2 {
				continue
			}
			hot := slices.MaxFunc(flows, func(a, b Flow) int { return cmp.Compare(a.After.Lag(), b.After.Lag()) })
			lag, total := hot.After.Lag(), PaceOf(flows...).Lag
			// A replica may drain evenly filled partitions one by one, so the last is hot only if it was also given more.
			given := func(flow Flow) int64 { return flow.After.End - flow.After.Oldest }
			var givenAll int64
			for _, flow := range flows {
				givenAll += given(flow)
			}
			others := int64(len(flows) - 1)
			key, share := commonestKey(stage.Waiting[hot.Partition])
			if lag < least || lag*others < times*(total-lag) || share < 0.5 && given(hot)*others < 2*(givenAll-given(hot)) {
				continue
			}
			finding := Finding{
				Problem: say("%s holds %d of the topic's lag of %d, and one replica alone can work on it.", hot.Partition, lag, total),
				Action:  say("Have the producers spread their records over all partitions of %s. Until then, raise %s.workers; more replicas do not help.", topic, section(stage)),
			}
			if share >= 0.5 {
				finding.Problem += say(" Key %.100q has %.0f%% of its next records.", key, 100*share)
				finding.Action = say("If the tasks of key %.100q need no order, send them with their taskId as the key; else use a finer key. Until then, raise %s.workers.",
					key, section(stage))
			}
			e.explain(stage, finding)
		}
	}
}

func commonestKey(records []Waiting) (key string, share float64) {
	counts := map[string]int{}
	for _, record := range records {
		if record.Key != "" {
			counts[record.Key]++
		}
	}
	for _, one := range slices.Sorted(maps.Keys(counts)) {
		if counts[one] > counts[key] {
			key = one
		}
	}
	return key, float64(counts[key]) / float64(max(len(records), 1))
}

// steps leaves out the wait for a worker process, which is a symptom of the step that occupies them.
var steps = []telemetry.StepName{telemetry.Register, telemetry.Download, telemetry.Parse, telemetry.OCR, telemetry.Fields, telemetry.Store, telemetry.Publish}

// SlowestStep returns the step on which the stage has lately spent the most time, and that time's share. It is "" if none is known.
func (s Stage) SlowestStep() (slowest telemetry.StepName, effort activity.Effort, share float64) {
	if s.Activity == nil {
		return "", effort, 0
	}
	var total time.Duration
	for _, step := range steps {
		spent := s.Activity.Efforts[string(step)]
		if total += spent.Time; spent.Time > effort.Time {
			slowest, effort = step, spent
		}
	}
	return slowest, effort, float64(effort.Time) / float64(max(total, 1))
}

// drainTarget is the time in which the advised replicas clear a backlog.
const drainTarget = 10 * time.Minute

func (e *examination) slowestStep() {
	stages := slices.DeleteFunc(slices.Clone(e.Stages), func(stage Stage) bool { return e.explained[stage.Stage] || !stage.backlogged(e.Limits) })
	slices.SortStableFunc(stages, func(a, b Stage) int { return cmp.Compare(b.wait(), a.wait()) })
	for _, stage := range stages {
		pace := PaceOf(stage.Flows...)
		problem := say("The %s has a lag of %d, %s, and its oldest record has waited %s.", stage, pace.Lag, pace.Trend, stage.wait())
		if pace.DrainSeconds != nil {
			problem += say(" It drains in %s.", time.Duration(*pace.DrainSeconds*float64(time.Second)))
		}
		step, effort, share := stage.SlowestStep()
		if step != "" {
			problem += say(" Its slowest step is %s: %s each, and %.0f%% of its time.", step, effort.Mean(), 100*share)
		}
		e.find(Finding{Stage: stage.Stage, Problem: problem, Action: moreCapacity(stage, pace, servers[step])})
	}
}

func moreCapacity(stage Stage, pace Pace, waitsFor string) string {
	const plan = " `docmesh plan --live --rate N` sizes every stage."
	// Commits come in steps, so the stage's own count is the steadier rate.
	rate := pace.Out
	if stage.Activity != nil {
		rate = max(rate, stage.Activity.Rate)
	}
	if waitsFor != "" {
		return say("Raise %s.workers, since they mostly wait for %s, or add replicas.", section(stage), waitsFor) + plan
	}
	if stage.Members == nil || rate == 0 {
		return say("Add replicas of the %s.", stage) + plan
	}
	members := stage.Members.Count
	needed := int(math.Ceil(float64(members) * (pace.In + float64(pace.Lag)/drainTarget.Seconds()) / rate))
	switch partitions := stage.Partitions(); {
	case needed <= members:
		return say("Wait: at this rate the %s clears it within %.0f minutes.", stage, drainTarget.Minutes())
	case needed > partitions:
		return say("To clear it in %.0f minutes the %s needs the processors of %d replicas, and can use %d: make them larger, or %s.",
			drainTarget.Minutes(), stage, needed, partitions, movePartitions) + plan
	default:
		return say("Scale the %s from %d to %d replicas to clear it in %.0f minutes.", stage, members, needed, drainTarget.Minutes()) + plan
	}
}
