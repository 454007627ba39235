package store_test

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/store"
)

// shipped returns this build's migrations in order.
func shipped(t *testing.T) (names []string, files fstest.MapFS) {
	t.Helper()
	folder, files := os.DirFS("migrations"), fstest.MapFS{}
	names, err := fs.Glob(folder, "*.sql")
	require.NoError(t, err)
	for _, name := range names {
		data, err := fs.ReadFile(folder, name)
		require.NoError(t, err)
		files[name] = &fstest.MapFile{Data: data}
	}
	return names, files
}

// laterBuild has this build's migrations and one more for each statement.
func laterBuild(t *testing.T, statements ...string) fs.FS {
	t.Helper()
	_, files := shipped(t)
	for _, statement := range statements {
		files[fmt.Sprintf("%05d_later.sql", len(files)+1)] = &fstest.MapFile{Data: []byte("-- +goose Up\n" + statement + ";\n")}
	}
	return files
}

func emptied(t *testing.T) pipetest.Database {
	t.Helper()
	t.Parallel()
	db := pipetest.Postgres(t)
	db.Exec(t, "DROP SCHEMA "+db.Config.Schema+" CASCADE")
	return db
}

func TestSeveralMigratesAtOnceApplyEachMigrationOnceBesideTheUsersOwnTable(t *testing.T) {
	db := emptied(t)
	// The user's table is in the schema that this connection would search by default.
	theirs := pipetest.Postgres(t)
	theirs.Exec(t, `DROP VIEW doc_task; CREATE TABLE doc_task AS SELECT 'theirs' AS task_id`)
	config := db.Config
	config.URL += "&search_path=" + theirs.Config.Schema
	ours, err := store.Open(config)
	require.NoError(t, err)
	defer ours.Close()

	var (
		applied   atomic.Int64
		migrating sync.WaitGroup
	)
	for range 3 {
		migrating.Go(func() {
			count, err := ours.Migrate(t.Context())
			assert.NoError(t, err)
			applied.Add(int64(count))
		})
	}
	migrating.Wait()
	names, _ := shipped(t)
	assert.EqualValues(t, len(names), applied.Load())
	assert.Zero(t, pipetest.Value[int](t, db, `SELECT count(*) FROM doc_task`))
	assert.Equal(t, "theirs", pipetest.Value[string](t, theirs, `SELECT task_id FROM doc_task`))
}

func TestABuildUsesANewerSchemaUntilThatShutsItOut(t *testing.T) {
	t.Parallel()
	db := pipetest.Postgres(t)
	names, _ := shipped(t)
	const adding = `ALTER TABLE docmesh_task ADD colour text`
	_, err := db.Store.MigrateWith(t.Context(), laterBuild(t, adding))
	require.NoError(t, err)
	require.NoError(t, db.Store.Probe(t.Context()))
	applied, err := db.Store.Migrate(t.Context())
	require.NoError(t, err, "going back to the older build runs its migrate")
	assert.Zero(t, applied)

	_, err = db.Store.MigrateWith(t.Context(),
		laterBuild(t, adding, fmt.Sprintf(`INSERT INTO docmesh_component VALUES ('oldest_build', '%d')`, len(names)+1)))
	require.NoError(t, err)
	require.ErrorContains(t, db.Store.Probe(t.Context()), "upgrade docmesh")
	_, err = db.Store.Migrate(t.Context())
	require.ErrorContains(t, err, "upgrade docmesh")
}

func TestAMigrationThatWaitsForALockLetsWritesPass(t *testing.T) {
	t.Parallel()
	db := pipetest.Postgres(t)
	report, err := db.SQL.Begin(t.Context())
	require.NoError(t, err)
	defer report.Rollback(t.Context()) //nolint:errcheck // It has ended, unless the test failed.
	_, err = report.Exec(t.Context(), `SELECT FROM doc_task`)
	require.NoError(t, err)

	later, migrated := laterBuild(t, `ALTER TABLE docmesh_task ADD colour text`), make(chan error, 1)
	go func() {
		_, err := db.Store.MigrateWith(t.Context(), later)
		migrated <- err
	}()
	pipetest.Await(t, "the migration waits for the report", func() bool {
		return pipetest.Value[bool](t, db, `SELECT EXISTS (SELECT FROM pg_locks WHERE relation = 'docmesh_task'::regclass AND NOT granted)`)
	})
	// Behind a migration that kept its place, this would wait for the report, which ends only afterwards.
	db.Exec(t, fmt.Sprintf(`SET LOCAL lock_timeout = %d; UPDATE docmesh_task SET updated_at = now()`, pipetest.Patience.Milliseconds()))
	require.Empty(t, migrated)

	require.NoError(t, report.Commit(t.Context()))
	require.NoError(t, <-migrated)
	db.Exec(t, `SELECT colour FROM docmesh_task`)
}

func TestNoMigrationReadsOrRewritesATableWhileItHoldsOffWrites(t *testing.T) {
	db := emptied(t)
	names, files := shipped(t)
	type table struct {
		File    int64
		Indexes int
		Checks  int
	}
	var before map[string]table
	sofar := fstest.MapFS{}
	for i, name := range names {
		sofar[name] = files[name]
		_, err := db.Store.MigrateWith(t.Context(), sofar)
		require.NoError(t, err)
		if i < len(names)-1 {
			require.ErrorContains(t, db.Store.Probe(t.Context()), "docmesh migrate", "this build waits for its own schema")
		}
		after := pipetest.Value[map[string]table](t, db, `
			SELECT jsonb_object_agg(relname, jsonb_build_object('file', relfilenode::bigint,
				'indexes', (SELECT count(*) FROM pg_index WHERE indrelid = c.oid),
				'checks', (SELECT count(*) FROM pg_constraint WHERE conrelid = c.oid AND contype IN ('c', 'f') AND convalidated)))
			FROM pg_class c WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r'`)
		text := string(files[name].Data)
		for existing, was := range before {
			now := after[existing]
			assert.Equal(t, was.File, now.File, "%s rewrites %s", name, existing)
			assert.True(t, now.Indexes <= was.Indexes || strings.Contains(text, "CONCURRENTLY"), "%s indexes %s", name, existing)
			assert.True(t, now.Checks <= was.Checks || strings.Contains(text, "VALIDATE CONSTRAINT"), "%s checks every row of %s", name, existing)
		}
		before = after
	}
}

func TestAMigrateWaitsForARivalThatIsSlowToCreateTheSchema(t *testing.T) {
	db := emptied(t)
	rival, err := db.SQL.Begin(t.Context())
	require.NoError(t, err)
	defer rival.Rollback(t.Context()) //nolint:errcheck // It has ended, unless the test failed.
	_, err = rival.Exec(t.Context(), "CREATE SCHEMA "+db.Config.Schema)
	require.NoError(t, err)

	migrated := make(chan error, 1)
	go func() {
		_, err := db.Store.Migrate(t.Context())
		migrated <- err
	}()
	pipetest.Await(t, "it has waited for longer than it would for a table", func() bool {
		return len(migrated) > 0 || pipetest.Value[bool](t, db, `
			SELECT EXISTS (SELECT FROM pg_locks WHERE waitstart < now() - interval '300 ms' AND $1 = ANY(pg_blocking_pids(pid)))`,
			rival.Conn().PgConn().PID())
	})
	require.NoError(t, rival.Commit(t.Context()))
	require.NoError(t, <-migrated)
}
