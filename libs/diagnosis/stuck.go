package diagnosis

import (
	"cmp"
	"slices"

	"github.com/docmesh/docmesh/libs/activity"
)

func (e *examination) stuckOffsets() {
	for _, stage := range e.Stages {
		if e.explained[stage.Stage] || stage.absent() || stage.paused() {
			continue
		}
		// A record may wait long for its turn. But it is not waiting for a worker while none is at work and nothing moves.
		idle := stage.Members != nil && PaceOf(stage.Flows...).Out == 0 &&
			!slices.ContainsFunc(slices.Concat(stage.ReplicasBefore, stage.Replicas), func(r activity.Replica) bool { return r.Running > 0 })
		reported := 0
		for _, flow := range stage.Flows {
			if !flow.stalled() || stage.uncommitted(flow) || reported == fewest {
				continue
			}
			head, host := reportedHead(stage.Replicas, flow.Partition)
			place := say("The %s stands at offset %d of %s, with a lag of %d", stage, flow.After.Next, flow.Partition, flow.After.Lag())
			switch record := stage.head(flow); {
			case head.Offset == flow.After.Next && head.Age > e.Patience:
				e.explain(stage, stuckTask(head, host, place))
				reported++
			case idle && head.Age == 0 && head.Offset <= flow.After.Next && record.Age > e.Patience && stage.Members.Owners[flow.Partition] != "":
				e.explain(stage, Finding{
					TaskID:  record.TaskID,
					Problem: say("%s. That is task %s, sent %s ago, and no replica reports work on it.", place, idOr(record.TaskID), record.Age),
					Action: say("Read the log of the %s at %s for that offset, and restart it if it has none.",
						stage, stage.Members.Owners[flow.Partition]),
				})
				reported++
			}
		}
	}
}

func stuckTask(head activity.Head, host, place string) Finding {
	id := idOr(head.TaskID)
	finding := Finding{
		TaskID:  head.TaskID,
		Problem: say("%s. That is task %s, at work on %s for %s. What follows it is still worked on, but cannot be committed.", place, id, host, head.Age),
		Action: say("Look at `docmesh status %s`. The stage's deadline ends the attempt; to end it now, run `docmesh cancel %[1]s` and restart that replica.",
			word(id)),
	}
	if head.Failures > 0 {
		finding.Problem = say("%s. That is task %s, which has been failing on %s for %s (attempts: %d): %s", place, id, host, head.Age, head.Failures, head.LastError)
		finding.Action = say("Put right what task %s fails on; it is tried again by itself.", id)
	}
	return finding
}

func idOr(id string) string { return cmp.Or(id, "(unnamed)") }

// stuckRows finds the work that no lag shows, because it waits in a table.
func (e *examination) stuckRows() {
	if e.Backlog == nil {
		return
	}
	if age := e.Backlog.OldestOutbox; age > e.Patience {
		e.find(Finding{
			Stage:   "writer",
			Problem: say("An outcome has waited %s for %s (in the outbox: %d).", age, e.Names.Done, e.Backlog.Outbox),
			Action:  say("See that a writer runs, and that it may write to %s.", e.Names.Done),
		})
	}
	if age := e.Backlog.Overdue; age > e.Patience {
		e.find(Finding{
			Stage:   "retry-scheduler",
			Problem: say("A retry or replay has been due for %s.", age),
			Action:  "See that a retry-scheduler runs, and that it may write to the topics.",
		})
	}
	drained := len(e.Stages) > 0 && !slices.ContainsFunc(e.Stages, func(stage Stage) bool {
		return stage.Flows == nil || slices.ContainsFunc(stage.Flows, func(flow Flow) bool { return flow.Before.Lag()+flow.After.Lag() > 0 })
	})
	if age := e.Backlog.OldestTask; drained && age > e.Patience && e.Trouble != nil && e.Trouble.Oldest != "" {
		e.find(Finding{
			TaskID:  e.Trouble.Oldest,
			Problem: say("Task %s was sent %s ago and has not ended, yet no topic has a lag: its message is gone.", e.Trouble.Oldest, age),
			Action:  "See that a retry-scheduler runs: it sends such tasks again. Then check the topics' retention.",
		})
	}
}

func (e *examination) commits() {
	for _, stage := range e.Stages {
		if at := slices.IndexFunc(stage.Flows, stage.uncommitted); at >= 0 && !stage.absent() {
			flow := stage.Flows[at]
			head, host := reportedHead(stage.ReplicasBefore, flow.Partition)
			action := say("Check that the %s may commit in group %s, and that the group's coordinator is up.", stage, stage.Group)
			if e.CommitInterval > flow.Window {
				action = say("Lower consumer.commit_interval from %s.", e.CommitInterval)
			}
			e.explain(stage, Finding{
				Problem: say("The %s on %s has finished %s up to offset %d, but the commit stays at %d: that lag is not real, and a restart repeats the work.",
					stage, host, flow.Partition, head.Offset, flow.After.Next),
				Action: action,
			})
		}
		if stage.MembersBefore != nil && stage.Members != nil && stage.MembersBefore.Rebalancing && stage.Members.Rebalancing {
			e.explain(stage, Finding{
				Problem: say("Group %s was rebalancing at both looks, and commits can fail while it does.", stage.Group),
				Action:  say("Look for a replica of the %s that is frozen or keeps restarting, and for an autoscaler that keeps changing their number.", stage),
			})
		}
		if at := slices.IndexFunc(stage.Flows, expired); at >= 0 {
			flow := stage.Flows[at]
			action := "Raise the topic's retention. The retry-scheduler sends the affected tasks again."
			if flow.Topic == e.Names.Task {
				action = "Raise the topic's retention, and have upstream systems send those tasks again: docmesh never saw them."
			}
			e.find(Finding{
				Stage:   stage.Stage,
				Problem: say("Kafka dropped offsets %d to %d of %s before the %s had committed them.", flow.After.Committed, flow.After.Oldest-1, flow.Partition, stage),
				Action:  action,
			})
		}
		// The first commit is compared with the later end, which an honest one cannot have passed.
		if at := slices.IndexFunc(stage.Flows, func(flow Flow) bool { return flow.Before.Committed > flow.After.End }); at >= 0 {
			flow := stage.Flows[at]
			e.find(Finding{
				Stage: stage.Stage,
				Problem: say("The commit of %s in %s is %d, past the end at %d. Once the partition has grown that far, a starting replica passes over the records before it.",
					stage.Group, flow.Partition, flow.Before.Committed, flow.After.End),
				Action: say("Stop the %s and reset group %s to the earliest offset; reading again is harmless.", stage, stage.Group),
			})
		}
	}
}

func expired(flow Flow) bool {
	return flow.After.Committed >= 0 && flow.After.Committed < flow.Before.Oldest
}

func (e *examination) blockers() {
	if e.Trouble == nil {
		return
	}
	for _, blocker := range e.Trouble.Blockers {
		if blocker.Waited > e.Patience {
			e.find(Finding{
				TaskID: blocker.TaskID,
				Problem: say("Task %s has held up order key %q for %s (ended tasks behind it: %d). Its last event: %s",
					blocker.TaskID, blocker.OrderKey, blocker.Waited, blocker.Held, blocker.LastEvent),
				Action: say("Look at `docmesh status %s`. If the others cannot wait, `docmesh cancel %[1]s` releases them.", word(blocker.TaskID)),
			})
		}
	}
}
