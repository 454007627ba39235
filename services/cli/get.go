package cli

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

func (a *app) get() *cobra.Command {
	command := &cobra.Command{
		Use:   "get TASK_ID...",
		Short: "Print a task's result, or its original file",
		Example: `  docmesh get TASK_ID
  docmesh get --json TASK_ID
  docmesh get --format markdown --pages 2-5 TASK_ID
  docmesh get --original TASK_ID > contract.pdf`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := command.Flags()
	chosen := formatFlag(command, asText)
	pages := flags.String("pages", "", "a page or a `range`, such as 3, 2-5 or 10-")
	wait := flags.Bool("wait", false, "wait until the task has ended")
	original := flags.Bool("original", false, "write the original file to standard output")
	command.RunE = a.withClient(func(ctx context.Context, c *client, ids []string) (outcome error) {
		if *original {
			if len(ids) > 1 || a.json || flags.Changed("format") || *pages != "" || terminalWidth(a.out) > 0 {
				return misuse("--original takes one task, no format and no pages, and its output must go to a file or a pipe")
			}
			return c.download(ctx, ids[0])
		}
		report := a.newReport(*chosen)
		report.expect(len(ids))
		for _, id := range ids {
			if *wait {
				if err := c.awaitEnd(ctx, id); err != nil {
					return err
				}
			}
			found, err := c.fetch(ctx, &docmeshv1.GetResultRequest{TaskId: id, Pages: *pages}, report.format)
			if err == nil {
				err = report.add(found)
			}
			if err != nil {
				return err
			}
			if found.Text == nil && (report.format == asText || report.format == asMarkdown) {
				outcome = errReported
			}
		}
		return errors.Join(report.printTable(), outcome)
	})
	return command
}

func (c *client) awaitEnd(ctx context.Context, id string) error {
	request := &docmeshv1.GetTaskRequest{TaskId: id, Wait: durationpb.New(20 * time.Second)}
	for {
		response, err := insist(ctx, c, func() (*docmeshv1.GetTaskResponse, error) { return c.tasks.GetTask(ctx, request) })
		if err != nil || response.GetTask().GetEnded() {
			return err
		}
	}
}

func (c *client) download(ctx context.Context, id string) error {
	stream, err := c.tasks.GetFile(ctx, &docmeshv1.GetFileRequest{TaskId: id})
	for err == nil {
		var piece *docmeshv1.GetFileResponse
		if piece, err = stream.Recv(); err == nil {
			_, err = c.out.Write(piece.GetData())
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
