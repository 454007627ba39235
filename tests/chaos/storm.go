package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/tests/chaos/check"
)

// storm strikes a cluster with faults, and paces the feed by them, so that it works alike on a fast machine and a slow one.
type storm struct {
	*cluster
	random  *rand.Rand
	feed    *feed
	strikes []check.Strike
}

// rage causes the faults in a random order, sends what is left of the feed, and waits for the pipeline to come to rest.
func (s *storm) rage(ctx context.Context, faults []fault) error {
	faults = slices.Clone(faults)
	s.random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	for i, fault := range faults {
		// Two shares stay in reserve, for a last fault that needs several tries at its aim.
		share := s.feed.left() / (len(faults) - i + 2)
		if err := errors.Join(s.cause(ctx, fault, share), s.checkAlive()); err != nil {
			return fmt.Errorf("%s: %w", fault.name, err)
		}
	}
	s.feed.send(s.feed.left())
	// One look can miss a retry on its way from the table to Kafka, and recovery should get to sweep once more.
	const looks = 12
	return errors.Join(s.awaitRest(ctx, looks), s.checkAlive())
}

// cause sends half a share of the feed for the fault to strike, and the other half into the fault.
func (s *storm) cause(ctx context.Context, f fault, share int) error {
	// A replica that has lost its partitions already has nothing to lose.
	if err := s.awaitMembers(ctx, f.stage, len(s.replicas)); err != nil {
		return err
	}
	var feeding sync.WaitGroup
	defer feeding.Wait()
	aiming, stopAiming := context.WithCancel(ctx)
	defer stopAiming()
	stalled := make(chan error, 1)
	feeding.Go(func() {
		stalled <- s.keepBusy(aiming, share/2)
		stopAiming()
		const steps = 10
		for range steps {
			s.feed.send(share / 2 / steps)
			health.Sleep(ctx, 100*time.Millisecond)
		}
	})

	busy, held := s.aim(aiming, f.stage)
	stopAiming()
	if held == 0 {
		if err := <-stalled; err != nil {
			return err
		}
	}
	began := time.Now()
	err := f.strike(ctx, s, busy)
	s.strikes = append(s.strikes, check.Strike{Name: f.name, InFlight: held})
	log.Printf("  %-24s %4d in flight at the %s, over in %.1f s", f.name, held, f.stage, time.Since(began).Seconds())
	return err
}

// keepBusy sends a burst whenever the pipeline is at rest, until ctx or the feed ends.
func (s *storm) keepBusy(ctx context.Context, burst int) error {
	for ctx.Err() == nil && s.feed.left() > 0 {
		s.feed.send(max(1, burst))
		if err := s.awaitRest(ctx, 1); err != nil {
			return err
		}
	}
	return nil
}

// aim returns the moment that it sees a replica of the stage with messages in flight, or with none when ctx ends.
func (s *storm) aim(ctx context.Context, stage localstack.Name) (busy *localstack.Stack, held int) {
	for turn := s.random.IntN(len(s.replicas)); ; turn++ {
		busy = s.replicas[turn%len(s.replicas)]
		if held = inFlight(ctx, busy, stage); held > 0 || ctx.Err() != nil {
			return busy, held
		}
		health.Sleep(ctx, 2*time.Millisecond)
	}
}

// awaitRest returns once that many looks in a row find nothing on the move.
// It waits for as long as tasks keep ending, however slowly.
func (s *storm) awaitRest(ctx context.Context, looks int) error {
	ended, progressed := 0, time.Now()
	for calm := 0; calm < looks; {
		if health.Sleep(ctx, 250*time.Millisecond); ctx.Err() != nil {
			return ctx.Err()
		}
		looking, cancel := context.WithTimeout(ctx, patience/4)
		unsent := s.Kafka.Flush(looking)
		count, uncounted := s.reader().Ended(looking)
		backlog, unread := s.reader().Backlog(looking)
		cancel()
		err := errors.Join(unsent, uncounted, unread)
		if calm++; err != nil || backlog.Moving() {
			calm = 0
		}
		if count > ended {
			ended, progressed = count, time.Now()
		}
		if calm == 0 && time.Since(progressed) > patience {
			return errors.Join(fmt.Errorf("the pipeline is stuck: nothing has ended for %s, with %+v", patience, backlog), err)
		}
	}
	return nil
}
