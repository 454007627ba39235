package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/protobuf/types/known/timestamppb"

	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
	"github.com/docmesh/docmesh/services/gateway"
	"github.com/docmesh/docmesh/services/serve"
)

var errorCodes = []string{
	"empty", "unsupported", "encrypted", "corrupt", "too_large", "not_found", "checksum_mismatch",
	"invalid_task", "conflict", "timeout", "crashed", "retries_exhausted", "rule_failed",
}

// moment is a flag for a time: a date, a date and time, or a span from now.
type moment struct {
	stamp **timestamppb.Timestamp
	// direction is -1 if a span means so long ago, and 1 if it means so long from now.
	direction int64
}

func (m moment) String() string { return "" }
func (m moment) Type() string   { return "time" }

func (m moment) Set(text string) error {
	span, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		span = time.Duration(days) * 24 * time.Hour
	}
	if err == nil && span >= 0 {
		*m.stamp = timestamppb.New(time.Now().Add(time.Duration(m.direction) * span))
		return nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04"} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			*m.stamp = timestamppb.New(at)
			return nil
		}
	}
	return errors.New(`want a span such as 90m, 24h or 7d, or a time such as 2024-05-17 or "2024-05-17 09:30"`)
}

// commonFlags adds the conditions that tasks and dead letters share.
func commonFlags(command *cobra.Command, bizType, batch, code *string, since, until **timestamppb.Timestamp) {
	flags := command.Flags()
	flags.StringVar(bizType, "biz-type", "", "only this business `type`")
	flags.StringVar(batch, "batch", "", "only the batch with this `name`")
	flags.StringVar(code, "code", "", "only this error `code`")
	flags.Var(moment{since, -1}, "since", "only from then on: 2024-05-17, or 24h or 7d ago")
	flags.Var(moment{until, -1}, "until", "only before then")
	complete(command, "code", errorCodes...)
	command.ValidArgsFunction, command.PreRunE = cobra.NoFileCompletions, refuseEmptyFlags
}

func taskFlags(command *cobra.Command) *docmeshv1.TaskFilter {
	filter, flags := &docmeshv1.TaskFilter{}, command.Flags()
	commonFlags(command, &filter.BizType, &filter.BatchId, &filter.ErrorCode, &filter.Since, &filter.Until)
	flags.StringSliceVar(&filter.Status, "status", nil, "only these `statuses`")
	flags.StringVar(&filter.Name, "name", "", "only files with this `text` in their name")
	flags.StringVar(&filter.ParserVersion, "parser-version", "", "only results of this `version` of the parsers")
	flags.StringVar(&filter.OcrVersion, "ocr-version", "", "only results of this `version` of OCR")
	flags.StringVar(&filter.RulesVersion, "rules-version", "", "only results of this `version` of the rules")
	complete(command, "status", gateway.Statuses...)
	return filter
}

func letterFlags(command *cobra.Command) *docmeshv1.LetterFilter {
	filter, flags := &docmeshv1.LetterFilter{}, command.Flags()
	commonFlags(command, &filter.BizType, &filter.BatchId, &filter.Code, &filter.Since, &filter.Until)
	flags.StringVar(&filter.Stage, "stage", "", "only letters from this `stage`")
	flags.StringVar(&filter.TaskId, "task", "", "only letters of the task with this `id`")
	complete(command, "stage", serve.Names[1:]...)
	return filter
}

// refuseEmptyFlags stops `--batch "$UNSET"` from meaning every batch.
func refuseEmptyFlags(command *cobra.Command, _ []string) (err error) {
	command.Flags().Visit(func(flag *pflag.Flag) {
		if value := flag.Value.String(); flag.Value.Type() != "time" && (value == "" || value == "[]") {
			err = fmt.Errorf("--%s is empty: give it a value, or leave it out", flag.Name)
		}
	})
	return err
}

func limitFlag(command *cobra.Command) *uint {
	return command.Flags().Uint("limit", 50, "most rows to list; 0 lists all")
}

func (c *client) listTasks(ctx context.Context, f *docmeshv1.TaskFilter, limit uint, use func(*docmeshv1.TaskStatus) error) error {
	return listUpTo(c, limit, func(size int32, token string) ([]*docmeshv1.TaskStatus, string, error) {
		page, err := c.tasks.ListTasks(ctx, &docmeshv1.ListTasksRequest{
			TaskIds: f.GetTaskIds(), Status: f.GetStatus(), BizType: f.GetBizType(), BatchId: f.GetBatchId(), ErrorCode: f.GetErrorCode(),
			Name: f.GetName(), Since: f.GetSince(), Until: f.GetUntil(), PageSize: size, PageToken: token,
			ParserVersion: f.GetParserVersion(), OcrVersion: f.GetOcrVersion(), RulesVersion: f.GetRulesVersion(),
		})
		return page.GetTasks(), page.GetNextPageToken(), err
	}, use)
}
