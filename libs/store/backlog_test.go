package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/store"
)

func TestTheBacklogCountsOnlyWhatWaits(t *testing.T) {
	t.Parallel()
	db := pipetest.Postgres(t)
	backlog, err := db.Store.Backlog(t.Context())
	require.NoError(t, err)
	assert.Zero(t, backlog)

	db.Exec(t, `
		INSERT INTO docmesh_task (task_id, running, sent_at, sent, storage_key, stated_sha256, stated_size, biz_type, file_name, batch_id, bulk, trace_parent, status)
		SELECT id, running, now() - hours * interval '1 hour', '', '', '', 0, '', '', '', false, '', 'PROCESSING'
		FROM (VALUES ('ended', false, 9), ('retried', true, 8), ('lost', true, 7), ('new', true, 0)) AS t (id, running, hours);
		INSERT INTO docmesh_retry (due_at, task_id, origin)
		VALUES (now() + interval '1 hour', 'retried', 'a'), (now() - interval '2 hours', NULL, NULL), (now(), NULL, NULL);
		INSERT INTO docmesh_outbox (task_id, key, value, trace_parent, created_at)
		SELECT '', '', '', '', now() - hours * interval '1 hour' FROM unnest('{3, 2, 1}'::int[]) AS hours;
		INSERT INTO docmesh_dead_letter (state, kafka_offset, created_at, biz_type, stage, class, code, message, attempts, topic, kafka_partition, record, digest)
		SELECT state, hours, now() - hours * interval '1 hour', '', '', '', '', '', 1, '', 0, '', ''
		FROM (VALUES ('open', 5), ('open', 4), ('discarded', 1), ('resolved', 0)) AS l (state, hours)`)
	backlog, err = db.Store.Backlog(t.Context())
	require.NoError(t, err)
	for _, age := range []*time.Duration{&backlog.Overdue, &backlog.OldestTask, &backlog.OldestOutbox, &backlog.NewestLetter} {
		*age = age.Round(time.Hour)
	}
	assert.Equal(t, store.Backlog{
		Retries: 1, Restarts: 2, Overdue: 2 * time.Hour, OldestTask: 7 * time.Hour,
		Outbox: 3, OldestOutbox: 3 * time.Hour, OpenLetters: 2, NewestLetter: 4 * time.Hour,
	}, backlog)
}
