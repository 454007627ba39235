package store

import (
	"context"
	"io/fs"
)

// MigrateWith applies the migrations of another build.
func (s *Store) MigrateWith(ctx context.Context, files fs.FS) (int, error) {
	return s.migrate(ctx, files)
}
