package main

import (
	"context"
	"errors"
	"os"

	"github.com/docmesh/docmesh/libs/localstack/bundle"
	"github.com/docmesh/docmesh/libs/localstack/install"
)

func bundleParts(ctx context.Context, args []string) error {
	if len(args) < 2 {
		return errors.New("bundle needs the binary, a prefix, and the parts to put there")
	}
	cache, err := install.UserCache(os.Stderr)
	if err != nil {
		return err
	}
	return bundle.Bundle{Binary: args[0], Prefix: expandHome(args[1]), Cache: cache}.Add(ctx, args[2:]...)
}
