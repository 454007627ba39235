package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
	"github.com/docmesh/docmesh/services/gateway"
)

func (a *app) token() *cobra.Command {
	return parent("token", "Create, list and revoke access tokens", a.tokenCreate(), a.tokenList(), a.tokenRevoke())
}

func (a *app) tokenCreate() *cobra.Command {
	command := &cobra.Command{
		Use:               "create NAME",
		Short:             "Create a token and print its secret, this once",
		Example:           "  docmesh token create erp --scope submit,read\n  docmesh token create auditor --expires 30d",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	request := &docmeshv1.CreateTokenRequest{}
	command.Flags().StringSliceVar(&request.Scopes, "scope", []string{gateway.ScopeRead}, "`scopes`: read, submit, or admin, which includes both")
	command.Flags().Var(moment{&request.ExpiresAt, 1}, "expires", "when it stops working: 2030-01-01, or in 24h or 90d (default never)")
	complete(command, "scope", gateway.Scopes...)
	command.RunE = a.withClient(func(ctx context.Context, c *client, names []string) error {
		request.Name = names[0]
		created, err := c.access.CreateToken(ctx, request)
		if err != nil {
			return err
		}
		if a.json {
			return a.printMessage(created)
		}
		a.note("Token %s has the scopes: %s. Keep its secret, which cannot be shown again.", names[0], strings.Join(created.GetToken().GetScopes(), ", "))
		return a.say("%s", created.GetSecret())
	})
	return command
}

func (a *app) tokenList() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List tokens, without their secrets",
		Example: "  docmesh token list",
		Args:    cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *client, _ []string) error {
			rows := newGrid("Name", "Created", "Expires", "Revoked", "Scopes")
			err := listUpTo(c, 0, func(int32, string) ([]*docmeshv1.Token, string, error) {
				all, err := c.access.ListTokens(ctx, &docmeshv1.ListTokensRequest{})
				return all.GetTokens(), "", err
			}, func(t *docmeshv1.Token) error {
				return a.printItem(t, rows, t.GetName(), when(t.GetCreatedAt()), when(t.GetExpiresAt()), when(t.GetRevokedAt()), strings.Join(t.GetScopes(), ", "))
			})
			return errors.Join(err, rows.print(a.out))
		}),
	}
}

func (a *app) tokenRevoke() *cobra.Command {
	return &cobra.Command{
		Use:               "revoke NAME",
		Short:             "Revoke a token",
		Example:           "  docmesh token revoke erp",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withClient(func(ctx context.Context, c *client, names []string) error {
			if _, err := c.access.RevokeToken(ctx, &docmeshv1.RevokeTokenRequest{Name: names[0]}); err != nil {
				return err
			}
			if a.json {
				return a.printJSON(map[string]any{"name": names[0], "revoked": true})
			}
			return a.say("Token %s is revoked.", names[0])
		}),
	}
}

func (a *app) audit() *cobra.Command {
	command := &cobra.Command{
		Use:     "audit",
		Short:   "List what operators did, newest first",
		Example: "  docmesh audit\n  docmesh audit --limit 0 --json",
		Args:    cobra.NoArgs,
	}
	limit := limitFlag(command)
	command.RunE = a.withClient(func(ctx context.Context, c *client, _ []string) error {
		rows := newGrid("Time", "Token", "Call", "Outcome", "Request")
		err := listUpTo(c, *limit, func(size int32, token string) ([]*docmeshv1.Action, string, error) {
			page, err := c.access.ListActions(ctx, &docmeshv1.ListActionsRequest{PageSize: size, PageToken: token})
			return page.GetActions(), page.GetNextPageToken(), err
		}, func(action *docmeshv1.Action) error {
			return a.printItem(action, rows, when(action.GetAt()), action.GetToken(), action.GetMethod(), action.GetOutcome(), excerpt(action.GetRequest()))
		})
		return errors.Join(err, rows.print(a.out))
	})
	return command
}
