package e2e

import (
	"context"
	"net/url"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/services/serve"
)

// ownDatabase moves the pipeline to the default schema of a new database, where no other test changes the catalogue under a dump.
func (p *pipeline) ownDatabase() {
	server, name := p.db, pipetest.Name()
	server.Exec(p.t, "CREATE DATABASE "+name+" TEMPLATE template0")
	address, err := url.Parse(server.Config.URL)
	require.NoError(p.t, err)
	address.Path = name
	p.settings.Postgres.URL, p.settings.Postgres.Schema = address.String(), "public"
	pool, err := pgxpool.New(p.t.Context(), address.String())
	require.NoError(p.t, err)
	p.db = pipetest.Database{Config: p.settings.Postgres, SQL: pool}
	p.t.Cleanup(func() {
		pool.Close()
		_, err := server.SQL.Exec(context.Background(), "DROP DATABASE "+name+" WITH (FORCE)")
		assert.NoError(p.t, err)
	})
}

// TestABackupIsRestoredAndKafkaSuppliesTheRest follows the steps of docs/operations.md.
func TestABackupIsRestoredAndKafkaSuppliesTheRest(t *testing.T) {
	p := setup(t)
	p.ownDatabase()
	migrate := func() {
		_, err := serve.Migrate(t.Context(), p.settings)
		require.NoError(t, err)
	}
	dump := filepath.Join(t.TempDir(), "docmesh.dump")
	programs := pipetest.Value[string](t, p.db, `SELECT setting FROM pg_config WHERE name = 'BINDIR'`)
	run := func(program string, args ...string) {
		output, err := exec.CommandContext(t.Context(), filepath.Join(programs, program), args...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	awaitEnded := func(count int) {
		p.awaitCount("doc_task WHERE status = 'SUCCESS'", count)
		p.awaitCount("docmesh_search", count)
		p.awaitCount("docmesh_outbox", 0)
	}
	migrate()

	stopFetcher, stopRest := p.start("fetcher"), p.start("classifier", "writer")
	p.submitNotes("before")
	awaitEnded(1)
	stopRest()
	p.submitNotes("during")
	p.awaitCount("doc_task WHERE file_sha256 IS NOT NULL", 2)
	began := time.Now()
	run("pg_dump", "--format=custom", "--schema=public", "--file="+dump, p.settings.Postgres.URL)
	stopRest = p.start("classifier", "writer")
	p.submitNotes("after")
	awaitEnded(3)
	p.awaitDrained()
	stopFetcher()
	stopRest()

	p.db.Exec(t, "DROP SCHEMA public CASCADE")
	run("pg_restore", "--dbname="+p.settings.Postgres.URL, dump)
	require.Equal(t, 1, p.count("doc_task WHERE status = 'SUCCESS'"))
	p.settings.Kafka.Groups.Fetcher, p.settings.Kafka.Start.Time = pipetest.Name(), began.Format(time.RFC3339Nano)
	p.settings.RetryScheduler.RecoverAfter, p.settings.RetryScheduler.RecoverInterval = time.Millisecond, 100*time.Millisecond
	migrate()
	p.start(textStages...)
	awaitEnded(3)

	runs := map[string][]int{}
	for _, event := range p.outcomes(5) {
		runs[event.TaskID] = append(runs[event.TaskID], event.Run)
		assert.Equal(t, string(note(event.TaskID)), p.text(event.TaskID))
	}
	assert.Equal(t, map[string][]int{"before": {1}, "during": {1, 1}, "after": {1, 1}}, runs)
	assert.Equal(t, 1, p.count("docmesh_event WHERE kind = 'recovered' AND task_id = 'during'"))
}
