package pipeline

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/tests/bench/measure"
	"github.com/docmesh/docmesh/tests/harness"
)

const (
	fetcher    localstack.Name = "fetcher"
	classifier localstack.Name = "classifier"
	ocr        localstack.Name = "ocr"
	writer     localstack.Name = "writer"
)

// rig is one part's servers, and one replica of each service with its default settings.
type rig struct {
	measure.Options
	*measure.Report
	harness.Cluster
	services *localstack.Stack
	redis    *redis.Client
	// batches counts the batches sent, each of which has a name of its own.
	batches int
}

// start starts the servers, and none of the services.
func (r *rig) start(ctx context.Context) (err error) {
	measure.Progress("Starting the servers")
	if err := r.Start(ctx, localstack.Config{Dir: r.Scratch, Binary: r.Docmesh}); err != nil {
		return err
	}
	options, err := redis.ParseURL(r.Servers.Endpoints().RedisURL)
	if err != nil {
		return err
	}
	r.redis = redis.NewClient(options)
	r.Defer(r.redis.Close)
	if r.services, err = r.replica("services"); err != nil {
		return err
	}
	// Commands find the gateway at the replica's own address.
	if r.services, err = r.replica("services", "DOCMESH_URL="+r.services.Endpoints().GatewayURL); err != nil {
		return err
	}
	return r.Migrate(ctx)
}

func (r *rig) replica(name string, settings ...string) (*localstack.Stack, error) {
	own := []string{"DOCMESH_MODELS_DIR=" + measure.OCRConfig().ModelsDir, fmt.Sprint("DOCMESH_READER_WORKERS=", r.Cores), "XDG_STATE_HOME=" + r.Scratch}
	return r.Replica(name, append(own, settings...)...)
}

// sized shrinks a count, to no less than least.
func (r *rig) sized(count, least int) int { return max(least, count/r.Shrink) }

// judge records a target, unless the run was shrunk below the sizes that the target is about.
func (r *rig) judge(work, aim, measured string, met bool) {
	if r.Shrink > 1 {
		r.Unmeasured(work, aim, fmt.Sprintf("%s, at 1/%d of the size", measured, r.Shrink))
	} else {
		r.Target(work, aim, measured, met)
	}
}

// forget leaves docmesh with no task and nothing to reuse. The objects stay.
func (r *rig) forget(ctx context.Context) error {
	// In the order in which the indexer locks them.
	if _, err := r.SQL.Exec(ctx, `TRUNCATE docmesh_search_queue`); err != nil {
		return err
	}
	for _, table := range []string{"docmesh_search", "docmesh_page", "docmesh_event", "docmesh_task"} {
		if _, err := r.SQL.Exec(ctx, `TRUNCATE `+table); err != nil {
			return err
		}
	}
	return r.redis.FlushAll(ctx).Err()
}

func value[T any](ctx context.Context, r *rig, sql string, args ...any) (found T, err error) {
	err = r.SQL.QueryRow(ctx, sql, args...).Scan(&found)
	return found, err
}

// patience is how long anything may go without progress.
const patience = 3 * time.Minute

// await asks how much is left until nothing is. It asks seldom while the end is far, since asking takes CPU time too.
func await(ctx context.Context, what string, left func() (int, error)) error {
	var first, last int
	for began, moved := time.Now(), time.Now(); ; {
		now, err := left()
		if err != nil || now <= 0 {
			return err
		}
		if first = max(first, now); now != last {
			last, moved = now, time.Now()
		}
		if time.Since(moved) > patience {
			return fmt.Errorf("%s: %d are left, and none was done for %s", what, now, patience)
		}
		pause := time.Since(began) / 8
		if done := first - now; done > 0 {
			pause = time.Since(began) * time.Duration(now) / time.Duration(2*done)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(max(pause, 20*time.Millisecond), time.Second)):
		}
	}
}

// awaitIndex waits until every stored page can be searched for.
func (r *rig) awaitIndex(ctx context.Context) error {
	return await(ctx, "index pages", func() (int, error) { return r.unindexed(ctx) })
}

func (r *rig) unindexed(ctx context.Context) (int, error) {
	return value[int](ctx, r, `SELECT count(*) FROM docmesh_search_queue`)
}

func quantile[T time.Duration | int64](values []T, share float64) T {
	return slices.Sorted(slices.Values(values))[int(share*float64(len(values)-1)+0.5)]
}

func seconds(took time.Duration) string { return measure.Figure(took.Seconds()) }

func milliseconds(took time.Duration) string { return measure.Figure(1000 * took.Seconds()) }

func times(ratio float64) string { return measure.Figure(ratio) + " times" }
