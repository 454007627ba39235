package gateway

import (
	"context"
	"slices"

	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

func (s *server) GetSession(ctx context.Context, _ *docmeshv1.GetSessionRequest) (*docmeshv1.GetSessionResponse, error) {
	who := callerOf(ctx)
	return &docmeshv1.GetSessionResponse{
		Name: who.Name, Scopes: slices.DeleteFunc(slices.Clone(Scopes), func(scope string) bool { return !who.has(scope) }),
		BizTypes: s.Rules.BizTypes(), MaxBytes: s.MaxBytes,
	}, nil
}
