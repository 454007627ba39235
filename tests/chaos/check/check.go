package check

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Guarantee names one thing that a run must show.
type Guarantee string

// The guarantees.
const (
	NoneLost     Guarantee = "every accepted task is final"
	RightEnding  Guarantee = "each task ended once, with the right status"
	SameText     Guarantee = "each good document has the calm run's text"
	NoneBlamed   Guarantee = "no good document or message is dead-lettered"
	BadArchived  Guarantee = "every bad document and message is archived with the right code"
	Announced    Guarantee = "every task has an outcome that agrees with the table"
	InOrder      Guarantee = "the tasks of each key end in order"
	Drained      Guarantee = "lag is zero, and no part, outcome or retry is left"
	NoneResent   Guarantee = "recovery sent no task again"
	FaultsStruck Guarantee = "each fault struck with work in flight"
	Demanding    Guarantee = "the run had distinct texts, retries and real OCR, some of it in parts"
)

// Findings lists the ways in which each guarantee was broken. It is empty for a run that passed.
type Findings map[Guarantee][]string

// String shows the first few findings of each guarantee.
func (f Findings) String() string {
	const shown = 5
	var report strings.Builder
	for _, guarantee := range slices.Sorted(maps.Keys(f)) {
		found := f[guarantee]
		fmt.Fprintf(&report, "broken: %s (%d)\n  %s\n", guarantee, len(found), strings.Join(found[:min(shown, len(found))], "\n  "))
	}
	return report.String()
}

type judge struct {
	ledger   Ledger
	evidence Evidence
	tasks    map[string]Task
	rows     map[string]Row
	findings Findings
}

// Judge holds the evidence against the ledger.
func Judge(ledger Ledger, evidence Evidence) Findings {
	j := judge{ledger: ledger, evidence: evidence, tasks: map[string]Task{}, rows: map[string]Row{}, findings: Findings{}}
	for _, task := range ledger.Tasks {
		j.tasks[task.ID] = task
	}
	for _, row := range evidence.Rows {
		_, twice := j.rows[row.ID]
		j.expect(RightEnding, !twice, "task %s has several rows", row.ID)
		j.expect(RightEnding, j.tasks[row.ID].ID != "", "task %s has a row, but was never accepted", row.ID)
		j.rows[row.ID] = row
	}
	j.endings()
	j.letters()
	j.order(j.outcomes())
	j.backlog()
	j.severity()
	return j.findings
}

func (j judge) expect(guarantee Guarantee, holds bool, otherwise string, args ...any) bool {
	if !holds {
		j.findings[guarantee] = append(j.findings[guarantee], fmt.Sprintf(otherwise, args...))
	}
	return holds
}

func (j judge) endings() {
	for _, task := range j.ledger.Tasks {
		row := j.rows[task.ID]
		j.expect(NoneResent, row.Recoveries == 0, "task %s was sent again %d times", task.ID, row.Recoveries)
		if !j.expect(NoneLost, row.FinishedAt != nil, "task %s is %s", task.ID, cmp.Or(row.Status, "missing")) {
			continue
		}
		j.expect(RightEnding, row.Status == task.Status && row.Code == task.Code,
			"task %s is %s %q, and should be %s %q", task.ID, row.Status, row.Code, task.Status, task.Code)
		j.expect(RightEnding, row.Endings == 1, "task %s ended %d times", task.ID, row.Endings)
		j.expect(SameText, slices.Equal(row.Pages, task.Pages), "task %s has %.200s, and should have %.200s", task.ID, fmt.Sprint(row.Pages), fmt.Sprint(task.Pages))
	}
}

func (j judge) letters() {
	open, refused := map[string]int{}, map[Position][]Letter{}
	for _, letter := range j.evidence.Letters {
		task := j.tasks[letter.TaskID]
		if letter.TaskID == "" {
			refused[letter.Position] = append(refused[letter.Position], letter)
		} else if j.expect(NoneBlamed, task.Status == "FAILED", "task %s was dead-lettered as %s", letter.TaskID, letter.Code) {
			j.expect(BadArchived, letter.Code == task.Code, "task %s was archived as %s, and should be %s", task.ID, letter.Code, task.Code)
			// A message that was delivered twice may die twice, but an operator must have only one letter to deal with.
			if letter.State == "open" {
				open[task.ID]++
			}
		}
	}
	for _, task := range j.ledger.Tasks {
		j.expect(BadArchived, task.Status != "FAILED" || open[task.ID] == 1, "task %s has %d open dead letters", task.ID, open[task.ID])
	}
	for _, message := range j.ledger.Refused {
		letters := refused[message.Position]
		delete(refused, message.Position)
		if j.expect(BadArchived, len(letters) == 1, "the message at %v was archived %d times", message.Position, len(letters)) {
			letter := letters[0]
			j.expect(BadArchived, letter.Code == message.Code, "the message at %v was archived as %s, and should be %s", message.Position, letter.Code, message.Code)
			j.expect(BadArchived, bytes.Contains(letter.Record, message.Key) && bytes.Contains(letter.Record, message.Value),
				"the message at %v was not archived whole", message.Position)
		}
	}
	for position, letters := range refused {
		j.expect(NoneBlamed, false, "the valid message at %v was refused as %s", position, letters[0].Code)
	}
}

