package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// Compiling this takes milliseconds, which every command and worker would pay at its start.
var tokenName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN._@-]{1,64}$`) })

func (s *server) CreateToken(ctx context.Context, request *docmeshv1.CreateTokenRequest) (*docmeshv1.CreateTokenResponse, error) {
	// The prefix lets people and secret scanners know a token when they see one.
	secret := "dm_" + rand.Text() + rand.Text()
	token := store.Token{
		Hash: hashOf(secret), Name: request.GetName(), ExpiresAt: timeOf(request.GetExpiresAt()),
		Scopes: slices.Compact(slices.Sorted(slices.Values(request.GetScopes()))),
	}
	switch {
	case !tokenName().MatchString(token.Name) || token.Name == bootstrapName:
		return nil, invalid("a token's name has 1 to 64 letters, digits and ._@-, and is not %q", bootstrapName)
	case len(token.Scopes) == 0 || slices.ContainsFunc(token.Scopes, func(scope string) bool { return !slices.Contains(Scopes, scope) }):
		return nil, invalid("a token needs scopes from among %s", strings.Join(Scopes, ", "))
	case token.ExpiresAt != nil && token.ExpiresAt.Before(time.Now()):
		return nil, invalid("expiresAt lies in the past")
	}
	token, err := s.Store.AddToken(ctx, token)
	if errors.Is(err, store.ErrNameTaken) {
		return nil, refusal(codes.AlreadyExists, fault.Conflict, "there is a token %s already: revoke it, or choose another name", request.GetName())
	}
	if err != nil {
		return nil, err
	}
	s.reloadTokens(ctx)
	return &docmeshv1.CreateTokenResponse{Token: tokenToWire(token), Secret: secret}, nil
}

// reloadTokens makes a change count at once on this replica.
func (s *server) reloadTokens(ctx context.Context) {
	_ = s.keyring.load(ctx) // If this fails, the change counts after keyringAge, as on the other replicas.
}

func (s *server) ListTokens(ctx context.Context, _ *docmeshv1.ListTokensRequest) (*docmeshv1.ListTokensResponse, error) {
	tokens, err := s.Store.Tokens(ctx)
	return &docmeshv1.ListTokensResponse{Tokens: each(tokens, tokenToWire)}, err
}

func (s *server) RevokeToken(ctx context.Context, request *docmeshv1.RevokeTokenRequest) (*docmeshv1.RevokeTokenResponse, error) {
	if request.GetName() == bootstrapName {
		return nil, invalid("the bootstrap token is not stored: change or unset the gateway's DOCMESH_TOKEN")
	}
	if err := s.Store.RevokeToken(ctx, request.GetName()); err != nil {
		return nil, missing(err, "token in force named", request.GetName())
	}
	s.reloadTokens(ctx)
	return &docmeshv1.RevokeTokenResponse{}, nil
}

func tokenToWire(token store.Token) *docmeshv1.Token {
	return &docmeshv1.Token{
		Name: token.Name, Scopes: token.Scopes,
		CreatedAt: timestamppb.New(token.CreatedAt), ExpiresAt: stampOf(token.ExpiresAt), RevokedAt: stampOf(token.RevokedAt),
	}
}

func (s *server) ListActions(ctx context.Context, request *docmeshv1.ListActionsRequest) (*docmeshv1.ListActionsResponse, error) {
	before, err := readCursor[int64](request.GetPageToken())
	if err != nil {
		return nil, err
	}
	actions, more, err := page(pageSize(request.GetPageSize()), func(limit int) ([]store.Action, error) { return s.Store.Actions(ctx, before, limit) })
	response := &docmeshv1.ListActionsResponse{Actions: each(actions, func(a store.Action) *docmeshv1.Action {
		return &docmeshv1.Action{At: timestamppb.New(a.At), Token: a.Token, Method: a.Method, Request: a.Request, Outcome: a.Outcome}
	})}
	if more {
		response.NextPageToken = writeCursor(actions[len(actions)-1].ID)
	}
	return response, err
}
