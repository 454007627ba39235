package cli

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
	"github.com/docmesh/docmesh/services/gateway"
)

func (a *app) dlq() *cobra.Command {
	return parent("dlq", "List, show, replay and discard dead letters", a.dlqList(), a.dlqShow(), a.dlqReplay(), a.dlqDiscard())
}

func (a *app) dlqList() *cobra.Command {
	command := &cobra.Command{
		Use:     "list",
		Short:   "List dead letters, oldest first",
		Example: "  docmesh dlq list --by-cause\n  docmesh dlq list --code not_found --since 24h\n  docmesh dlq list --task TASK_ID --state all",
		Args:    cobra.NoArgs,
	}
	filter, limit := letterFlags(command), limitFlag(command)
	state := command.Flags().String("state", "open", "only letters in this `state`, or all")
	byCause := command.Flags().Bool("by-cause", false, "count the letters by stage and code instead")
	complete(command, "state", gateway.LetterStates...)
	command.RunE = a.withClient(func(ctx context.Context, c *client, _ []string) error {
		if *byCause {
			return c.countLetters(ctx, &docmeshv1.CountDeadLettersRequest{Filter: filter, State: *state})
		}
		rows := newGrid("Letter", "Archived", "State", "Task", "Stage", "Cause")
		err := listUpTo(c, *limit, func(size int32, token string) ([]*docmeshv1.Letter, string, error) {
			page, err := c.letters.ListDeadLetters(ctx, &docmeshv1.ListDeadLettersRequest{Filter: filter, State: *state, PageSize: size, PageToken: token})
			return page.GetLetters(), page.GetNextPageToken(), err
		}, func(l *docmeshv1.Letter) error {
			return a.printItem(l, rows, l.GetId(), when(l.GetCreatedAt()), l.GetState(), l.GetTaskId(), l.GetStage(), describeFailure(l.GetError()))
		})
		return errors.Join(err, rows.print(a.out))
	})
	return command
}

func (c *client) countLetters(ctx context.Context, request *docmeshv1.CountDeadLettersRequest) error {
	counts, err := c.letters.CountDeadLetters(ctx, request)
	rows := newGrid("Code", "Stage", "Letters", "For example")
	for _, cause := range counts.GetCauses() {
		err = errors.Join(err, c.printItem(cause, rows, cause.GetCode(), cause.GetStage(), cause.GetCount(), cause.GetExample()))
	}
	if err == nil && len(counts.GetCauses()) == 0 {
		c.note("Nothing matches.")
	}
	return errors.Join(err, rows.print(c.out))
}

func letterIDs(args []string) ([]int64, error) {
	ids := make([]int64, len(args))
	for i, arg := range args {
		var err error
		if ids[i], err = strconv.ParseInt(arg, 10, 64); err != nil {
			return nil, misuse("%q is not the number of a dead letter; for a task's letters, use --task with list, replay or discard", arg)
		}
	}
	return ids, nil
}

