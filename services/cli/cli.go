// Package cli is the docmesh command line. Results go to standard output, and all else to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/docmesh/docmesh/services/settings"
)

// Exit statuses, as shells and grep use them.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// errReported ends a command whose output has already said what failed.
var errReported = errors.New("reported")

// usageError is a mistake in the arguments that only the command itself can see.
type usageError struct{ error }

func misuse(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// app is one run of the command line.
type app struct {
	out, notes io.Writer
	configPath string
	json       bool
	// started is set once the arguments have been accepted.
	started bool
}

// Run carries out one command and returns the exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{out: stdout, notes: stderr}
	root := a.root()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return exitInterrupted
	case errors.Is(err, errReported):
		return exitFailure
	case misused || !a.started:
		a.note("docmesh: %s\nSee `%s --help`.", err, command.CommandPath())
		return exitUsage
	default:
		a.note("docmesh: %s", err)
		return exitFailure
	}
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "docmesh",
		Short: "Turn documents into text and typed fields",
		Example: `  docmesh extract invoice.pdf
  docmesh submit --wait --biz-type invoice invoices/
  docmesh status TASK_ID`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVar(&a.configPath, "config", "", "YAML `file` of settings (default $DOCMESH_CONFIG)")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON, one object a line")
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Documents:", []*cobra.Command{a.extract(), a.submit(), a.status(), a.get(), a.search(), a.export()}},
		{"Operating:", []*cobra.Command{a.cancel(), a.reprocess(), a.delete(), a.dlq(), a.token(), a.audit()}},
		{"Diagnosing and sizing:", []*cobra.Command{a.lag(), a.doctor(), a.plan()}},
		{"Setting up:", []*cobra.Command{a.serve(), a.migrate(), a.models(), a.rules()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	return root
}

// withSettings makes a command's action of work.
func (a *app) withSettings(work func(ctx context.Context, loaded settings.Settings, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		a.started = true
		loaded, err := settings.Load(a.configPath)
		if err != nil {
			return err
		}
		return work(command.Context(), loaded, args)
	}
}

// parent is a command that only holds others. Without an action, cobra would answer a mistyped one with help and success.
func parent(use, short string, children ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(children...)
	return command
}

// complete offers choices for a flag's value to the shell.
func complete(command *cobra.Command, flag string, choices ...string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}
