package store

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// verifyGap spaces the commits of verified hashes, so that in a burst each holds many.
const verifyGap = 15 * time.Millisecond

type verification struct {
	Run
	sha256 string
	size   int64
}

// Verify records the hash of a run's file, unless one is recorded already, and returns the one that stands.
// It returns "" if the run may no longer write.
func (s *Store) Verify(ctx context.Context, run Run, sha256 string, size int64) (string, error) {
	own := verification{run, sha256, size}
	if hash := s.verifications.Do(ctx, own); hash != "" {
		return hash, nil
	}
	// Only a try of its own tells a locked task or a failure from a run that has ended.
	hashes, err := s.verify(ctx, []verification{own}, "")
	return cmp.Or(hashes...), describe("record the verified hash", err)
}

// verifyTogether passes over locked tasks, so that none holds up its neighbours.
func (s *Store) verifyTogether(ctx context.Context, batch []verification) []string {
	hashes, _ := s.verify(ctx, batch, "SKIP LOCKED") // Each caller finds out for itself.
	return hashes
}

func (s *Store) verify(ctx context.Context, batch []verification, ifLocked string) ([]string, error) {
	type row struct {
		Run
		SHA256 string
	}
	rows, err := collect(ctx, s.pool, pgx.RowToStructByPos[row], `
		WITH verified AS (
			UPDATE docmesh_task t SET file_sha256 = coalesce(file_sha256, v.sha256), updated_at = now()
			FROM unnest($1::text[], $2::int[], $3::text[], $4::text[]) AS v (task_id, run, sha256, detail)
			WHERE t.task_id = ANY(ARRAY(SELECT task_id FROM docmesh_task WHERE task_id = ANY($1) FOR UPDATE `+ifLocked+`))
				AND t.task_id = v.task_id AND t.run = v.run AND running
			RETURNING t.task_id, t.run, file_sha256, detail
		), noted AS (
			INSERT INTO docmesh_event (task_id, run, actor, kind, detail) SELECT task_id, run, 'fetcher', 'fetched', detail FROM verified
		)
		SELECT task_id, run, file_sha256 FROM verified`,
		column(batch, func(v verification) string { return v.TaskID }), column(batch, func(v verification) int32 { return v.Number }),
		column(batch, func(v verification) string { return v.sha256 }),
		column(batch, func(v verification) string { return fmt.Sprintf("%d bytes", v.size) }))
	if err != nil {
		return nil, err
	}
	standing := make(map[Run]string, len(rows))
	for _, r := range rows {
		standing[r.Run] = r.SHA256
	}
	return column(batch, func(v verification) string { return standing[v.Run] }), nil
}