// outcomes checks every event, repeats included, and returns where each task first appears: what a consumer keeps.
func (j judge) outcomes() (firsts map[string]int) {
	firsts = map[string]int{}
	for i, outcome := range slices.Backward(j.evidence.Outcomes) {
		firsts[outcome.TaskID] = i
		row, key := j.rows[outcome.TaskID], cmp.Or(j.tasks[outcome.TaskID].OrderKey, outcome.TaskID)
		j.expect(Announced, outcome.Run == 1 && outcome.Status == row.Status && outcome.Error.Code == row.Code,
			"task %s is %s %q, but an event says run %d is %s %q", outcome.TaskID, row.Status, row.Code, outcome.Run, outcome.Status, outcome.Error.Code)
		j.expect(Announced, outcome.Key == key, "an event of task %s has the key %q, and should have %q", outcome.TaskID, outcome.Key, key)
	}
	for _, task := range j.ledger.Tasks {
		_, announced := firsts[task.ID]
		j.expect(Announced, announced, "task %s has no event", task.ID)
	}
	return firsts
}

func (j judge) order(firsts map[string]int) {
	latest := map[string]string{}
	for _, task := range j.ledger.Tasks {
		earlier, later := latest[task.OrderKey], task.ID
		latest[task.OrderKey] = later
		if task.OrderKey == "" || earlier == "" {
			continue
		}
		if before, after := j.rows[earlier].FinishedAt, j.rows[later].FinishedAt; after != nil {
			j.expect(InOrder, before != nil && before.Before(*after), "key %s: finished_at of task %s is not after that of %s", task.OrderKey, later, earlier)
		}
		if after, announced := firsts[later]; announced {
			before, announced := firsts[earlier]
			j.expect(InOrder, announced && before < after && j.evidence.Outcomes[before].Partition == j.evidence.Outcomes[after].Partition,
				"key %s: the event of task %s does not follow that of %s", task.OrderKey, later, earlier)
		}
	}
}

func (j judge) backlog() {
	left := j.evidence.Backlog
	for stage := range topicsOf {
		lag, measured := left.Lag[stage]
		j.expect(Drained, measured && lag == 0, "the lag of the %s is %d (measured: %t)", stage, lag, measured)
	}
	j.expect(Drained, left.Parts+left.Outbox+left.Retries == 0, "%d parts, %d outcomes and %d retries are left", left.Parts, left.Outbox, left.Retries)
}

// severity keeps a run from passing by being too gentle.
func (j judge) severity() {
	j.expect(FaultsStruck, len(j.ledger.Strikes) > 0, "there was no fault")
	for _, strike := range j.ledger.Strikes {
		j.expect(FaultsStruck, strike.InFlight > 0, "%q met an idle replica", strike.Name)
	}
	seen := j.evidence.Tally()
	j.expect(Demanding, 10*seen.Named >= 9*len(j.ledger.Tasks), "only %d of %d tasks have their own id in their text", seen.Named, len(j.ledger.Tasks))
	j.expect(Demanding, seen.Scans >= j.ledger.Scans && seen.InParts > 0, "OCR read %d documents of the %d wanted, %d in several parts", seen.Scans, j.ledger.Scans, seen.InParts)
	j.expect(Demanding, seen.Retried > 0, "no task succeeded after a trip through doc-retry")
}

// Tally counts tasks by what happened to them.
type Tally struct {
	// Named tasks have their own id in their text.
	Named int
	// Scans went through OCR, and InParts in more than one job.
	Scans, InParts int
	// Retried tasks succeeded after a trip through doc-retry.
	Retried int
}

// Tally counts the rows.
func (e Evidence) Tally() (tally Tally) {
	count := func(counter *int, counts bool) {
		if counts {
			*counter++
		}
	}
	for _, row := range e.Rows {
		count(&tally.Named, slices.ContainsFunc(row.Pages, func(page Page) bool { return strings.Contains(page.Text, row.ID) }))
		count(&tally.Scans, row.OCRJobs > 0)
		count(&tally.InParts, row.OCRJobs > 1)
		count(&tally.Retried, row.Retries > 0 && row.Status == "SUCCESS")
	}
	return tally
}
