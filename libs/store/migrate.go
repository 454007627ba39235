package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/docmesh/docmesh/libs/health"
)

// A migration runs beside the build before it, so it only adds: it rewrites no table, and indexes an existing
// one only CONCURRENTLY. One that takes away what older builds use must shut them out, by setting the row
// oldest_build in docmesh_component to the lowest schema version that a build has to know.
//
//go:embed migrations/*.sql
var migrations embed.FS

const (
	undefinedTable   = "42P01"
	duplicateSchema  = "42P06"
	lockNotAvailable = "55P03"
	uniqueViolation  = "23505"

	// A statement that waits for a table's lock makes every later write wait behind it.
	// So a migration waits for lockWait at most, and steps aside for lockPause.
	lockWait     = 200 * time.Millisecond
	lockPause    = time.Second
	lockPatience = 10 * time.Minute
)

func hasCode(err error, code string) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == code
}

// Validate checks what the fields' own bounds cannot.
func (c Config) Validate() error {
	// PostgreSQL would cut a longer name short, and two names could become one.
	const mostBytes = 63
	if c.Schema == "" || len(c.Schema) > mostBytes {
		return fmt.Errorf("setting postgres.schema (DOCMESH_POSTGRES_SCHEMA) is %q: want a name of 1 to %d bytes", c.Schema, mostBytes)
	}
	return nil
}

// Migrate brings the schema up to date and returns how many migrations that took.
// Several may run at once. It refuses to touch a doc_task or doc_page that it did not create.
func (s *Store) Migrate(ctx context.Context) (applied int, err error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return 0, err
	}
	if applied, err = s.migrate(ctx, files); err != nil {
		return applied, err
	}
	return applied, s.Probe(ctx)
}

func (s *Store) migrate(ctx context.Context, files fs.FS) (applied int, err error) {
	// Migrations may outlast the pool's time limits, so they get connections of their own.
	config := s.pool.Config().ConnConfig
	schema := pgx.Identifier{s.schema}.Sanitize()
	db := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, fmt.Sprintf("SET search_path = %s; SET lock_timeout = %d", schema, lockWait.Milliseconds()))
		return err
	}))
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := claimSchema(ctx, db, schema); err != nil {
		return 0, err
	}

	// Each schema has a lock of its own.
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 3600),
		lock.WithLockID(lock.DefaultLockID^int64(crc32.ChecksumIEEE([]byte(schema)))))
	if err != nil {
		return 0, err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files,
		goose.WithTableName("docmesh_migration"), goose.WithSessionLocker(locker))
	if err != nil {
		return 0, fmt.Errorf("load migrations: %w", err)
	}
	for start := time.Now(); ; health.Sleep(ctx, lockPause) {
		results, err := provider.Up(ctx)
		if partial, ok := errors.AsType[*goose.PartialError](err); ok {
			results = partial.Applied
		}
		applied += len(results)
		if !hasCode(err, lockNotAvailable) {
			return applied, describe("migrate", err)
		}
		if time.Since(start) > lockPatience {
			return applied, fmt.Errorf("migrate: a long transaction, such as a backup, has kept a table in use for %s: run it again afterwards: %w", lockPatience, err)
		}
	}
}

// claimSchema creates the schema, or checks that the names which docmesh needs in it are free or its own.
func claimSchema(ctx context.Context, db *sql.DB, schema string) error {
	var exists, foreign bool
	if err := db.QueryRowContext(ctx, `
		SELECT to_regnamespace($1) IS NOT NULL, coalesce(bool_or(relname <> 'docmesh_task') AND NOT bool_or(relname = 'docmesh_task'), false)
		FROM pg_class WHERE relnamespace = to_regnamespace($1) AND relname IN ('doc_task', 'doc_page', 'docmesh_task')`,
		schema).Scan(&exists, &foreign); err != nil {
		return fmt.Errorf("inspect the database: %w", err)
	}
	if foreign {
		return fmt.Errorf("schema %s has a doc_task or doc_page that docmesh did not create: set postgres.schema (DOCMESH_POSTGRES_SCHEMA) to another schema", schema)
	}
	if exists {
		return nil // Asking to create it would need a permission on the whole database.
	}
	// A rival may create it at the same moment. Waiting for that one's commit holds up no write, so lockWait does not apply.
	_, err := db.ExecContext(ctx, fmt.Sprintf("SET LOCAL lock_timeout = %d; CREATE SCHEMA %s", lockPatience.Milliseconds(), schema))
	if err != nil && !hasCode(err, uniqueViolation) && !hasCode(err, duplicateSchema) {
		return fmt.Errorf("create schema %s: %w", schema, err)
	}
	return nil
}

// Probe checks that the database takes writes and has a schema that this build can use: its own, or a newer
// one that has not shut it out. It uses a connection of its own, so that a busy pool does not look like an outage.
func (s *Store) Probe(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)

	// A real commit also fails on a read-only server, and waits on a synchronous standby that is gone.
	var version, oldestBuild int
	err = conn.QueryRow(ctx, fmt.Sprintf(`
		WITH written AS (
			INSERT INTO %[1]s.docmesh_component VALUES ('probe', '') ON CONFLICT (name) DO UPDATE SET version = '')
		SELECT coalesce(max(version_id), 0), coalesce((SELECT version::int FROM %[1]s.docmesh_component WHERE name = 'oldest_build'), 0)
		FROM %[1]s.docmesh_migration`,
		pgx.Identifier{s.schema}.Sanitize()), pgx.QueryExecModeSimpleProtocol).Scan(&version, &oldestBuild)
	if err != nil && !hasCode(err, undefinedTable) {
		return err
	}
	files, err := migrations.ReadDir("migrations")
	switch known := len(files); {
	case err != nil:
		return err
	case version < known:
		return fmt.Errorf("the schema is at version %d, and this build needs %d: run `docmesh migrate`", version, known)
	case oldestBuild > known:
		return fmt.Errorf("the schema is at version %d and needs a build that knows version %d, but this one knows %d: upgrade docmesh", version, oldestBuild, known)
	}
	return nil
}
