package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/libs/localstack/install"
)

const nextSteps = `
The pipeline is still running. Try next:
  make run FILES=path/to/documents       process your own file or folder
  bin/docmesh submit --wait --json FILE  the same, as one line of JSON a file
  bin/docmesh get TASK_ID                read a result again
  bin/docmesh extract FILE               read a file without the servers
  eval "$(make -s env)"                  addresses and credentials for your own clients
  make down                              stop everything and keep the data
Logs are in .local/logs.
`

func servers(ctx context.Context, stack *localstack.Stack) error {
	return stack.Start(ctx, localstack.Servers...)
}

func up(ctx context.Context, stack *localstack.Stack) error {
	if err := chooseEngine(ctx, stack, os.Stderr); err != nil {
		return err
	}
	if err := servers(ctx, stack); err != nil {
		return err
	}
	if err := install.Run(stack.Command(ctx, "migrate")); err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	if err := stack.Start(ctx, localstack.Services...); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "docmesh is up at %s\n", stack.Endpoints().GatewayURL)
	return nil
}

func run(ctx context.Context, args []string) error {
	paths, err := expandPaths(strings.Join(args, " "))
	if err != nil {
		return err
	}
	var stack *localstack.Stack
	err = onStack(stackDir, func(ctx context.Context, opened *localstack.Stack) error {
		stack = opened
		return up(ctx, stack)
	})(ctx, nil)
	if err != nil {
		return err
	}
	// The lock is free again, so `make down` need not wait for a long submission.
	err = foreground(stack.Command(ctx, append([]string{"submit", "--wait", "--"}, paths...)...))
	fmt.Fprint(os.Stderr, nextSteps)
	return err
}

// expandPaths reads FILES, which no shell has expanded: one path, spaces and all, or several paths or patterns.
func expandPaths(files string) ([]string, error) {
	if paths := matching(files); len(paths) > 0 {
		return paths, nil
	}
	var paths []string
	for word := range strings.FieldsSeq(files) {
		matches := matching(word)
		if len(matches) == 0 {
			return nil, fmt.Errorf("FILES=%s: no such file or folder: %s", files, word)
		}
		paths = append(paths, matches...)
	}
	if len(paths) == 0 {
		return nil, errors.New("FILES is empty: name a file or a folder")
	}
	return paths, nil
}

func matching(pattern string) []string {
	pattern = expandHome(pattern)
	if _, err := os.Stat(pattern); err == nil {
		return []string{pattern}
	}
	matches, _ := filepath.Glob(pattern) // A malformed pattern matches nothing.
	return matches
}

// expandHome does what not every shell does in a make argument such as FILES=~/scans.
func expandHome(path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	return path
}

func env(ctx context.Context, _ []string) error {
	if !created(stackDir) {
		return errors.New("there is no local stack yet: run `make up` first")
	}
	return onStack(stackDir, func(_ context.Context, stack *localstack.Stack) error {
		printExports(stack.Env())
		return nil
	})(ctx, nil)
}

func down(ctx context.Context, _ []string) error {
	stop := func(_ context.Context, stack *localstack.Stack) error { return stack.Down() }
	var err error
	for _, dir := range []string{stackDir, testStackDir} {
		if created(dir) {
			err = errors.Join(err, onStack(dir, stop)(ctx, nil))
		}
	}
	return err
}

func created(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "run"))
	return err == nil
}
