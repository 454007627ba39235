// Command localstack does the Makefile's work: it installs what is missing, and starts and
// stops the local stack. It runs in the root of the repository; `make help` describes its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/libs/localstack/install"
)

const (
	stackDir     = ".local"
	testStackDir = ".local/test"
	binary       = "bin/docmesh"
)

type command func(ctx context.Context, args []string) error

var commands = map[string]command{
	"runtime":      printFolder(install.Cache.Runtime),
	"tools":        printFolder(install.Cache.Tools),
	"python":       printFolder(install.Cache.PythonTools),
	"test-tools":   printFolder(install.Cache.TestTools),
	"test-models":  testModels,
	"install":      installServers,
	"bundle":       bundleParts,
	"servers":      onStack(stackDir, servers),
	"up":           onStack(stackDir, up),
	"run":          run,
	"env":          env,
	"down":         down,
	"test-servers": onStack(testStackDir, testServers),
	"with-servers": withServers,
}

func main() {
	if len(os.Args) < 2 || commands[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: localstack", strings.Join(slices.Sorted(maps.Keys(commands)), "|"))
		os.Exit(2)
	}
	// Root's PostgreSQL runs as another user, who must be able to read what is installed.
	// The stack's own files are given narrower modes where they are made.
	syscall.Umask(0o022)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := commands[os.Args[1]](ctx, os.Args[2:])
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted; it is safe to run the same command again")
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func printFolder(fill func(install.Cache, context.Context) (string, error)) command {
	return func(ctx context.Context, _ []string) error {
		cache, err := install.UserCache(os.Stderr)
		if err != nil {
			return err
		}
		folder, err := fill(cache, ctx)
		if err != nil {
			return err
		}
		fmt.Println(folder)
		return nil
	}
}

func installServers(ctx context.Context, _ []string) error {
	cache, err := install.UserCache(os.Stderr)
	if err != nil {
		return err
	}
	return localstack.Install(ctx, cache)
}

// onStack runs work on the stack in dir, after any other command on that stack has finished.
func onStack(dir string, work func(context.Context, *localstack.Stack) error) command {
	return func(ctx context.Context, _ []string) error {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		return install.WithLock(ctx, dir+"/lock", func() error {
			stack, err := localstack.Open(localstack.Config{Dir: dir, Binary: binary, Progress: os.Stderr})
			if err != nil {
				return err
			}
			return work(ctx, stack)
		})
	}
}

// foreground runs cmd on the user's terminal, and lets it clean up when interrupted.
func foreground(cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", strings.Join(cmd.Args[:min(2, len(cmd.Args))], " "), err)
	}
	return nil
}

// printExports prints pairs for a shell to eval. The stack's values hold no quotes.
func printExports(pairs []string) {
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		fmt.Printf("export %s='%s'\n", key, value)
	}
}
