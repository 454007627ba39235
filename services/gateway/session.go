package gateway

import (
	"context"
	"slices"

	"github.com/docmesh/docmesh/libs/fault"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// What the command line and the console both go by.
const (
	// UsualRate keeps replayed and reprocessed work from burying new tasks in the fetcher's queue.
	UsualRate = 100
	// LitterPattern matches, in any case, what desktops and office programs leave beside documents. Go and JavaScript both read it.
	LitterPattern = `^(\.|~\$|(thumbs\.db|desktop\.ini|__macosx)$)`
)

func (s *server) GetSession(ctx context.Context, _ *docmeshv1.GetSessionRequest) (*docmeshv1.GetSessionResponse, error) {
	who := callerOf(ctx)
	return &docmeshv1.GetSessionResponse{
		Name: who.Name, Scopes: slices.DeleteFunc(slices.Clone(Scopes), func(scope string) bool { return !who.has(scope) }),
		BizTypes: s.Rules.BizTypes(), MaxBytes: s.MaxBytes, LitterPattern: LitterPattern, UsualRate: UsualRate,
		ErrorCodes: each(fault.TaskCodes, func(code fault.Code) string { return string(code) }),
	}, nil
}
