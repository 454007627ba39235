package diagnosis_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/activity"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/diagnosis"
	"github.com/docmesh/docmesh/libs/store"
)

// The end-to-end tests cause the conditions. These cover what is hard to hold still on one broker, and what must not be reported.

var limits = diagnosis.Limits{Patience: 5 * time.Minute, Slow: time.Second}

// flow moves from one commit and end to another in ten seconds.
func flow(number int32, next, end, nextAfter, endAfter int64) diagnosis.Flow {
	return diagnosis.Flow{
		Partition: broker.Partition{Topic: "doc-ocr", Number: number}, Window: 10 * time.Second,
		Before: broker.Position{Next: next, Committed: next, End: end}, After: broker.Position{Next: nextAfter, Committed: nextAfter, End: endAfter},
	}
}

// busy is an OCR stage of one replica at work, whose waiting records all have one age.
func busy(age time.Duration, flows ...diagnosis.Flow) diagnosis.Stage {
	members := &broker.Membership{Count: 1, Owners: map[broker.Partition]string{}}
	stage := diagnosis.Stage{
		Subscription: broker.Subscription{Stage: "ocr", Group: "docmesh-ocr", Topics: []string{"doc-ocr"}},
		Flows:        flows, Waiting: map[broker.Partition][]diagnosis.Waiting{}, Members: members, MembersBefore: members,
		Replicas: []activity.Replica{{Workers: 3, Running: 3}},
		Activity: &activity.Summary{Efforts: activity.Efforts{
			"ocr": {Count: 9, Time: 18 * time.Second}, "download": {Count: 2, Time: 2 * time.Second}, "reader_wait": {Count: 9, Time: time.Hour},
		}},
	}
	for _, one := range flows {
		members.Owners[one.Partition], stage.Waiting[one.Partition] = "host", []diagnosis.Waiting{{Age: age}}
	}
	return stage
}

func findings(stage diagnosis.Stage) []diagnosis.Finding {
	return diagnosis.Diagnose(diagnosis.Evidence{Stages: []diagnosis.Stage{stage}}, limits).Findings
}

func TestTrendAndTimeToDrain(t *testing.T) {
	for want, pace := range map[diagnosis.Trend]diagnosis.Pace{
		diagnosis.Drained: diagnosis.PaceOf(flow(0, 0, 5, 9, 8)),
		diagnosis.Stalled: diagnosis.PaceOf(flow(0, 3, 5, 3, 9)),
		diagnosis.Growing: diagnosis.PaceOf(flow(0, 5, 5, 5, 6)),
		diagnosis.Steady:  diagnosis.PaceOf(flow(0, 0, 500, 100, 601)),
	} {
		assert.Equal(t, want, pace.Trend)
		assert.Equal(t, want == diagnosis.Drained, pace.DrainSeconds != nil)
	}
	assert.Equal(t, diagnosis.Pace{Lag: 600, In: 1, Out: 3, Trend: diagnosis.Shrinking, DrainSeconds: new(300.0)},
		diagnosis.PaceOf(flow(0, 0, 400, 30, 410), flow(1, 0, 220, 0, 220)))
}

func TestOrdinaryWorkIsNoFinding(t *testing.T) {
	slow := busy(time.Minute, flow(0, 0, 3, 0, 3))
	slow.Replicas[0].Heads = []activity.Head{{Topic: "doc-ocr", Age: time.Minute}}
	scaledToZero := busy(0, flow(0, 5, 5, 5, 5))
	scaledToZero.Members.Count = 0
	for name, stage := range map[string]diagnosis.Stage{
		"a slow message": slow, "no replica and no lag": scaledToZero,
		"a burst that soon drains":           busy(time.Minute, flow(0, 0, 5000, 1000, 5000)),
		"old records that have just arrived": busy(time.Hour, flow(0, 5, 5, 5, 9)),
	} {
		assert.Empty(t, findings(stage), name)
	}
	few := &store.Trouble{Ended: 1000, Letters: []store.Cause{{Code: "corrupt", Count: 30}}, Retried: []store.Cause{{Count: 4}}}
	assert.Empty(t, diagnosis.Diagnose(diagnosis.Evidence{Trouble: few}, limits).Findings)
}

func TestPartitionsThatWaitTheirTurnAreNeitherStuckNorHot(t *testing.T) {
	// The first two are done, and the replica has not begun to commit the third.
	found := findings(busy(time.Hour, flow(0, 990, 1000, 1000, 1000), flow(1, 1000, 1000, 1000, 1000), flow(2, 0, 1000, 0, 1000)))
	require.Len(t, found, 1)
	assert.Equal(t, "slowest_step", found[0].Check)
	assert.Contains(t, found[0].Problem, "slowest step is ocr: 2s each, and 90% of its time")
	assert.Contains(t, found[0].Action, "from 1 to 2 replicas", "1,000 in ten minutes, at one a second each")

	found = findings(busy(time.Hour, flow(0, 0, 9000, 10, 9000), flow(1, 0, 9000, 0, 9000)))
	assert.Contains(t, found[0].Action, "the processors of 30 replicas, and can use 2")
}

func TestABacklogOfRepeatsAndAGroupThatKeepsRebalancing(t *testing.T) {
	stage := busy(time.Hour, flow(0, 0, 1000, 10, 1000))
	stage.Members.Rebalancing = true
	stage.Activity.Messages, stage.Activity.Efforts[activity.Skipped] = 100, activity.Effort{Count: 90}
	found := findings(stage)
	require.Len(t, found, 2)
	assert.Equal(t, []string{"commits", "replay_loop"}, []string{found[0].Check, found[1].Check})
}

func TestReplicationIsJudgedByTheCluster(t *testing.T) {
	var problems []string
	for _, finding := range diagnosis.Diagnose(diagnosis.Evidence{
		Brokers: 5,
		Topics: []broker.Topic{
			{Name: "good", Replicas: 3, InSync: 3}, {Name: "lone", Replicas: 1, InSync: 1}, {Name: "lone2", Replicas: 1, InSync: 1},
			{Name: "behind", Replicas: 3, InSync: 2}, {Name: "down", Replicas: 3, Leaderless: 1}, {Name: "hasty", Replicas: 3, InSync: 3},
		},
		TopicSettings: map[string]broker.TopicSettings{
			"good": {MinInSync: 2, MaxMessageBytes: 1 << 20}, "hasty": {MinInSync: 1, MaxMessageBytes: 1 << 20},
		},
	}, limits).Findings {
		problems = append(problems, finding.Problem)
	}
	assert.Equal(t, []string{
		"In lone, lone2, the replication factor is 1 with 5 brokers up, so a failure can lose tasks.",
		"In behind, a replica is out of sync.",
		"In down, a partition has no leader, so it can be neither read nor written.",
		"In hasty, min.insync.replicas is 1, so an acknowledged write may be on one disk alone.",
	}, problems)
}
