// Package diagnosis reasons from evidence about a pipeline to what is wrong with it. It does no I/O.
package diagnosis

import (
	"slices"
)

// Finding is one thing that is wrong, and what to do about it.
type Finding struct {
	Check   string `json:"check"`
	Stage   string `json:"stage,omitempty"`
	TaskID  string `json:"taskId,omitempty"`
	Problem string `json:"problem"`
	Action  string `json:"action"`
}

// Verdict is the outcome of a check.
type Verdict string

// A check is Unknown if it found nothing and lacked some of its evidence.
const (
	OK      Verdict = "ok"
	Found   Verdict = "found"
	Unknown Verdict = "unknown"
)

// Check is one thing that was looked for.
type Check struct {
	Name    string  `json:"check"`
	Title   string  `json:"-"`
	Verdict Verdict `json:"verdict"`
}

// Report has the findings in the order of the checks: a cause comes before its symptoms.
type Report struct {
	Checks   []Check   `json:"checks"`
	Findings []Finding `json:"findings"`
}

// examination is the evidence and what has been made of it so far.
type examination struct {
	Evidence
	Limits
	check    string
	findings []Finding
	// explained has the stages whose backlog has a cause that more capacity would not cure.
	explained map[string]bool
}

func (e *examination) find(finding Finding) {
	finding.Check = e.check
	e.findings = append(e.findings, finding)
}

// explain adds the cause of a stage's backlog.
func (e *examination) explain(stage Stage, finding Finding) {
	finding.Stage, e.explained[stage.Stage] = stage.Stage, true
	e.find(finding)
}

// Diagnose runs every check.
func Diagnose(evidence Evidence, limits Limits) Report {
	e := &examination{Evidence: evidence, Limits: limits, findings: []Finding{}, explained: map[string]bool{}}
	every := func(has func(Stage) bool) bool {
		return len(e.Stages) > 0 && !slices.ContainsFunc(e.Stages, func(stage Stage) bool { return !has(stage) })
	}
	var (
		groups  = every(func(stage Stage) bool { return stage.Flows != nil && stage.Members != nil })
		records = every(func(stage Stage) bool { return stage.Waiting != nil })
		reports = every(func(stage Stage) bool { return stage.Activity != nil })
		tables  = e.Trouble != nil && e.Backlog != nil
	)
	var report Report
	for _, check := range []struct {
		name, title string
		informed    bool
		run         []func()
	}{
		{"dependencies", "Dependencies", true, []func(){e.dependencies}},
		{"topics", "Topic settings", e.TopicSettings != nil, []func(){e.topics, e.retention}},
		{"stuck", "Stuck offset or task", groups && records && reports && tables, []func(){e.stuckOffsets, e.stuckRows}},
		{"bad_data", "Bad data", tables, []func(){e.badData}},
		{"slow_dependency", "Slow dependency", tables && reports, []func(){e.slowServers, e.transientFailures}},
		{"commits", "Commits", groups && reports, []func(){e.commits}},
		{"replay_loop", "Replay loops", tables && reports, []func(){e.loops, e.repeats}},
		{"consumers", "Consumers", groups, []func(){e.consumers}},
		{"hot_partition", "Hot partition", groups && records, []func(){e.hotPartitions}},
		{"order_key", "Blocked order key", tables, []func(){e.blockers}},
		{"slowest_step", "Slowest step", groups && records, []func(){e.slowestStep}},
	} {
		before, verdict := len(e.findings), OK
		e.check = check.name
		for _, run := range check.run {
			run()
		}
		if len(e.findings) > before {
			verdict = Found
		} else if !check.informed {
			verdict = Unknown
		}
		report.Checks = append(report.Checks, Check{check.name, check.title, verdict})
	}
	report.Findings = e.findings
	return report
}
