package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
	"github.com/docmesh/docmesh/services/gateway"
)

const reprocessed = "started again"

var errNothingChosen = misuse("nothing is chosen: give a condition such as --batch, or --all")

func allFlag(command *cobra.Command, all *bool) {
	command.Flags().BoolVar(all, "all", false, "everything, when there is no other condition")
}

func dryRunFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("dry-run", false, "tell what would be done, and do nothing")
}

func rateFlag(command *cobra.Command) *float64 {
	return command.Flags().Float64("rate", gateway.UsualRate, "how many to start each second; 0 starts all at once")
}

// operation is an operator's request, which the gateway works through a page at a time.
type operation struct {
	// verb is the past participle of what is done to each noun.
	verb, noun string
	dryRun     bool
	// foresees is set if the gateway tells how each result would change.
	foresees bool
	// named are the ids that the user gave. It is a failure if one of them is not dealt with.
	named []string
	page  func(token string) (changes []*docmeshv1.TaskChange, next string, err error)
}

func (c *client) carryOut(op operation) error {
	if op.dryRun {
		op.verb = "would be " + op.verb
	}
	var (
		done, listed, changing int
		skipped                = map[string]int{}
		unanswered             = slices.Clone(op.named)
		// What a dry run foresees goes first, since a long table is cut.
		foreseen, plain = newGrid("Letter", "Task", "Outcome"), newGrid()
	)
	err := eachPage(func(token string) (string, error) {
		changes, next, err := op.page(token)
		for _, change := range changes {
			id, letter := change.GetTaskId(), ""
			if change.GetDeadLetterId() != 0 {
				letter = fmt.Sprint(change.GetDeadLetterId())
			}
			unanswered = slices.DeleteFunc(unanswered, func(named string) bool { return named == cmp.Or(letter, id) })
			rows, outcome := plain, op.verb
			if change.GetSkipped() != "" {
				skipped[change.GetSkipped()]++
				outcome = "skipped: " + change.GetSkipped()
			} else if done++; foresight(change) != "" {
				rows, outcome = foreseen, foresight(change)
				changing++
			}
			if listed++; c.json || len(rows.rows) < tableRows {
				err = cmp.Or(err, c.printItem(change, rows, letter, id, outcome))
			}
		}
		return next, err
	})
	if err != nil && listed == 0 {
		return err
	}
	foreseen.rows = append(foreseen.rows, plain.rows...)[:min(len(foreseen.rows)+len(plain.rows), tableRows)]
	err = cmp.Or(err, foreseen.print(c.out))
	if !c.json && listed > tableRows {
		c.note("The table shows %d of %d; --json lists all.", tableRows, listed)
	}
	c.note("%s %s.", plural(done, op.noun), op.verb)
	if op.foresees {
		c.note("%d would change or be read again; %d would stay the same.", changing, done-changing)
	}
	for _, reason := range slices.Sorted(maps.Keys(skipped)) {
		c.note("%d skipped: %s.", skipped[reason], reason)
	}
	if err == nil && len(unanswered) > 0 {
		return fmt.Errorf("no %s matches %s", op.noun, strings.Join(unanswered, ", "))
	}
	if err == nil && len(op.named) > 0 && len(skipped) > 0 {
		return errReported
	}
	return err
}

// foresight is what a dry run of reprocess found out, or "" if nothing would change.
func foresight(change *docmeshv1.TaskChange) string {
	if change.GetReread() != "" {
		return "the file would be read again: " + change.GetReread()
	}
	var differences []string
	for _, d := range change.GetDifferences() {
		differences = append(differences,
			fmt.Sprintf("%s: %s → %s", strings.TrimPrefix(d.GetName(), "fields."), cmp.Or(d.GetBefore(), "(none)"), cmp.Or(d.GetAfter(), "(none)")))
	}
	return strings.Join(differences, "; ")
}

// taskPage sends one page of a request about the tasks that filter chooses.
type taskPage func(ctx context.Context, c *client, filter *docmeshv1.TaskFilter, dryRun bool, token string) ([]*docmeshv1.TaskChange, string, error)

