package serve

import (
	"context"
	"errors"
	"fmt"

	"github.com/docmesh/docmesh/libs/broker"
)

// commitStart gives the fetcher's group its starting place. It waits out everything but a mistake in the settings.
func (s *service) commitStart(ctx context.Context) (mistake error) {
	s.deps.Health.Insist(ctx, func(ctx context.Context) error {
		starts, err := s.deps.Broker.CommitStart(ctx)
		if errors.Is(err, broker.ErrNoCommits) {
			mistake = err
			return nil
		}
		if len(starts) > 0 {
			s.log.Info().Str("offsets", fmt.Sprint(starts)).Msg("the group had no commits, so it starts where kafka.start says")
		}
		return err
	})
	return mistake
}
