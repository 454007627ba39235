package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/docmesh/docmesh/services/serve"
	"github.com/docmesh/docmesh/services/settings"
)

func (a *app) serve() *cobra.Command {
	const all = "all"
	return &cobra.Command{
		Use:       "serve SERVICE...|all",
		Short:     "Run services until interrupted",
		Long:      "Run services in this process until interrupted. They are: " + strings.Join(serve.Names, ", ") + ".",
		Example:   "  docmesh serve all\n  docmesh serve fetcher classifier",
		ValidArgs: append([]string{all}, serve.Names...),
		Args:      cobra.MatchAll(cobra.MinimumNArgs(1), cobra.OnlyValidArgs),
		RunE: a.withSettings(func(ctx context.Context, loaded settings.Settings, names []string) error {
			if slices.Contains(names, all) {
				names = serve.Names
			}
			return serve.Run(ctx, loaded, slices.Compact(slices.Sorted(slices.Values(names)))...)
		}),
	}
}

func (a *app) migrate() *cobra.Command {
	return &cobra.Command{
		Use:     "migrate",
		Short:   "Create or update the tables, the topics and the bucket",
		Long:    "Create or update the tables, the topics and the bucket. It is safe to repeat.",
		Example: "  docmesh migrate",
		Args:    cobra.NoArgs,
		RunE: a.withSettings(func(ctx context.Context, loaded settings.Settings, _ []string) error {
			report, err := serve.Migrate(ctx, loaded)
			var printing error
			if a.json {
				printing = a.printJSON(map[string][]string{"report": append([]string{}, report...)})
			} else if len(report) > 0 {
				printing = a.say("%s", strings.Join(report, "\n"))
			}
			return errors.Join(err, printing)
		}),
	}
}
