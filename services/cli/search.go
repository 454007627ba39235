package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/spf13/cobra"

	"github.com/docmesh/docmesh/libs/health"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

func (a *app) search() *cobra.Command {
	command := &cobra.Command{
		Use:   "search QUERY...",
		Short: "Find pages by their text",
		Long: `List the pages that have all the words, the best first.
Chinese without spaces is a phrase. So is anything in double quotes, which the shell must pass on.
English words match in any form: "terminate" finds "Termination".`,
		Example: `  docmesh search 违约责任
  docmesh search '"late payment"' interest
  docmesh search INV-2024-001 --biz-type invoice --since 30d`,
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: cobra.NoFileCompletions, PreRunE: refuseEmptyFlags,
	}
	request, flags := &docmeshv1.SearchRequest{}, command.Flags()
	flags.StringVar(&request.BizType, "biz-type", "", "only this business `type`")
	flags.StringVar(&request.BatchId, "batch", "", "only the batch with this `name`")
	flags.Var(moment{&request.Since, -1}, "since", "only tasks from then on: 2024-05-17, or 24h or 7d ago")
	flags.Var(moment{&request.Until, -1}, "until", "only tasks before then")
	flags.StringSliceVar(&request.Status, "status", nil, "only these `statuses`")
	complete(command, "status", "SUCCESS", "REJECTED")
	limit := flags.Uint("limit", 20, "most pages to list; 0 lists all")
	command.RunE = a.withClient(func(ctx context.Context, c *client, words []string) error {
		request.Q = strings.Join(words, " ")
		indexing := false
		err := listUpTo(c, *limit, func(size int32, token string) ([]*docmeshv1.SearchHit, string, error) {
			request.PageSize, request.PageToken = size, token
			found, err := c.searchFresh(ctx, request)
			indexing = found.GetIndexing()
			return found.GetHits(), found.GetNextPageToken(), err
		}, a.printHit)
		if indexing {
			a.note("Some pages are not in the index yet.")
		}
		return err
	})
	return command
}

// searchFresh gives the index a moment to catch up before it answers that nothing matches,
// so that a search straight after a submit finds its pages.
func (c *client) searchFresh(ctx context.Context, request *docmeshv1.SearchRequest) (*docmeshv1.SearchResponse, error) {
	const patience, pause = 2 * time.Second, 250 * time.Millisecond
	for start := time.Now(); ; health.Sleep(ctx, pause) {
		found, err := c.index.Search(ctx, request)
		if len(found.GetHits()) > 0 || !found.GetIndexing() || time.Since(start) > patience {
			return found, err
		}
	}
}

// printHit makes each piece of the snippet inert before it adds colours.
func (a *app) printHit(hit *docmeshv1.SearchHit) error {
	if a.json {
		return a.printMessage(hit)
	}
	mark := func(match string) string { return "[" + match + "]" }
	if terminalWidth(a.out) > 0 && os.Getenv("NO_COLOR") == "" {
		mark = func(match string) string { return text.Colors{text.Bold, text.FgRed}.Sprint(match) }
	}
	var (
		line    strings.Builder
		snippet = []rune(hit.GetSnippet())
		done    int32
	)
	for _, match := range hit.GetMatches() {
		line.WriteString(inert(string(snippet[done:match.GetStart()])))
		line.WriteString(mark(inert(string(snippet[match.GetStart():match.GetEnd()]))))
		done = match.GetEnd()
	}
	line.WriteString(inert(string(snippet[done:])))
	_, err := fmt.Fprintf(a.out, "%s, page %d  (%s)\n  %s\n\n",
		oneLine(hit.GetFileName()), hit.GetPage(), oneLine(hit.GetTaskId()), strings.Join(strings.Fields(line.String()), " "))
	return err
}
