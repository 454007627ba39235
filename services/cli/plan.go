package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/spf13/cobra"

	"github.com/docmesh/docmesh/libs/reader"
	"github.com/docmesh/docmesh/libs/sizing"
	"github.com/docmesh/docmesh/services/settings"
	"github.com/docmesh/docmesh/services/survey"
)

const megabyte = 1e6

func (a *app) plan() *cobra.Command {
	command := &cobra.Command{
		Use:   "plan --rate N (PATH... | --live | --time DURATION)",
		Short: "Work out the workers, replicas, partitions and bandwidth for a peak rate",
		Long: `Work out the workers, replicas, partitions and store bandwidth for a peak rate.
The times come from sample files, read here with no servers; or from the last five minutes
of the running pipeline; or from you. Measure on the kind of machine that will do the work.`,
		Example: `  docmesh plan --rate 6000 --biz-type invoice samples/
  docmesh plan --rate 6000 --live --processors 8 --burst 50000
  docmesh plan --rate 6000 --time 2s --megabytes 5`,
	}
	var (
		demand sizing.Demand
		flags  = command.Flags()
	)
	flags.Float64Var(&demand.PerHour, "rate", 0, "`documents` an hour at the peak")
	flags.Float64Var(&demand.Headroom, "headroom", 2, "`factor` by which capacity exceeds the peak")
	flags.IntVar(&demand.Processors, "processors", 0, "`number` of processors that one replica has (default reader.workers)")
	flags.IntVar(&demand.Burst, "burst", 0, "also tell how long this many `documents` take if they arrive at once")
	live := flags.Bool("live", false, "take the times from the running pipeline")
	given := flags.Duration("time", 0, "take this as the `time` of one document")
	megabytes := flags.Float64("megabytes", 0, "take this as the average file's `size`")
	most := flags.Int("sample", 500, "read at most this many of the `files`, picked at random")
	bizType := bizTypeFlag(command)

	command.RunE = a.withSettings(func(ctx context.Context, loaded settings.Settings, paths []string) (err error) {
		// The upper bounds keep the arithmetic in range. Written this way, the tests refuse NaN too.
		within := func(value, least, most float64) bool { return value >= least && value <= most }
		switch timed := flags.Changed("time"); {
		case demand.PerHour == 0 || !within(demand.PerHour, 0, 1e9):
			return misuse("--rate is required: the documents an hour at the peak, up to a billion")
		case !within(demand.Headroom, 1, 100):
			return misuse("--headroom is a factor from 1 to 100")
		case demand.Processors < 0 || demand.Burst < 0 || *most < 1 || !within(*megabytes, 0, 1e6) || timed && *given <= 0:
			return misuse("--processors, --burst, --sample, --megabytes and --time must be above 0")
		case len(paths) > 0 && (*live || timed) || *live && timed || len(paths) == 0 && !*live && !timed:
			return misuse("name one source of times: sample files, --live or --time")
		}
		demand.Processors = cmp.Or(demand.Processors, loaded.Reader.Workers)
		profile := sizing.Profile{Source: "given", Costs: []sizing.Cost{{Stage: "all", Time: *given, Computing: *given}}}
		if *live {
			profile, err = survey.Live(ctx, loaded)
		} else if len(paths) > 0 {
			profile, err = a.measure(ctx, loaded, paths, *most, *bizType)
		}
		if err != nil {
			return err
		}
		profile.Bytes = cmp.Or(*megabytes*megabyte, profile.Bytes)
		return a.printPlan(sizing.For(demand, profile), loaded.Kafka.Partitions)
	})
	return command
}

func (a *app) measure(ctx context.Context, loaded settings.Settings, paths []string, most int, bizType string) (sizing.Profile, error) {
	inputs, err := a.listFiles(paths)
	if err != nil {
		return sizing.Profile{}, err
	}
	var files []reader.Input
	for _, file := range inputs {
		if file.failure != nil {
			return sizing.Profile{}, errors.New(file.failure.Message)
		}
		files = append(files, reader.Input{Path: file.path, Name: file.name})
	}
	// The same folder gives the same sample.
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	files = files[:min(len(files), most)]
	bar := a.newProgress("Timing", "files", int64(len(files)))
	defer bar.close()
	return survey.Sample{Files: files, BizType: bizType, Done: func(failed bool) {
		if failed {
			bar.advance(1, 1)
		} else {
			bar.advance(1, 0)
		}
	}}.Profile(ctx, loaded)
}

func (a *app) printPlan(plan sizing.Plan, partitionsSet int) error {
	if a.json {
		return a.printJSON(plan)
	}
	stages := newGrid("Stage", "Per document", "Per page", "Busy at the peak", "Workers", "Replicas")
	for _, stage := range plan.Stages {
		stages.add(stage.Stage, seconds(stage.PerDocument), seconds(stage.PerPage), fmt.Sprintf("%.2f", stage.Busy), stage.Workers, stage.Replicas)
	}
	facts := newGrid()
	facts.fact("Peak", fmt.Sprintf("%.10g documents an hour, with %g-fold headroom", plan.PerHour, plan.Headroom))
	if plan.Documents > 0 {
		facts.fact("Measured", fmt.Sprintf("%s (%s), on average of %.1f pages, %.1f of them for OCR, and %.2f MB",
			plural(plan.Documents, "document"), plan.Source, plan.Pages, plan.OCRPages, plan.Bytes/megabyte))
	}
	facts.fact("Workers", fmt.Sprintf("%d, on replicas of %s", plan.Workers, plural(plan.Processors, "processor")))
	partitions := fmt.Sprintf("%d for each topic, which lets the replicas double", plan.Partitions)
	if plan.Partitions > partitionsSet {
		partitions += fmt.Sprintf("; raise kafka.partitions from %d before the first migrate", partitionsSet)
	}
	facts.fact("Partitions", partitions)
	bandwidth := "unknown without --megabytes"
	if plan.Bytes > 0 {
		bandwidth = fmt.Sprintf("%.2f MB/s of reads", plan.StoreBytes/megabyte)
	}
	facts.fact("Object store", bandwidth)
	if burst := plan.Burst; burst != nil {
		facts.fact("Burst", fmt.Sprintf("%s take %s on these replicas, or %s on one machine of that size",
			plural(burst.Documents, "document"), seconds(burst.Seconds), seconds(burst.OneMachineSeconds)))
	}
	return errors.Join(stages.print(a.out), facts.print(a.out))
}
