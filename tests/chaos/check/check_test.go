package check

import (
	"fmt"
	"go/build"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// run is a faultless run of twenty tasks. The first three share a key, and the last is a bad file.
type run struct {
	Ledger
	Evidence
}

const bad = 19

func faultless() *run {
	junk := Position{"doc-task", 2, 7}
	r := &run{
		Ledger{
			Refused: []Refused{{Position: junk, Key: []byte("key"), Value: []byte("junk"), Code: "invalid_task"}},
			Strikes: []Strike{{"kill ocr", 3}}, Scans: 2,
		},
		Evidence{
			Letters: []Letter{
				{Position: junk, Code: "invalid_task", State: "open", Record: []byte("..key..junk..")},
				{Position: Position{"doc-fetched", 0, 1}, TaskID: "task-19", Code: "corrupt", State: "open"},
				{Position: Position{"doc-fetched", 0, 2}, TaskID: "task-19", Code: "corrupt", State: "superseded"},
			},
			Backlog: Backlog{Lag: map[string]int64{}},
		},
	}
	for stage := range topicsOf {
		r.Lag[stage] = 0
	}
	for i := range bad + 1 {
		id := fmt.Sprintf("task-%02d", i)
		task := Task{ID: id, Status: "SUCCESS", Pages: []Page{{1, "text", id}, {2, "ocr", "more"}}}
		outcome := Outcome{TaskID: id, Run: 1, Key: id}
		switch {
		case i < 3:
			task.OrderKey, outcome.Key = "hot", "hot"
		case i == bad:
			task.Status, task.Code, task.Pages = "FAILED", "corrupt", nil
		}
		outcome.Status, outcome.Error.Code = task.Status, task.Code
		r.Tasks, r.Outcomes = append(r.Tasks, task), append(r.Outcomes, outcome)
		r.Rows = append(r.Rows, Row{
			ID: id, Status: task.Status, Code: task.Code, FinishedAt: new(time.Unix(int64(i), 0)), Pages: slices.Clone(task.Pages), Endings: 1,
		})
	}
	r.Rows[0].OCRJobs, r.Rows[1].OCRJobs, r.Rows[2].Retries = 1, 2, 1
	// An event may be repeated, even behind later ones of its key.
	r.Outcomes = append(r.Outcomes, r.Outcomes[0])
	return r
}

func TestAFaultlessRunPasses(t *testing.T) {
	r := faultless()
	assert.Empty(t, Judge(r.Ledger, r.Evidence))
}

func TestEachCheckCanFail(t *testing.T) {
	for guarantee, doctorings := range map[Guarantee]map[string]func(*run){
		NoneLost: {
			"a task is stuck":   func(r *run) { r.Rows[5].FinishedAt = nil },
			"a task has no row": func(r *run) { r.Rows = slices.Delete(r.Rows, 5, 6) },
		},
		RightEnding: {
			"a task has two rows":         func(r *run) { r.Rows = append(r.Rows, r.Rows[5]) },
			"a refused message has a row": func(r *run) { r.Rows = append(r.Rows, Row{ID: "refused"}) },
			"a task ended twice":          func(r *run) { r.Rows[5].Endings = 2 },
			"the status is wrong":         func(r *run) { r.Rows[5].Status = "CANCELLED" },
			"the code is wrong":           func(r *run) { r.Rows[bad].Code = "timeout" },
		},
		SameText: {
			"a page is missing":     func(r *run) { r.Rows[5].Pages = r.Rows[5].Pages[:1] },
			"a page is another's":   func(r *run) { r.Rows[5].Pages[0] = r.Rows[6].Pages[0] },
			"a failed task has one": func(r *run) { r.Rows[bad].Pages = r.Rows[6].Pages },
		},
		NoneBlamed: {
			"a good document has a letter": func(r *run) { r.Letters[2].TaskID = "task-05" },
			"a valid message was refused":  func(r *run) { r.Letters[2].TaskID = "" },
		},
		BadArchived: {
			"a bad file has no letter":        func(r *run) { r.Letters = r.Letters[:1] },
			"a bad file has two open letters": func(r *run) { r.Letters[2].State = "open" },
			"a bad file has the wrong code":   func(r *run) { r.Letters[1].Code = "crashed" },
			"a message has no letter":         func(r *run) { r.Letters = r.Letters[1:] },
			"a message has two letters":       func(r *run) { r.Letters = append(r.Letters, r.Letters[0]) },
			"a message has the wrong code":    func(r *run) { r.Letters[0].Code = "conflict" },
			"a message was cut short":         func(r *run) { r.Letters[0].Record = []byte("..key..ju") },
			"a message lost its key":          func(r *run) { r.Letters[0].Record = []byte("..junk..") },
		},
		Announced: {
			"an event is missing":         func(r *run) { r.Outcomes = slices.Delete(r.Outcomes, 5, 6) },
			"a repeat has another status": func(r *run) { r.Outcomes[bad+1].Status = "FAILED" },
			"an event has another code":   func(r *run) { r.Outcomes[bad].Error.Code = "empty" },
			"an event has another run":    func(r *run) { r.Outcomes[5].Run = 2 },
			"an event has another key":    func(r *run) { r.Outcomes[1].Key = "task-01" },
			"an event names no task":      func(r *run) { r.Outcomes[bad+1].TaskID = "refused" },
		},
		InOrder: {
			"events are swapped":            func(r *run) { r.Outcomes[1], r.Outcomes[2] = r.Outcomes[2], r.Outcomes[1] },
			"only a repeat is there":        func(r *run) { r.Outcomes = r.Outcomes[1:] },
			"a key spans partitions":        func(r *run) { r.Outcomes[2].Partition = 1 },
			"finished_at ties":              func(r *run) { r.Rows[2].FinishedAt = r.Rows[1].FinishedAt },
			"a task passes a stuck one":     func(r *run) { r.Rows[1].FinishedAt = nil },
			"an event passes a missing one": func(r *run) { r.Outcomes = slices.Delete(r.Outcomes, 1, 2) },
		},
		Drained: {
			"a stage lags":         func(r *run) { r.Lag["writer"] = 1 },
			"a stage was not read": func(r *run) { delete(r.Lag, "ocr") },
			"a part is left":       func(r *run) { r.Parts = 1 },
			"an outcome is left":   func(r *run) { r.Outbox = 1 },
			"a retry is left":      func(r *run) { r.Retries = 1 },
		},
		NoneResent: {
			"a task was recovered": func(r *run) { r.Rows[5].Recoveries = 1 },
		},
		FaultsStruck: {
			"a replica was idle": func(r *run) { r.Strikes[0].InFlight = 0 },
			"there was no fault": func(r *run) { r.Strikes = nil },
		},
		Demanding: {
			"texts lack their ids": func(r *run) { r.Rows[5].Pages, r.Rows[6].Pages = nil, nil },
			"too few scans":        func(r *run) { r.Rows[0].OCRJobs = 0 },
			"no scan is in parts":  func(r *run) { r.Rows[1].OCRJobs = 1 },
			"nothing was retried":  func(r *run) { r.Rows[2].Retries = 0 },
		},
	} {
		for name, doctor := range doctorings {
			t.Run(name, func(t *testing.T) {
				r := faultless()
				doctor(r)
				assert.Contains(t, slices.Collect(maps.Keys(Judge(r.Ledger, r.Evidence))), guarantee)
			})
		}
	}
}

func TestTheCheckerImportsNothingOfTheProduct(t *testing.T) {
	checker, err := build.ImportDir(".", 0)
	require.NoError(t, err)
	require.NotEmpty(t, checker.Imports)
	for _, path := range checker.Imports {
		assert.NotContains(t, path, "docmesh")
	}
}
