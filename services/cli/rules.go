package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/docmesh/docmesh/libs/fields"
	"github.com/docmesh/docmesh/services/settings"
)

func (a *app) rules() *cobra.Command {
	return parent("rules", "Check and show the rules that find fields",
		&cobra.Command{
			Use:     "check [PATH...]",
			Short:   "Report every mistake in rule files or folders",
			Long:    "Report every mistake in rule files or folders, with its line. Without a path, check the configured folder.",
			Example: "  docmesh rules check rules/\n  docmesh rules check purchase-order.yaml",
			RunE:    a.withSettings(a.checkRules),
		},
		&cobra.Command{
			Use:     "show BIZ_TYPE",
			Short:   "Print shipped rules, as a start for your own",
			Example: "  docmesh rules show invoice > rules/invoice.yaml",
			Args:    cobra.ExactArgs(1),
			RunE: a.withSettings(func(_ context.Context, _ settings.Settings, names []string) error {
				content, found := fields.Shipped(names[0])
				if !found {
					return fmt.Errorf("no rules are shipped for %q: try invoice or contract", names[0])
				}
				if a.json {
					return a.printJSON(map[string]string{"bizType": names[0], "rules": string(content)})
				}
				_, err := a.out.Write(content)
				return err
			}),
		})
}

func (a *app) checkRules(_ context.Context, loaded settings.Settings, paths []string) (outcome error) {
	if len(paths) == 0 && loaded.Rules == "" {
		return misuse("name a rule file or folder, or set DOCMESH_RULES")
	}
	if len(paths) == 0 {
		paths = []string{loaded.Rules}
	}
	for _, path := range paths {
		mistakes, verdict := []string{}, path+": no mistakes"
		if err := fields.Check(path); err != nil {
			mistakes, verdict, outcome = strings.Split(err.Error(), "\n"), err.Error(), errReported
		}
		var err error
		if a.json {
			err = a.printJSON(map[string]any{"path": path, "valid": len(mistakes) == 0, "mistakes": mistakes})
		} else {
			err = a.say("%s", verdict)
		}
		if err != nil {
			return err
		}
	}
	return outcome
}
