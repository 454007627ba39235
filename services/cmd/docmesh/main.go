// Command docmesh is every service and the command line.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/docmesh/docmesh/libs/reader"
	"github.com/docmesh/docmesh/services/cli"
)

func main() {
	reader.ServeIfWorker()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for an orderly stop, and a second one ends the process.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
