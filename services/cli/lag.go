package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/diagnosis"
	"github.com/docmesh/docmesh/services/settings"
	"github.com/docmesh/docmesh/services/survey"
)

func (a *app) lag() *cobra.Command {
	command := &cobra.Command{
		Use:   "lag [STAGE...]",
		Short: "Show how far each stage is behind, and when it will have caught up",
		Long: `Show each group's offsets and lag, its trend, and the time to drain it at the present rates.
It asks Kafka alone, with the settings of ` + "`docmesh serve`" + `, so no service has to be up.`,
		Example: `  docmesh lag
  docmesh lag ocr --window 1m
  docmesh lag --json | jq -s 'map(.lag) | add'`,
		Args: cobra.OnlyValidArgs,
	}
	for _, stage := range broker.DefaultConfig().Route().InOrder() {
		command.ValidArgs = append(command.ValidArgs, stage.Stage)
	}
	window := windowFlag(command, 5*time.Second)
	all := command.Flags().Bool("all", false, "also list the partitions that have no lag, as --json does")
	command.RunE = a.withSettings(func(ctx context.Context, loaded settings.Settings, names []string) error {
		if *window <= 0 {
			return misuse("--window must be above 0")
		}
		kafka, err := broker.Open(loaded.Kafka)
		if err != nil {
			return err
		}
		defer kafka.Close()
		stages := slices.DeleteFunc(loaded.Kafka.Route().InOrder(), func(stage broker.Subscription) bool {
			return len(names) > 0 && !slices.Contains(names, stage.Stage)
		})
		flows, errs := make([][]diagnosis.Flow, len(stages)), make([]error, len(stages))
		var watching sync.WaitGroup
		for i, stage := range stages {
			watching.Go(func() { flows[i], errs[i] = survey.Flows(ctx, kafka, stage, *window, loaded.Probe.Timeout) })
		}
		watching.Wait()
		if !slices.Contains(errs, nil) {
			return errs[0] // They share their cause.
		}

		err = errors.Join(errs...)
		table := newGrid("Group", "Topic", "Partition", "Committed", "End", "Lag", "In/s", "Out/s", "Trend", "Drains in")
		for i, stage := range stages {
			if a.json {
				err = errors.Join(err, a.printFlows(stage, flows[i]))
			} else {
				addFlows(table, stage, flows[i], *all)
			}
		}
		return errors.Join(err, table.print(a.out))
	})
	return command
}

func windowFlag(command *cobra.Command, standard time.Duration) *time.Duration {
	return command.Flags().Duration("window", standard, "`time` between the two looks that give the rates; slow stages need more")
}

// commitOf is nil for a partition in which the group has no commit.
func commitOf(flow diagnosis.Flow) *int64 {
	if flow.After.Committed < 0 {
		return nil
	}
	return &flow.After.Committed
}

func (a *app) printFlows(stage broker.Subscription, flows []diagnosis.Flow) error {
	type line struct {
		Stage     string `json:"stage"`
		Group     string `json:"group"`
		Topic     string `json:"topic"`
		Partition int32  `json:"partition"`
		Oldest    int64  `json:"oldest"`
		Committed *int64 `json:"committed"`
		End       int64  `json:"end"`
		diagnosis.Pace
	}
	for _, flow := range flows {
		err := a.printJSON(line{stage.Stage, stage.Group, flow.Topic, flow.Number, flow.After.Oldest, commitOf(flow), flow.After.End, diagnosis.PaceOf(flow)})
		if err != nil {
			return err
		}
	}
	return nil
}

// addFlows adds a row for each topic as a whole, and under it one for each partition.
func addFlows(table *grid, stage broker.Subscription, flows []diagnosis.Flow, all bool) {
	add := func(topic, partition, committed, end string, pace diagnosis.Pace) {
		table.add(stage.Group, topic, partition, committed, end, pace.Lag, perSecond(pace.In), perSecond(pace.Out), string(pace.Trend), drainTime(pace))
	}
	for _, topic := range stage.Topics {
		own := diagnosis.OfTopic(flows, topic)
		if len(own) > 0 {
			add(topic, fmt.Sprint("all ", len(own)), "", "", diagnosis.PaceOf(own...))
		}
		for _, flow := range own {
			committed := "none"
			if offset := commitOf(flow); offset != nil {
				committed = fmt.Sprint(*offset)
			}
			if all || flow.After.Lag() > 0 {
				add(topic, fmt.Sprint(flow.Number), committed, fmt.Sprint(flow.After.End), diagnosis.PaceOf(flow))
			}
		}
	}
}

func perSecond(rate float64) string { return fmt.Sprintf("%.1f", rate) }

func drainTime(pace diagnosis.Pace) string {
	if pace.DrainSeconds == nil {
		return "not at this rate"
	}
	return cmp.Or(seconds(*pace.DrainSeconds), "-")
}

// seconds spells a time for a table. It is "" for none.
func seconds(amount float64) string {
	if amount == 0 {
		return ""
	}
	const longest = math.MaxInt64 / 2
	return diagnosis.Rounded(time.Duration(min(amount*float64(time.Second), longest))).String()
}
