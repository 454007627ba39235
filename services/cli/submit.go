package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/libs/task"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
	"github.com/docmesh/docmesh/services/gateway"
)

// bulkFiles is the number of files above which a submission lets other tasks go first, unless told otherwise.
const bulkFiles = 100

// submission is one run of the submit command.
type submission struct {
	*client
	bizType, batch, orderKey string
	bulk                     bool
	parallel                 int
	// earlier counts the tasks that an earlier run had sent.
	earlier int
}

// sent is a file or object, and the task that it became or why it became none.
type sent struct {
	path    string
	taskID  string
	failure *fault.Error
}

func (a *app) submit() *cobra.Command {
	command := &cobra.Command{
		Use:   "submit PATH... | --prefix PREFIX",
		Short: "Send files and folders through the pipeline",
		Long: `Upload files and folders as one batch, or submit objects that are in the bucket already.
After an interruption, the same command goes on where it stopped and sends nothing twice.
The exit status is 0 only if every document was accepted or, with --wait, succeeded.`,
		Example: `  docmesh submit --wait --biz-type invoice invoices/
  docmesh submit --wait --json contract.pdf
  docmesh submit --batch 2024-05 archive/
  docmesh submit --prefix 2024/05/ --biz-type contract`,
	}
	var s submission
	flags := command.Flags()
	bizType, chosen := bizTypeFlag(command), formatFlag(command, asTable)
	wait := flags.Bool("wait", false, "wait for the results and print them")
	prefix := flags.String("prefix", "", "submit the bucket's objects whose keys start with this, instead of uploading")
	flags.StringVar(&s.batch, "batch", "", "`name` of the batch; within one, an unchanged file is never sent twice (default a new one)")
	flags.StringVar(&s.orderKey, "order-key", "", "have the tasks end in the order of the files, behind earlier tasks with this `key`")
	flags.BoolVar(&s.bulk, "bulk", false, "let other tasks go first at OCR (default with --prefix or more than 100 files)")
	flags.IntVar(&s.parallel, "parallel", 16, "uploads at once")
	command.MarkFlagsMutuallyExclusive("prefix", "order-key")
	command.Args = func(_ *cobra.Command, paths []string) error {
		switch {
		case flags.Changed("prefix") == (len(paths) > 0):
			return errors.New("name files or folders, or else give --prefix")
		case !*wait && (*chosen == asText || *chosen == asMarkdown):
			return errors.New("there is no text to print without --wait")
		case s.parallel < 1:
			return errors.New("--parallel must be at least 1")
		default:
			return nil
		}
	}
	command.RunE = a.withClient(func(ctx context.Context, c *client, paths []string) (err error) {
		s.client, s.bizType = c, *bizType
		s.checkBizType(ctx)
		report := a.newReport(*chosen)
		var (
			all     []sent
			journal journal
		)
		if len(paths) == 0 {
			s.bulk = s.bulk || !flags.Changed("bulk")
			s.batch = cmp.Or(s.batch, "prefix-"+gateway.DeriveID(*prefix, s.bizType))
			all, err = s.sendPrefix(ctx, *prefix)
		} else {
			var inputs []input
			if inputs, err = a.listFiles(paths); err != nil {
				return err
			}
			s.bulk = s.bulk || !flags.Changed("bulk") && len(inputs) > bulkFiles
			journal = s.openJournal(paths)
			all, err = s.sendFiles(ctx, inputs, journal.fresh)
		}
		if err == nil {
			err = s.print(ctx, all, report, *wait)
		}
		if err != nil {
			if c.reached.Load() {
				a.note("\nStopped. Tasks that were sent go on. To resume, run the same command again%s.", journal.hint)
			} else if journal.fresh && ctx.Err() == nil {
				journal.close()
			}
			return err
		}
		journal.close()
		return s.conclude(report, all, *wait)
	})
	return command
}

// checkBizType warns of a mistyped business type, since a task keeps its own for good.
func (s *submission) checkBizType(ctx context.Context) {
	if s.bizType == "" {
		return
	}
	// If this fails, so will the sending, which says why.
	session, err := s.session.GetSession(ctx, &docmeshv1.GetSessionRequest{})
	if err == nil && !slices.Contains(session.GetBizTypes(), strings.ToLower(strings.TrimSpace(s.bizType))) {
		s.note("The gateway knows no rules for business type %q, only for: %s.", s.bizType, strings.Join(session.GetBizTypes(), ", "))
	}
}

func (s *submission) priority() string {
	if s.bulk {
		return task.Bulk
	}
	return ""
}

func (s *submission) sendPrefix(ctx context.Context, prefix string) (all []sent, err error) {
	bar := s.newProgress("Submitting", "objects", -1)
	defer bar.close()
	err = eachPage(func(token string) (string, error) {
		page, err := insist(ctx, s.client, func() (*docmeshv1.SubmitPrefixResponse, error) {
			return s.tasks.SubmitPrefix(ctx, &docmeshv1.SubmitPrefixRequest{
				Prefix: prefix, BatchId: s.batch, BizType: s.bizType, Priority: s.priority(), PageToken: token,
			})
		})
		for _, receipt := range page.GetReceipts() {
			one := sent{path: receipt.GetStorageKey(), taskID: receipt.GetTaskId(), failure: fault.FromWire(receipt.GetError())}
			all = append(all, one)
			bar.advance(1, failures(one.result().Status))
			if receipt.GetDuplicate() {
				s.earlier++
			}
		}
		return page.GetNextPageToken(), err
	})
	if err == nil && len(all) == 0 {
		return nil, fmt.Errorf("the bucket has no object whose key starts with %q", prefix)
	}
	return all, err
}

// result is what is known without waiting.
func (s sent) result() result.Result {
	if s.failure != nil {
		return failed(s.path, s.failure)
	}
	return result.Result{Path: s.path, TaskID: s.taskID, Status: result.New}
}

func (s *submission) print(ctx context.Context, all []sent, report *report, wait bool) error {
	if s.earlier > 0 {
		s.note("%d of %s had been sent before.", s.earlier, plural(len(all), "file"))
	}
	if report.expect(len(all)); wait {
		return s.await(ctx, all, report)
	}
	for _, one := range all {
		if err := report.add(one.result()); err != nil {
			return err
		}
	}
	return nil
}

func (s *submission) conclude(report *report, all []sent, waited bool) error {
	err := report.finish()
	// An id follows from its file's content, so only a deleted task can be in its way.
	if len(report.causes[string(fault.Conflict)]) > 0 {
		s.note("What was deleted from batch %s cannot go into it again: name another with --batch.", s.batch)
	}
	switch {
	case len(all) == 1 || report.counts[result.Failed] == len(all) && !waited:
	case waited:
		s.note("For a table of the fields: docmesh export --batch %s", s.batch)
	default:
		s.note("To follow them: docmesh status --batch %s", s.batch)
	}
	return err
}