func (a *app) dlqShow() *cobra.Command {
	command := &cobra.Command{
		Use:               "show LETTER",
		Short:             "Show a dead letter with its original record",
		Example:           "  docmesh dlq show 17\n  docmesh dlq show 17 --raw > message.bin",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	raw := command.Flags().Bool("raw", false, "write only the record's value, byte for byte")
	command.RunE = a.withClient(func(ctx context.Context, c *client, args []string) error {
		ids, err := letterIDs(args)
		if err != nil {
			return err
		}
		response, err := c.letters.GetDeadLetter(ctx, &docmeshv1.GetDeadLetterRequest{Id: ids[0]})
		switch {
		case err != nil:
			return err
		case *raw && terminalWidth(a.out) > 0:
			return misuse("the output of --raw must go to a file or a pipe")
		case *raw:
			_, err := a.out.Write(response.GetLetter().GetRecord().GetValue())
			return err
		case a.json:
			return a.printMessage(response.GetLetter())
		default:
			return a.printLetter(response.GetLetter())
		}
	})
	return command
}

func (a *app) printLetter(l *docmeshv1.Letter) error {
	record, facts := l.GetRecord(), newGrid()
	facts.fact("Letter", fmt.Sprint(l.GetId()))
	facts.fact("State", l.GetState())
	facts.fact("Archived", when(l.GetCreatedAt()))
	facts.fact("Task", l.GetTaskId())
	if l.GetRun() == 0 {
		facts.fact("Run", "none: the message was refused, and touched no task")
	} else {
		facts.fact("Run", fmt.Sprint(l.GetRun()))
	}
	facts.fact("Business type", l.GetBizType())
	facts.fact("Stage", l.GetStage())
	facts.fact("Class", l.GetError().GetClass())
	facts.fact("Cause", describeFailure(l.GetError()))
	facts.fact("Attempts", fmt.Sprint(l.GetAttempts()))
	facts.fact("Record", fmt.Sprintf("topic %s, partition %d, offset %d", record.GetTopic(), record.GetPartition(), record.GetOffset()))
	facts.fact("Key", quote(record.GetKey()))
	for _, header := range record.GetHeaders() {
		facts.fact("Header", quote(header.GetKey())+": "+quote(header.GetValue()))
	}
	facts.fact("Value", plural(len(record.GetValue()), "byte"))

	value := string(record.GetValue())
	if !utf8.ValidString(value) || inert(value) != value {
		value = hex.Dump(record.GetValue())
	}
	return errors.Join(facts.print(a.out), a.say("%s", value))
}

// quote shows any bytes as text, and tells Kafka's null from an empty value.
func quote(data []byte) string {
	if data == nil {
		return "null"
	}
	return strconv.Quote(string(data))
}

// letterPage sends one page of a request about the dead letters that filter chooses.
type letterPage func(ctx context.Context, c *client, filter *docmeshv1.LetterFilter, dryRun bool, token string) ([]*docmeshv1.TaskChange, string, error)

// onLetters gives a command the flags that choose dead letters, and its action.
func (a *app) onLetters(command *cobra.Command, verb string, page letterPage) *cobra.Command {
	filter, dryRun := letterFlags(command), dryRunFlag(command)
	allFlag(command, &filter.All)
	command.RunE = a.withClient(func(ctx context.Context, c *client, ids []string) (err error) {
		if filter.Ids, err = letterIDs(ids); err != nil {
			return err
		}
		if proto.Size(filter) == 0 {
			return errNothingChosen
		}
		return c.carryOut(operation{verb: verb, noun: "dead letter", dryRun: *dryRun, named: ids, page: func(token string) ([]*docmeshv1.TaskChange, string, error) {
			return page(ctx, c, filter, *dryRun, token)
		}})
	})
	return command
}

func (a *app) dlqReplay() *cobra.Command {
	command := &cobra.Command{
		Use:   "replay [LETTER...]",
		Short: "Send open dead letters back",
		Long: `Send open dead letters back, once their cause is put right.
A failed task starts a new run, and its letter ends as resolved or failed_again.
A refused message returns to its topic as it was, and its letter ends as resent.`,
		Example: "  docmesh dlq replay --code not_found --dry-run\n  docmesh dlq replay --code retries_exhausted --rate 10\n  docmesh dlq replay --task TASK_ID",
	}
	rate := rateFlag(command)
	most := command.Flags().Int32("max-replays", 0, "skip what has been replayed this often (default the gateway's setting, 3)")
	return a.onLetters(command, "replayed", func(ctx context.Context, c *client, filter *docmeshv1.LetterFilter, dryRun bool, token string) ([]*docmeshv1.TaskChange, string, error) {
		page, err := c.letters.ReplayDeadLetters(ctx, &docmeshv1.ReplayDeadLettersRequest{Filter: filter, DryRun: dryRun, PageToken: token, Rate: *rate, MaxReplays: *most})
		return page.GetLetters(), page.GetNextPageToken(), err
	})
}

func (a *app) dlqDiscard() *cobra.Command {
	return a.onLetters(&cobra.Command{
		Use:     "discard [LETTER...]",
		Short:   "Close dead letters that will not be replayed",
		Long:    "Close dead letters that will not be replayed. Their tasks stay FAILED, and the letters stay in the archive until retention.",
		Example: "  docmesh dlq discard 17 18\n  docmesh dlq discard --code encrypted --until 30d",
	}, "discarded", func(ctx context.Context, c *client, filter *docmeshv1.LetterFilter, dryRun bool, token string) ([]*docmeshv1.TaskChange, string, error) {
		page, err := c.letters.DiscardDeadLetters(ctx, &docmeshv1.DiscardDeadLettersRequest{Filter: filter, DryRun: dryRun, PageToken: token})
		return page.GetLetters(), page.GetNextPageToken(), err
	})
}
