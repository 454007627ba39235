package store

import (
	"context"
	"io/fs"
	"time"
)

// MigrateWith applies the migrations of another build.
func (s *Store) MigrateWith(ctx context.Context, files fs.FS) (int, error) {
	return s.migrate(ctx, files)
}

// SetRoundTime bounds each round of a search. Below zero, a round ends after its first statement.
func (s *Store) SetRoundTime(limit time.Duration) { s.roundTime = limit }
