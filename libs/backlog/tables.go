package backlog

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
)

var (
	retries      = describe("docmesh_retry_depth", "Messages in the retry table: after a failure, or to restart a task.", "kind")
	overdue      = describe("docmesh_retry_overdue_seconds", "How long the first message in the retry table has been due.")
	oldestTask   = describe("docmesh_oldest_task_age_seconds", "Time since the oldest running task with no retry waiting was last sent.")
	outbox       = describe("docmesh_outbox_depth", "Outcomes that wait to be published.")
	oldestOutbox = describe("docmesh_outbox_oldest_age_seconds", "Age of the oldest of them.")
	openLetters  = describe("docmesh_dead_letters_open", "Dead letters that wait for an operator.")
	newestLetter = describe("docmesh_dead_letter_newest_age_seconds", "Age of the newest of them.")

	tableGauges = []*prometheus.Desc{retries, overdue, oldestTask, outbox, oldestOutbox, openLetters, newestLetter}
)

func (c *collector) readTables(ctx context.Context, found *survey) error {
	waiting, err := c.store.Backlog(ctx)
	if err != nil {
		return err
	}
	found.add(retries, float64(waiting.Retries), "failure")
	found.add(retries, float64(waiting.Restarts), "restart")
	found.add(overdue, waiting.Overdue.Seconds())
	found.add(oldestTask, waiting.OldestTask.Seconds())
	found.add(outbox, float64(waiting.Outbox))
	found.add(oldestOutbox, waiting.OldestOutbox.Seconds())
	found.add(openLetters, float64(waiting.OpenLetters))
	found.add(newestLetter, waiting.NewestLetter.Seconds())
	return nil
}
