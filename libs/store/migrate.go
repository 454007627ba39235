package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

//go:embed migrations/*.sql
var migrations embed.FS

const undefinedTable = "42P01"

// Migrate brings the schema up to date and returns how many migrations that took.
// Several may run at once. It refuses to touch a doc_task or doc_page that it did not create.
func (s *Store) Migrate(ctx context.Context) (applied int, err error) {
	// Migrations may outlast the pool's time limits, so they get connections of their own.
	config := s.pool.Config().ConnConfig
	schema := pgx.Identifier{s.schema}.Sanitize()
	config.RuntimeParams["search_path"] = schema
	db := stdlib.OpenDB(*config)
	defer func() { err = errors.Join(err, db.Close()) }()

	var exists, foreign bool
	if err := db.QueryRowContext(ctx, `
		SELECT to_regnamespace($1) IS NOT NULL,
			coalesce(to_regclass('doc_task'), to_regclass('doc_page')) IS NOT NULL AND to_regclass('docmesh_task') IS NULL`,
		schema).Scan(&exists, &foreign); err != nil {
		return 0, fmt.Errorf("inspect the database: %w", err)
	}
	if foreign {
		return 0, fmt.Errorf("schema %s has a doc_task or doc_page that docmesh did not create: set postgres.schema (DOCMESH_POSTGRES_SCHEMA) to another schema", schema)
	}
	if !exists {
		if _, err := db.ExecContext(ctx, "CREATE SCHEMA IF NOT EXISTS "+schema); err != nil {
			return 0, fmt.Errorf("create schema %s: %w", schema, err)
		}
	}

	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return 0, err
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 3600))
	if err != nil {
		return 0, err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files,
		goose.WithTableName("docmesh_migration"), goose.WithSessionLocker(locker))
	if err != nil {
		return 0, fmt.Errorf("load migrations: %w", err)
	}
	results, err := provider.Up(ctx)
	return len(results), describe("migrate", err)
}

// Probe checks that the database takes writes and has the schema that this build needs.
// It uses a connection of its own, so that a busy pool does not look like an outage.
func (s *Store) Probe(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)

	// A real commit also fails on a read-only server, and waits on a synchronous standby that is gone.
	var version int
	err = conn.QueryRow(ctx, fmt.Sprintf(`
		WITH written AS (
			INSERT INTO %[1]s.docmesh_component VALUES ('probe', '') ON CONFLICT (name) DO UPDATE SET version = '')
		SELECT coalesce(max(version_id), 0) FROM %[1]s.docmesh_migration`,
		pgx.Identifier{s.schema}.Sanitize()), pgx.QueryExecModeSimpleProtocol).Scan(&version)
	if failure, ok := errors.AsType[*pgconn.PgError](err); err != nil && (!ok || failure.Code != undefinedTable) {
		return err
	}
	files, err := migrations.ReadDir("migrations")
	if err != nil {
		return err
	}
	if version < len(files) {
		return fmt.Errorf("the schema is at version %d, and this build needs %d: run `docmesh migrate`", version, len(files))
	}
	return nil
}
