package gateway

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
	"google.golang.org/grpc/codes"

	"github.com/docmesh/docmesh/libs/store"
)

// The scopes of a token. ScopeAdmin includes the others.
const (
	ScopeRead   = "read"
	ScopeSubmit = "submit"
	ScopeAdmin  = "admin"
)

// Scopes lists every scope.
var Scopes = []string{ScopeRead, ScopeSubmit, ScopeAdmin}

// bootstrapName stands for DOCMESH_TOKEN in logs and timelines.
const bootstrapName = "bootstrap"

// keyringAge is how long a change made through another replica can go unseen.
const keyringAge = time.Second

// caller is the holder of a token.
type caller struct {
	store.Token
	limiter *rate.Limiter
}

func (c *caller) has(scope string) bool {
	return slices.Contains(c.Scopes, scope) || slices.Contains(c.Scopes, ScopeAdmin)
}

// hashOf needs neither salt nor slowness, since stored secrets are 256 random bits.
// Comparing hashes also keeps the time of a comparison from telling anything about a secret.
func hashOf(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// keyring holds all tokens in memory, so that neither good calls nor wrong guesses cost a query each.
type keyring struct {
	store     *store.Store
	rate      float64
	bootstrap *caller
	loading   singleflight.Group

	mu       sync.Mutex
	byHash   map[string]*caller
	loadedAt time.Time
}

func newKeyring(tokens *store.Store, bootstrapSecret string, callsPerSecond float64) *keyring {
	k := &keyring{store: tokens, rate: callsPerSecond}
	k.bootstrap = &caller{store.Token{Hash: hashOf(bootstrapSecret), Name: bootstrapName, Scopes: []string{ScopeAdmin}}, k.newLimiter()}
	return k
}

func (k *keyring) newLimiter() *rate.Limiter {
	if k.rate == 0 {
		return rate.NewLimiter(rate.Inf, 0)
	}
	return rate.NewLimiter(rate.Limit(k.rate), max(1, int(k.rate)))
}

// identify returns the holder of the secret with that hash. The secret must not be empty.
func (k *keyring) identify(ctx context.Context, hash []byte) (*caller, error) {
	if slices.Equal(hash, k.bootstrap.Hash) {
		return k.bootstrap, nil
	}
	who, fresh := k.find(hash)
	if !fresh {
		// One caller's leaving must not fail the others that wait for the same query.
		if _, err, _ := k.loading.Do("", func() (any, error) { return nil, k.load(context.WithoutCancel(ctx)) }); err != nil {
			return nil, err
		}
		who, _ = k.find(hash)
	}
	switch {
	case who == nil:
		return nil, refusal(codes.Unauthenticated, "unknown_token", "the token is not known")
	case who.RevokedAt != nil:
		return nil, refusal(codes.Unauthenticated, "revoked_token", "token %s was revoked", who.Name)
	case who.ExpiresAt != nil && time.Now().After(*who.ExpiresAt):
		return nil, refusal(codes.Unauthenticated, "expired_token", "token %s has expired", who.Name)
	default:
		return who, nil
	}
}

func (k *keyring) find(hash []byte) (who *caller, fresh bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.byHash[string(hash)], time.Since(k.loadedAt) < keyringAge
}

// load reads the tokens again, and keeps what each has spent of its rate.
func (k *keyring) load(ctx context.Context) error {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	start := time.Now()
	tokens, err := k.store.Tokens(ctx)
	k.mu.Lock()
	defer k.mu.Unlock()
	if err != nil || start.Before(k.loadedAt) {
		return err
	}
	byHash := make(map[string]*caller, len(tokens))
	for _, token := range tokens {
		limiter := k.newLimiter()
		if before := k.byHash[string(token.Hash)]; before != nil {
			limiter = before.limiter
		}
		byHash[string(token.Hash)] = &caller{token, limiter}
	}
	k.byHash, k.loadedAt = byHash, start
	return nil
}