// onTasks gives a command the flags that choose tasks, and its action.
func (a *app) onTasks(command *cobra.Command, verb string, page taskPage) *cobra.Command {
	filter, dryRun := taskFlags(command), dryRunFlag(command)
	allFlag(command, &filter.All)
	command.RunE = a.withClient(func(ctx context.Context, c *client, ids []string) error {
		if filter.TaskIds = ids; proto.Size(filter) == 0 && !command.Flags().Changed("outdated") {
			return errNothingChosen
		}
		return c.carryOut(operation{
			verb: verb, noun: "task", dryRun: *dryRun, foresees: *dryRun && verb == reprocessed, named: ids,
			page: func(token string) ([]*docmeshv1.TaskChange, string, error) {
				return page(ctx, c, filter, *dryRun, token)
			},
		})
	})
	return command
}

func (a *app) cancel() *cobra.Command {
	return a.onTasks(&cobra.Command{
		Use:     "cancel [TASK_ID...]",
		Short:   "Stop tasks, their queued OCR pages included",
		Long:    "Stop tasks, their queued OCR pages included. A task that was being reprocessed keeps its earlier result.",
		Example: "  docmesh cancel TASK_ID\n  docmesh cancel --batch 2024-05",
	}, "cancelled", func(ctx context.Context, c *client, filter *docmeshv1.TaskFilter, dryRun bool, token string) ([]*docmeshv1.TaskChange, string, error) {
		page, err := c.tasks.CancelTasks(ctx, &docmeshv1.CancelTasksRequest{Filter: filter, DryRun: dryRun, PageToken: token})
		return page.GetTasks(), page.GetNextPageToken(), err
	})
}

func (a *app) reprocess() *cobra.Command {
	command := &cobra.Command{
		Use:   "reprocess [TASK_ID...]",
		Short: "Run ended tasks again, after a fix or a change of rules",
		Long: `Run ended tasks again, as bulk work. The text is reused where only the rules have changed,
and a result stays readable until the new one is stored. --dry-run shows the fields that would change.`,
		Example: `  docmesh reprocess --biz-type invoice --outdated --dry-run
  docmesh reprocess --status REJECTED --since 7d
  docmesh reprocess TASK_ID`,
	}
	outdated := command.Flags().Bool("outdated", false, "only results of other parsers, OCR or rules than the present ones")
	rate := rateFlag(command)
	return a.onTasks(command, reprocessed, func(ctx context.Context, c *client, filter *docmeshv1.TaskFilter, dryRun bool, token string) ([]*docmeshv1.TaskChange, string, error) {
		page, err := c.tasks.ReprocessTasks(ctx, &docmeshv1.ReprocessTasksRequest{Filter: filter, DryRun: dryRun, PageToken: token, Outdated: *outdated, Rate: *rate})
		return page.GetTasks(), page.GetNextPageToken(), err
	})
}

func (a *app) delete() *cobra.Command {
	command := &cobra.Command{
		Use:   "delete [TASK_ID...]",
		Short: "Delete tasks with their text, cache entries and uploaded copies",
		Long: `Delete tasks for good, with their text, fields, timelines, dead letters, cache entries and uploaded copies.
Your own objects in the bucket stay. The ids cannot be used again.`,
		Example: "  docmesh delete TASK_ID\n  docmesh delete --batch trial --dry-run\n  docmesh delete --batch trial --yes",
	}
	sure := command.Flags().Bool("yes", false, "confirm a deletion by conditions")
	return a.onTasks(command, "deleted", func(ctx context.Context, c *client, filter *docmeshv1.TaskFilter, dryRun bool, token string) ([]*docmeshv1.TaskChange, string, error) {
		if len(filter.GetTaskIds()) == 0 && !dryRun && !*sure {
			return nil, "", misuse("this cannot be undone: see what matches with --dry-run, then add --yes")
		}
		page, err := c.tasks.DeleteTasks(ctx, &docmeshv1.DeleteTasksRequest{Filter: filter, DryRun: dryRun, PageToken: token})
		return page.GetTasks(), page.GetNextPageToken(), err
	})
}
