package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/docmesh/docmesh/libs/broker"
)

// crossing is how short scans and a backlog of long ones got on together.
type crossing struct {
	// singles are the trips of full pages, sent one at a time.
	singles []time.Duration
	// flood is how long many short scans took, and bulkJobs how many jobs of the long ones were done meanwhile.
	flood    time.Duration
	bulkJobs int
}

// crossLanes sends the long scans, and short ones behind them. The long ones are not done when it returns.
func (r *rig) crossLanes(ctx context.Context, a *author, bulk *batch, flood []file, replicas []*ocrReplica) (c crossing, err error) {
	bulkJobs := func() (int, error) {
		first, err1 := replicas[0].jobs(r, bulk.name)
		second, err2 := replicas[1].jobs(r, bulk.name)
		return first + second, errors.Join(err1, err2)
	}
	if err := bulk.send(ctx); err != nil {
		return c, err
	}
	err = await(ctx, "queue the long scans", func() (int, error) {
		queued, err := value[int](ctx, r, `SELECT count(*) FROM docmesh_event WHERE kind = 'classified'`)
		return len(bulk.files) - queued, err
	})
	if err != nil {
		return c, err
	}
	for range r.sized(5, 1) {
		took, err := r.trip(ctx, a.picture(1654, 2339, pageLines))
		if err = errors.Join(a.err, err); err != nil {
			return c, err
		}
		c.singles = append(c.singles, took)
	}
	before, err := bulkJobs()
	if err != nil {
		return c, err
	}
	o, err := r.newBatch(docmeshInlet, flood).run(ctx, nil)
	if err != nil {
		return c, err
	}
	after, err := bulkJobs()
	c.flood, c.bulkJobs = o.wall, after-before
	return c, err
}

func (r *rig) reportLanes(c crossing, flood int) {
	slowest := quantile(c.singles, 1)
	r.Say("While the long scans waited, %d full scanned pages sent one at a time took %s s at the median, and %s s at most. "+
		"Then %d short scans sent at once took %s s, in which %d jobs of the long ones were done too.",
		len(c.singles), seconds(quantile(c.singles, 0.5)), seconds(slowest), flood, seconds(c.flood), c.bulkJobs)
	r.judge("One scanned page behind a backlog", "done in seconds, under 10, and neither lane starves",
		fmt.Sprintf("%s s at most; %d bulk jobs beside %d others", seconds(slowest), c.bulkJobs, flood), slowest < 10*time.Second && 4*c.bulkJobs >= flood)
}

// awaitShared waits until each of the OCR replicas has partitions of both lanes.
func (r *rig) awaitShared(ctx context.Context, replicas int) error {
	name := broker.DefaultConfig().Groups.OCR
	return await(ctx, "give each OCR replica partitions", func() (int, error) {
		groups, err := kadm.NewClient(r.Kafka).DescribeGroups(ctx, name)
		left := 2 * replicas
		for _, member := range groups[name].Members {
			if assigned, ok := member.Assigned.AsConsumer(); ok {
				left -= len(assigned.Topics)
			}
		}
		return left, err
	})
}

// awaitJobs is await for scans so long that minutes may pass without one ending.
func (b *batch) awaitJobs(ctx context.Context) (time.Duration, error) {
	err := await(ctx, "recognise pages", func() (int, error) {
		return value[int](ctx, b.rig, `SELECT coalesce(sum(left_over), 0) FROM (SELECT max(units) - count(*) AS left_over FROM docmesh_part GROUP BY task_id) AS scans`)
	})
	if err != nil {
		return 0, err
	}
	return b.await(ctx)
}
