package store

import (
	"context"
	"io/fs"
)

// MigrateWith applies the migrations of another build.
func (s *Store) MigrateWith(ctx context.Context, files fs.FS) (int, error) {
	return s.migrate(ctx, files)
}

// LeaveSearchNoTime ends each round of a search after its first statement.
func (s *Store) LeaveSearchNoTime() { s.roundTime = -1 }
