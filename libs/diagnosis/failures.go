package diagnosis

import (
	"github.com/docmesh/docmesh/libs/activity"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/libs/telemetry"
)

// many tells a pattern from the few broken files that any batch has: at least five, and a tenth of what ended.
func (e *examination) many(count int32) bool { return count >= 5 && int64(count)*10 >= e.Trouble.Ended }

func (e *examination) badData() {
	if e.Trouble == nil {
		return
	}
	var (
		total  int32
		causes []store.Cause
	)
	for _, cause := range e.Trouble.Letters {
		if cause.Code != string(fault.RetriesExhausted) {
			total, causes = total+cause.Count, append(causes, cause)
		}
	}
	if !e.many(total) {
		return
	}
	for _, cause := range causes[:min(len(causes), fewest)] {
		e.find(Finding{
			Stage: cause.Stage,
			Problem: say("Of %d open dead letters in the last %.0f minutes, beside %d ended tasks, the %s has %d with %s, such as: %s",
				total, Recent.Minutes(), e.Trouble.Ended, cause.Stage, cause.Count, cause.Code, cause.Example),
			Action: say("See `docmesh dlq list --code %s`, put their source right, and then replay or discard them.", word(cause.Code)),
		})
	}
}

func (e *examination) slowServers() {
	for _, dependency := range e.Dependencies {
		if dependency.Err == nil && dependency.Took > e.Slow {
			e.find(Finding{
				Problem: say("A probe of %s takes %s.", dependency.Name, dependency.Took),
				Action:  say("Look at the load, the disks and the network of %s. More replicas would add to its load.", dependency.Name),
			})
		}
	}
	for _, lock := range e.Locks {
		if lock.Waited > e.Slow {
			e.find(Finding{
				Problem: say("PostgreSQL session %d has held up work on docmesh's tables for %s (sessions waiting: %d).", lock.PID, lock.Waited, lock.Waiters),
				Action:  say("Look up pid %d in pg_stat_activity, and end its transaction.", lock.PID),
			})
		}
	}
	for _, stage := range e.Stages {
		step, effort, share := stage.SlowestStep()
		if server := servers[step]; server != "" && stage.backlogged(e.Limits) && effort.Mean() > e.Slow {
			e.explain(stage, Finding{
				Problem: say("The %s spends %.0f%% of its time waiting for %s: a %s takes %s.", stage, 100*share, server, step, effort.Mean()),
				Action:  say("Look at %s and the network to it. If it has room, raise %s.workers.", server, section(stage)),
			})
		}
	}
}

// servers has the server that a step waits for.
var servers = map[telemetry.StepName]string{
	telemetry.Download: S3, telemetry.Register: PostgreSQL, telemetry.Store: PostgreSQL, telemetry.Publish: Kafka,
}

func (e *examination) transientFailures() {
	if e.Trouble == nil {
		return
	}
	for _, cause := range e.Trouble.Retried {
		if e.many(cause.Count) {
			e.find(Finding{
				Stage:   cause.Stage,
				Problem: say("%d tasks are being retried after failures at the %s that no probe shares, such as: %s", cause.Count, cause.Stage, cause.Example),
				Action:  "Look at the server that the failure names, for throttling or for errors on some objects. The retries go on by themselves.",
			})
		}
	}
	for _, cause := range e.Trouble.Letters {
		if cause.Code == string(fault.RetriesExhausted) && e.many(cause.Count) {
			e.find(Finding{
				Stage:   cause.Stage,
				Problem: say("%d tasks have used up their retries at the %s, such as: %s", cause.Count, cause.Stage, cause.Example),
				Action:  say("Put right the server that the failure names, then run `docmesh dlq replay --code %s`.", cause.Code),
			})
		}
	}
}

func (e *examination) loops() {
	if e.Trouble == nil {
		return
	}
	for _, loop := range e.Trouble.Loops {
		finding := Finding{
			TaskID: loop.TaskID,
			Action: say("Stop replaying it until the cause is put right, or run `docmesh dlq discard %d`.", loop.Letter),
		}
		switch loop.Kind {
		case store.Replayed:
			finding.Problem = say("Task %s was replayed %d times and has failed again: %s", loop.TaskID, loop.Times, loop.Cause)
		case store.Resent:
			finding.Problem = say("Dead letter %d was sent back %d times and is refused again: %s", loop.Letter, loop.Times, loop.Cause)
		case store.Recovered:
			finding.Problem = say("Task %s has lost its message %d times.", loop.TaskID, loop.Times)
			finding.Action = "Look for a stage that refuses the messages of a newer build (`docmesh dlq list --code invalid_task`), and for a topic that keeps records too briefly."
		}
		e.find(finding)
	}
}

// repeats finds a backlog of work that is done already.
func (e *examination) repeats() {
	const telling = 20
	for _, stage := range e.Stages {
		if stage.Activity == nil || !stage.backlogged(e.Limits) {
			continue
		}
		if skipped := stage.Activity.Efforts[activity.Skipped].Count; skipped >= telling && 2*skipped > stage.Activity.Messages {
			e.find(Finding{
				Stage:   stage.Stage,
				Problem: say("Of the %s's last %d messages, %d were duplicates or belonged to tasks that had ended.", stage, stage.Activity.Messages, skipped),
				Action:  "After a rewind or a large cancel, this passes by itself. Otherwise look for a producer that sends its tasks over and over.",
			})
		}
	}
}
