package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/docmesh/docmesh/libs/diagnosis"
	"github.com/docmesh/docmesh/services/settings"
	"github.com/docmesh/docmesh/services/survey"
)

func (a *app) doctor() *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the servers and topics, explain a backlog, and say what to do",
		Long: `Check the servers and the topics' settings, then look for the cause of a backlog, and say what to do.
It asks the servers themselves, with the settings of ` + "`docmesh serve`" + `, and carries on without those that are down.
The exit status is 1 if it finds anything.`,
		Example: `  docmesh doctor
  docmesh doctor --patience 30m --window 1m
  docmesh doctor --json | jq -r '.findings[].action'`,
		Args: cobra.NoArgs,
	}
	var limits diagnosis.Limits
	window := windowFlag(command, 10*time.Second)
	command.Flags().DurationVar(&limits.Patience, "patience", 5*time.Minute, "longest `time` that work may wait, or one message take")
	command.Flags().DurationVar(&limits.Slow, "slow", time.Second, "longest `time` that a server may take over a request")
	command.RunE = a.withSettings(func(ctx context.Context, loaded settings.Settings, _ []string) error {
		if min(*window, limits.Patience, limits.Slow) <= 0 {
			return misuse("--window, --patience and --slow must be above 0")
		}
		a.note("Watching the pipeline for %s.", *window)
		evidence, gaps := survey.Gather(ctx, loaded, *window)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		report := diagnosis.Diagnose(evidence, limits)
		if err := a.printDiagnosis(report, summarise(evidence.Stages), gaps); err != nil || len(report.Findings) == 0 {
			return err
		}
		return errReported
	})
	return command
}

// stageSummary is a stage at a glance. Replicas is nil if Kafka did not tell.
type stageSummary struct {
	Stage      string `json:"stage"`
	Replicas   *int   `json:"replicas"`
	Partitions int    `json:"partitions"`
	diagnosis.Pace
	SlowestStep string  `json:"slowestStep,omitempty"`
	StepSeconds float64 `json:"slowestStepSeconds,omitempty"`
}

func summarise(stages []diagnosis.Stage) []stageSummary {
	summaries := []stageSummary{}
	for _, stage := range stages {
		if stage.Flows == nil {
			continue
		}
		step, effort, _ := stage.SlowestStep()
		summary := stageSummary{
			Stage: stage.Stage, Partitions: stage.Partitions(), Pace: diagnosis.PaceOf(stage.Flows...),
			SlowestStep: string(step), StepSeconds: effort.Mean().Seconds(),
		}
		if stage.Members != nil {
			summary.Replicas = &stage.Members.Count
		}
		summaries = append(summaries, summary)
	}
	return summaries
}

func (a *app) printDiagnosis(report diagnosis.Report, stages []stageSummary, gaps []string) error {
	if a.json {
		return a.printJSON(struct {
			diagnosis.Report
			Stages []stageSummary `json:"stages"`
			Gaps   []string       `json:"gaps"`
		}{report, stages, append([]string{}, gaps...)})
	}
	overview := newGrid("Stage", "Replicas", "Partitions", "Lag", "Trend", "Drains in", "Slowest step")
	for _, stage := range stages {
		replicas := "?"
		if stage.Replicas != nil {
			replicas = fmt.Sprint(*stage.Replicas)
		}
		overview.add(stage.Stage, replicas, stage.Partitions, stage.Lag, string(stage.Trend), drainTime(stage.Pace),
			strings.TrimSpace(stage.SlowestStep+" "+seconds(stage.StepSeconds)))
	}

	checks := newGrid("Check", "Verdict", "Finding")
	var actions []string
	for _, check := range report.Checks {
		if check.Verdict != diagnosis.Found {
			checks.add(check.Title, string(check.Verdict), "")
		}
		for _, finding := range report.Findings {
			if finding.Check != check.Name {
				continue
			}
			if !slices.Contains(actions, finding.Action) {
				actions = append(actions, finding.Action)
			}
			checks.add(check.Title, fmt.Sprint("see ", slices.Index(actions, finding.Action)+1), finding.Problem)
		}
	}

	var ending []string
	for _, gap := range gaps {
		ending = append(ending, "Could not check: "+oneLine(gap))
	}
	if len(actions) == 0 {
		ending = append(ending, "Found nothing to do.")
	} else {
		ending = append(ending, "What to do:")
	}
	for i, action := range actions {
		ending = append(ending, fmt.Sprintf("%2d. %s", i+1, action))
	}
	return errors.Join(overview.print(a.out), checks.print(a.out), a.say("%s", strings.Join(ending, "\n")))
}
