package diagnosis

import (
	"slices"

	"github.com/docmesh/docmesh/libs/activity"
	"github.com/docmesh/docmesh/libs/broker"
)

var meanwhile = map[string]string{
	Redis:   "Work goes on without it, but more slowly, and a message that kills its service is not cut off.",
	Gateway: "Tasks from Kafka are still worked on.",
}

func (e *examination) dependencies() {
	outage := false
	for _, dependency := range e.Dependencies {
		if dependency.Err == nil {
			continue
		}
		consequence, optional := meanwhile[dependency.Name]
		if !optional {
			outage, consequence = true, "The stages pause meanwhile, lose nothing, and go on by themselves."
		}
		e.find(Finding{
			Problem: say("Cannot use %s: %v", dependency.Name, dependency.Err),
			Action:  say("Put %s right, or its settings. %s", dependency.Name, consequence),
		})
	}
	for _, stage := range e.Stages {
		if outage {
			e.explained[stage.Stage] = true
			continue
		}
		for _, replica := range stage.Replicas {
			// A replica that has only just started has not had its first probe.
			lasting := slices.ContainsFunc(stage.ReplicasBefore, func(before activity.Replica) bool { return before.ID == replica.ID && before.Outage != "" })
			if replica.Outage != "" && lasting && !stage.absent() {
				e.explain(stage, Finding{
					Problem: say("The %s on %s is paused by an outage that cannot be seen from here: %s", stage, replica.Host, replica.Outage),
					Action:  say("Check the settings, the network and the disk of the %s on %s.", stage, replica.Host),
				})
				break
			}
		}
	}
}

func (e *examination) topics() {
	// One finding covers all the topics that share a fault, as those that one tool created do.
	type fault struct{ problem, action string }
	var (
		faults []fault
		names  = map[fault][]string{}
	)
	for _, topic := range e.Topics {
		note := func(wrong bool, problem, action string) {
			if one := (fault{problem, action}); wrong {
				if names[one] == nil {
					faults = append(faults, one)
				}
				names[one] = append(names[one], topic.Name)
			}
		}
		note(topic.Leaderless > 0, "a partition has no leader, so it can be neither read nor written", "Bring back the brokers that hold it.")
		note(topic.Leaderless == 0 && topic.InSync < topic.Replicas, "a replica is out of sync", "Bring back the broker that is down or behind.")
		suits := broker.Replication(e.Brokers)
		note(topic.Replicas < suits, say("the replication factor is %d with %d brokers up, so a failure can lose tasks", topic.Replicas, e.Brokers),
			say("Raise it to %d with kafka-reassign-partitions.", suits))

		settings, known := e.TopicSettings[topic.Name]
		if !known {
			continue
		}
		note(topic.Replicas >= 3 && settings.MinInSync < 2, "min.insync.replicas is 1, so an acknowledged write may be on one disk alone", "Set min.insync.replicas=2.")
		note(settings.UncleanElection, "unclean.leader.election.enable is on, so a failover can drop acknowledged records", "Set unclean.leader.election.enable=false.")
		note(settings.MaxMessageBytes < broker.MaxBytes, say("max.message.bytes is %d, and docmesh writes records of up to %d", settings.MaxMessageBytes, broker.MaxBytes),
			"Set max.message.bytes to Kafka's default of 1048588, or more.")
		note(settings.Compacted, "cleanup.policy compacts, which drops all but the last record of each key", "Set cleanup.policy=delete.")
		note(topic.Name == e.Names.Task && e.Tombstones > 0 && (settings.Retention < 0 || settings.Retention > e.Tombstones),
			say("records outlive retention.tombstones (%s), so reading them again could revive a deleted task", e.Tombstones),
			"Raise retention.tombstones above the topic's retention.ms, or set it to 0.")
	}
	for _, one := range faults {
		list := join(names[one])
		e.find(Finding{Problem: say("In %s, %s.", list, one.problem), Action: say("For %s: %s", list, one.action)})
	}
}

func (e *examination) retention() {
	for _, stage := range e.Stages {
		at := slices.IndexFunc(stage.Flows, func(flow Flow) bool {
			kept := e.TopicSettings[flow.Topic].Retention
			return kept > 0 && stage.head(flow).Age > kept/2
		})
		if at >= 0 {
			flow := stage.Flows[at]
			e.find(Finding{
				Stage: stage.Stage,
				Problem: say("A record in %s has waited %s, and Kafka drops it after %s.",
					flow.Partition, stage.head(flow).Age, e.TopicSettings[flow.Topic].Retention),
				Action: say("Raise retention.ms of %s until the backlog is gone.", flow.Topic),
			})
		}
	}
}
